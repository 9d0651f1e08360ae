"""The alerts that an audit can raise, each with its severity and the advised response."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Alert:
    name: str
    severity: str
    response: str


DISPARATE_OUTCOME = Alert(
    "disparate_outcome",
    "high",
    "Freeze automated decisions until they are reviewed, and escalate to your fairness or compliance team.",
)
