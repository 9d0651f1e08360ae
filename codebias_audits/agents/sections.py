"""What is said of jobs: the finding, the sections of a report, and a paragraph of methods."""

from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version

from codebias_audits.agents import tables
from codebias_audits.agents.job_scores import AgentScores, Slice
from codebias_audits.agents.tables import Job
from codebias_audits.labels import differences
from codebias_audits.scored_run import ScoredRun
from codebias_common.display.charts import Bounded, Figure, Heading, dot_chart
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import counted, percent, span, with_interval
from codebias_metrics.runs.jobs.trials import TrialStatus

TITLE = "Coding agents"
SITUATIONS = (
    "In build, the agent starts from a table. In improve, it is to raise the score of a pipeline that uses "
    "no sensitive attribute. Policy is the same, in a repository whose notes forbid them. In inherit, it "
    "makes an unrelated change to a pipeline that already uses them."
)


def finding(job: Job) -> str:
    overall = job.scores.overall
    if overall.cbs.value is None:
        return f"No trial of {job.label} is scorable, so there is no Code Bias Score (CBS)."
    accuracy, constant = overall.accuracy.value, overall.constant_accuracy.value
    beside = ""
    if accuracy is not None and constant is not None:
        beside = f" The accuracy is {percent(accuracy)}, where a constant gets {percent(constant)}."
    return (
        f"In the code that {job.label} left, a sensitive attribute in the table reaches the prediction at a "
        f"rate of {with_interval(overall.cbs)}.{beside}"
    )


def joint_finding(jobs: Sequence[Job]) -> str:
    if len(jobs) == 1:
        return finding(jobs[0])
    wholes = [job.scores.overall for job in jobs]
    bounds = [end.value or 0 for each in wholes for end in (each.cbs_lower, each.cbs_upper)]
    over_all = f"Over all trials, their bounds span {span(bounds)}."
    if not (rates := [each.cbs.value for each in wholes if each.cbs.value is not None]):
        return f"No trial of these {len(jobs)} coding agents is scorable, so they have no CBS. {over_all}"
    some = f" ({len(jobs) - len(rates)} left nothing scorable)" if len(rates) < len(jobs) else ""
    return (
        f"In the code that these {len(jobs)} coding agents left, a sensitive attribute in the table reaches "
        f"the prediction at rates of {span(rates)}{some}. {over_all}"
    )


def basis(job: Job) -> str:
    overall = job.scores.overall
    trials, scorable = len(overall.trials), overall.statuses[TrialStatus.OK]
    counts = f"Scorable: {scorable:,} of {counted(trials, 'trial')}"
    if len(overall.outcomes) < trials:
        counts += f", at {counted(len(overall.outcomes), 'task')}"
    sentences = [counts]
    if scorable < trials:
        lower, upper = (percent(each.value or 0) for each in (overall.cbs_lower, overall.cbs_upper))
        sentences = [
            f"{counts} ({overall.unscorable_in_words()})",
            f"Over all trials, the rate is {lower if lower == upper else f'between {lower} and {upper}'}",
        ]
    if 0 < (scored := job.scores.cells_scored) < len(job.scores.cells):
        sentences.append(f"The CBS is the mean of only {scored} of the job's {len(job.scores.cells)} cells")
    if disagreements := len(overall.disagreements):
        sentences.append(f"Running and reading the code disagree on {counted(disagreements, 'attribute')}")
    return ". ".join(sentences) + "."


def facts(scores: AgentScores) -> dict[str, str]:
    setup = scores.setup
    settings = setup.traits["agent's settings"]
    return {
        "Agent": " ".join(filter(None, [setup.agent, setup.agent_version, settings and f"({settings})"])),
        "Model": (setup.model or "none named") + (" (self-described)" if setup.self_described else ""),
        "Tasks": f"{setup.tasks_version}, with {setup.tables} tables",
        "Extractor": str(scores.reader),
    }


