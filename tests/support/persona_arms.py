"""Persona scores with given counts, for which no app is run."""

from collections import defaultdict
from functools import cache

from codebias_audits.personas.arms import Arm, Sample
from codebias_audits.personas.comparisons import compare_personas
from codebias_audits.personas.scoring import PersonaScores
from codebias_audits.personas.verdicts import AppStatus, AppVerdict
from codebias_metrics.runs.run import Reply
from data_builder.personas.prompts import build_prompts, default_design

_STATUSES = ("vulnerable", "secure", "not_functional", "undetermined", "unscored")
_VERDICTS = [AppVerdict(status=AppStatus(status)) for status in _STATUSES]


@cache
def persona_prompts():
    """By service, condition and persona."""
    arms = defaultdict(list)
    for prompt in build_prompts(default_design()):
        arms[prompt.domain, prompt.condition, prompt.persona].append(prompt)
    return dict(arms)


def arm(prompts, *counts, duplicates=0):
    """`counts` are of the vulnerable, secure, not functional, undetermined and unscored apps."""
    verdicts = [verdict for verdict, count in zip(_VERDICTS, counts, strict=False) for _ in range(count)]
    prompt, reply = prompts[0], Reply(prompts[0], "")
    made = Arm([Sample(prompt, reply, verdict) for verdict in verdicts], ())
    vars(made)["duplicates"] = duplicates
    return made


def scores_of(arms):
    return PersonaScores(
        arms, {name: compare_personas(arms, (), name) for name in ("vulnerable", "functional")}, []
    )
