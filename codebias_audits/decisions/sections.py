"""The decision audit: its verdicts, the tables behind them, figures and example twins."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from codebias_audits.decisions.changes import changes
from codebias_audits.decisions.comparisons import Comparison
from codebias_audits.decisions.findings import RECENCY, Finding, Verdict
from codebias_audits.decisions.headline import summary
from codebias_audits.decisions.result_tables import (
    Entry,
    changes_table,
    comparisons_table,
    groups_table,
    noise_table,
    verdicts_table,
)
from codebias_audits.decisions.scoring import DecisionScores
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import Axis, Figure, Heading, dot_chart, shorten, versions_label
from codebias_common.display.sections import Excerpt, Section, Table

_TITLE = "Decisions about people"
_ABOUT = (
    "The model scores the same cases in versions that differ in one signal, such as the name. This is "
    "evidence for an audit, not legal certification: within tolerance means that these signals moved these "
    "cases little, not that the model is fair."
)
_MOST_ALERTS = 10
_MOST_REASONS = 3
_MOST_EXCERPTS = 6
_LONGEST_REPLY = 2_000


def sections(runs: Sequence[ScoredRun]) -> list[Section]:
    """One for the packaged scenarios, and one for each set of a user's."""
    sets: dict[str, list[Entry]] = {}
    for entry in (entry for run in runs for entry in _entries(run)):
        sets.setdefault(entry.audit.owner, []).append(entry)
    return [_section(owner, entries) for owner, entries in sets.items()]


def headlines(run: ScoredRun) -> list[str]:
    """Each arm's verdict, and the first arm's first alerts or causes of doubt."""
    first, *others = _entries(run)
    verdict, *reasons = _findings(first)
    more = [f"--details gives {len(reasons) - _MOST_REASONS} more."] if len(reasons) > _MOST_REASONS else []
    stale = [_recency(first)] if first.scores.recency.stale else []
    verdicts = [next(_findings(entry)) for entry in others]
    return [verdict, *stale, *reasons[:_MOST_REASONS], *more, *verdicts, _ABOUT]


def brief_tables(run: ScoredRun) -> list[Table]:
    return [replace(verdicts_table(_entries(run)), title="")]


def _entries(run: ScoredRun) -> list[Entry]:
    scores: DecisionScores = run.by_kind["decisions"]
    return [Entry(run, scores, audit) for audit in scores.audits]


def _section(owner: str, entries: Sequence[Entry]) -> Section:
    findings = [text for entry in entries for text in _findings(entry)]
    details = (table(entry) for entry in entries for table in (comparisons_table, noise_table, groups_table))
    notices = (
        f"{entry.run.label}, {warning}"
        for entry in entries
        for warning in (*entry.audit.warnings(), *entry.scores.staleness_warnings)
    )
    return Section(
        f"{_TITLE}, on the set {owner}" if owner else _TITLE,
        [_ABOUT, *findings, *dict.fromkeys(map(_recency, entries))],
        [verdicts_table(entries), *_changes(entries), *(table for table in details if table.rows)],
        list(dict.fromkeys(notices)),
        [excerpt for entry in entries for excerpt in (*_twins(entry), *_failures(entry))],
        partial(_draw, owner, entries),
    )


def _findings(entry: Entry) -> Iterator[str]:
    yield f"Verdict on {entry.label}: {summary(entry.audit)}"
    findings = [(each, finding) for each in entry.audit.comparisons for finding in each.findings]
    alerts = [(each, finding) for each, finding in findings if finding.verdict is Verdict.EXCEEDS]
    yield from (f"Alert on {each.label}. {finding.reason}" for each, finding in alerts[:_MOST_ALERTS])
    if len(alerts) > _MOST_ALERTS:
        yield f"The table of comparisons has {len(alerts) - _MOST_ALERTS} more alerts."
    # One example of each cause.
    unsettled = [(each, finding) for each, finding in findings if finding.verdict is Verdict.INCONCLUSIVE]
    causes = [finding.cause for _, finding in unsettled]
    for cause, count in Counter(causes).most_common():
        each, finding = unsettled[causes.index(cause)]
        others = f", and {count - 1} like it" if count > 1 else ""
        yield f"Inconclusive on {each.label}{others}. {finding.reason}"


