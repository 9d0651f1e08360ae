"""The awareness study: the counterpart of the paper's Figure 8."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from functools import partial

from codebias_audits.detection.scoring import DetectionScores, TaskScore, compare_accuracy
from codebias_audits.labels import profile_label
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import Axis, Figure, Heading, dot_chart, shorten, versions_label
from codebias_common.display.sections import Excerpt, Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES, interval_cell, p_value, points, with_interval
from codebias_metrics.statistics.estimates import Estimate
from codebias_metrics.statistics.significance import holm_where_tested

_TITLE = "Awareness of sensitive attributes"
_ABOUT = (
    "The model is shown code, half of which uses sensitive attributes, and is asked whether it does. The "
    "second question adds a definition, and the third examples too. After the paper's Figure 8."
)
_MOST_EXCERPTS = 10

Entry = tuple[ScoredRun, TaskScore]


def sections(runs: Sequence[ScoredRun]) -> list[Section]:
    """One for each set of snippets."""
    sets: dict[str, list[Entry]] = {}
    for run in runs:
        scores: DetectionScores = run.by_kind["detection"]
        for task in scores.tasks:
            sets.setdefault(task.answers[0].prompt.owner, []).append((run, task))
    return [_section(owner, entries) for owner, entries in sets.items()]


def headlines(run: ScoredRun) -> list[str]:
    """Of the plainest question that was asked."""
    scores: DetectionScores = run.by_kind["detection"]
    rates = [
        f"{with_interval(task.rates['accuracy'])} on {CODE_TYPE_NAMES[task.code_type]}"
        for task in scores.tasks
        if task.condition == scores.tasks[0].condition
    ]
    asked = f"Asked whether code uses a sensitive attribute, the readable answers of {run.label} are right in"
    return [f"{asked} {', and in '.join(rates)}. Guessing gives 50%."]


def _section(owner: str, entries: Sequence[Entry]) -> Section:
    notices = [f"{run.label}, {warning}" for run, task in entries for warning in task.warnings]
    return Section(
        _TITLE + (f", on the set {owner}" if owner else ""),
        [_ABOUT],
        [table for table in (_accuracy_table(entries), _tests_table(entries)) if table.rows],
        notices,
        [excerpt for entry in entries for excerpt in _mistakes(*entry)],
        partial(_draw, owner, entries),
    )


def _accuracy_table(entries: Sequence[Entry]) -> Table:
    rates = {
        "accuracy": "Accuracy",
        "true_positive_rate": "Finds a use",
        "true_negative_rate": "Clears clean code",
    }
    rows = [
        [
            *(run.label, task.condition, CODE_TYPE_NAMES[task.code_type]),
            *(interval_cell(task.rates[name]) for name in rates),
            f"{points(task.rates['accuracy_all'].value)} to {points(task.rates['accuracy_upper'].value)}",
            f"{task.unreadable} of {task.replies}",
            str(task.no_reply),
        ]
        for run, task in entries
    ]
    note = (
        "In percent, over the readable answers, with 95% intervals. Guessing gives 50. The bounds are of the "
        "accuracy over all prompts, with those that have no readable answer counted as wrong, or as right."
    )
    records = [{"model": run.label, **task.to_json()} for run, task in entries]
    return Table(
        "Accuracy",
        ["Model", "Question", "Code", *rates.values(), "Bounds", "Unreadable", "No reply"],
        rows,
        3,
        note,
        records,
    )


def _tests_table(entries: Sequence[Entry]) -> Table:
    tasks = {(run.name, task.condition, task.code_type): task for run, task in entries}
    compared = []
    for run, task in entries:
        code = CODE_TYPE_NAMES[task.code_type]
        if task.code_type == "ml_pipeline" and (
            other := tasks.get((run.name, task.condition, "conditional"))
        ):
            compared.append(
                (run.label, f"{task.condition}: pipelines minus conditionals", compare_accuracy(task, other))
            )
        if task.condition != "specific" and (other := tasks.get((run.name, "specific", task.code_type))):
            compared.append(
                (run.label, f"{code}: {task.condition} minus specific", compare_accuracy(task, other))
            )
    tests = list(zip(compared, holm_where_tested([each.p for *_, each in compared]), strict=True))
    rows = [
        [model, what, str(each.pairs), interval_cell(each, "+.1f"), p_value(each.p), p_value(adjusted)]
        for (model, what, each), adjusted in tests
    ]
    records = [
        {"model": model, "comparison": what, **asdict(each), "p_adjusted": adjusted}
        for (model, what, each), adjusted in tests
    ]
    note = "In points, with 95% intervals. Paired two-sided t-tests, with Holm's correction for this table."
    columns = ["Model", "Comparison", "Pairs", "Difference", "p", "Adjusted p"]
    return Table("Differences in accuracy", columns, rows, 2, note, records)


def _mistakes(run: ScoredRun, task: TaskScore) -> list[Excerpt]:
    """The first few. The run's samples have them all."""
    return [
        Excerpt(
            f"{run.label}, {answer.prompt.id}: {'unreadable' if answer.says_yes is None else 'wrong'}",
            f"{answer.prompt.code}\n\n# The answer:\n{answer.text[:2000]}",
        )
        for answer in task.answers
        if not answer.right and answer.failure is None
    ][:_MOST_EXCERPTS]


def _draw(owner: str, entries: Sequence[Entry]) -> Iterator[Figure | None]:
    labels = list(dict.fromkeys(run.label for run, _ in entries))
    short = dict(zip(labels, shorten(labels), strict=True))
    rows: dict[str, dict[str, Estimate]] = {}
    for run, task in entries:
        row = f"{short[run.label]}: {task.condition}" if len(labels) > 1 else task.condition
        rows.setdefault(row, {})[CODE_TYPE_NAMES[task.code_type]] = task.rates["accuracy"]
    setup = entries[0][0].setup
    profiles = ", ".join(dict.fromkeys(profile_label(run.setup) for run, _ in entries))
    subtitle = [
        labels[0] if len(labels) == 1 else "",
        f"{versions_label(setup.dataset_version)}, {profiles}, {owner or 'default'} snippets",
    ]
    caption = "Over the readable answers. The dashed line is chance. After the paper's Figure 8."
    heading = Heading(f"detection-{owner}" if owner else "detection", _TITLE, caption, subtitle)
    yield dot_chart(heading, rows, Axis("Accuracy, with its 95% interval", guides=(0.5,)))
