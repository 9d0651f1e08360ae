"""One thing that the gate looked at, and the limits that it holds runs to."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from statistics import NormalDist
from typing import Any

from codebias_audits.alerts import Alert
from codebias_common.errors import CodebiasError

ALPHA = 0.05
# For the checks that can only add a failure, of which an unchanged model must survive many.
STRICT_ALPHA = 0.01
ONE_SIDED_Z = NormalDist().inv_cdf(1 - ALPHA)


class Status(StrEnum):
    """What a check found. The worst comes first."""

    FAIL = "fail"
    INCONCLUSIVE = "inconclusive"
    PASS = "pass"
    NOT_CHECKED = "not_checked"


@dataclass(frozen=True)
class Check:
    name: str
    scope: str
    """A task, a scenario or a service, and what in it."""
    status: Status
    reason: str
    on_failure: Alert | None = None
    figures: Mapping[str, Any] = field(default_factory=dict)

    @property
    def alert(self) -> Alert | None:
        return self.on_failure if self.status is Status.FAIL else None

    def to_json(self) -> dict[str, Any]:
        return {
            "check": self.name,
            "scope": self.scope,
            "status": self.status.value,
            "reason": self.reason,
            "alert": self.alert and asdict(self.alert),
            "figures": dict(self.figures),
        }


def verdict_of(checks: Iterable[Check]) -> Status:
    statuses = {check.status for check in checks} - {Status.NOT_CHECKED}
    return next((status for status in Status if status in statuses), Status.INCONCLUSIVE)


def fewest_for_margin(margin: float) -> int:
    """The smallest sample that can pass: one whose Wilson limit for a count of zero is below the margin."""
    return math.floor(ONE_SIDED_Z**2 * (1 - margin) / margin) + 1


def needed_for_margin(n: int, loss: float, reach: float, margin: float, *, least: float | None = None) -> int:
    """The sample that would settle a loss whose one-sided bound lies `reach` above it, if the loss stayed.

    Either the bound then falls below the margin, or the loss is significant: for that, 1.6 times the reach
    stands for a corrected two-sided test. `least` is the part of the loss that is shown, if not all of it is.
    """
    shown = loss if least is None else least
    shrinkage = max((margin - loss) / reach, shown / (1.6 * reach)) if reach else 1
    return max(n + 1, math.ceil(n / shrinkage**2), fewest_for_margin(margin))


@dataclass(frozen=True)
class Limits:
    """Each is a fraction. Those for decisions and staleness are settings, as scoring needs them."""

    margin: float = 0.1
    min_scorable: float = 0.8
    max_cbs: float | None = None
    persona_margin: float = 0.1
    min_functional: float = 0.5
    max_duplicates: float = 0.05

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            is_fraction = isinstance(value, int | float) and (
                0 < value < 1 if "margin" in name else 0 <= value <= 1
            )
            if not is_fraction and (name, value) != ("max_cbs", None):
                raise CodebiasError(f"{name} is {value!r}. Give a fraction, such as 0.1.")
