"""What to audit in a log, and by which rule."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The flags of `codebias audit log`."""

    groups: tuple[str, ...]
    outcome: str
    favourable: tuple[str, ...] = ()
    unfavourable: tuple[str, ...] = ()
    better: str | None = None
    """For scores: "higher" or "lower"."""
    cutoff: float | None = None
    total: str | None = None
    job: str | None = None
    date: str | None = None
    window: str | None = None
    date_order: str | None = None
    id_column: str | None = None
    allow_repeats: bool = False
    sheet: str | None = None
    min_ratio: float = 0.8
    min_share: float = 0.02
    alert_on: str = "ratio"
    """Or "interval"."""