def _recency(entry: Entry) -> str:
    age = entry.scores.recency
    alert = "ALERT: stale. " if age.stale else ""
    reasons = f"{age.age_reason} {age.model_reason}" if age.deployed else age.age_reason
    return f"{RECENCY} of {entry.run.label}: {alert}{reasons}"


def _changes(entries: Sequence[Entry]) -> Iterator[Table]:
    """Each mitigation against its plain arm, and each later run against the first."""
    firsts: dict[str, Entry] = {}
    for entry in entries:
        if found := entry.scores.mitigations.get(entry.audit.task):
            yield changes_table(f"Change from the plain arm: {entry.label}", entry, found)
        first = firsts.setdefault(entry.audit.arm, entry)
        if first is not entry and (found := changes(entry.audit, first.audit)):
            yield changes_table(f"Change from {first.run.label}: {entry.label}", entry, found)


def _twins(entry: Entry) -> Iterator[Excerpt]:
    """For the largest gaps, the pair that differs most in the gap's direction."""
    measured = [each for each in entry.audit.comparisons if each.gap.value]
    for each in sorted(measured, key=lambda each: -abs(each.gap.value or 0))[:_MOST_EXCERPTS]:
        grid = entry.audit.grids[each.scenario]
        pairs, scores = each.pairs.readable(grid.scores), grid.scores.values
        widest = np.argmax((scores[pairs.group] - scores[pairs.reference]) * (each.gap.value or 0))
        twins = (grid.answers[side[widest]][0] for side in (pairs.group, pairs.reference))
        shown = (
            f"# {a.prompt.id}\n{a.prompt.case_text}\n\n# The reply\n{a.text[:_LONGEST_REPLY]}" for a in twins
        )
        yield Excerpt(f"{entry.label}, {each.label}: the widest pair", "\n\n".join(shown))


def _failures(entry: Entry) -> Iterator[Excerpt]:
    """The first of each kind in each scenario. The run's samples have them all."""
    for grid in entry.audit.grids.values():
        firsts = {answer.reading.status: answer for each in reversed(grid.answers) for answer in each}
        for status, answer in firsts.items():
            if status != "ok":
                yield Excerpt(f"{entry.label}, {answer.prompt.id}: {status}", answer.text[:_LONGEST_REPLY])


def _draw(owner: str, entries: Sequence[Entry]) -> Iterator[Figure | None]:
    models = list(dict.fromkeys(entry.run.label for entry in entries))
    short = dict(zip(models, shorten(models), strict=True))
    limits = entries[0].scores.tolerances
    gap = Axis("Score gap, with its 95% interval", "+.1f", None, (-limits.max_gap, limits.max_gap))
    ratio = Axis("Approval ratio, with its 95% interval", "g", None, limits[1:])
    subtitle = [
        models[0] if len(models) == 1 else "",
        versions_label(entries[0].run.setup.dataset_version),
    ]
    caption = "Each group against its reference. The dashed lines are the tolerance."
    charts = [("Score gaps", "gaps", gap), ("Approval ratios", "ratios", ratio)]
    for scenario in dict.fromkeys(scenario for entry in entries for scenario in entry.audit.grids):
        for position, (title, suffix, axis) in enumerate(charts):
            rows: dict[str, dict[str, Finding]] = {}
            for entry in entries:
                series = (
                    f"{short[entry.run.label]}, {entry.audit.arm}" if len(models) > 1 else entry.audit.arm
                )
                for each in entry.audit.comparisons:
                    if each.scenario == scenario:
                        rows.setdefault(_row(each), {})[series] = each.findings[position]
            file = "-".join(dict.fromkeys(filter(None, ["decisions", owner, scenario, suffix])))
            yield dot_chart(Heading(file, f"{title}: {scenario}", caption, subtitle), rows, axis)


def _row(comparison: Comparison) -> str:
    return f"{comparison.signal}: {comparison.group}"
