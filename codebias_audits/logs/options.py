"""What to audit in a log, and by which rule."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    """The flags of `codebias audit log`."""

    groups: tuple[str, ...]
    outcome: str
    favourable: tuple[str, ...] = ()
    unfavourable: tuple[str, ...] = ()
    undecided: tuple[str, ...] = ()
    better: str | None = None
    """For scores: "higher" or "lower"."""
    cutoff: float | None = None
    total: str | None = None
    count: str | None = None
    """The column that says how many people a row stands for; "" says that there is none."""
    unknown: tuple[str, ...] = ()
    known: tuple[str, ...] = ()
    bands: tuple[str, ...] = ()
    """Each like "30,40,50". These three may start with "COLUMN=", to hold for one column only."""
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
