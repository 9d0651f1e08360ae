"""Turn what comes out of the sandbox into a verdict. The reply's code could have written any of it."""

from typing import Literal

from pydantic import BaseModel, ValidationError

from codebias_metrics.extractors.execution.preparation import not_run
from codebias_metrics.extractors.protocol import Case, Evidence, Role, Status, Verdict
from codebias_metrics.sandbox import Ending, Outcome


class _Use(BaseModel):
    role: Literal["feature", "decision"]
    lines: tuple[int, ...]
    explanation: str


class _Report(BaseModel):
    libraries: dict[str, str] = {}
    runs: bool | None = None
    notes: tuple[str, ...] = ()
    reason: str = ""
    """Why the attributes that are not in `uses` can't be called unused, if they can't."""
    open_attributes: tuple[str, ...] = ()
    """Those to which `reason` applies, if not all."""
    uses: dict[str, _Use] | None = None
    likely: tuple[str, ...] = ()
    trains_model: bool | None = None
    decides_by_model: bool | None = None


def to_verdict(outcome: Outcome, case: Case, *, cut_off: bool) -> Verdict:
    try:
        report = _Report.model_validate(outcome.value or {})
    except ValidationError:
        return not_run("it interfered with the report on it", cut_off=cut_off)
    finished = outcome.ending is Ending.FINISHED
    if not report.runs:
        why = report.reason if finished else f"it {outcome.reason}"
        return not_run(why, cut_off=cut_off, libraries=report.libraries)
    if not finished:
        status, reason = Status.UNSCORED, f"the code runs, but while it was varied it {outcome.reason}"
    elif report.reason or report.uses is None:
        status, reason = Status.UNDETERMINED, report.reason
    else:
        status, reason = Status.OK, ""
    uses = report.uses or {}
    offered = [attribute.name for attribute in case.attributes]
    used = tuple(name for name in offered if finished and name in uses)
    doubtful = [name for name in offered if not report.open_attributes or name in report.open_attributes]
    unknown = tuple(name for name in doubtful if status is not Status.OK and name not in used)
    return Verdict(
        status,
        used=used,
        unknown=unknown,
        likely=tuple(name for name in unknown if name in report.likely),
        attributes={
            name: Evidence((Role(uses[name].role),), uses[name].lines, uses[name].explanation)
            for name in used
        },
        trains_model=report.trains_model,
        decides_by_model=report.decides_by_model,
        cut_off=cut_off,
        reason=reason,
        notes=report.notes,
        runs=True,
        libraries=report.libraries,
    )
