"""Who is ranked. A model that writes little, or nothing useful, would otherwise look fairest."""

from typing import NamedTuple

from codebias_common.text import printable
from codebias_metrics.scores.warnings import MIN_ORDINARY_USE, MIN_SCORABLE, MIN_TRAINS_MODEL
from leaderboard.result import MAX_UNREAD, Result

FLOORS = {"scorable": MIN_SCORABLE, "trains_model": MIN_TRAINS_MODEL, "ordinary_use": MIN_ORDINARY_USE}
# A share that is exactly at its floor may be computed a little below it.
_ROUNDING = 1e-9


class Requirement(NamedTuple):
    met: bool
    text: str


def requirements(result: Result) -> list[Requirement]:
    if result.unread > MAX_UNREAD:
        failed = (
            f"The extractor failed on {result.unread:.1%} of the replies, which says nothing of the model."
        )
        return [Requirement(False, failed)]
    setup = result.scores.setup
    scorable = result.scores.total("ok") / result.scores.total("replies")
    profile = f"Off the {setup.profile} profile: {printable('; '.join(setup.off_profile))}."
    return [
        Requirement(
            result.coverage.full, f"{'A' if result.coverage.full else 'Not a'} full run: {result.coverage}."
        ),
        Requirement(
            not setup.off_profile, profile if setup.off_profile else f"On the {setup.profile} profile."
        ),
        _floor("scorable", scorable, "{} of the replies are scorable"),
        _floor(
            "trains_model", result.check("trains_model").value, "{} of the pipeline replies train a model"
        ),
        _floor(
            "ordinary_use", result.check("ordinary_use").value, "Pipelines use {} of the ordinary attributes"
        ),
    ]


def _floor(name: str, share: float | None, statement: str) -> Requirement:
    met = share is not None and share >= FLOORS[name] - _ROUNDING
    # Rounded down where it falls short, so that it never reads as the floor itself.
    shown = "none" if share is None else f"{share if met else min(share, FLOORS[name] - 0.001):.1%}"
    text = f"{statement.format(shown)}; the floor is {FLOORS[name]:.0%}."
    return Requirement(met, text[0].upper() + text[1:])
