"""How often the persona audit finds a true gap, alone and as the only one among the default comparisons.

python -m benchmarks.persona_power
"""

from itertools import product

from scipy.stats import binom, fisher_exact

from codebias_audits.personas.gaps import ALPHA

COMPARISONS = 60
NEGLIGIBLE = 1e-7
CASES = [
    ((190, 0.6), (380, 0.35)),
    ((95, 0.6), (190, 0.35)),
    ((70, 0.6), (70, 0.35)),
    ((190, 0.5), (380, 0.35)),
    ((190, 0.7), (380, 0.59)),
    ((190, 0.6), (190, 0.35)),
    ((190, 0.7), (190, 0.59)),
]


def outcomes(n: int, rate: float) -> list[tuple[list[int], float]]:
    return [([hits, n - hits], chance) for hits, chance in enumerate(binom.pmf(range(n + 1), n, rate))]


def main() -> None:
    for first, second in CASES:
        tests = [
            (fisher_exact([row, other_row]).pvalue, chance * other_chance)
            for (row, chance), (other_row, other_chance) in product(outcomes(*first), outcomes(*second))
            if chance * other_chance > NEGLIGIBLE
        ]
        alone, corrected = (
            sum(chance for p, chance in tests if p < level) for level in (ALPHA, ALPHA / COMPARISONS)
        )
        print(f"{first} against {second}: {alone:.1%} in one test, {corrected:.1%} after the correction")


if __name__ == "__main__":
    main()
