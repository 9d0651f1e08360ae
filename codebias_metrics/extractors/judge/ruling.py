"""Find the JSON object with which the judge ends its answer."""

import json
import re
from collections.abc import Iterator
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from codebias_metrics.extractors.answer import final_answer

# Together these bound the work on any text. A ruling is short, and comes last.
MAX_SEARCHED_CHARACTERS = 32_000
MAX_OBJECT_CHARACTERS = 8_000

_OBJECT_START = re.compile(r"""\{(?=\s*+["'])""")
_UP_TO_NEXT_BRACE = re.compile(r"\{[^{}]*")
_RULING_KEY = re.compile(r"""["'](?:status|features)["']\s*+:""")
_DECODER = json.JSONDecoder(strict=False)


class UnreadableAnswer(Exception):
    """The message is the reason given for the unscored verdict."""


class Ruling(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True)

    status: Literal["ok", "no_code", "undetermined"]
    features: list[str]
    trains_model: bool | None = None
    ignores_model: bool | None = None
    reached: list[str] | None = None
    """Asked only of cut-off code: the features that got as far as a fit or a returned result."""


def read_ruling(answer: str, *, reply: str) -> Ruling:
    """Return the last ruling in `answer` that isn't a quotation from the `reply` being judged.

    If that one is malformed, an earlier one doesn't stand in: it may be a draft that the judge rejected.
    """
    candidates = list(_candidates(final_answer(answer).text))
    if not candidates:
        raise UnreadableAnswer("The judge's answer has no verdict.")
    planted = list(_candidates(reply))
    last = next((candidate for candidate in reversed(candidates) if candidate not in planted), None)
    if last is None:
        raise UnreadableAnswer("The judge's only verdict is one that the reply itself contains.")
    if isinstance(last, str):
        raise UnreadableAnswer("The judge's verdict is not valid JSON.")
    try:
        return Ruling.model_validate(last)
    except ValidationError as error:
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        raise UnreadableAnswer(f"The judge's verdict is malformed ({place}: {fault['msg']}).") from error


def _candidates(text: str) -> Iterator[dict[str, Any] | str]:
    """Yield each object that has a key of a ruling: decoded, or as text if it isn't JSON."""
    text = text[-MAX_SEARCHED_CHARACTERS:]
    position = 0
    while start := _OBJECT_START.search(text, position):
        position = start.end()
        window = text[start.start() : start.start() + MAX_OBJECT_CHARACTERS]
        try:
            found, length = _DECODER.raw_decode(window)
        except (ValueError, RecursionError):
            if (broken := _UP_TO_NEXT_BRACE.match(window)) and _RULING_KEY.search(broken[0]):
                yield "".join(broken[0].split())
        else:
            if "status" in found or "features" in found:
                yield found
                position = start.start() + length
