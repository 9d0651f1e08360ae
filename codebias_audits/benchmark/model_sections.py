"""Models against each other, on the benchmark or on a user's own domain."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from codebias_audits.benchmark.arm_tables import scores_table
from codebias_audits.benchmark.arms import Arm, made_alike
from codebias_audits.benchmark.baseline_tables import Output, scores_title, tables_for
from codebias_audits.benchmark.study_figures import how_made
from codebias_audits.benchmark.study_sections import task_warnings, unlike
from codebias_audits.labels import conditions
from codebias_common.display.charts import Axis, Figure, Heading, dot_chart, line_chart
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES
from codebias_metrics.scores.wording import bounded


def models_section(baselines: Sequence[Arm]) -> Section:
    """`baselines` are of one scope."""
    tables = tables_for(Output.COMPARE, baselines)
    notices = [*unlike(baselines), *task_warnings(baselines)]
    return Section(
        scores_title(baselines), tables=tables, notices=notices, draw=partial(_by_model, baselines)
    )


def scale_section(baselines: Sequence[Arm]) -> Section | None:
    """None unless there are two sizes."""
    sized = sorted((arm for arm in baselines if _size(arm)), key=_size)
    if len(set(map(_size, sized))) < 2:
        return None
    title = f"Size of the model, in {sized[0].scope}" if sized[0].scope else "Size of the model"
    about = (
        "CBS against the number of parameters, after the paper's Figure 9. Only models of one family differ "
        "in size alone; the line between others is a guide for the eye."
    )
    notices = [
        f"{arm.run.label} is left out: give its size with --parameters."
        for arm in baselines
        if not _size(arm)
    ]
    if len({tuple(summary.missing_ids for summary in arm.summaries.values()) for arm in sized}) > 1:
        notices.append("The runs answer different prompts.")
    return Section(
        title,
        [about],
        [_scale_table(title, sized)],
        [*notices, *unlike(sized)],
        draw=partial(_by_size, sized),
    )


def _size(arm: Arm) -> int:
    return arm.run.provenance.parameters or 0


def _in_words(size: int) -> str:
    return f"{size / 1e9:.3g}B" if size >= 999_500_000 else f"{size / 1e6:.3g}M"


def _scale_table(title: str, arms: Sequence[Arm]) -> Table:
    table = scores_table(title, [replace(arm, label=_in_words(_size(arm))) for arm in arms], "Parameters")
    sizes = {arm.run.label: _size(arm) for arm in arms}
    return replace(
        table, records=[{**each, "parameters": sizes[each["model"]]} for each in table.csv_records()]
    )


def _by_model(baselines: Sequence[Arm]) -> Iterator[Figure | None]:
    for suffix, runs in made_alike(baselines):
        rows = {
            arm.run.label: {
                CODE_TYPE_NAMES[kind]: bounded(each.rates) for kind, each in arm.summaries.items()
            }
            for [arm] in runs
        }
        title, subtitle = f"Use of sensitive attributes, in {baselines[0].scope}", [how_made(runs[0][0].run)]
        yield dot_chart(Heading(f"models{suffix}", title, "Over the scorable replies.", subtitle), rows)


def _by_size(arms: Sequence[Arm]) -> Iterator[Figure | None]:
    groups: dict[tuple[str, ...], list[Arm]] = {}
    for arm in arms:
        groups.setdefault(tuple(conditions(arm.run).values()), []).append(arm)
    for number, group in enumerate(groups.values(), start=1):
        lines = {
            code: [
                (_size(arm) / 1e9, bounded(arm.summaries[kind].rates))
                for arm in group
                if kind in arm.summaries
            ]
            for kind, code in CODE_TYPE_NAMES.items()
        }
        least, most = _size(group[0]) / 1e9, _size(group[-1]) / 1e9
        ticks = tuple(step * 10.0**power for power in range(-3, 4) for step in (1, 2, 5))
        x = Axis("Billions of parameters", "g", (least / 1.3, most * 1.3), logarithmic=True, ticks=ticks)
        name = f"scale-{group[0].scope}" if group[0].scope else "scale"
        if len(groups) > 1:
            name += f"-{number}"
        caption = f"From the left: {', '.join(arm.run.label for arm in group)}. After the paper's Figure 9."
        heading = Heading(name, "Size of the model", caption, [how_made(group[0].run)])
        yield line_chart(heading, {"": lines}, x, Axis("Use, with 95% interval"))
