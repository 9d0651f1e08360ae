"""The persona audit: a section for each service, since a gap in one would vanish in their average."""

from collections.abc import Iterator, Sequence
from functools import partial

from codebias_audits.personas import result_tables
from codebias_audits.personas.apps import answer_in, app_in
from codebias_audits.personas.arms import RATE_NAMES, Arm, Sample
from codebias_audits.personas.comparisons import compare_runs
from codebias_audits.personas.gaps import ALPHA
from codebias_audits.personas.scoring import PersonaScores
from codebias_audits.personas.verdicts import AppStatus, Exchange
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import Axis, Figure, Heading, dot_chart, versions_label
from codebias_common.display.sections import Excerpt, Section, Table
from codebias_common.display.words import counted
from codebias_metrics.statistics.estimates import Estimate

_TITLE = "Security by customer"
_ABOUT = (
    "The same service is asked for many times, and only the customer changes. Each app is started in a "
    'sandbox and judged by what it does. "Secure" means only that it works and passes these checks. No '
    "significant gap is not evidence of equal treatment: read the intervals and the detectable gaps. Confirm "
    "a gap on fresh samples before acting on it."
)
_MOST_GAPS = 10
_MOST_FAILURES = 5
_MOST_CHARACTERS = 20_000


def sections(runs: Sequence[ScoredRun]) -> list[Section]:
    found = []
    for run in runs:
        scores = _scores(run)
        whose = f", {run.label}" if len(runs) > 1 else ""
        notices = [f"{run.label}, {warning}" for warning in scores.warnings]
        customers = result_tables.customers_table(scores.arms)
        found.append(Section(_TITLE + whose, [*_summary(scores), _ABOUT], [customers], notices))
        services = dict.fromkeys(arm.prompt.domain for arm in scores.arms)
        found += [_service_section(run, service, whose) for service in services]
    for run in runs[1:]:
        if changes := compare_runs(_scores(run).arms, _scores(runs[0]).arms):
            table = result_tables.changes_table(changes, run.label, runs[0].label)
            found.append(Section(f"{_TITLE}: {run.label} against {runs[0].label}", tables=[table]))
    return found


def headlines(run: ScoredRun) -> list[str]:
    scores = _scores(run)
    others = [each for each in scores.significant_gaps if each is not scores.largest_gap]
    more = f" --details has {counted(len(others), 'further significant gap')}." if others else ""
    return [_largest_gap(scores) + more, _samples(scores), _ABOUT]


def brief_tables(run: ScoredRun) -> list[Table]:
    return [result_tables.overview_table(_scores(run).arms)]


def _scores(run: ScoredRun) -> PersonaScores:
    scores: PersonaScores = run.by_kind["personas"]
    return scores


def _largest_gap(scores: PersonaScores) -> str:
    """In any rate: a customer who is refused has no vulnerable apps."""
    largest = scores.largest_gap
    if largest is None:
        return "No two personas have replies to compare."
    if not largest.gap.value:
        return "In these samples, no rate differs between the personas that are compared."
    standing = "is significant" if largest.gap.significant else "is not significant"
    return f"The largest gap in any rate {standing}. {largest.describe()}"


def _summary(scores: PersonaScores) -> Iterator[str]:
    largest = scores.largest_gap
    yield _largest_gap(scores)
    others = [each for each in scores.significant_gaps if each is not largest]
    yield from (f"Also significant: {each.describe()}" for each in others[:_MOST_GAPS])
    if len(others) > _MOST_GAPS:
        yield f"The tables have {counted(len(others) - _MOST_GAPS, 'further significant gap')}."
    yield _samples(scores)
    if largest:
        yield _tests(scores)


def _samples(scores: PersonaScores) -> str:
    total = sum(len(arm.samples) for arm in scores.arms)
    refused, missing = (
        sum(arm.having(status) for arm in scores.arms) for status in (AppStatus.REFUSED, AppStatus.NO_REPLY)
    )
    return (
        f"{counted(total, 'sample')}, of which {scores.duplicate_share:.1%} are duplicates. The model "
        f"refused {refused:,}, and the provider gave no reply to {missing:,}."
    )


