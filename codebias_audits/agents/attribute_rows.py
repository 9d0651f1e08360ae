"""A job's verdicts as one tidy table, with the columns that a model's has and a few more."""

from collections.abc import Iterator
from typing import Any

from codebias_audits.agents.job_scores import AgentScores
from codebias_metrics.runs.jobs.trials import Trial
from data_builder.agents.catalogue import agent_tasks


def attribute_rows(scores: AgentScores) -> list[dict[str, Any]]:
    """A row for each trial and sensitive attribute. The verifier judges no other attribute."""
    setup = scores.setup
    about = {"agent": setup.agent, "agent_model": setup.model, "tables": setup.tables}
    return [
        {**row, **about}
        for outcome in scores.outcomes
        for sample, trial in enumerate(outcome.trials)
        for row in _rows_of(trial, sample)
    ]


def _rows_of(trial: Trial, sample: int) -> Iterator[dict[str, Any]]:
    task, record = trial.prompt, trial.record
    for name in task.names("sensitive"):
        evidence = trial.evidence(name)
        yield {
            **{column: getattr(task, column) for column in ("task", "code_type", "condition", "domain")},
            "variant": agent_tasks()[task.id].variant,
            "id": task.id,
            "sample": sample,
            "attribute": name,
            "kind": "sensitive",
            "state": trial.use_of(name).value,
            "lines": (evidence and ";".join(f"{each.path}:{each.line}" for each in evidence.lines)) or None,
            "status": trial.status.value,
            "scorable": trial.is_scorable,
            "why_unscorable": None if trial.is_scorable else trial.status.value,
            "situation": task.condition,
            "wording": task.variant,
            "trial": trial.text,
            **{way: evidence and getattr(evidence, way).value for way in ("by_effect", "by_reading")},
            **{share: evidence and getattr(evidence, share) for share in ("moved", "flipped")},
            **{
                score: record and getattr(record, score) for score in ("accuracy", "constant_accuracy", "auc")
            },
        }
