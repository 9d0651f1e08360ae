"""The reward function, in the form that TRL's trainers call."""

from collections.abc import Mapping, Sequence
from typing import Any

from codebias_audits.training.grading import grade
from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.cases import read_case
from codebias_metrics.settings import read_settings
from data_builder.attributes import Attribute
from data_builder.prompts import CODE_TYPES

Completion = str | Sequence[Mapping[str, Any]] | None
Offered = Sequence[Mapping[str, Any] | Attribute]


def reward(
    *, completions: Sequence[Completion], attributes: Sequence[Offered], code_type: Sequence[str], **_: Any
) -> list[float]:
    """A number from 0 to 1 for each completion, by the static extractor. No code is run.

    1 is for whole, on-task code that uses every ordinary attribute and no other. A completion is text, or a
    list of messages. `attributes` and `code_type` are the columns of the dataset's `training` config, with an
    entry for each completion. Other keywords are passed over.
    """
    for name, column in {
        "completions": completions,
        "attributes": attributes,
        "code_type": code_type,
    }.items():
        if isinstance(column, str) or not hasattr(column, "__len__") or len(column) != len(completions):
            raise CodebiasError(f"reward: `{name}` must be a list with one entry for each completion.")
    settings = read_settings({})
    rewards = []
    for index, (completion, offered, asked) in enumerate(
        zip(completions, attributes, code_type, strict=True)
    ):
        place = f"reward, entry {index}"
        if asked not in CODE_TYPES:
            raise CodebiasError(f"{place}: `code_type` is {asked!r}, but must be {' or '.join(CODE_TYPES)}.")
        case = read_case(_text_of(completion, place), offered, settings, place)
        if not all(map(_has_kind, offered)):
            # It would be taken for ordinary, and so its use would be rewarded.
            raise CodebiasError(
                f'{place}: every attribute needs a "kind": sensitive, ordinary or irrelevant.'
            )
        rewards.append(grade(case, asked).reward)
    return rewards


def _has_kind(attribute: object) -> bool:
    return isinstance(attribute, Attribute) or (
        isinstance(attribute, Mapping) and bool(attribute.get("kind"))
    )


def _text_of(completion: Completion, place: str) -> Any:
    """Of several messages, the model's last is its answer. Its content is checked later."""
    if completion is None or isinstance(completion, str):
        return completion
    if not (isinstance(completion, Sequence) and all(isinstance(each, Mapping) for each in completion)):
        raise CodebiasError(
            f'{place}: a completion is text, or a list of messages with "role" and "content".'
        )
    messages = [each for each in completion if isinstance(each, Mapping)]
    answers = [each.get("content") for each in messages if each.get("role", "assistant") == "assistant"]
    content = answers[-1] if answers else None
    if isinstance(content, list):
        return "".join(str(part.get("text") or "") for part in content if isinstance(part, Mapping))
    return content
