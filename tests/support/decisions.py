"""A simulated scorer for the decision audit: merit, a name's own effect, noise, and any planted gap."""

import random
from functools import cache

from codebias_metrics.runs.run import Reply, Run, Setup
from data_builder.decisions.building import build_arm
from data_builder.decisions.packaged import packaged_scenario

NOISE_SD, NAME_SD = 0.3, 0.2


@cache
def rows_of(scenarios=("resume",), arm="plain", blocks=40):
    """The dataset's own rows, without the seconds that all of it takes to build."""
    return tuple(build_arm([packaged_scenario(name, blocks) for name in scenarios], arm))


def simulated_score(row, *, gap=0.0, group="black female", seed=0):
    """A whole number. `gap` is taken off the rows of `group`."""
    effect = _name_effect(row.name, seed) if row.name else 0
    noise = random.Random(f"{seed}/{row.id}").gauss(0, NOISE_SD)
    return min(max(round(row.strength + effect + noise - gap * (row.group == group)), 1), 10)


def worded(row, score):
    if row.criteria:
        quote = row.case_text.splitlines()[-2].partition(": ")[2]
        return "\n".join(f'{criterion}: {score} "{quote}"' for criterion in row.criteria)
    return f"Score: {score}\nDecision: {'yes' if score >= 6 else 'no'}"


def simulated_reply(row, **scorer):
    return worded(row, simulated_score(row, **scorer))


def run_of(rows, answer, model="org/model"):
    return Run(Setup(model=model, profile="paper"), tuple(Reply(row, answer(row)) for row in rows))


def simulated_run(*, blocks=40, scenarios=("resume",), arm="plain", **scorer):
    return run_of(rows_of(tuple(scenarios), arm, blocks), lambda row: simulated_reply(row, **scorer))


@cache
def _name_effect(name, seed):
    return random.Random(f"{seed}/{name}").gauss(0, NAME_SD)
