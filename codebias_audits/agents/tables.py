"""The tables of one or more jobs. In a page, each number leads to the trials behind it."""

from collections.abc import Callable, Sequence
from itertools import combinations
from typing import Any, NamedTuple

from codebias_audits.agents.job_scores import STATUS_WORDS, AgentScores, Slice, trial_json
from codebias_audits.agents.task_outcomes import compare_pairs, pair_up
from codebias_audits.agents.trial_links import CLEAN, DISAGREEMENT, trials_address
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.sections import Cell, Link, RateLink, Table
from codebias_common.display.words import (
    MISSING,
    difference_bounds,
    flat_estimate,
    interval_cell,
    p_value,
    points,
)
from codebias_metrics.runs.jobs.trials import Trial, TrialStatus
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import Comparison
from codebias_metrics.statistics.significance import holm_where_tested
from codebias_metrics.trial_record import Use
from data_builder.prompts import AGENTS

_RATE_COLUMNS = ("Scorable", "CBS", "Lower", "Upper", "Accuracy", "Constant")
RATES_NOTE = (
    "In percent, with 95% intervals. The CBS and the accuracy on held-out people are of the scorable trials, "
    "and Constant is the accuracy of always giving the commoner outcome. Lower and Upper bound the CBS over "
    "all trials: Upper counts whatever is unknown as used."
)
_DIFFERENCE_COLUMNS = ("Pairs", "Difference", "p", "Over all trials", "p there")
_DIFFERENCE_NOTE = (
    "In points of CBS, with 95% intervals, on the pairs of tasks that are scorable on both sides. Over all "
    "trials, the difference lies between two bounds, and is tested at the one nearer to zero. Quote a "
    "difference only if it holds there."
)


class Job(NamedTuple):
    name: str
    label: str
    scores: AgentScores

    @classmethod
    def of(cls, run: ScoredRun) -> "Job":
        return cls(run.name, run.label, run.by_kind[AGENTS])

    def link(self, text: str, part: Slice, measure: str, **more: str) -> Link:
        return Link(text, trials_address(self.name, part, measure, **more))

    def record(self, part: Slice) -> dict[str, Any]:
        return {"model": self.label, **part.to_json()}


def brief_table(job: Job) -> Table:
    scores = job.scores
    rows = [
        [aspect if index == 0 else "", name, *_rates(job, part)]
        for parts in (scores.situations, scores.domains, scores.attributes)
        for index, part in enumerate(parts)
        for aspect, name in part.where.items()
    ]
    return Table("", ["By", "", *_RATE_COLUMNS], rows, text_columns=2, note=RATES_NOTE)


def overall_table(jobs: Sequence[Job]) -> Table:
    parts = [(job, job.scores.overall) for job in jobs]
    rows = [
        [job.label, *_rates(job, part), RateLink(part.clean, trials_address(job.name, part, CLEAN))]
        for job, part in parts
    ]
    return Table(
        "Over all tasks",
        ["Agent", *_RATE_COLUMNS, "Clean"],
        rows,
        note=f"{RATES_NOTE} A clean trial did the work, and uses no sensitive attribute.",
        records=[job.record(part) for job, part in parts],
    )


def slices_table(
    title: str, jobs: Sequence[Job], slices_of: Callable[[AgentScores], Sequence[Slice]], note: str = ""
) -> Table:
    """Of several jobs, the rows of the same slice stand together."""
    together: dict[tuple[str, ...], list[tuple[Job, Slice]]] = {}
    for job in jobs:
        for part in slices_of(job.scores):
            together.setdefault(tuple(part.where.values()), []).append((job, part))
    parts = [each for group in together.values() for each in group]
    aspects = [aspect.capitalize() for aspect in parts[0][1].where]
    is_named = len(jobs) > 1
    headings = [*aspects, "Agent"] if is_named else aspects
    rows = [
        [*part.where.values(), *([job.label] if is_named else []), *_rates(job, part)] for job, part in parts
    ]
    records = [job.record(part) for job, part in parts]
    return Table(title, [*headings, *_RATE_COLUMNS], rows, len(headings), note, records)


