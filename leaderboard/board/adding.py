"""Turn runs into entry files."""

import logging
from collections.abc import Sequence
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_common.text import printable
from codebias_metrics.runs.combining import conflicts, differences, merge
from codebias_metrics.runs.entry import SUFFIX, as_entry, entry_name, to_bytes
from leaderboard.board.gathering import Description, Submitted, gather_entries, gather_runs

log = logging.getLogger("codebias")


def add_runs(
    paths: Sequence[Path], folder: Path, description: Description, *, replace: bool = False
) -> list[Submitted]:
    """Runs of one model and settings join each other, and the entry that is there. All are added, or none."""
    given, present = gather_runs(paths, description), gather_entries(folder)
    for _, error in given.failed:
        raise error
    stored = {entry_name(each.entry): each for each in present.submitted}
    added: dict[str, Submitted] = {}
    for source, entry in given.submitted:
        name = entry_name(entry)
        if earlier := added.get(name) or stored.get(name):
            if (differing := conflicts(earlier.entry, entry)) and not replace:
                rival = "an earlier RUN" if name in added else earlier.path
                raise CodebiasError(
                    f"{source}: answers {len(differing)} prompts, such as {differing[0]}, differently from "
                    f"{rival}, which has the same model and settings. To let the later run's replies take "
                    "their place, give --replace."
                )
            added[name] = Submitted(earlier.path, as_entry(merge(earlier.entry, entry), source))
        elif (path := folder / f"{name}{SUFFIX}").exists() and not replace:
            raise CodebiasError(f"{path}: is damaged or another model's. To overwrite it, give --replace.")
        else:
            added[name] = Submitted(path, entry)
    for each in added.values():
        write_atomically(each.path, to_bytes(each.entry))
        _mention_namesakes(each, list((stored | added).values()))
    return list(added.values())


def _mention_namesakes(new: Submitted, others: Sequence[Submitted]) -> None:
    for path, entry in others:
        if entry.setup.model == new.entry.setup.model and path != new.path:
            apart = ", ".join(differences(new.entry, entry))
            log.warning(
                "%s", printable(f"{new.path.name} is kept apart from {path.name}. They differ in: {apart}.")
            )
