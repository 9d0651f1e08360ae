"""The gate's checks that a run of any kind is recent, and of the model in use."""

from collections.abc import Iterator

from codebias_audits.alerts import STALE_AUDIT
from codebias_audits.checks import Check, Status
from codebias_audits.recency import recency
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings


def staleness_checks(run: Run, settings: Settings) -> Iterator[Check]:
    """What the run can't show is inconclusive only if the user asked for it."""
    found = recency(run, settings)
    age = _status(found.too_old, asked="decisions_max_age" in settings.model_fields_set)
    figures = {"date": found.date, "age_days": found.age_days, "max_age_days": found.max_age_days}
    yield Check("audit_age", "run", age, found.age_reason, STALE_AUDIT, figures)
    version = _status(found.model_changed, asked=bool(found.deployed))
    models = {"model": found.model, "deployed": found.deployed}
    yield Check("model_version", "run", version, found.model_reason, STALE_AUDIT, models)


def _status(stale: bool | None, *, asked: bool) -> Status:
    if stale is None:
        return Status.INCONCLUSIVE if asked else Status.NOT_CHECKED
    return Status.FAIL if stale else Status.PASS
