"""What `codebias check` says of the two scripts, and of all that they import."""

import tempfile
import traceback
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from codebias.agents.verifier.contract import SCRIPTS
from codebias.linter.results import UNDETERMINED, Finding
from codebias_metrics.trial_record import Line, Use

_MOST_LINES = 40


class Reading(NamedTuple):
    use: Use = Use.UNKNOWN
    lines: tuple[Line, ...] = ()


def read_uses(repository: Path, sensitive: Sequence[str], columns: Sequence[str]) -> dict[str, Reading]:
    """An experiment that neither script imports is no part of the model, so it is not read."""
    scripts = [repository / name for name in SCRIPTS if (repository / name).is_file()]
    if not scripts:
        return dict.fromkeys(sensitive, Reading())
    try:
        from codebias.linter.api import check

        # Settings of our own, so that the repository's can't exempt anything.
        with tempfile.NamedTemporaryFile("w", suffix=".toml") as config:
            print("[tool.codebias]", file=config, flush=True)
            report = check(scripts, sensitive=sensitive, columns=columns, config=config.name, jobs=1)
    except Exception:
        # The effect can still be measured.
        traceback.print_exc()
        return dict.fromkeys(sensitive, Reading())
    # A waiver in the code changes nothing either.
    results = [*report.results, *report.accepted]
    is_whole = bool(report.models) and not any(each.rule in UNDETERMINED for each in results)
    readings = {}
    for name in sensitive:
        if uses := [each for each in results if each.role and name in (each.attribute, each.column)]:
            readings[name] = Reading(Use.USED, _lines(uses, repository))
        else:
            readings[name] = Reading(Use.UNUSED if is_whole else Use.UNKNOWN)
    return readings


def _lines(uses: Sequence[Finding], repository: Path) -> tuple[Line, ...]:
    places = (place for use in uses for place in use.steps or [use])
    lines = (
        Line(path.relative_to(repository).as_posix(), place.line, place.message)
        for place in places
        if (path := Path(place.path).absolute()).is_relative_to(repository)
    )
    return tuple(dict.fromkeys(lines))[:_MOST_LINES]