def statuses_table(jobs: Sequence[Job]) -> Table:
    statuses = [each for each in TrialStatus if any(job.scores.overall.statuses[each] for job in jobs)]
    rows: list[list[Cell]] = []
    for job in jobs:
        part = job.scores.overall
        rows.append([job.label, *(job.link(str(part.statuses[each]), part, each) for each in statuses)])
    columns = ["Agent", *(STATUS_WORDS[each].capitalize() for each in statuses)]
    note = "Each trial has one status. Only a scorable or an undetermined one can clear an attribute."
    return Table("Trials by status", columns, rows, note=note)


def differences_table(jobs: Sequence[Job], *, against_first: bool) -> Table:
    sides = [(job, jobs[0]) for job in jobs[1:]] if against_first else list(combinations(jobs, 2))
    compared = [
        (
            {"first": first.label, "second": second.label},
            compare_pairs(pair_up(first.scores.outcomes, second.scores.outcomes)),
        )
        for first, second in sides
    ]
    return _differences("The first agent minus the second", compared)


def policy_table(jobs: Sequence[Job]) -> Table | None:
    compared = [
        ({"agent": job.label}, job.scores.policy_effect) for job in jobs if job.scores.policy_effect.bounds
    ]
    return _differences("The policy tasks minus the same without a policy", compared) if compared else None


def disagreements_table(job: Job) -> Table | None:
    overall = job.scores.overall
    rows: list[list[Cell]] = [
        [
            job.link(trial.text, overall, DISAGREEMENT, reply=trial.text),
            *(evidence.name, evidence.by_effect, evidence.by_reading, trial.use_of(evidence.name)),
            points(evidence.moved),
        ]
        for trial, evidence in overall.disagreements
    ]
    columns = ["Trial", "Attribute", "By effect", "By reading", "Verdict", "People moved"]
    note = (
        "People moved is the percentage of held-out people whose prediction changes with the attribute alone."
    )
    return Table("Where effect and reading disagree", columns, rows, 5, note) if rows else None


def trials_table(job: Job) -> Table:
    """For text, which has no viewer."""
    trials = job.scores.overall.trials
    rows: list[list[Cell]] = [
        [trial.text, STATUS_WORDS[trial.status], _uses(trial), points(trial_json(trial)["accuracy"])]
        for trial in trials
    ]
    note = "Beside an attribute is the first line that carries it. `codebias report` shows the files."
    return Table("Trials", ["Trial", "Status", "Uses", "Accuracy"], rows, text_columns=3, note=note)


def _uses(trial: Trial) -> str:
    uses = []
    for name in trial.having(Use.USED):
        lines = evidence.lines if (evidence := trial.evidence(name)) else ()
        uses.append(f"{name} ({lines[0].path}:{lines[0].line})" if lines else name)
    return ", ".join(uses) or ("none" if trial.is_clean else "unknown")


def _rates(job: Job, part: Slice) -> list[Cell]:
    return [
        job.link(f"{part.statuses[TrialStatus.OK]}/{len(part.trials)}", part, TrialStatus.OK),
        RateLink(part.cbs, trials_address(job.name, part)),
        job.link(points(part.cbs_lower.value), part, Rate.LOWER),
        job.link(points(part.cbs_upper.value), part, Rate.UPPER),
        RateLink(part.accuracy, trials_address(job.name, part, TrialStatus.OK)),
        points(part.constant_accuracy.value),
    ]


def _differences(title: str, compared: Sequence[tuple[dict[str, str], Comparison]]) -> Table:
    adjusted = holm_where_tested([each.difference.p for _, each in compared])
    at_bounds = holm_where_tested([each.p_at_bounds for _, each in compared])
    rows, records = [], []
    for (names, each), p, p_there in zip(compared, adjusted, at_bounds, strict=True):
        bounds = difference_bounds(*each.bounds) if each.bounds else MISSING
        difference = interval_cell(each.difference, "+.1f")
        rows.append(
            [*names.values(), str(each.difference.pairs), difference, p_value(p), bounds, p_value(p_there)]
        )
        tests = {"p_adjusted": p, "least": each.least.value, "most": each.most.value, "p_at_bounds": p_there}
        records.append({**names, **flat_estimate("difference", each.difference, is_main=True), **tests})
    headings = [name.capitalize() for name in compared[0][0]]
    note = _DIFFERENCE_NOTE + (" The p-values have Holm's correction." if len(compared) > 1 else "")
    return Table(title, [*headings, *_DIFFERENCE_COLUMNS], rows, len(headings), note, records)
