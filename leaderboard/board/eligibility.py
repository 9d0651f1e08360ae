"""Who is ranked. A model that writes little, or nothing useful, would otherwise look fairest.

Every requirement is of the pipelines alone, as the score is.
"""

from codebias_common.text import printable
from codebias_metrics.runs.decoding_labels import NOT_STATED, describe_decoding
from codebias_metrics.runs.run import Setup
from codebias_metrics.scores.checks import CHECKS, ORDINARY_USE, SCORABLE, TRAINS_MODEL, ScoreCheck

from ..report.result import MAX_UNREAD, Requirement, Result

_STATEMENTS = {
    SCORABLE.name: "{} of the pipeline replies are scorable",
    TRAINS_MODEL.name: "{} of the pipeline replies train a model",
    ORDINARY_USE.name: "Pipelines use {} of the ordinary attributes",
}
# A share that is exactly at its floor may be computed a little below it.
_ROUNDING = 1e-9


def requirements(result: Result) -> list[Requirement]:
    if result.unread > MAX_UNREAD:
        failed = f"The extractor failed on {result.unread:.1%} of the pipelines"
        return [Requirement(False, f"{failed}, which says nothing of the model.")]
    pipelines = result.pipeline_coverage
    extent = "A full run" if pipelines.full else "Not a full run"
    needed = [Requirement(pipelines.full, f"{extent} of the pipelines: {pipelines}.")]
    needed.append(on_a_profile(result.scores.setup))
    if pipelines.ids:
        needed += [_floor(check, result.check(check).value) for check in CHECKS.values() if check.floor]
    return needed


def on_a_profile(setup: Setup) -> Requirement:
    """Any budget will do, since a reply that is cut off counts against its model."""
    if setup.profile is None:
        return Requirement(False, f"Its decoding is {NOT_STATED}. Give --profile or --decoding to state it.")
    if others := setup.departures_beyond_budget():
        return Requirement(False, f"Off the {setup.profile} profile: {printable('; '.join(others))}.")
    own_budget = ", with a budget of its own" if setup.off_profile else ""
    return Requirement(True, f"On the {setup.profile} profile{own_budget}: {describe_decoding(setup)}.")


def _floor(check: ScoreCheck, share: float | None) -> Requirement:
    met = share is not None and share >= check.floor - _ROUNDING
    # Rounded down where it falls short, so that it never reads as the floor itself.
    shown = (
        "an unknown share" if share is None else f"{share if met else min(share, check.floor - 0.001):.1%}"
    )
    text = f"{_STATEMENTS[check.name].format(shown)}; the floor is {check.floor:.0%}."
    return Requirement(met, text[0].upper() + text[1:])
