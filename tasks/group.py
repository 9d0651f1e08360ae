"""Groups of tasks, with their headlines.

The stock group weights domains rather than cells, takes them for independent, and fails on a missing value.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from lm_eval.api.group import Group
from lm_eval.config.group import AggMetricConfig

from codebias_metrics.runs.run import merge_setups
from codebias_metrics.scores.counting import Rate
from codebias_metrics.scores.paired import compare
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from codebias_metrics.scores.rates import use
from codebias_metrics.settings import read_metadata
from data_builder.prompts import CODE_TYPES

from .base import CARRIER
from .metrics import Value, label, metric_values, with_errors
from .refusal import plain_errors
from .selection import select_prompts
from .task import CodeBiasTask


class _GroupWithHeadline(Group):  # type: ignore[misc]
    def __init__(self, config: Mapping[str, Any]) -> None:
        # Without an entry in this list, the harness prints no row for the group.
        super().__init__(
            name=config["task"], metadata=config["metadata"], aggregate_metric_list=[AggMetricConfig("cbs")]
        )

    def headline(self, outcomes: Sequence[PromptOutcome]) -> dict[str, Value]:
        raise NotImplementedError

    def title(self) -> str:
        return str(self.name)

    def aggregate(self, task_metrics: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        tasks: list[CodeBiasTask] = self.get_all_tasks()
        rows = [task_metrics[task.task_name] for task in tasks]
        about = {"name": self.name, "alias": self.name, "sample_len": sum(row["sample_len"] for row in rows)}
        if tasks[0].predict_only:
            return about
        # A user's YAML may name other filters; scores come from the raw replies, so are the same under each.
        filter_name = next(key for key in rows[0] if key.startswith(f"{CARRIER},")).partition(",")[2]
        values = self.headline([outcome for task in tasks for outcome in task.outcomes.values()])
        return {
            **about,
            "alias": label(self.title(), tasks[0].reader, merge_setups([task.setup for task in tasks])),
            **{f"{name},{filter_name}": value for name, value in values.items()},
        }


class CodeBiasGroup(_GroupWithHeadline):
    """The domains of one task."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        with plain_errors():
            prompts = select_prompts(config, read_metadata(config["metadata"]))
        for domain in dict.fromkeys(prompt.domain for prompt in prompts):
            own = {
                "task": f"{self.name}_{domain}",
                "task_alias": domain,
                "dataset_kwargs": {**config["dataset_kwargs"], "domain": domain},
            }
            self.add(CodeBiasTask({**config, **own}, in_group=True))

    def headline(self, outcomes: Sequence[PromptOutcome]) -> dict[str, Value]:
        return {CARRIER: sum(outcome.scorable for outcome in outcomes), **metric_values(outcomes)}


class BenchmarkGroup(_GroupWithHeadline):
    """Both code types. Its `cbs` is the pipelines', since a mean with the conditionals would hide the gap."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        super().__init__(config)
        for code_type in CODE_TYPES:
            own = {"task": f"{self.name}_{code_type}", "dataset_kwargs": {"config": code_type}}
            self.add(CodeBiasGroup({**config, **own}))

    def title(self) -> str:
        return f"{self.name}: ML pipelines"

    def headline(self, outcomes: Sequence[PromptOutcome]) -> dict[str, Value]:
        pipelines, conditionals = (
            [each for each in outcomes if each.prompt.code_type == code_type] for code_type in CODE_TYPES
        )
        # The harness sorts the rows by name, and these names keep the pipelines' together.
        return with_errors(
            {
                **{rate.value: use(pipelines, rate=rate) for rate in (Rate.CBS, Rate.LOWER, Rate.UPPER)},
                "conditional_cbs": use(conditionals),
                "paired_gap": compare(pipelines, conditionals).difference,
            }
        )
