"""One self-contained page about one or more runs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.settings import Settings
from data_builder.versions import newest

from ..pages.rendering import render
from .evidence import pack_replies
from .figures import draw_figures
from .loading import Described, load_runs
from .prose import joint_finding, pooling_notices
from .result import Result
from .section_choice import beyond_the_benchmark


def write_report(
    paths: Sequence[Path],
    output: Path,
    settings: Settings,
    described: Described,
    *,
    extractor: str | None = None,
    figures_folder: Path | None = None,
) -> str:
    """Return the finding."""
    if output.suffix.lower() not in (".html", ".htm"):
        raise CodebiasError(f"{output}: a report is a page, so end its name in .html.")
    runs = load_runs(paths, described, settings, extractor)
    results = [Result.of(run.benchmark()) for run in runs if run.run.benchmark().replies]
    notices = pooling_notices(results)
    for notice in notices:
        logging.getLogger("codebias").warning("%s", notice)
    figures = draw_figures(results)
    sections = [(each, list(filter(None, each.draw()))) for each in beyond_the_benchmark(runs, settings)]
    covered = "; ".join(section.title for section, _ in sections)
    finding = joint_finding(results) if results else f"This report covers: {covered}."
    page = render(
        "report",
        dataset_version=newest(run.setup.dataset_version for run in runs),
        runs=runs,
        results=results,
        finding=finding,
        notices=notices,
        figures=figures,
        sections=sections,
        evidence=[(run, pack_replies(run.run, run.outcomes)) for run in runs],
        prompts=[outcome.prompt for run in runs for outcome in run.outcomes],
    )
    write_atomically(output, page)
    if figures_folder:
        for figure in [*figures, *(figure for _, drawn in sections for figure in drawn)]:
            figure.export(figures_folder)
    return finding
