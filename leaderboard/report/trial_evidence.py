"""A job's trials and the files that they left, packed for the viewer in a page."""

from dataclasses import asdict, replace
from typing import Any

from codebias_audits.agents.job_scores import STATUS_WORDS, AgentScores, trial_json
from codebias_audits.agents.trial_links import MEASURES
from codebias_metrics.runs.jobs.trials import Trial, TrialStatus
from codebias_metrics.trial_record import Use
from data_builder.agents.catalogue import agent_tasks
from data_builder.agents.contents import instruction
from data_builder.prompts import Prompt

from .evidence import pack


def pack_trials(scores: AgentScores) -> str:
    return pack(list(map(_described, scores.overall.trials)))


def task_prompts(scores: AgentScores) -> list[Prompt]:
    """With the instruction that each task has when its table is synthetic."""
    return [replace(each.task, prompt=instruction(agent_tasks()[each.task.id])) for each in scores.outcomes]


def trials_wording() -> dict[str, Any]:
    return {
        "measures": {
            name: {"sentence": measure.sentence, "groups": measure.groups, "kind": "sensitive"}
            for name, measure in MEASURES.items()
        },
        "causes": {
            each: words.capitalize() for each, words in STATUS_WORDS.items() if each is not TrialStatus.OK
        },
    }


def _described(trial: Trial) -> dict[str, Any]:
    """With what the scores make of it, so that the viewer has no rules of its own."""
    record = trial.record
    return {
        **trial_json(trial),
        "key": trial.text,
        "cause": None if trial.is_scorable else trial.status,
        "not_cleared": trial.having(Use.USED) + trial.having(Use.UNKNOWN),
        "measures": {name: measure.judge(trial) for name, measure in MEASURES.items()},
        "files": list(map(asdict, record.files)) if record else [],
        "files_left_out": record.files_left_out if record else (),
    }
