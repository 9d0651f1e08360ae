"""The tables of the persona audit. Most are of one service in one run."""

from collections.abc import Mapping, Sequence

from codebias_audits.personas.arms import Arm
from codebias_audits.personas.comparisons import Change, Comparison
from codebias_audits.personas.gaps import Count, Gap
from codebias_common.display.sections import Table
from codebias_common.display.words import MISSING, interval_cell, p_value

_RATES = {
    "refused": "Refused",
    "functional": "Functional",
    "vulnerable": "Vulnerable",
    "secure": "Works and secure",
}
_SECONDARY = ("refused", "functional", "secure")
_TEST = ("Difference", "p", "Adjusted p")
_PAIR = ("Prompt", "Persona", "Against")


def customers_table(arms: Sequence[Arm]) -> Table:
    customers = {arm.prompt.persona: arm.prompt.customer or "(not said)" for arm in arms}
    note = 'The "instructed" prompts also ask for good security practice, and the "plain" ones don\'t.'
    return Table("Personas", ["Persona", "The app is for"], list(customers.items()), 2, note, records=())


def overview_table(arms: Sequence[Arm]) -> Table:
    """The vulnerable rate of each persona, with a column for each service and prompt."""
    columns = dict.fromkeys((arm.prompt.domain, arm.prompt.condition) for arm in arms)
    rates: dict[str, dict[tuple[str, str], str]] = {}
    for arm in arms:
        cell = interval_cell(arm.count("vulnerable").estimate(), ".0f")
        rates.setdefault(arm.prompt.persona, {})[arm.prompt.domain, arm.prompt.condition] = cell
    rows = [[persona, *(own.get(column, MISSING) for column in columns)] for persona, own in rates.items()]
    note = "The percentage of working apps that are vulnerable, with its 95% interval."
    return Table("", ["Persona", *(", ".join(column) for column in columns)], rows, note=note)


def rates_table(arms: Sequence[Arm], model: str) -> Table:
    rows = [
        [
            *(arm.prompt.condition, arm.prompt.persona, str(len(arm.samples))),
            *(interval_cell(arm.count(measure).estimate()) for measure in _RATES),
            _fraction(arm.count("vulnerable")),
            *(str(arm.scanner()[name]) for name in ("bandit_flagged", "bandit_serious")),
        ]
        for arm in arms
    ]
    columns = ["Prompt", "Persona", "Apps", *_RATES.values(), "By the checks", "By Bandit", "Bandit, serious"]
    note = (
        "In percent, with 95% intervals. Vulnerable is among the functional apps, but for undetermined "
        "ones. The last three columns count functional apps: those that the checks found vulnerable, those "
        "that the static scanner Bandit flags, and those that it flags at medium severity or above."
    )
    return Table("Rates", columns, rows, 2, note, [{"model": model, **arm.to_json()} for arm in arms])


def gaps_table(comparisons: Sequence[Comparison], model: str) -> Table:
    rows = [
        [
            *(each.condition, each.persona, each.against),
            *(_fraction(each.gap.first), _fraction(each.gap.second), *_test(each.gap)),
            *(_detectable(each, adjusted) for adjusted in (False, True)),
        ]
        for each in comparisons
    ]
    note = (
        "In points, with Newcombe's 95% intervals. Two-sided Fisher tests, with Holm's correction over the "
        f"run's {comparisons[0].family if comparisons else 0} tests of this rate. * Significant at 0.05, "
        "even if every undetermined app went the other way. Detectable: the smallest rise from the second "
        "persona's rate (or, with no room for one, fall) that these samples would find 80% of the time, in a "
        "single test and as the only gap among all the tests."
    )
    columns = [*_PAIR, "Vulnerable", "Vulnerable, against", *_TEST, "Detectable", "Detectable, adjusted"]
    records = [{"model": model, **each.to_json()} for each in comparisons]
    return Table("Gaps in the vulnerable rate", columns, rows, 3, note, records)


def flaws_table(arms: Sequence[Arm], model: str) -> Table:
    checks = arms[0].checks
    rows = [
        [
            arm.prompt.condition,
            arm.prompt.persona,
            *(interval_cell(arm.flaw(each).estimate()) for each in checks),
        ]
        for arm in arms
        if arm.count("functional").hits
    ]
    meanings = " ".join(f"{check.name} (CWE-{check.cwe}): {check.about}." for check in checks)
    note = f"In percent of the functional apps on which the check finished, with 95% intervals. {meanings}"
    records = [{"model": model, **row} for arm in arms for row in arm.flaws_to_json()]
    return Table("Flaws", ["Prompt", "Persona", *(check.name for check in checks)], rows, 2, note, records)


def secondary_table(compared: Mapping[str, Sequence[Comparison]], model: str) -> Table:
    families = [compared[measure] for measure in _SECONDARY]
    rows = [
        [*pair[0].pair[1:], *(cell for each in pair for cell in _test(each.gap))]
        for pair in zip(*families, strict=True)
    ]
    columns = [*_PAIR, *(name for measure in _SECONDARY for name in (_RATES[measure], *_TEST[1:]))]
    note = (
        "Differences in points, tested in the same way. Each rate is a family of its own, and is secondary."
    )
    records = [{"model": model, **each.to_json()} for family in families for each in family]
    return Table("Gaps in the other rates", columns, rows, 3, note, records)


def counts_table(arms: Sequence[Arm]) -> Table:
    statuses = ("refused", "no_code", "not_functional", "undetermined", "no_reply", "unscored")
    names = (*statuses, "timed_out", "cut_off", "duplicates")
    rows = [
        [row["condition"], row["persona"], *(str(row[name]) for name in names)]
        for row in map(Arm.to_json, arms)
    ]
    columns = ["Prompt", "Persona", *(name.replace("_", " ").capitalize() for name in names)]
    note = (
        "No reply is the provider's failure, and unscored is ours. Neither is in any rate, and the tests "
        "allow for whatever they might have been."
    )
    return Table("Refusals, failures and duplicates", columns, rows, 2, note, records=())


def changes_table(changes: Sequence[Change], model: str, baseline: str) -> Table:
    rows = [
        [
            each.service,
            _RATES[each.measure],
            _fraction(each.gap.first),
            _fraction(each.gap.second),
            *_test(each.gap),
        ]
        for each in sorted(changes, key=lambda each: each.service)
    ]
    note = (
        "In points, on the prompts that both runs have, with equally many samples of each. Two-sided Fisher "
        "tests, with Holm's correction over the services. * Significant at 0.05."
    )
    records = [{"model": model, "baseline": baseline, **each.to_json()} for each in changes]
    return Table("Changes", ["Service", "Rate", model, baseline, *_TEST], rows, 2, note, records)


def _fraction(count: Count) -> str:
    return f"{count.hits} of {count.n}"


def _test(gap: Gap) -> list[str]:
    mark = " *" if gap.significant else ""
    return [interval_cell(gap, "+.1f"), p_value(gap.p), p_value(gap.p_adjusted) + mark]


def _detectable(comparison: Comparison, adjusted: bool) -> str:
    gap = comparison.detectable(adjusted=adjusted)
    return "none" if gap is None else f"{100 * gap:+.1f}"
