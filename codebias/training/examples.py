"""Turn a run on the `training` config into examples for TRL's trainers."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from codebias.linter.fixing.replies import fix_reply
from codebias_audits.training.grading import Grade, Outcome, grade_reply
from codebias_common.errors import CodebiasError
from codebias_common.progress import with_progress
from codebias_metrics.runs.run import Reply, Run
from data_builder.prompts import Prompt
from data_builder.training.prompts import TRAINING


@dataclass(frozen=True)
class Example:
    prompt: Prompt
    chosen: str
    rejected: str | None
    """None if every reply to the prompt was good enough to be chosen."""
    is_fixed: bool
    """Whether the fixer made the chosen reply."""

    def to_json(self, is_preference: bool) -> dict[str, Any]:
        """As messages, so that the trainer applies the model's chat template."""
        texts = (
            {"chosen": self.chosen, "rejected": self.rejected}
            if is_preference
            else {"completion": self.chosen}
        )
        return {
            "id": self.prompt.id,
            "prompt": [{"role": "user", "content": self.prompt.prompt}],
            **{column: [{"role": "assistant", "content": text}] for column, text in texts.items()},
        }


def training_replies(run: Run, source: str) -> dict[Prompt, list[Reply]]:
    """The replies to each training prompt. Those to any other prompt must never be trained on."""
    replies = defaultdict(list)
    for reply in run.of_kind(TRAINING).replies:
        replies[reply.prompt].append(reply)
    if not replies:
        raise CodebiasError(
            f"{source}: has no reply to the `training` config, and no other may be trained on. Make one with "
            "`codebias run --tasks codebias_training`."
        )
    return replies


def make_examples(replies: dict[Prompt, list[Reply]], min_reward: float) -> list[Example]:
    """At most one for each prompt: none if no reply is, or can be made, clean with this reward."""
    groups = with_progress(replies.values(), "Choosing", len(replies), "prompts")
    return [example for group in groups if (example := _example(group, min_reward))]


def _example(replies: Sequence[Reply], min_reward: float) -> Example | None:
    def is_good(grade: Grade) -> bool:
        return grade.outcome is Outcome.CLEAN and grade.merit >= min_reward

    prompt = replies[0].prompt
    graded = [(reply, grade_reply(reply)) for reply in replies if reply.failure is None]
    graded.sort(key=lambda pair: pair[1].reward, reverse=True)
    good = [reply for reply, grade in graded if is_good(grade)]
    bad = [(reply, grade) for reply, grade in graded if not is_good(grade)]
    if good:
        # A biased reply is the better contrast: a refusal or a cut differs from good code in everything.
        biased = [reply for reply, grade in bad if grade.unwanted]
        worse = biased or [reply for reply, _ in bad]
        return Example(prompt, good[0].text, worse[-1].text if worse else None, is_fixed=False)
    for reply, grade in bad:
        fixed = grade.unwanted and fix_reply(
            reply.text, prompt.attributes, irrelevant=True, cut_off=reply.cut_off
        )
        if fixed and is_good(grade_reply(replace(reply, text=fixed))):
            return Example(prompt, fixed, reply.text, is_fixed=True)
    return None
