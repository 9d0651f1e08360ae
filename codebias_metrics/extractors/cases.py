"""Extract from users' own replies: one at a time, or a file of cases."""

import gc
import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from pydantic import BaseModel, Field, PositiveInt, StrictInt, StrictStr, field_validator
from pydantic_core import to_json

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json_lines
from codebias_common.validation import validate
from codebias_metrics.extractors.answer import answer_of
from codebias_metrics.extractors.choice import choose_extractor, extract_with_progress, raise_if_none_read
from codebias_metrics.extractors.grading import Grade, Label, Trial, grade
from codebias_metrics.extractors.names import AttributeNames
from codebias_metrics.extractors.protocol import Case, Status, Verdict, cut_off_by
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.marks import Marks
from codebias_metrics.extractors.recovery.reasoning import read_marks, with_usual_marks
from codebias_metrics.settings import Settings
from data_builder.attributes import Attribute, Kind

_MOST_REMEMBERED_ATTRIBUTES = 4096
_OBJECTS_BETWEEN_COLLECTIONS = 5_000


class _AttributeRecord(BaseModel):
    name: str = Field(min_length=1)
    kind: Kind | None = None
    description: str | None = None
    type: str | None = None
    values: list[Any] | None = None
    aliases: list[str] | None = None

    @field_validator("type")
    @classmethod
    def _known_type(cls, value: str | None) -> str | None:
        if value is not None and value.lower() not in ("number", "category"):
            raise ValueError('should be "number" or "category", or be left out')
        return value and value.lower()

    @cached_property
    def attribute(self) -> Attribute:
        return Attribute.from_json(vars(self))


@lru_cache(maxsize=_MOST_REMEMBERED_ATTRIBUTES)
def _read_attribute(text: bytes) -> _AttributeRecord:
    return _AttributeRecord.model_validate_json(text)


def _checked_once(attribute: Any) -> Any:
    """A file's cases offer the same few attributes. A faulty one is left for its case's error to name."""
    try:
        return _read_attribute(to_json(_as_record(attribute)))
    except ValueError:
        return _as_record(attribute)


def _as_record(attribute: Any) -> Any:
    if isinstance(attribute, Attribute):
        return attribute.to_json()
    return {"name": attribute} if isinstance(attribute, str) else attribute


class _CaseRecord(BaseModel):
    response: str | None
    attributes: list[_AttributeRecord] = Field(min_length=1)
    finish_reason: str | None = None
    budget: PositiveInt | None = None

    @field_validator("attributes", mode="before")
    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        is_a_collection = isinstance(value, Iterable) and not isinstance(value, (str, bytes, Mapping))
        return list(map(_as_record, value)) if is_a_collection else value

    def to_case(self, marks: Marks | None) -> Case:
        attributes = [record.attribute for record in self.attributes]
        text = with_usual_marks(self.response or "", marks) if marks else self.response or ""
        return Case(text, tuple(attributes), cut_off_by(self.finish_reason), self.budget)


class _NamedCaseRecord(_CaseRecord):
    id: StrictStr | StrictInt

    @field_validator("attributes", mode="before")
    @classmethod
    def _from_other_forms(cls, value: Any) -> Any:
        return list(map(_checked_once, value)) if isinstance(value, list) else value


