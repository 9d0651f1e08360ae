"""Find people, places and organisations with a pretrained named-entity recogniser."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from codebias_common.errors import CodebiasError

DEFAULT_MODEL = "dslim/bert-base-NER"
_OVERLAP_TOKENS = 64
_CAPITALS = re.compile(r"\b[^\W\d_a-z]{2,}(?:[ '-]+[^\W\d_a-z]{2,})+\b")
_WORD = re.compile(r"\w+")


def find_entities(text: str, model: str) -> Iterator[tuple[str, str]]:
    """Each one's label (PER, LOC, ORG or MISC) and its words.

    Line by line: across a form's lines, the model takes "Latoya Battle" and "City:" for one place.
    """
    for line in text.splitlines():
        if line.strip():
            yield from _entities_in(line, model)


@lru_cache(maxsize=16_384)
def _entities_in(line: str, model: str) -> list[tuple[str, str]]:
    # The model takes a name in capitals, as at the head of a résumé, for an organisation.
    found = _recognised(line, _CAPITALS.sub(_titled, line), model)
    # It finds no name without a capital, and with one on each word, only its people can be trusted.
    if line.islower():
        found += [each for each in _recognised(line, _WORD.sub(_titled, line), model) if each[0] == "PER"]
    return found


def _recognised(line: str, shown: str, model: str) -> list[tuple[str, str]]:
    return [(each["entity_group"], line[each["start"] : each["end"]]) for each in _load(model)(shown)]


def _titled(match: re.Match[str]) -> str:
    """Only at the same length, so that positions hold in the line as it was."""
    title = match[0].title()
    return title if len(title) == len(match[0]) else match[0]


@cache
def _load(model: str) -> Any:
    try:
        import torch  # noqa: F401
        from transformers import pipeline
    except ImportError as error:
        raise CodebiasError(
            'The recogniser needs an extra. In a clone of codebias: pip install ".[scrub]"'
        ) from error
    try:
        return pipeline("token-classification", model, aggregation_strategy="first", stride=_OVERLAP_TOKENS)
    except (OSError, ValueError) as error:
        cause = str(error).partition("\n")[0]
        raise CodebiasError(
            f"{model}: the recogniser can't be loaded from the Hugging Face Hub or a folder ({cause})"
        ) from error
