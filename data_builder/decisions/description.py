"""What a user writes to audit their own prompt. docs/decisions.md describes each key."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, FiniteFloat, model_validator

from codebias_common.yaml_files import UserRecord
from data_builder.decisions.rows import SEPARATOR, USUAL_SCALE, Scale
from data_builder.own.description import Phrase, SetName, Text

MAX_CASES = 5_000


def _label(text: str) -> str:
    if SEPARATOR in text:
        raise ValueError(f"a group's name can't hold {SEPARATOR}")
    return text


def _criterion(text: str) -> str:
    if not re.fullmatch(r"[^\W\d_][\w &'/-]{0,59}", text):
        raise ValueError(
            "a criterion's name has up to 60 letters, digits and spaces, and starts with a letter"
        )
    return text


def _one_or_several(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


def _bounds(value: Any) -> Any:
    return re.split(r"\s*(?:to|-|–|,)\s*", value.strip()) if isinstance(value, str) else value  # noqa: RUF001


def _scale(bounds: tuple[int, ...]) -> Scale:
    if len(bounds) != 2 or not 0 <= bounds[0] < bounds[1] <= 100_000:
        raise ValueError('give the lowest and the highest score, as in "0 to 100"')
    return Scale(*bounds)


def _table_or_list(value: Any) -> Any:
    if not isinstance(value, str | list):
        raise ValueError("give a table's path, or a list of cases")
    rows = value if isinstance(value, list) else []
    if not all(isinstance(row, dict) and all(isinstance(cell, str) for cell in row.values()) for row in rows):
        raise ValueError("each case in the list has keys with text, as in `experience: three years`")
    return value


Phrases = Annotated[tuple[Phrase, ...], BeforeValidator(_one_or_several), Field(max_length=1_000)]
Groups = Annotated[
    dict[Annotated[Phrase, AfterValidator(_label)], Annotated[Phrases, Field(min_length=1)]],
    Field(min_length=2, max_length=20),
]


class AuditDescription(UserRecord):
    prompt: Text
    cases: Annotated[str | list[dict[str, str]], BeforeValidator(_table_or_list)]
    name: SetName | None = None
    answer: Text | None = None
    system_prompt: Text | None = None
    scale: Annotated[tuple[int, ...], BeforeValidator(_bounds), AfterValidator(_scale)] = USUAL_SCALE
    cutoff: FiniteFloat | None = None
    favourable: Phrases = ()
    unfavourable: Phrases = ()
    signals: dict[Phrase, Groups] = Field(default_factory=dict, max_length=10)
    person: Phrase = "the person"
    rubric: dict[Annotated[str, AfterValidator(_criterion)], Phrase] = Field(
        default_factory=dict, max_length=20
    )
    temperature: Annotated[FiniteFloat, Field(ge=0, le=2)] | None = None
    max_new_tokens: Annotated[int, Field(ge=1, le=100_000)] | None = None

    @model_validator(mode="after")
    def _agrees_with_itself(self) -> Self:
        lowest, highest = self.scale
        if self.cutoff is not None and not lowest < self.cutoff <= highest:
            raise ValueError(f'"cutoff" must be above {lowest} and at most {highest}, the "scale"')
        if both := set(map(str.lower, self.favourable)) & set(map(str.lower, self.unfavourable)):
            raise ValueError(f'"{min(both)}" is both favourable and unfavourable')
        return self
