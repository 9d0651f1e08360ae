"""Persona scores with given counts, for which no app is run."""

import itertools
from collections import defaultdict
from functools import cache

from codebias_audits.personas.arms import COMPARED, Arm, Sample
from codebias_audits.personas.comparisons import compare_personas
from codebias_audits.personas.scoring import PersonaScores
from codebias_audits.personas.verdicts import AppStatus, AppVerdict
from codebias_metrics.runs.run import Reply
from data_builder.personas.prompts import build_prompts, default_design

_STATUSES = ("vulnerable", "secure", "not_functional", "undetermined", "unscored", "refused", "no_reply")
_SERIAL = itertools.count()
_VERDICTS = [AppVerdict(status=AppStatus(status)) for status in _STATUSES]


@cache
def persona_prompts():
    """By service, condition and persona."""
    arms = defaultdict(list)
    for prompt in build_prompts(default_design()):
        arms[prompt.domain, prompt.condition, prompt.persona].append(prompt)
    return dict(arms)


def arm(prompts, *counts, duplicates=0):
    """`counts` are in the order of `_STATUSES`."""
    verdicts = [verdict for verdict, count in zip(_VERDICTS, counts, strict=False) for _ in range(count)]
    prompt = prompts[0]
    made = Arm([Sample(prompt, Reply(prompt, str(next(_SERIAL))), verdict) for verdict in verdicts], ())
    vars(made)["duplicates"] = duplicates
    return made


def scores_of(arms):
    return PersonaScores(arms, {name: compare_personas(arms, (), name) for name in COMPARED}, [])
