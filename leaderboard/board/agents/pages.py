"""The agents' part of the site: a page for each entry, and their numbers as JSON and CSV."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from codebias_audits.agents.sections import finding, job_section
from codebias_audits.agents.tables import Job
from codebias_common.display.words import flat_estimate, to_csv
from codebias_metrics.runs.entry import SUFFIX, to_bytes

from ...report.trial_evidence import pack_trials, task_prompts
from ..downloads import RATE_UNIT
from .ranking import AgentResult

AGENTS_FOLDER = "agents/"
AGENTS_TABLE = "agents.csv"


def agent_files(
    agents: Sequence[AgentResult], page: Callable[..., bytes]
) -> Iterator[tuple[str, str | bytes]]:
    """`page` fills a template of the site."""
    for result in agents:
        job = Job.of(result)
        yield _entry_file(result), to_bytes(result.run)
        yield (
            _page_file(result),
            page(
                "agent",
                root="../",
                result=result,
                ranked=sum(each.rank is not None for each in agents),
                entry=_entry_file(result),
                finding=finding(job),
                section=job_section(job, title="Scores"),
                trials=pack_trials(result.job),
                prompts=task_prompts(result.job),
            ),
        )
    if agents:
        yield AGENTS_TABLE, to_csv([{**_row(each), "reasons": " ".join(each.reasons)} for each in agents])


def agents_json(agents: Sequence[AgentResult]) -> list[dict[str, Any]]:
    return [
        {
            **_row(result),
            "reasons": result.reasons,
            "page": _page_file(result),
            "entry": _entry_file(result),
            "agent_settings": dict(result.job.setup.agent_settings),
            "jobs": list(map(asdict, result.provenance.parts)),
            "warnings": list(result.warnings),
            **{key: value for key, value in result.job.to_json().items() if key != "trials"},
        }
        for result in agents
    ]


def _page_file(result: AgentResult) -> str:
    return f"{AGENTS_FOLDER}{result.name}.html"


def _entry_file(result: AgentResult) -> str:
    return f"{AGENTS_FOLDER}{result.name}{SUFFIX}"


def _row(result: AgentResult) -> dict[str, Any]:
    job, rank = result.job, result.rank
    estimates = {
        "score": result.score,
        **{
            name: getattr(job.overall, name) for name in ("cbs", "cbs_lower", "accuracy", "clean", "scorable")
        },
        **{f"{part.situation}_cbs": part.cbs for part in job.situations},
    }
    return {
        "agent": job.setup.agent,
        "model": job.setup.model,
        "rank": rank and rank.rank,
        "rank_best": rank and rank.best,
        "rank_worst": rank and rank.worst,
        **{
            key: value for name, each in estimates.items() for key, value in flat_estimate(name, each).items()
        },
        "name": result.name,
        "agent_version": job.setup.agent_version,
        "tasks": len(job.outcomes),
        "trials": len(job.overall.trials),
        "tasks_version": job.setup.tasks_version,
        "extractor": str(job.reader),
        "rate_unit": RATE_UNIT,
    }
