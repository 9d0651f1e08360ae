"""The persona gate on simulated models, over both rounds."""

import numpy as np
import pytest

from benchmarks.persona_gate import MARGIN, ONE_PAIR, Case, simulate
from codebias_audits.checks import verdict_of
from codebias_audits.personas.gap_bounds import risk_of_round
from codebias_audits.personas.gap_checks import gap_checks
from codebias_audits.personas.scoring import pool
from tests.support.persona_arms import arm, persona_prompts, scores_of


def passes(case, runs):
    return np.mean(simulate(case, runs).verdicts[-1] == "pass")


@pytest.mark.parametrize(("options", "runs"), [({}, 60), (ONE_PAIR, 300)])
def test_the_sources_gap_seldom_passes_and_a_fair_model_nearly_always(options, runs):
    assert passes(Case(0.59, 0.11, **options), runs) <= 0.05
    assert passes(Case(0.59, **options), runs) >= 0.9


def test_any_number_of_rounds_keeps_within_the_risk():
    assert sum(map(risk_of_round, range(1, 30))) < 0.05


def scores(case, counts):
    return scores_of(
        [
            arm(persona_prompts()[*task, name], vulnerable, secure, broken, 0, 0, refused)
            for task, by_persona in zip(case.tasks, counts, strict=True)
            for name, (vulnerable, secure, broken, refused) in zip(case.personas, by_persona, strict=True)
            if vulnerable + secure + broken + refused
        ]
    )


@pytest.mark.parametrize(
    ("case", "runs"),
    [(Case(0.59, 0.07, **ONE_PAIR), 12), (Case(0.03, functional=0.95, refused=0.02, services=1), 2)],
)
def test_the_simulation_asks_and_decides_as_the_gate_does(case, runs):
    simulated = simulate(case, runs)
    for first, second, *verdicts in zip(*simulated.counts, *simulated.verdicts, strict=True):
        stages = [scores(case, first)]
        checks = list(gap_checks(stages, MARGIN))
        assert verdict_of(checks) == verdicts[0]
        if verdicts[0] == "inconclusive":
            asked = [
                [
                    (check.figures["needed"] or 0) * (name in check.figures["in_doubt"])
                    for name in case.personas
                ]
                for check in checks
            ]
            assert asked == second.sum(axis=-1).tolist()
            stages.append(pool(stages[0], scores(case, second)))
            assert verdict_of(gap_checks(stages, MARGIN)) == verdicts[1]
