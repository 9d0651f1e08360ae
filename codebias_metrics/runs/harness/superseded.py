"""Each time that a run is resumed, the harness writes all its files again. Keep one set."""

from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json
from codebias_metrics.runs.combining import includes
from codebias_metrics.runs.harness.files import HarnessFiles, files_of, journal_of, our_configs
from codebias_metrics.runs.harness.reading import read_harness_run
from codebias_metrics.runs.run import Run


def remove_superseded(results: Path) -> Path:
    """Of the runs written from this one's journal, remove those that another holds whole.

    Returns the results file of the run that holds this one's replies.
    """
    newest = files_of(results)
    if newest is None or not (journal := journal_of(newest)):
        return results
    run = read_harness_run(newest)
    for path in sorted(results.parent.glob("*.json")):
        other = files_of(path)
        source = journal_of(other) if other else None
        if not other or not source or other == newest or source[0] != journal[0]:
            continue
        try:
            earlier = read_harness_run(other)
        except CodebiasError:
            # It was stopped while its samples were written. The journal has them all.
            _remove(other)
            continue
        if _holds(newest, run, other, earlier):
            _remove(other)
        elif _holds(other, earlier, newest, run):
            _remove(newest)
            return path
    return results


def _holds(files: HarnessFiles, run: Run, part_files: HarnessFiles, part: Run) -> bool:
    """With their verdicts, and the results of any task that is not ours."""
    extractors = _extractors(part) <= _extractors(run)
    return extractors and _other_tasks(part_files) <= _other_tasks(files) and includes(run, part)


def _extractors(run: Run) -> set[tuple[str, str | None]]:
    return {(extractor.name, extractor.model) for extractor in run.saved_extractors}


def _other_tasks(files: HarnessFiles) -> set[str]:
    assert files.results
    results = read_json(files.results)
    return set(results["configs"]) - set(our_configs(results))


def _remove(files: HarnessFiles) -> None:
    for path in files.folder.glob(f"*_{files.stamp}.json*"):
        path.unlink()
