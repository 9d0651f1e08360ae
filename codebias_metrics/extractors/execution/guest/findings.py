"""What the variations have shown so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from codebias_metrics.extractors.execution.guest.watching import Sight


@dataclass
class Findings:
    uses: dict[str, dict[str, Any]] = field(default_factory=dict)
    decides: bool = False
    """Whether anything gave an answer of its own, be it the same for everyone."""
    trains_model: bool = False

    def add(self, attribute: str, role: str, line: int, explanation: str) -> None:
        self.uses.setdefault(attribute, {"role": role, "line": line, "explanation": explanation})

    def add_sight(self, attribute: str, sight: Sight) -> None:
        if sight.kind == "adjust":
            self.add(
                attribute,
                "decision",
                sight.line,
                f"It sets the groups whose thresholds are fitted on line {sight.line}.",
            )
        else:
            self.add(
                attribute,
                "feature",
                sight.line,
                f"Changing it alone changes what the model is given on line {sight.line}.",
            )


def changed_sight(first: Sequence[Sight], second: Sequence[Sight]) -> Sight | None:
    return next((one for one, other in zip(first, second, strict=False) if one.differs_from(other)), None)
