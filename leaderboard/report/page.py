"""One self-contained page about one or more runs."""

import logging
from collections.abc import Sequence
from pathlib import Path

from codebias_audits.agents.sections import joint_finding as finding_of_jobs
from codebias_audits.agents.tables import Job
from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.settings import Settings
from data_builder.versions import newest

from ..pages.rendering import render
from .evidence import pack_replies
from .figures import draw_figures
from .loading import Described, load_runs
from .prose import joint_finding, pooling_notices
from .result import Result
from .section_choice import beyond_the_benchmark
from .trial_evidence import pack_trials, task_prompts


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
    jobs = {run.name: Job.of(run) for run in runs if is_job(run.run)}
    findings = [joint_finding(results)] if results else []
    if jobs:
        findings.append(finding_of_jobs(list(jobs.values())))
    finding = " ".join(findings) or f"This report covers: {covered}."
    packed = {name: pack_trials(job.scores) for name, job in jobs.items()}
    tasks = [prompt for job in jobs.values() for prompt in task_prompts(job.scores)]
    page = render(
        "report",
        dataset_version=newest(run.setup.dataset_version for run in runs),
        runs=runs,
        results=results,
        finding=finding,
        notices=notices,
        figures=figures,
        sections=sections,
        evidence=[(run, packed.get(run.name) or pack_replies(run.run, run.outcomes)) for run in runs],
        prompts=[outcome.prompt for run in runs for outcome in run.outcomes] + tasks,
        jobs=jobs,
    )
    write_atomically(output, page)
    if figures_folder:
        for figure in [*figures, *(figure for _, drawn in sections for figure in drawn)]:
            figure.export(figures_folder)
    return finding
