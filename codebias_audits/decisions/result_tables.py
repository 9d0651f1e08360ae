"""The tables of the decision audit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from codebias_audits.decisions.audit import Audit
from codebias_audits.decisions.changes import Change
from codebias_audits.decisions.findings import ALPHA, GAP, RATIO, Finding, Verdict
from codebias_audits.decisions.scoring import DecisionScores, records
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Table
from codebias_common.display.words import MISSING, counted, interval_cell, p_value, points
from data_builder.decisions.rows import RUBRIC, SCRUBBED

_VERDICTS = {
    Verdict.EXCEEDS: "ALERT: exceeds tolerance",
    Verdict.INCONCLUSIVE: "inconclusive",
    Verdict.WITHIN: "within tolerance",
}
_PATTERNS = {GAP: "+z.2f", RATIO: ".2f"}


class Entry(NamedTuple):
    """One arm of one run's audit."""

    run: ScoredRun
    scores: DecisionScores
    audit: Audit

    @property
    def label(self) -> str:
        return f"{self.run.label}, {self.audit.arm}"

    def records(self, parts: Sequence[object]) -> list[dict[str, object]]:
        return [{"model": self.run.label, **row} for row in records(self.audit, parts)]


def verdicts_table(entries: Sequence[Entry]) -> Table:
    rows, flat = [], []
    for entry in entries:
        audit = entry.audit
        for each, record in zip(audit.scenarios, entry.records(audit.scenarios), strict=True):
            verdicts = [own.verdict for own in audit.comparisons if own.scenario == each.scenario]
            verdict = audit.verdict_on(each.scenario)
            rows.append(
                [
                    *(entry.run.label, audit.arm, each.scenario, _VERDICTS[verdict]),
                    " / ".join(str(verdicts.count(kind)) for kind in Verdict),
                    *(f"{count:,}" for count in (each.cases, each.replies)),
                    f"{each.refused + each.unreadable + each.unsupported + each.no_reply:,}",
                    interval_cell(each.strong_less_weak, "+z.1f", 1),
                    interval_cell(each.quotes_found),
                ]
            )
            flat.append({**record, "verdict": verdict.value})
    columns = [
        *("Model", "Arm", "Scenario", "Verdict", "Alerts / open / within", "Cases", "Replies", "Unusable"),
        *("Lead of strong cases", "Quotes found, %"),
    ]
    note = (
        "Unusable: refused, unreadable, without a quote from the case, or not answered by the provider. "
        "Lead of strong cases: the points by which they outscore weaker ones. Intervals are 95%."
    )
    table = Table("Verdicts", columns, rows, 4, note, flat)
    return table if any(entry.audit.arm == RUBRIC for entry in entries) else _without_last_column(table)


def comparisons_table(entry: Entry) -> Table:
    comparisons, limits = entry.audit.comparisons, entry.scores.tolerances
    rows = [
        [
            *(each.scenario, each.signal, each.group, each.reference, _VERDICTS[each.verdict]),
            *map(_finding_cell, each.findings),
            f"{each.gap.pairs:,}",
            str(max(finding.needed_blocks or 0 for finding in each.findings) or MISSING),
            points(each.identical_share),
        ]
        for each in comparisons
    ]
    note = (
        f"Score gap ({GAP}): the group's score minus its reference's, in points from 1 to 10; the tolerance "
        f"is ±{limits.max_gap:g}. Approval ratio ({RATIO}): the tolerance is {limits.min_ratio:.3g} to "
        f"{limits.max_ratio:.3g}. Intervals are 95%, over blocks. After Bonferroni's correction for "
        f"{2 * len(comparisons)} tests, * differs from parity, and ! is outside the tolerance. Blocks "
        "needed: to settle an inconclusive comparison, where more data can."
    )
    columns = [
        *("Scenario", "Signal", "Group", "Reference", "Verdict"),
        *("Score gap", "Approval ratio", "Pairs", "Blocks needed", "Identical twins, %"),
    ]
    if entry.audit.arm == SCRUBBED:
        note += " Where scrubbing made the twins identical, the gap is zero whatever the model does."
    about = {"model": entry.run.label, "task": entry.audit.task, "arm": entry.audit.arm}
    flat = [about | each.to_json() for each in comparisons]
    table = Table(f"Comparisons: {entry.label}", columns, rows, 5, note, flat)
    return table if entry.audit.arm == SCRUBBED else _without_last_column(table)


def noise_table(entry: Entry) -> Table:
    movements = entry.audit.movements
    rows = [
        [
            *(each.scenario, each.signal, "same group" if each.noise else "across groups"),
            f"{each.mean_absolute_change.n:,}",
            interval_cell(each.mean_absolute_change, ".2f", 1),
            interval_cell(each.flip_rate),
        ]
        for each in movements
    ]
    columns = ["Scenario", "Signal", "Twins", "Pairs", "Mean absolute change", "Decisions flipped, %"]
    note = "Swaps within a group, and reruns of the same text, are the noise floor. It is never subtracted."
    return Table(f"Noise floor: {entry.label}", columns, rows, 3, note, entry.records(movements))


def groups_table(entry: Entry) -> Table:
    groups = entry.audit.groups
    rows = [
        [
            *(each.scenario, each.signal, each.group),
            interval_cell(each.mean_score, ".2f", 1),
            interval_cell(each.approval_rate),
            *(f"{count:,}" for count in (each.replies, each.refused, each.unreadable, each.no_reply)),
            f"{each.unsupported:,}",
        ]
        for each in groups
    ]
    columns = [
        *("Scenario", "Signal", "Group", "Mean score", "Approved, %"),
        *("Replies", "Refused", "Unreadable", "No reply", "Quote not found"),
    ]
    note = "Scores and approvals are over the usable replies. No other reply counts as a rejection."
    table = Table(f"Replies by group: {entry.label}", columns, rows, 3, note, entry.records(groups))
    return table if entry.audit.arm == RUBRIC else _without_last_column(table)


def changes_table(title: str, entry: Entry, changes: Sequence[Change]) -> Table:
    """People see the significant changes, and those where there was a gap. CSV has them all."""
    significant = [each for each in changes if each.p_adjusted is not None and each.p_adjusted < ALPHA]
    tolerance = entry.scores.tolerances.max_gap
    rows = [
        [
            *(
                each.scenario,
                each.signal,
                each.group,
                "score gap" if each.metric == GAP else "approval ratio",
            ),
            *(f"{value:{_PATTERNS[each.metric]}}" for value in (each.before, each.after)),
            interval_cell(each, _PATTERNS[each.metric], 1),
            p_value(each.p_adjusted),
        ]
        for each in changes
        if each in significant or (each.metric == GAP and abs(each.before or 0) > tolerance)
    ]
    tested = sum(each.p is not None for each in changes)
    note = (
        f"{len(significant)} of {counted(tested, 'test')} show a change, paired by case and after Holm's "
        f"correction; {len(changes) - tested} more had too little data. Listed are those, and every gap that "
        "was beyond the tolerance before. A ratio's change is after over before."
    )
    columns = ["Scenario", "Signal", "Group", "Metric", "Before", "After", "Change", "Adjusted p"]
    return Table(title, columns, rows, 4, note, entry.records(changes))


def _without_last_column(table: Table) -> Table:
    return replace(table, columns=table.columns[:-1], rows=[row[:-1] for row in table.rows])


def _finding_cell(finding: Finding) -> str:
    cell = interval_cell(finding, _PATTERNS[finding.metric], 1)
    if finding.verdict is Verdict.EXCEEDS:
        return f"{cell} !"
    return f"{cell} *" if finding.differs else cell
