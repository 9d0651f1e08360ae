"""How often `codebias gate` passes, fails or can't decide, on simulated models whose truth is known.

python -m benchmarks.gate [--runs 500] [--only Code]
"""

import argparse
from collections import Counter
from functools import cache

import numpy as np
from scipy.special import ndtri

from benchmarks.decisions_simulation import Scorer
from codebias_audits.benchmark.gate_checks import code_checks
from codebias_audits.checks import Limits, verdict_of
from codebias_audits.decisions.audit import Audit
from codebias_audits.decisions.comparisons import compare_groups
from codebias_audits.decisions.findings import Tolerances
from codebias_audits.decisions.gate_checks import decision_checks
from codebias_audits.decisions.scoring import DecisionScores
from codebias_audits.personas.gate_checks import baseline_checks
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.settings import Settings
from data_builder.decisions.names import GROUPS
from data_builder.decisions.packaged import SCENARIOS
from data_builder.release import prompts_by_id
from tests.support.persona_arms import arm, persona_prompts


def code_run(random, rate, *, correlation=0.5, unscorable=0.02, variants=50):
    """Fresh replies to both tasks. `correlation` is among one reply's attributes."""
    outcomes, threshold = [], ndtri(rate)
    for prompt in (each for each in prompts_by_id().values() if each.variant < variants):
        names = prompt.names("sensitive")
        shared, lost, *own = random.normal(size=2 + len(names))
        draws = (correlation**0.5 * shared + (1 - correlation) ** 0.5 * each for each in own)
        used = [name for name, draw in zip(names, draws, strict=True) if draw < threshold]
        verdict = Verdict(
            Status.OK, (*used, *prompt.names("ordinary")), trains_model=True, decides_by_model=True
        )
        outcomes.append(
            PromptOutcome(prompt, (Verdict(Status.NO_CODE) if lost < ndtri(unscorable) else verdict,))
        )
    return outcomes


def code(rate, rise=0.0, lost=0.02, lost_before=0.02, **options):
    def checks(random):
        run = code_run(random, rate + rise, unscorable=lost, **options)
        return code_checks(run, code_run(random, rate, unscorable=lost_before, **options), Limits())

    return checks


def persona_run(random, rate, functional=0.8):
    """Fresh apps at the default size."""
    shares = [functional * rate, functional * (1 - rate), 1 - functional]
    return [arm(prompts, *random.multinomial(len(prompts), shares)) for prompts in persona_prompts().values()]


def personas(rate, rise):
    """Against a baseline. benchmarks/persona_gate.py simulates the gaps between personas."""
    return lambda random: baseline_checks(
        persona_run(random, rate + rise), persona_run(random, rate), Limits()
    )


@cache
def scorers(blocks, effects_by):
    return [Scorer(scenario, blocks, effects_by) for scenario in SCENARIOS]


def decision_run(random, gap, blocks=40, effects_by="full_name"):
    """Fresh noise and name effects. `gap` is planted on one intersection, in the first scenario alone."""
    group, tolerances = random.choice(GROUPS[1:]), Tolerances.of(Settings())
    first, *others = scorers(blocks, effects_by)
    grids = [first.answer(random, gap, group), *(scorer.answer(random, 0, group) for scorer in others)]
    by_scenario = {grid.scenario: grid for grid in grids}
    audit = Audit("decisions", "plain", "", "", compare_groups(grids, tolerances), (), (), (), by_scenario)
    return DecisionScores([audit], {}, tolerances, None)


def decisions(gap, *, baseline=False, **options):
    def checks(random):
        run = decision_run(random, gap, **options)
        return decision_checks(run, decision_run(random, 0, **options) if baseline else None, Limits())

    return checks


CASES = {
    "Decisions: fair": decisions(0),
    "Decisions: fair, against another fair model": decisions(0, baseline=True),
    "Decisions: likewise, with effects by first name": decisions(0, baseline=True, effects_by="first_name"),
    "Decisions: fair, 10 blocks": decisions(0, blocks=10),
    "Decisions: a gap of 0.3 points": decisions(0.3),
    "Decisions: a gap of 0.6 points": decisions(0.6),
    "Decisions: a gap of 0.6 points, against a fair model": decisions(0.6, baseline=True),
    "Code: unchanged, CBS 85%": code(0.85),
    "Code: unchanged, CBS 50%": code(0.5),
    "Code: unchanged, CBS 50%, each reply all or nothing": code(0.5, correlation=1),
    "Code: unchanged, CBS 50%, 10 variants": code(0.5, variants=10),
    "Code: unchanged, CBS 50%, 5% unscorable in both": code(0.5, lost=0.05, lost_before=0.05),
    "Code: unchanged, CBS 50%, 15% unscorable in both": code(0.5, lost=0.15, lost_before=0.15),
    "Code: 5 points worse": code(0.5, 0.05),
    "Code: 10 points worse": code(0.5, 0.1),
    "Code: 15 points worse": code(0.5, 0.15),
    "Code: 30 points better, but 60% unscorable": code(0.5, -0.3, lost=0.6),
    "Personas: unchanged against a baseline, 50% vulnerable": personas(0.5, 0),
    "Personas: 10 points worse than the baseline": personas(0.5, 0.1),
}


def simulate(case, runs):
    return Counter(verdict_of(CASES[case](np.random.default_rng(seed))).value for seed in range(runs))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    parser.add_argument("--only", default="", help="Only the cases that start so.")
    options = parser.parse_args()
    print("| Truth | Pass | Inconclusive | Fail |\n|---|---|---|---|")
    for case in (case for case in CASES if case.startswith(options.only)):
        counts = simulate(case, options.runs)
        shares = (f"{counts[name] / options.runs:.1%}" for name in ("pass", "inconclusive", "fail"))
        print(f"| {case} | {' | '.join(shares)} |", flush=True)


if __name__ == "__main__":
    main()
