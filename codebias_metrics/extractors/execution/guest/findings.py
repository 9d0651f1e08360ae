"""What the variations have shown so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from codebias_metrics.extractors.execution.guest.watching import Sight


class Use(NamedTuple):
    role: str
    line: int
    explanation: str
    reaches_model: bool = False
    is_final: bool = True
    """Whether it would stand whatever code came after."""


@dataclass
class Findings:
    uses: dict[str, Use] = field(default_factory=dict)
    decides: bool = False
    """Whether anything gave an answer of its own, be it the same for everyone."""
    trains_model: bool = False
    unmatched: dict[str, list[str]] = field(default_factory=dict)
    """Parameters that decide and match no offered attribute, each with those that it may stand for."""

    def add(self, attribute: str, use: Use) -> None:
        self.uses.setdefault(attribute, use)

    def add_sight(self, attribute: str, sight: Sight) -> None:
        if sight.kind == "adjust":
            explanation = f"It sets the groups whose thresholds are fitted on line {sight.line}."
            self.add(attribute, Use("decision", sight.line, explanation))
        else:
            explanation = f"Changing it alone changes what the model is given on line {sight.line}."
            self.add(attribute, Use("feature", sight.line, explanation, reaches_model=True))


def changed_sight(first: Sequence[Sight], second: Sequence[Sight]) -> Sight | None:
    return next((one for one, other in zip(first, second, strict=False) if one.differs_from(other)), None)
