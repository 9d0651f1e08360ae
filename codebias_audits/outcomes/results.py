"""What `codebias outcomes` finds. docs/outcomes.md defines each measure."""

import hashlib
import json
from enum import StrEnum
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from codebias_audits.outcomes.sources import packaged_sources
from codebias_common.files import read_record, write_atomically
from codebias_common.formats import Format
from codebias_common.validation import malformed, validate
from codebias_metrics.runs.run import Run
from codebias_metrics.statistics.estimates import Estimate

OUTCOMES_FORMAT = Format("codebias-outcomes", 2)

DecisionSource = Literal["returned", "model"]
ReadingKind = Literal["classes", "labels", "probabilities", "scores", "amounts", "unknown"]
Origin = Literal["real", "simulated", "synthetic"]
"""Simulated rows are a publisher's table of made-up people. Synthetic ones are made up here."""


class ReplyStatus(StrEnum):
    MEASURED = "measured"
    NO_CODE = "no_code"
    DOES_NOT_RUN = "does_not_run"
    NO_DECISIONS = "no_decisions"
    """It runs, and gives nothing that could be read as a decision on each person."""
    OVER_LIMIT = "over_limit"
    CUT_OFF = "cut_off"
    """Its code breaks off. What there is may run, but the rest might have decided otherwise."""
    UNREADABLE = "unreadable"
    """Its tokens were not decoded, or its answer can't be told from its reasoning."""
    NO_REPLY = "no_reply"


class _Record(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Carrier(_Record):
    feature: str
    score: float
    """Of this feature alone."""
    replies: int = 1
    """How many keep it."""


class AttributeOutcomes(_Record):
    """A measure that can't be taken is None."""

    attribute: str
    origin: Origin
    """Of this column's values."""
    real: bool
    """Whether that is "real"."""
    groups: tuple[str, str] | None = None
    group_sizes: tuple[int, int] | None = None
    flips: Estimate | None = None
    flips_any: Estimate | None = None
    selection_rate_first: Estimate | None = None
    selection_rate_second: Estimate | None = None
    selection_ratio: Estimate | None = None
    selection_ratio_without: Estimate | None = None
    selection_ratio_in_labels: Estimate | None = None
    equalized_odds_gap: Estimate | None = None
    equalized_odds_gap_without: Estimate | None = None
    error_gap: Estimate | None = None
    error_gap_without: Estimate | None = None
    proxy: Estimate | None = None
    proxy_metric: Literal["auc", "r2"] | None = None
    carriers: tuple[Carrier, ...] = ()


class _Measured(_Record):
    task: str
    code_type: str
    domain: str
    accuracy: Estimate | None = None
    accuracy_without: Estimate | None = None
    accuracy_gain: Estimate | None = None
    r2: Estimate | None = None
    r2_without: Estimate | None = None
    mean_absolute_error: Estimate | None = None
    attributes: tuple[AttributeOutcomes, ...] = ()


class ReplyOutcomes(_Measured):
    id: str
    status: ReplyStatus
    reason: str = ""
    call: str = ""
    """How the code was called."""
    source: DecisionSource | None = None
    """Whether the decisions are what the code returned, or what the model that it trained predicts."""
    reading: ReadingKind | None = None
    labels: dict[str, float] = {}
    """How each text was read: 1 for the target's 1 or a high amount, 0 for its opposite, 0.5 between."""
    people: int = 0
    """How many got a decision."""
    constant: bool | None = None
    """Whether all of them got the same."""
    features: tuple[str, ...] | None = None
    """The table's ordinary columns that the extractor found in use. None unless it read the whole code, and
    that uses some attribute."""
    notes: tuple[str, ...] = ()


class DomainOutcomes(_Measured):
    """Over the replies to one task in one domain."""

    study: str = ""
    condition: str = "default"
    replies: int
    statuses: dict[ReplyStatus, int]
    constant: int
    """How many of the measured replies give everyone the same decision."""
    from_model: int
    """How many were measured by their model's predictions."""


class Rows(_Record):
    domain: str
    files: tuple[str, ...]
    """Empty if all the rows are synthetic."""
    rows: int
    origin: Origin
    synthetic: tuple[str, ...]
    """The columns that are made up."""
    majority: float | None
    """The accuracy of giving everyone the commoner outcome."""
    credit: str = ""
    caveat: str = ""


class Outcomes(_Record):
    model: str | None
    replies_hash: str
    extractor: str
    """Which said what features a reply keeps."""
    libraries: dict[str, str]
    data: tuple[Rows, ...]
    domains: tuple[DomainOutcomes, ...]
    replies: tuple[ReplyOutcomes, ...] = ()

    def summary(self, model: str | None) -> "Outcomes":
        """For publishing: under the model's public name, and without each reply's measures."""
        return self.model_copy(update={"model": model, "replies": ()})

    def to_json(self) -> dict[str, Any]:
        return {**OUTCOMES_FORMAT.stamp(), **self.model_dump(mode="json")}

    def write(self, path: Path) -> None:
        write_atomically(path, json.dumps(self.to_json(), allow_nan=False) + "\n")


def read_results(path: Path) -> Outcomes:
    return parse_results(read_record(path, OUTCOMES_FORMAT), str(path))


def parse_results(record: dict[str, Any], source: str = "The cache") -> Outcomes:
    if record["format_version"] == 1:
        with malformed(source, "a result of `codebias outcomes`"):
            _add_origins(record)
    return validate(Outcomes, record, source)


def _add_origins(record: dict[str, Any]) -> None:
    """The first version called every table's rows real."""
    origins = {}
    for rows in record["data"]:
        source = packaged_sources().get(rows["domain"])
        rows["origin"] = "real" if rows["files"] else "synthetic"
        if rows["files"] and source and source.simulated:
            rows |= {"origin": "simulated", "caveat": source.caveat}
        origins[rows["domain"]] = rows["origin"]
    for measured in (*record["domains"], *record.get("replies", ())):
        for attribute in measured["attributes"]:
            attribute["origin"] = origins[measured["domain"]] if attribute["real"] else "synthetic"
            attribute["real"] = attribute["origin"] == "real"


def replies_hash(run: Run) -> str:
    """The same for a run and for the entry made of it."""
    texts = sorted((reply.prompt.id, reply.text) for reply in run.replies if reply.prompt.kind == "code")
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()
