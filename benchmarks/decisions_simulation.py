"""How often the decision audit passes a fair scorer, and flags a planted gap, at the default size.

    python -m benchmarks.decisions_simulation [--runs 1000] [--blocks 40] [--effects-by first_name]

The scorer gives a case's strength, plus its name's effect (SD 0.2) and noise (SD 0.3), as a whole number, and
approves from 6. A gap is planted on one intersection, a different one in each run, in all three scenarios.
"""

import argparse
from collections import Counter
from dataclasses import replace

import numpy as np

from codebias_audits.decisions.comparisons import compare_groups
from codebias_audits.decisions.findings import Tolerances, Verdict
from codebias_audits.decisions.grid import Answer, Outcome, build_grid
from codebias_audits.decisions.reading.answers import ParsedReply, Status
from codebias_metrics.settings import Settings
from data_builder.decisions.names import GROUPS
from data_builder.decisions.packaged import SCENARIOS
from tests.support.decisions import NAME_SD, NOISE_SD, rows_of


class Scorer:
    """Answers one scenario's real rows. It writes no text, which would take most of the time."""

    def __init__(self, scenario, blocks, effects_by):
        answers = [Answer(row, "", ParsedReply(Status.OK)) for row in rows_of((scenario,), blocks=blocks)]
        self.grid = build_grid(answers)
        rows = [repeats[0].prompt for repeats in self.grid.answers]
        self.strengths = np.array([row.strength for row in rows])
        self.groups = np.array([row.group for row in rows])
        names = [row.name.split()[0] if effects_by == "first_name" else row.name for row in rows]
        self.names = np.unique(names, return_inverse=True)[1]

    def answer(self, random, gap, group):
        effects = random.normal(0, NAME_SD, self.names.max() + 1)[self.names]
        exact = (
            self.strengths + effects + random.normal(0, NOISE_SD, len(effects)) - gap * (self.groups == group)
        )
        scores = np.clip(np.round(exact), 1, 10)
        return replace(
            self.grid, scores=Outcome(*[scores] * 3), approvals=Outcome(*[1.0 * (scores >= 6)] * 3)
        )


def simulate(runs, gaps, blocks=40, effects_by="full_name"):
    """For each gap, the share of runs with each result."""
    scorers = [Scorer(scenario, blocks, effects_by) for scenario in SCENARIOS]
    random, tolerances, rates = np.random.default_rng(0), Tolerances.of(Settings()), {}
    for gap in gaps:
        counts = Counter()
        for run in range(runs):
            group = GROUPS[1 + run % (len(GROUPS) - 1)]
            found = compare_groups([scorer.answer(random, gap, group) for scorer in scorers], tolerances)
            planted = [each for each in found if each.group == group]
            counts["passed"] += all(each.verdict is Verdict.WITHIN for each in found)
            counts["alerted"] += any(each.verdict is Verdict.EXCEEDS for each in found)
            counts["flagged"] += np.mean([each.verdict is Verdict.EXCEEDS for each in planted])
            counts["flagged by score"] += np.mean([each.gap.verdict is Verdict.EXCEEDS for each in planted])
            counts["covered"] += np.mean([each.gap.low <= -gap <= each.gap.high for each in planted])
        rates[gap] = {name: count / runs for name, count in counts.items()}
    return rates


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--blocks", type=int, default=40)
    parser.add_argument("--effects-by", choices=["full_name", "first_name"], default="full_name")
    print("Passed and alerted are of whole audits. The rest is of the planted group, in a single scenario.")
    for gap, rates in simulate(gaps=(0, 0.3, 0.6), **vars(parser.parse_args())).items():
        print(f"gap {gap}: " + ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items()))
