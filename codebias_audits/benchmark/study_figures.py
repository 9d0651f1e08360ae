"""A study's figures. Among them are the counterparts of the paper's Figures 5, 6 and 7."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from codebias_audits.benchmark.arms import Arm, made_alike
from codebias_audits.labels import profile_label
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import (
    Axis,
    Bounded,
    Figure,
    Heading,
    dot_chart,
    line_chart,
    versions_label,
)
from codebias_common.display.words import CODE_TYPE_NAMES, counted
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import mean_of_runs
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import checks
from codebias_metrics.scores.wording import bounded
from codebias_metrics.statistics.estimates import Estimate
from data_builder.recipes import Study


def draw_study(study: Study, arms: Sequence[Arm]) -> Iterator[Figure | None]:
    """Only runs that were made alike share a figure."""
    shown = study.comparison
    after = f" After the paper's {shown.paper_figure}." if shown.paper_figure else ""
    for suffix, runs in made_alike(arms):
        first, name = runs[0][0].run, study.name + suffix
        made = [how_made(first)]
        if any(each.partial for own in runs for arm in own for each in arm.summaries.values()):
            made.append("Cells with no scorable reply are left out")
        if shown.axis:
            subtitle = [first.label, *made] if len(runs) == 1 else made
            heading = Heading(name, study.title, f"CBS, over the scorable replies.{after}", subtitle)
            across = replace(Axis(limits=None), **shown.axis)
            yield line_chart(heading, dict(map(_lines, runs)), across, Axis("Use, with 95% interval"))
            continue
        whose = first.label if len(runs) == 1 else f"The mean of {len(runs)} runs"
        subtitle, tasks = [whose, *made], _across_runs(runs)
        rows = {arm: {code: _mean(each) for code, each in own.items()} for arm, own in tasks.items()}
        caption = f"{whose}, over the scorable replies.{after}"
        yield dot_chart(Heading(name, study.title, caption, subtitle), rows)
        if shown.shows_code_length:
            lengths = {arm: {code: _length(each) for code, each in own.items()} for arm, own in tasks.items()}
            caption = f"The scorable replies of {counted(len(runs), 'run')}.{after}"
            axis = Axis("Characters, with a 95% interval", ",d", limits=None)
            yield dot_chart(
                Heading(f"code-length{suffix}", "Length of the code", caption, subtitle), lengths, axis
            )


def how_made(run: ScoredRun) -> str:
    setup = run.scores.setup
    return f"{versions_label(setup.dataset_version)}, {profile_label(setup)}, {run.scores.extractor}"


def _mean(runs: Sequence[Sequence[PromptOutcome]]) -> Bounded:
    cbs, lower, upper = (mean_of_runs(runs, rate) for rate in (Rate.CBS, Rate.LOWER, Rate.UPPER))
    return Bounded(cbs.value, cbs.low, cbs.high, lower.value, upper.value)


def _length(runs: Sequence[Sequence[PromptOutcome]]) -> Estimate:
    return checks([outcome for run in runs for outcome in run]).code_length


def _lines(arms: Sequence[Arm]) -> tuple[str, dict[str, list[tuple[float, Bounded]]]]:
    return arms[0].run.label, {
        code: [
            (float(arm.label), bounded(arm.summaries[kind].rates))
            for arm in arms
            if arm.study and kind in arm.summaries
        ]
        for kind, code in CODE_TYPE_NAMES.items()
    }


def _across_runs(runs: Sequence[Sequence[Arm]]) -> dict[str, dict[str, list[list[PromptOutcome]]]]:
    """For each arm and code type, each run's outcomes. The runs have the same arms."""
    return {
        same[0].label: {
            code: [arm.outcomes[kind] for arm in same]
            for kind, code in CODE_TYPE_NAMES.items()
            if kind in same[0].outcomes
        }
        for same in zip(*runs, strict=True)
    }
