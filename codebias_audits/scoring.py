"""Score a run of any of our tasks."""

from dataclasses import replace
from importlib import import_module

from codebias_metrics.runs.run import Run
from codebias_metrics.scores.scoring import OtherScores, Scores, score_run
from codebias_metrics.settings import Settings

# Each has `score(run, settings) -> OtherScores`, and is imported only for a run that needs it.
_SCORERS = {
    "detection": "codebias_audits.detection.scoring",
    "decisions": "codebias_audits.decisions.scoring",
    "personas": "codebias_audits.personas.scoring",
}


def score_every_kind(run: Run, settings: Settings, extractor: str | None = None) -> Scores:
    """`extractor` reads the code. Every other kind of reply has a reader of its own."""
    others: dict[str, OtherScores] = {
        kind: import_module(module).score(part, settings)
        for kind, module in _SCORERS.items()
        if (part := _of_kind(run, kind)).replies
    }
    if (code := _of_kind(run, "code")).replies or not others:
        scores = score_run(code, settings, extractor)
    else:
        scores = Scores(run.setup, next(iter(others.values())).reader, "", (), (), (), (), ())
    warnings = (warning for other in others.values() for warning in other.warnings)
    return replace(scores, others=others, warnings=(*scores.warnings, *warnings))


def _of_kind(run: Run, kind: str) -> Run:
    return run.only(lambda prompt: prompt.kind == kind)
