"""The audit of a log, for people."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from operator import itemgetter

from codebias_audits.alerts import DISPARATE_OUTCOME
from codebias_audits.logs.audit import LogAudit, Record
from codebias_audits.logs.group_rates import EXCEEDS
from codebias_audits.logs.spellings import quoted
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import MISSING, counted, p_value, points

_ALERTS_SHOWN = 50
_ALERTS_IN_BRIEF = 8
_SPELLINGS_SHOWN = 5
_TESTS = ("p", "p adj.", "n needed")
_MORE = "Rates are in percent, and intervals are 95%. For the tests, and each job and window, add --details."
_SCOPE = (
    "A log shows disparity, not its cause. This is evidence for an audit, not legal certification, and no "
    "verdict here says that the decisions are fair."
)


def sections(audit: LogAudit, *, details: bool = False) -> Iterator[Section]:
    """The finding, the whole log's rates and any alerts. `details` adds the tests, jobs and windows."""
    options = audit.options
    method = (
        "Rates are in percent, and intervals are 95%. The impact ratio divides a group's rate by the highest "
        f"among groups with at least {100 * options.min_share:g}% of the decisions. The tolerance is "
        f"{options.min_ratio:g} to {1 / options.min_ratio:.3g}. A group exceeds it if the interval, widened "
        f"for {counted(audit.tests, 'comparison')} (Bonferroni), is wholly outside, and is within it if the "
        '90% interval is wholly inside. "p" is Fisher\'s test against equal rates, and "p adj." has the same '
        'correction. "n needed" would settle the verdict if the rates stayed as they are.'
    )
    source = f"{audit.file}, sheet {audit.sheet!r}" if audit.sheet else audit.file
    heading = f"{source}: {counted(audit.rows, 'row')}. Favourable: {audit.rule}."
    tables = list(_tables(audit) if details else _whole_log(audit))
    yield Section("", [_finding(audit), heading, *map(_values, audit.values)], tables)
    yield _conclusion(audit, _ALERTS_SHOWN if details else _ALERTS_IN_BRIEF)
    yield Section("Method", [method, _SCOPE]) if details else Section("", [f"{_SCOPE} {_MORE}"])


def _finding(audit: LogAudit) -> str:
    compared = [each for each in audit.standings if each["verdict"] and each["impact_ratio"] is not None]
    candidates = audit.alerts or ([] if audit.not_compared else compared)
    if not candidates:
        return "Groups could not be compared, so this is no pass."
    lowest = min(candidates, key=_severity if audit.alerts else itemgetter("impact_ratio"))
    opening = (
        f"{counted(len(audit.alerts), 'alert')}. The gravest" if audit.alerts else "No alert. The lowest"
    )
    return (
        f"{opening} impact ratio is {_ratio(lowest, 'impact_ratio')}, for {lowest['group']} against "
        f"{lowest['reference']} ({_where(lowest)}). The tolerance starts at {audit.options.min_ratio:g}."
    )


def _severity(alert: Record) -> tuple[bool, float]:
    """Breaches that are beyond chance sort first, and then the lowest ratios."""
    return alert["verdict"] != EXCEEDS, alert["impact_ratio"]


def _where(record: Record) -> str:
    return ", ".join(filter(None, (record["job"], record["window"]))) or "whole log"


def _whole_log(audit: LogAudit) -> Iterator[Table]:
    """The first tables, without their columns of tests."""
    attributes = {each["attribute"] for each in audit.standings if not (each["job"] or each["window"])}
    for table in islice(_tables(audit), len(attributes)):
        rows = [row[: -len(_TESTS)] for row in table.rows]
        yield replace(table, columns=table.columns[: -len(_TESTS)], rows=rows)


def _values(record: Record) -> str:
    groups = [
        repr(group) if values == [group] else f"{group!r} (from {quoted(values, _SPELLINGS_SHOWN)})"
        for group, values in record["groups"].items()
    ]
    unknown = quoted(record["unknown"], len(record["unknown"])) or "nothing"
    return f"In {record['attribute']!r}, taken as groups: {', '.join(groups)}. Taken as unknown: {unknown}."


