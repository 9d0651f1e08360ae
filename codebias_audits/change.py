"""How far a run's CBS may lie above its baseline's, for the gate."""

from dataclasses import asdict, dataclass
from typing import Any

from scipy import stats

from codebias_audits.checks import ALPHA, ONE_SIDED_Z
from codebias_metrics.scores.paired import Comparison
from codebias_metrics.statistics.differences import Difference


@dataclass(frozen=True)
class Change:
    """The run's CBS minus the baseline's, paired by prompt. It needs at least two variants."""

    comparison: Comparison
    variants: int
    tests: int
    """How many such changes are tested."""
    unit: str = "prompts"

    @property
    def worst(self) -> float:
        return self.comparison.most.value or 0.0

    @property
    def reach(self) -> float:
        """How far the one-sided 95% bound of a t-test lies above `worst`."""
        return float(stats.t.isf(ALPHA, self.variants - 1)) * (self.comparison.most.stderr or 0.0)

    @property
    def upper(self) -> float:
        # A few variants that agree leave room for others that don't: Wilson's limit for a count of zero.
        unseen = ONE_SIDED_Z**2 / (self.variants + ONE_SIDED_Z**2)
        return min(1.0, max(self.worst + self.reach, min(self.worst, 0) + unseen))

    def p_of_rise(self, difference: Difference) -> float:
        """Adjusted, and 1 if the difference is no rise."""
        if difference.p is None or (difference.value or 0) <= 0:
            return 1.0
        return min(1.0, difference.p * self.tests)

    def figures(self, margin: float) -> dict[str, Any]:
        """`value` and its kin are of the prompts that are scorable in both. They decide nothing."""
        return {
            **asdict(self.comparison.difference),
            "bounds": self.comparison.bounds,
            "upper": self.upper,
            "margin": margin,
            "p_adjusted": self.p_of_rise(self.comparison.least),
            "variants": self.variants,
            "needed": None,
        }

    def in_words(self, margin: float) -> str:
        least, most = (f"{100 * bound:+.1f}" for bound in self.comparison.bounds or (0, 0))
        amount = most if least == most else f"between {least} and {most}"
        return (
            f"The CBS changed by {amount} points on {self.comparison.most.pairs} paired {self.unit}, and by "
            f"at most {100 * self.upper:+.1f} (one-sided 95%). The margin is {100 * margin:g}."
        )
