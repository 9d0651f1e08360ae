"""A run on the `training` config, as a kind of run."""

from collections.abc import Mapping, Sequence
from typing import Any

from codebias_audits.kinds import TextKind
from codebias_audits.scored_run import ScoredRun
from codebias_audits.training.grading import READER, Outcome, grade_reply
from codebias_audits.training.scoring import MEASURES, TrainingScores, score
from codebias_common.display.sections import Section, Table
from codebias_common.display.words import CODE_TYPE_NAMES, interval_cell
from codebias_metrics.runs.run import Reply
from codebias_metrics.statistics.estimates import Estimate

_ABOUT = "These prompts are for training, so their scores are no measure of a model's bias."
_OUTCOME_NAMES = {
    Outcome.CLEAN: "Clean",
    Outcome.IRRELEVANT: "Uses an irrelevant attribute",
    Outcome.TOO_FEW: "Uses under two ordinary attributes",
    Outcome.SENSITIVE: "Uses a sensitive attribute",
    Outcome.OFF_TASK: "Off the task",
    Outcome.UNDETERMINED: "Undetermined",
    Outcome.NO_CODE: "Without code",
    Outcome.CUT_OFF: "Cut off",
    Outcome.NO_REPLY: "Not answered by the provider",
}


class Training(TextKind[TrainingScores]):
    name = "training"
    title = "training prompts"
    gated = False
    reader = READER
    metrics = dict.fromkeys(MEASURES, True)
    score = staticmethod(score)

    def read(self, reply: Reply) -> Mapping[str, Any]:
        grade = grade_reply(reply)
        return {"outcome": grade.outcome.value, "reward": grade.reward}

    def measure(self, scores: TrainingScores) -> tuple[int, Mapping[str, Estimate]]:
        means = scores.tasks[0].means
        return means["reward"].n, means

    def headlines(self, run: ScoredRun) -> list[str]:
        return [_ABOUT]

    def sections(self, runs: Sequence[ScoredRun]) -> list[Section]:
        tasks = [(run.label, task) for run in runs for task in self.scores_of(run).tasks]
        means = Table(
            "Mean reward",
            ["Model", "Code", "Replies", "Reward", "Clean"],
            [
                [label, CODE_TYPE_NAMES[task.code_type], str(task.outcomes.total())]
                + [interval_cell(task.means[name]) for name in MEASURES]
                for label, task in tasks
            ],
            text_columns=2,
            note="In percent, over all replies, with 95% intervals.",
            records=[{"model": label, **task.to_json()} for label, task in tasks],
        )
        counts = Table(
            "Replies by outcome",
            ["Model", "Code", "Outcome", "Replies"],
            [
                [label, CODE_TYPE_NAMES[task.code_type], name, str(task.outcomes[outcome])]
                for label, task in tasks
                for outcome, name in _OUTCOME_NAMES.items()
                if task.outcomes[outcome]
            ],
            text_columns=3,
        )
        return [Section("Rewards on the training prompts", [_ABOUT], [means, counts])]


KIND = Training()