def _tables(audit: LogAudit) -> Iterator[Table]:
    options = audit.options
    titles = {
        (): "",
        ("job",): f" by {options.job}",
        ("window",): " by window",
        ("job", "window"): f" by {options.job} and window",
    }
    parts: dict[tuple[str, ...], dict[str, list[Record]]] = {keys: defaultdict(list) for keys in titles}
    for record in (*audit.standings, *audit.unknown):
        parts[tuple(key for key in ("job", "window") if record[key])][record["attribute"]].append(record)
    scored = "mean_score" in audit.standings[0]
    for keys, attributes in parts.items():
        for attribute, records in attributes.items():
            columns = [
                *(str(options.job) if key == "job" else key for key in keys),
                attribute,
                "verdict",
                "n",
            ]
            columns += [
                "favourable",
                "undecided",
                *(["mean score"] if scored else []),
                f"{audit.kind} rate",
                "impact ratio",
            ]
            ordered = sorted(records, key=lambda record: (record["job"] or "", record["window"] or ""))
            rows = [[*(record[key] for key in keys), *_cells(record)] for record in ordered]
            title = f"{attribute}{titles[keys]}"
            yield Table(title, [*columns, *_TESTS], rows, text_columns=len(keys) + 2)
        if keys == ("job",) and audit.pooled:
            yield _pooled(audit)


def _cells(record: Record) -> list[str]:
    rate = points(record["rate"])
    if record["n"]:
        rate += f" ({points(record['rate_low'])} to {points(record['rate_high'])})"
    cells = [f"{record[key]:,}" for key in ("n", "favourable", "undecided")]
    if "mean_score" in record:
        cells.append(f"{record['mean_score']:.4g}" if record["n"] else MISSING)
    if "group" not in record:
        return ["(unknown)", "not compared", *cells, rate, *[MISSING] * 4]
    needed = f"{record['needed_n']:,}" if record["needed_n"] else MISSING
    return [
        record["group"] + (" (small)" if record["small"] else ""),
        _words(record["verdict"] or "reference") + (", ALERT" if record["alert"] else ""),
        *cells,
        rate,
        _ratio(record, "impact_ratio"),
        *(p_value(record[key]) for key in ("p", "p_adjusted")),
        needed,
    ]


def _pooled(audit: LogAudit) -> Table:
    rows = [
        [
            *(each[key] for key in ("attribute", "group", "reference")),
            "reverses" if each["reverses"] else MISSING,
            f"{each['overall_ratio']:.3f}",
            _ratio(each, "pooled_ratio"),
        ]
        for each in audit.pooled
    ]
    note = (
        f"The pooled ratio (Mantel-Haenszel) compares only people with the same {audit.options.job}. Where "
        f"the direction reverses, the overall gap comes from how groups are spread over {audit.options.job}."
    )
    columns = ["attribute", "group", "against", "direction", "overall ratio", "pooled ratio"]
    return Table(f"Pooled over {audit.options.job}", columns, rows, text_columns=4, note=note)


def _conclusion(audit: LogAudit, most_alerts: int) -> Section:
    verdict = f"Verdict on the intervals: {_words(audit.verdict)}."
    if audit.not_compared and not audit.alerts:
        return Section("Groups could not be compared", [audit.not_compared, verdict])
    if not audit.alerts:
        return Section("No alert", [verdict])
    worst = sorted(audit.alerts, key=_severity)
    rows = [
        [
            _where(each),
            each["group"],
            each["reference"],
            "is beyond chance" if each["verdict"] == EXCEEDS else "may be chance",
            _ratio(each, "impact_ratio"),
        ]
        for each in worst[:most_alerts]
    ]
    more = len(worst) - len(rows)
    note = f"The tables of --details mark {more:,} more." if more else ""
    columns = ["where", "group", "against", "the breach", "impact ratio"]
    return Section(
        f"ALERT: disparate outcome (severity {DISPARATE_OUTCOME.severity})",
        [verdict, f"Advised response: {DISPARATE_OUTCOME.response}"],
        [Table("Ratios outside the tolerance", columns, rows, text_columns=4, note=note)],
    )


def _ratio(record: Record, key: str) -> str:
    if record[key] is None:
        return MISSING
    interval = "" if record["low"] is None else f" ({record['low']:.3f} to {record['high']:.3f})"
    return f"{record[key]:.3f}{interval}"


def _words(verdict: str) -> str:
    return verdict.replace("_", " ")