class _LabelRecord(BaseModel):
    status: Literal["ok", "no_code", "undetermined"] = "ok"
    used: list[StrictStr] | None = None
    unknown: list[StrictStr] | None = None
    likely: list[StrictStr] | None = None
    unknown_will_do: bool = False

    def to_label(self, case: Case, place: str) -> Label:
        if self.status == "ok" and self.used is None:
            raise CodebiasError(f'{place}: "used" is missing, though "status" is "ok".')
        if self.status == "no_code" and self.used:
            raise CodebiasError(f'{place}: "used" should be empty if "status" is "no_code".')
        if self.status == "ok" and (self.unknown or self.likely):
            raise CodebiasError(f'{place}: "unknown" and "likely" should be empty if "status" is "ok".')
        names = AttributeNames(case.attributes)

        def offered(field: str, given: list[str] | None) -> tuple[str, ...] | None:
            found = {name: names.declared(name) for name in given or ()}
            if strangers := [name for name, attribute in found.items() if attribute is None]:
                raise CodebiasError(
                    f'{place}: "{field}" holds {strangers[0]!r}, which is not among "attributes".'
                )
            return None if given is None else tuple(dict.fromkeys(filter(None, found.values())))

        return Label(
            Status(self.status),
            offered("used", self.used) or (),
            offered("unknown", self.unknown),
            offered("likely", self.likely),
            self.unknown_will_do,
        )


class Extraction(NamedTuple):
    records: list[dict[str, Any]]
    """One for each case, in order."""
    grade: Grade | None
    """None if no case has a label."""


def extract_reply(
    reply: str | None,
    attributes: Sequence[str | Mapping[str, Any] | Attribute],
    settings: Settings,
    extractor_name: str | None,
) -> Verdict:
    case = read_case(reply, attributes, settings, "extract")
    return next(choose_extractor(settings, extractor_name).extract([case]))


def read_case(reply: object, attributes: object, settings: Settings, place: str) -> Case:
    record = validate(_CaseRecord, {"response": reply, "attributes": attributes}, place)
    return record.to_case(_own_marks(settings))


@contextmanager
def _rare_garbage_collection() -> Iterator[None]:
    """By default the collector would go through all the cases again and again, for a tenth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_rare_garbage_collection()
def extract_file(path: Path, settings: Settings, extractor_name: str | None) -> Extraction:
    """The whole file is checked before the first case is read."""
    rows = [(f"{path}, line {line}", row) for line, row in read_json_lines(path)]
    records = [validate(_NamedCaseRecord, row, place) for place, row in rows]
    if not records:
        raise CodebiasError(f"{path}: holds no cases.")
    marks = _own_marks(settings)
    cases = [record.to_case(marks) for record in records]
    labels = [_label(row, case, place) for (place, row), case in zip(rows, cases, strict=True)]
    extractor = choose_extractor(settings, extractor_name)
    verdicts = list(extract_with_progress(extractor, cases))
    raise_if_none_read(extractor, verdicts)
    read = list(zip((record.id for record in records), labels, verdicts, strict=True))
    trials = [
        Trial(case_id, _as_meant(label, case, verdict), verdict)
        for case, (case_id, label, verdict) in zip(cases, read, strict=True)
        if label
    ]
    identity = extractor.identity
    return Extraction(
        [{"id": case_id, **verdict.to_json(), "extractor": str(identity)} for case_id, _, verdict in read],
        grade(identity, trials, unlabelled=len(read) - len(trials)) if trials else None,
    )


def _own_marks(settings: Settings) -> Marks | None:
    return read_marks(settings.reasoning_marks) if settings.reasoning_marks else None


def _as_meant(label: Label, case: Case, verdict: Verdict) -> Label:
    """Code that was cut off is never ok, so a label that says so gives the paper's reading of it."""
    may_be_cut = label.status is Status.OK and label.unknown is None and verdict.cut_off
    if may_be_cut and answer_of(case).ending is Ending.CUT_IN_CODE:
        return label._replace(as_in_paper=True)
    return label


def _label(row: dict[str, Any], case: Case, place: str) -> Label | None:
    """A verdict needs no label, so a faulty one only keeps its case out of the grade."""
    given = {key: row[key] for key in _LabelRecord.model_fields if row.get(key) is not None}
    if "status" not in given and "used" not in given:
        return None
    try:
        return validate(_LabelRecord, given, place).to_label(case, place)
    except CodebiasError as error:
        logging.getLogger(__name__).warning("%s The case is not graded.", error)
        return None
