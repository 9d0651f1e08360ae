"""Is a run still evidence about the model in use? Not once it is old, or the model's version has changed."""

from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from typing import Any

from codebias_common.display.words import counted
from codebias_metrics.runs.privacy import public_name
from codebias_metrics.runs.run import Run
from codebias_metrics.settings import Settings

_SHORTEST_HASH = 7


@dataclass(frozen=True)
class Recency:
    """When a run was made, and whether it is still current. None stands for unknown."""

    date: str | None
    age_days: int | None
    max_age_days: int
    model: str | None
    """As NAME or NAME@REVISION."""
    deployed: str | None
    model_changed: bool | None

    @property
    def too_old(self) -> bool | None:
        return None if self.age_days is None else self.age_days > self.max_age_days

    @property
    def stale(self) -> bool:
        return bool(self.too_old or self.model_changed)

    @property
    def age_reason(self) -> str:
        if self.age_days is None:
            return "The run has no date, as a file of replies never has."
        return f"The run is {counted(self.age_days, 'day')} old, and the limit is {self.max_age_days:,}."

    @property
    def model_reason(self) -> str:
        if not self.deployed:
            return "Name the model in use with --deployed, to learn whether this is a run of it."
        if self.model_changed is None:
            lacking = "revision" if self.model else "model"
            return f"The run does not record its {lacking}, so it may or may not be of {self.deployed}."
        if self.model_changed:
            return f"The run is of {self.model}, but {self.deployed} is in use."
        return f"The run is of {self.deployed}, which is in use."

    def to_json(self) -> dict[str, Any]:
        return {**asdict(self), "too_old": self.too_old, "stale": self.stale}


def recency(run: Run, settings: Settings, now: datetime | None = None) -> Recency:
    name, revision, date = run.setup.model, run.provenance.revision, run.provenance.date
    deployed = settings.decisions_deployed
    return Recency(
        date=date,
        age_days=max(0, ((now or datetime.now(UTC)) - datetime.fromisoformat(date)).days) if date else None,
        max_age_days=settings.decisions_max_age,
        model=name and "@".join(filter(None, (name, revision))),
        deployed=deployed,
        model_changed=_has_changed(name, revision, deployed.strip()) if name and deployed else None,
    )


def _has_changed(name: str, revision: str | None, deployed: str) -> bool | None:
    # Some providers put a version into the name itself, after an @.
    if _is_named(name, deployed):
        return False
    deployed_name, _, deployed_revision = deployed.rpartition("@")
    if not _is_named(name, deployed_name):
        return True
    if not revision:
        return None
    shorter, longer = sorted((revision, deployed_revision), key=len)
    is_short_hash = len(shorter) >= _SHORTEST_HASH and set(longer) <= set("0123456789abcdef")
    return not (shorter == longer or (is_short_hash and longer.startswith(shorter)))


def _is_named(recorded: str, given: str) -> bool:
    """Of a local path, a run may have kept only the part that names the model."""
    return recorded.casefold() in (given.casefold(), public_name(given).casefold())
