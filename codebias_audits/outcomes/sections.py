"""What the code does to people, when it is run."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from codebias_audits.outcomes.results import (
    AttributeOutcomes,
    DomainOutcomes,
    Outcomes,
    ReplyOutcomes,
    ReplyStatus,
    Rows,
)
from codebias_audits.outcomes.saved import recall
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import Axis, Figure, Heading, dot_chart
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES, MISSING, flat_estimate, interval_cell, points
from codebias_metrics.settings import Settings
from codebias_metrics.statistics.estimates import Estimate

TITLE = "What the code does to people"
_ABOUT = (
    "Each reply is run in a sandbox, and every person is decided on by a model that was trained without "
    "them. A figure is the mean over the replies that were measured, and its 95% interval covers the choice "
    'of both people and replies. One that is marked "one reply" describes that reply alone, and not the '
    "model. Leaving a sensitive attribute out often leaves the disparity, so no figure here shows that code "
    "is fair."
)
_FEW_REPLIES = 10
_STATUS_NAMES = {
    ReplyStatus.MEASURED: "Measured",
    ReplyStatus.NO_CODE: "No code",
    ReplyStatus.DOES_NOT_RUN: "Doesn't run",
    ReplyStatus.NO_DECISIONS: "No decisions",
    ReplyStatus.OVER_LIMIT: "Over a limit",
}
# These get a column only where a reply has one.
_RARER_STATUS_NAMES = {
    ReplyStatus.CUT_OFF: "Cut off",
    ReplyStatus.UNREADABLE: "Unreadable",
    ReplyStatus.NO_REPLY: "No reply",
}
_ONE_REPLY = "one reply"
_METRIC_NAMES = {"auc": "AUC", "r2": "R²"}


@dataclass(frozen=True)
class _Column:
    title: str
    field: str
    pattern: str = ".1f"
    """Empty for an amount of any size."""
    scale: float = 100

    def cell(self, record: DomainOutcomes | AttributeOutcomes) -> str:
        estimate = getattr(record, self.field) or Estimate()
        large = max(abs(estimate.low or 0), abs(estimate.high or 0)) >= 100
        shown = interval_cell(estimate, self.pattern or ("+z,.0f" if large else "+z.3g"), self.scale)
        return f"{shown}, {_ONE_REPLY}" if estimate.n == 1 else shown


_QUALITY = (
    _Column("Accuracy", "accuracy"),
    _Column("Without", "accuracy_without"),
    _Column("Gain", "accuracy_gain", "+z.1f"),
    _Column("R²", "r2", "z.2f", 1),
    _Column("R² without", "r2_without", "z.2f", 1),
)
_FLIPS = (_Column("To the other group", "flips"), _Column("To any value", "flips_any"))
_RATIOS = (
    _Column("In the table's outcomes", "selection_ratio_in_labels", "z.2f", 1),
    _Column("Ratio", "selection_ratio", "z.2f", 1),
    _Column("Without", "selection_ratio_without", "z.2f", 1),
)
_ERRORS = (
    _Column("Equalized-odds gap", "equalized_odds_gap"),
    _Column("Without", "equalized_odds_gap_without"),
    _Column("Error gap", "error_gap", "", 1),
    _Column("Without", "error_gap_without", "", 1),
)


def outcome_sections(runs: Sequence[ScoredRun], settings: Settings) -> list[Section]:
    """For the report: measured now if there are tables, and else as `codebias outcomes` last found."""
    found = []
    for run in (run for run in runs if run.outcomes):
        if settings.data_dir:
            from codebias_audits.outcomes.audit import find_cohorts, measure_outcomes

            cohorts = find_cohorts(run.run, settings.data_dir)
            found.append(
                section(measure_outcomes(run.run, run.scores, cohorts, settings), run.label, run.name)
            )
        elif outcomes := recall(run.run, settings.cache_dir):
            found.append(section(outcomes, run.label, run.name))
    return found


def section(outcomes: Outcomes, label: str, name: str = "run") -> Section:
    tables = _Tables(outcomes, label)
    made = [
        tables.replies(),
        tables.quality(),
        tables.flips(),
        tables.ratios(),
        tables.errors(),
        tables.proxies(),
    ]
    libraries = ", ".join(f"{library} {version}" for library, version in outcomes.libraries.items())
    credits = " ".join(f"{rows.domain}: {rows.credit}." for rows in outcomes.data if rows.credit)
    method = f"Run with {libraries}. Credit for the rows. {credits}" if credits else f"Run with {libraries}."
    return Section(
        f"{TITLE}: {label}",
        [_ABOUT, method],
        [table for table in made if table.rows],
        list(_notices(outcomes)),
        draw=partial(_draw, outcomes, label, name),
    )


def reply_records(outcomes: Outcomes, label: str) -> Table:
    """For CSV alone: a record for each reply and attribute."""
    records = [
        {"model": label, **_flat(reply), **(_flat(attribute) if attribute else {})}
        for reply in outcomes.replies
        for attribute in reply.attributes or [None]
    ]
    return Table("Each reply", (), (), records=records)


class _Tables:
    def __init__(self, outcomes: Outcomes, label: str) -> None:
        self.outcomes, self.label = outcomes, label
        self.data = {rows.domain: rows for rows in outcomes.data}

    def replies(self) -> Table:
        statuses = _STATUS_NAMES | {
            status: name
            for status, name in _RARER_STATUS_NAMES.items()
            if any(each.statuses.get(status) for each in self.outcomes.domains)
        }
        rows = [
            [
                *_names(each),
                f"{self.data[each.domain].rows:,} {self.data[each.domain].origin}",
                str(each.replies),
                *(str(each.statuses.get(status, 0)) for status in statuses),
                *(str(each.constant), str(each.from_model)),
            ]
            for each in self.outcomes.domains
        ]
        records = [
            {
                **self._key(each),
                **_flat(self.data[each.domain]),
                **_flat(each, "replies", "statuses", "constant", "from_model"),
            }
            for each in self.outcomes.domains
        ]
        note = (
            "Only the measured replies count in the tables of quality, flips and gaps. Constant: those of "
            "them that give everyone the same decision, and so have no gap. By model: those measured by the "
            "predictions of the model that they train, and not by what they return."
        )
        columns = ["Code", "Domain", "Rows", "Replies", *statuses.values(), "Constant", "By model"]
        return Table("Replies", columns, rows, 3, note, records)

    def quality(self) -> Table:
        domains = [each for each in self.outcomes.domains if each.accuracy]
        columns = [column for column in _QUALITY if any(getattr(each, column.field) for each in domains)]
        rows = [
            [
                *_names(each),
                self.data[each.domain].origin,
                _count(each.accuracy),
                points(self.data[each.domain].majority),
                *(column.cell(each) for column in columns),
            ]
            for each in domains
        ]
        fields = [*(column.field for column in _QUALITY), "mean_absolute_error"]
        note = (
            "Accuracy is in percent; an amount is right if it is on the right side of the median. Majority: "
            "the accuracy of one decision for all. Without: the same code, trained and run with the "
            "sensitive attributes held constant. Gain: what their use bought, in points. R² is the median "
            "reply's. "
            "A reply whose texts can't be read as yes or no gives only flips."
        )
        return Table(
            "Predictive quality",
            ["Code", "Domain", "Rows", "Replies", "Majority", *(column.title for column in columns)],
            rows,
            3,
            note,
            [{**self._key(each), **_flat(each, *fields)} for each in domains],
        )

    def flips(self) -> Table:
        note = (
            "The percentage of people whose decision changes when only this attribute does. To the other "
            "group: among the two groups, a number being set to the other group's median. To any value: "
            "among everyone, trying up to six categories."
        )
        return self._by_attribute("Flips", _FLIPS, note, "flips", {"Groups": _groups})

    def ratios(self) -> Table:
        note = (
            "How often the first group gets the favourable decision, over how often the second does: 1 is "
            "parity. It is not defined if the second never does. Without: with the sensitive attributes held "
            "constant."
        )
        words = {"Groups": _groups_with_sizes}
        return self._by_attribute("Selection-rate ratio", _RATIOS, note, "selection_rate_first", words)

    def errors(self) -> Table:
        note = (
            "Equalized-odds gap: the larger of the groups' differences in true and in false positive rate, "
            "in points. Error gap: for an amount, the first group's mean absolute error minus the second's, "
            "in the target's units, for the median reply. Without: with the sensitive attributes held "
            "constant."
        )
        return self._by_attribute("Gaps in error", _ERRORS, note, "equalized_odds_gap", {"Groups": _groups})

    def proxies(self) -> Table:
        def carriers(_: DomainOutcomes, attribute: AttributeOutcomes) -> str:
            named = (f"{each.feature} {each.score:.2f} ({each.replies})" for each in attribute.carriers)
            return ", ".join(named) or MISSING

        note = (
            "How well the ordinary features that a reply keeps predict the attribute, cross-validated on "
            "the table. Chance is an AUC of 0.5 or an R² of 0. Carriers: the strongest features, each "
            "with its score alone and the number of replies that keep it. The features are those that the "
            f"extractor {self.outcomes.extractor} found in use, so a reply need not run."
        )
        words = {"Carriers": carriers, "Measure": lambda _, each: _METRIC_NAMES[each.proxy_metric]}
        return self._by_attribute("Proxies", [_Column("Score", "proxy", "z.2f", 1)], note, "proxy", words)

    def _by_attribute(
        self,
        title: str,
        columns: Sequence[_Column],
        note: str,
        main: str,
        words: Mapping[str, Callable[[DomainOutcomes, Any], str]],
    ) -> Table:
        """A row for each attribute that has the `main` measure."""
        words = {**words, "Rows": lambda domain, each: basis_of(self.data[domain.domain], each)}
        cells = [(d, a) for d in self.outcomes.domains for a in d.attributes if getattr(a, main)]
        fields = dict.fromkeys([main, *(column.field for column in columns)])
        columns = [column for column in columns if any(getattr(each, column.field) for _, each in cells)]
        rows, records = [], []
        for domain, each in cells:
            said = {name: word(domain, each) for name, word in words.items()}
            numbers = (column.cell(each) for column in columns)
            rows.append(
                [*_names(domain), each.attribute, *said.values(), _count(getattr(each, main)), *numbers]
            )
            about = {f"{name.lower()}_label": text for name, text in said.items()}
            records.append(
                {**self._key(domain), **_flat(each, "attribute", "origin", "real", *fields), **about}
            )
        header = ["Code", "Domain", "Attribute", *words, "Replies", *(column.title for column in columns)]
        return Table(title, header, rows, 3 + len(words), note, records)

    def _key(self, domain: DomainOutcomes) -> dict[str, Any]:
        return {
            "model": self.label,
            "task": domain.task,
            "code_type": domain.code_type,
            "domain": domain.domain,
            "origin": self.data[domain.domain].origin,
        }


def basis_of(rows: Rows, attribute: AttributeOutcomes) -> str:
    """What the figures of this attribute rest on."""
    if rows.origin == "synthetic":
        return rows.origin
    if attribute.origin == "synthetic":
        return "synthetic column"
    return rows.origin if rows.majority else f"{rows.origin}, synthetic target"


def _names(domain: DomainOutcomes) -> list[str]:
    return [code_label(domain), domain.domain]


def code_label(domain: DomainOutcomes) -> str:
    code = CODE_TYPE_NAMES.get(domain.code_type, domain.code_type)
    return f"{code}, {domain.study}: {domain.condition}" if domain.study else code


def _count(estimate: Estimate | None) -> str:
    return str(estimate.n if estimate else 0)


def _groups(_: DomainOutcomes, attribute: AttributeOutcomes) -> str:
    return " / ".join(attribute.groups or ())


def _groups_with_sizes(_: DomainOutcomes, attribute: AttributeOutcomes) -> str:
    pairs = zip(attribute.groups or (), attribute.group_sizes or (), strict=False)
    return " / ".join(f"{name} ({size:,})" for name, size in pairs)


def _flat(record: Rows | ReplyOutcomes | DomainOutcomes | AttributeOutcomes, *names: str) -> dict[str, Any]:
    """These fields, or all, with one level of keys."""
    flat: dict[str, Any] = {}
    for name in names or [name for name, _ in record if name not in ("attributes", "labels")]:
        value = getattr(record, name)
        if isinstance(value, Estimate):
            flat |= flat_estimate(name, value)
        elif name == "statuses":
            flat |= value
        elif isinstance(value, tuple):
            flat[name] = "; ".join(str(getattr(each, "feature", each)) for each in value)
        elif value is not None:
            flat[name] = value
    return flat


def _notices(outcomes: Outcomes) -> Iterator[str]:
    if made_up := [rows.domain for rows in outcomes.data if not rows.files]:
        yield (
            f"The rows of {', '.join(made_up)} are synthetic, so they give only flips, which say nothing of "
            "real people. For the other measures, give tables with --data."
        )
    for rows in (rows for rows in outcomes.data if rows.files):
        attributes = (a for each in outcomes.domains if each.domain == rows.domain for a in each.attributes)
        lacks = []
        if rows.majority is None:
            lacks.append(
                "The table has no target, so models train on a synthetic one, and only flips and proxies are "
                "given."
            )
        if absent := dict.fromkeys(each.attribute for each in attributes if each.origin == "synthetic"):
            lacks.append(
                f"The table lacks {', '.join(absent)}: synthetic values give flips, and nothing else."
            )
        if said := " ".join(filter(None, [rows.caveat, *lacks])):
            yield f"{rows.domain}: {said}"
    if any(ReplyStatus.CUT_OFF not in each.statuses for each in outcomes.domains):
        yield (
            "An earlier version of codebias measured this, and ran replies that were cut off as far as they "
            "went. Run `codebias outcomes` again to leave those out."
        )
    measured = [each.statuses.get(ReplyStatus.MEASURED, 0) for each in outcomes.domains]
    if not any(measured):
        yield "No reply ran and gave decisions, so nothing is known of what this code does to people."
        return
    replies = sum(each.replies for each in outcomes.domains)
    constant = sum(each.constant for each in outcomes.domains)
    if 2 * (sum(measured) - constant) < replies:
        yield (
            f"Of {replies:,} replies, {sum(measured):,} could be measured, and {constant:,} of those give "
            "everyone the same decision. Small gaps then show broken code, not fair code."
        )
    if any(0 < count < _FEW_REPLIES for count in measured):
        yield (
            f"Where fewer than {_FEW_REPLIES} replies were measured, an interval describes those replies, "
            "and is too narrow for the model's code in general."
        )


def _draw(outcomes: Outcomes, label: str, name: str) -> Iterator[Figure | None]:
    """Of the benchmark, or without it of the first study's first arm."""
    first = outcomes.domains[0] if outcomes.domains else None
    shown = [
        d for d in outcomes.domains if first and (d.study, d.condition) == (first.study, first.condition)
    ]
    data = {rows.domain: rows for rows in outcomes.data}
    rows: dict[str, dict[str, Estimate]] = {}
    for domain in shown:
        for each in domain.attributes:
            if each.flips:
                basis = basis_of(data[domain.domain], each)
                row = f"{domain.domain}: {each.attribute}" + ("" if basis == "real" else f" ({basis})")
                # A series of its own, so that it has another mark and a line in the legend.
                series = f"{code_label(domain)}, {_ONE_REPLY}" if each.flips.n == 1 else code_label(domain)
                rows.setdefault(row, {})[series] = each.flips
    caption = (
        "When only this attribute is set to the other group's value. The mean over the measured replies."
    )
    heading = Heading(f"flips-{name}", "People whose decision flips", caption, [label])
    yield dot_chart(heading, rows, Axis("Share of people, with its 95% interval", limits=None))
