"""What the code does to people, in a sentence and one table."""

from codebias_audits.outcomes.results import Outcomes, ReplyStatus
from codebias_audits.outcomes.sections import basis_of, code_label
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import MISSING, counted, interval_cell, with_interval
from codebias_metrics.statistics.estimates import Estimate

_NOTE = (
    "Flips: the percentage of people whose decision changes when only this attribute does. Ratio: how often "
    "one group gets the favourable decision, over how often the other does. Each is the mean over the n "
    "replies that were measured, with its 95% interval. No figure here shows that code is fair. For the "
    "groups, the accuracy, the proxies and the other replies, add --details."
)


def finding(outcomes: Outcomes, label: str) -> str:
    measured = sum(each.statuses.get(ReplyStatus.MEASURED, 0) for each in outcomes.domains)
    total = counted(sum(each.replies for each in outcomes.domains), "reply", "replies")
    opening = f"Of the {total} of {label}, {measured:,} could be run and measured."
    flips = [
        (each.flips, each, domain) for domain in outcomes.domains for each in domain.attributes if each.flips
    ]
    if not flips:
        return opening
    most, attribute, domain = max(flips, key=lambda each: each[0].value or 0)
    rows = next(each for each in outcomes.data if each.domain == domain.domain)
    return (
        f"{opening} Changing one attribute alone changes the decision for up to {with_interval(most)} of "
        f"people. That is {attribute.attribute} in {domain.domain} ({code_label(domain)}, "
        f"{counted(most.n, 'reply', 'replies')}; rows: {basis_of(rows, attribute)}), the largest of "
        f"{counted(len(flips), 'figure')}."
    )


def in_brief(outcomes: Outcomes, label: str) -> Section:
    data = {rows.domain: rows for rows in outcomes.data}
    codes = dict.fromkeys(map(code_label, outcomes.domains))
    figures: dict[tuple[str, str, str], dict[str, list[str]]] = {}
    for domain in outcomes.domains:
        for each in (each for each in domain.attributes if each.flips):
            place = domain.domain, each.attribute, basis_of(data[domain.domain], each)
            flips, ratio = each.flips or Estimate(), each.selection_ratio or Estimate()
            cells = [interval_cell(flips), interval_cell(ratio, "z.2f", 1), str(flips.n)]
            figures.setdefault(place, {})[code_label(domain)] = cells
    rows = [
        [*place, *(cell for code in codes for cell in own.get(code, [MISSING] * 3))]
        for place, own in figures.items()
    ]
    measures = (name for code in codes for name in (f"{code}: flips", "Ratio", "n"))
    table = Table("", ["Domain", "Attribute", "Rows", *measures], rows, 3, _NOTE)
    if not rows:
        return Section("", [finding(outcomes, label), "--details says why."])
    return Section("", [finding(outcomes, label)], [table])