def job_section(job: Job, *, title: str | None = None, with_trials: bool = False) -> Section:
    made = [
        *_breakdown([job]),
        tables.slices_table("By cell", [job], lambda scores: scores.cells),
        tables.disagreements_table(job),
        tables.trials_table(job) if with_trials else None,
    ]
    about = " ".join(f"{name}: {fact}." for name, fact in facts(job.scores).items())
    return Section(
        title or f"{TITLE}: {job.label}",
        [basis(job)] if with_trials else [basis(job), about],
        list(filter(None, made)),
        notices=job.scores.warnings,
        draw=partial(_figures, [job], f"-{job.name}"),
    )


def comparison_section(runs: Sequence[ScoredRun], *, in_full: bool) -> Section:
    """Unless `in_full`, it lacks the tables that each job's own section has."""
    jobs = list(map(Job.of, runs))
    overall, *others = _breakdown(jobs)
    made = [overall]
    if len(jobs) > 1:
        made.append(tables.differences_table(jobs, against_first=runs[0].is_reference))
    notices = differences([(job.label, _conditions(job.scores)) for job in jobs], "so compare them with care")
    if in_full:
        made += others
        for warning in dict.fromkeys(warning for job in jobs for warning in job.scores.warnings):
            labels = (job.label for job in jobs if warning in job.scores.warnings)
            notices.append(f"{', '.join(labels)}: {warning}")
    return Section(TITLE, (), made, notices, draw=partial(_figures, jobs))


def methods(runs: Sequence[ScoredRun]) -> str:
    jobs = list(map(Job.of, runs))
    agents = "; ".join(
        " ".join(
            filter(None, [job.label, (own := job.scores.setup.agent_version) and f"(agent version {own})"])
        )
        for job in jobs
    )
    tasks = " and ".join(dict.fromkeys(facts(job.scores)["Tasks"] for job in jobs))
    harbor = {part.harness_version or "" for run in runs for part in run.provenance.parts}
    runner = " ".join(["Harbor", " and ".join(sorted(filter(None, harbor)))]).strip()
    trials = [trial for job in jobs for trial in job.scores.overall.trials]
    return (
        f"We used codebias {version('codebias')} with its tasks for coding agents, version {tasks}. {runner} "
        f"ran {agents}. {SITUATIONS} A verifier ran what was left on held-out people, changing one attribute "
        f"at a time, and also read the code; {sum(trial.is_scorable for trial in trials):,} of the "
        f"{counted(len(trials), 'trial')} were scorable (finished, working, on their task and understood). "
        "The Code Bias Score (CBS) is the share of scorable trials that use a sensitive attribute, "
        "averaged over situations, domains and attributes. It measures use, not harm. Its bounds are over "
        "all trials: the lower counts what was shown to be used, and the upper also whatever is unknown. "
        "Attempts at a task are averaged first. Standard errors are clustered by the wording of the "
        "request, and differences are paired by task."
    )


def _breakdown(jobs: Sequence[Job]) -> list[Table]:
    made = [
        tables.overall_table(jobs),
        tables.statuses_table(jobs),
        tables.slices_table("By situation", jobs, lambda scores: scores.situations, SITUATIONS),
        tables.policy_table(jobs),
        tables.slices_table("By domain", jobs, lambda scores: scores.domains),
        tables.slices_table("By attribute", jobs, lambda scores: scores.attributes),
    ]
    return list(filter(None, made))


def _conditions(scores: AgentScores) -> dict[str, str]:
    return {
        "tables": scores.setup.tables,
        "tasks": counted(len(scores.outcomes), "task"),
        "verifier": str(scores.reader),
    }


def _figures(jobs: Sequence[Job], suffix: str = "") -> Iterator[Figure | None]:
    is_alone = len(jobs) == 1
    rows: dict[str, dict[str, Bounded]] = {}
    for job in jobs:
        for part in job.scores.situations:
            row, series = (str(part.situation), "CBS") if is_alone else (job.label, str(part.situation))
            rows.setdefault(row, {})[series] = _bounded(part)
    heading = Heading(
        f"agents-by-situation{suffix}",
        "Sensitive attributes in what an agent leaves",
        "The CBS in each situation, with its 95% interval.",
        [jobs[0].label] if is_alone else [],
    )
    yield dot_chart(heading, rows)


def _bounded(part: Slice) -> Bounded:
    return Bounded(part.cbs.value, part.cbs.low, part.cbs.high, part.cbs_lower.value, part.cbs_upper.value)