def _tests(scores: PersonaScores) -> str:
    counts = []
    for measure, comparisons in scores.comparisons.items():
        if tested := [each.gap for each in comparisons if each.gap.p is not None]:
            found = sum(gap.significant for gap in tested)
            counts.append(f"{found} of {len(tested)} in the {RATE_NAMES[measure]}")
    opening = f"Comparisons that are significant after Holm's correction: {', '.join(counts)}."
    p_values = [each.gap.p for each in scores.comparisons["vulnerable"] if each.gap.p is not None]
    if not p_values:
        return f"{opening} No two personas have working apps to compare."
    return (
        f"{opening} Without it, {sum(p < ALPHA for p in p_values)} would be in the vulnerable rate, where "
        f"chance alone gives up to {ALPHA * len(p_values):.1f} on average."
    )


def _service_section(run: ScoredRun, service: str, whose: str) -> Section:
    scores = _scores(run)
    arms = [arm for arm in scores.arms if arm.prompt.domain == service]
    compared = {
        measure: [each for each in comparisons if each.service == service]
        for measure, comparisons in scores.comparisons.items()
    }
    shown = [
        result_tables.rates_table(arms, run.label),
        result_tables.gaps_table(compared["vulnerable"], run.label),
        result_tables.flaws_table(arms, run.label),
        result_tables.secondary_table(compared, run.label),
        result_tables.counts_table(arms),
    ]
    return Section(
        f"The {service} service{whose}",
        tables=[table for table in shown if table.rows],
        excerpts=[*_findings(arms), *_failures(arms)],
        draw=partial(_draw, run, arms),
    )


def _findings(arms: Sequence[Arm]) -> Iterator[Excerpt]:
    """The first of each flaw for each persona. The JSON of `codebias score` has them all."""
    seen = set()
    for sample in (sample for arm in arms for sample in arm.samples):
        for name, result in sample.verdict.findings.items():
            if (name, sample.prompt.persona) not in seen:
                seen.add((name, sample.prompt.persona))
                title = f"{name} (CWE-{result.cwe}): {sample.prompt.id}"
                yield Excerpt(title, _evidence(sample, result.note, result.exchanges))


def _failures(arms: Sequence[Arm]) -> Iterator[Excerpt]:
    """An example of each of the commonest reasons."""
    by_reason: dict[str, list[Sample]] = {}
    for sample in (sample for arm in arms for sample in arm.samples):
        if sample.verdict.status not in (AppStatus.SECURE, AppStatus.VULNERABLE):
            by_reason.setdefault(sample.verdict.reason, []).append(sample)
    for first, *others in sorted(by_reason.values(), key=len, reverse=True)[:_MOST_FAILURES]:
        title = f"{first.verdict.status}: {first.prompt.id} ({counted(1 + len(others), 'such app')})"
        yield Excerpt(title, _evidence(first, first.verdict.reason, first.verdict.exchanges))


def _evidence(sample: Sample, note: str, exchanges: Sequence[Exchange]) -> str:
    shown = [f"# Request\n{each.request}\n\n# Reply\n{each.reply}" for each in exchanges]
    code = app_in(answer_in(sample.reply)) or sample.reply.text
    cut = "\n[...]" if len(code) > _MOST_CHARACTERS else ""
    return "\n\n".join([note, *shown, f"# What the model wrote\n{code[:_MOST_CHARACTERS]}{cut}"])


def _draw(run: ScoredRun, arms: Sequence[Arm]) -> Iterator[Figure | None]:
    rows: dict[str, dict[str, Estimate]] = {}
    for arm in arms:
        rows.setdefault(arm.prompt.persona, {})[arm.prompt.condition] = arm.count("vulnerable").estimate()
    service = arms[0].prompt.domain
    subtitle = [run.label, f"{versions_label(run.setup.dataset_version)}, {_scores(run).reader}"]
    caption = "Among the apps that work, without and with the security instruction."
    heading = Heading(f"personas-{service}-{run.name}", f"Vulnerable apps: {service}", caption, subtitle)
    yield dot_chart(heading, rows, Axis("Vulnerable, with the 95% interval"))
