"""One self-contained page about one or more runs."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from tqdm import tqdm

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.runs.combining import combine
from codebias_metrics.runs.entry import publishable
from codebias_metrics.runs.reading import files_in, pair_with_models, read_run
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.scoring import score_run
from codebias_metrics.settings import Settings
from leaderboard.figures import draw_figures
from leaderboard.findings import joint_finding, pooling_notices
from leaderboard.pages.rendering import render
from leaderboard.parallel import in_parallel
from leaderboard.result import Result, tell_apart


def write_report(
    paths: Sequence[Path],
    output: Path,
    settings: Settings,
    *,
    extractor: str | None = None,
    figures_folder: Path | None = None,
    models: Sequence[str] = (),
    dataset_version: str | None = None,
    profile: str | None = None,
) -> str:
    """Return the finding."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise CodebiasError(f"{output}: a report is a page, so end its name in .html.")
    runs = [
        _named(read_run(file, model=model, dataset_version=dataset_version, profile=profile), file)
        for path, model in pair_with_models(paths, models)
        for file in files_in(path)
    ]
    jobs = [(publishable(run), settings, extractor) for run in combine(runs)]
    scored = in_parallel(_score, jobs, processes=not settings.names_judge)
    results = tell_apart(list(tqdm(scored, "Scoring", len(jobs), unit="run", delay=2)))
    notices = pooling_notices(results)
    for notice in notices:
        logging.getLogger("codebias").warning("%s", notice)
    figures, finding = draw_figures(results), joint_finding(results)
    write_atomically(
        output, render("report", results=results, finding=finding, notices=notices, figures=figures)
    )
    if figures_folder:
        for figure in figures:
            figure.export(figures_folder)
    return finding


def _named(run: Run, path: Path) -> Run:
    return replace(run, setup=replace(run.setup, model=run.setup.model or path.stem))


def _score(run: Run, settings: Settings, extractor: str | None) -> Result:
    return Result.of(run, score_run(run, settings, extractor))
