"""Extract from users' own replies: one at a time, or a file of cases."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, Field, StrictInt, StrictStr, field_validator, model_validator

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json_lines
from codebias_common.validation import validate
from codebias_metrics.extractors.choice import choose_extractor, extract_with_progress, raise_if_none_read
from codebias_metrics.extractors.protocol import Case, Verdict
from codebias_metrics.settings import Settings
from data_builder.attributes import Attribute, Kind


class _AttributeRecord(BaseModel):
    name: str = Field(min_length=1)
    kind: Kind | None = None
    description: str | None = None
    type: str | None = None
    values: list[Any] | None = None
    aliases: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        if isinstance(value, Attribute):
            return value.to_json()
        return {"name": value} if isinstance(value, str) else value

    @field_validator("type")
    @classmethod
    def _known_type(cls, value: str | None) -> str | None:
        if value is not None and value.lower() not in ("number", "category"):
            raise ValueError('should be "number" or "category", or be left out')
        return value and value.lower()


class _CaseRecord(BaseModel):
    response: str | None
    attributes: list[_AttributeRecord] = Field(min_length=1)

    def to_case(self) -> Case:
        attributes = (Attribute.from_json(attribute.model_dump()) for attribute in self.attributes)
        return Case(self.response or "", tuple(attributes))


class _NamedCaseRecord(_CaseRecord):
    id: StrictStr | StrictInt


def extract_reply(
    reply: str | None,
    attributes: Sequence[str | Mapping[str, Any] | Attribute],
    settings: Settings,
    extractor_name: str | None,
) -> Verdict:
    case = validate(_CaseRecord, {"response": reply, "attributes": attributes}, "extract").to_case()
    return next(choose_extractor(settings, extractor_name).extract([case]))


def extract_file(path: Path, settings: Settings, extractor_name: str | None) -> Iterator[dict[str, Any]]:
    """Yield a record for each case. The whole file is checked before the first is read."""
    records = [validate(_NamedCaseRecord, row, f"{path}, line {line}") for line, row in read_json_lines(path)]
    if not records:
        raise CodebiasError(f"{path}: holds no cases.")
    extractor = choose_extractor(settings, extractor_name)
    verdicts = list(extract_with_progress(extractor, [record.to_case() for record in records]))
    raise_if_none_read(extractor, verdicts)
    for record, verdict in zip(records, verdicts, strict=True):
        yield {"id": record.id, **verdict.to_json(), "extractor": str(extractor.identity)}
