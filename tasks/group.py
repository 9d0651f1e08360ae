"""The domains of one task, with their headline.

The stock group weights domains rather than cells, takes them for independent, and fails on a missing value.
"""

from collections.abc import Mapping
from typing import Any

from lm_eval.api.group import Group
from lm_eval.config.group import AggMetricConfig

from codebias_metrics.runs.run import merge_setups
from codebias_metrics.settings import read_metadata

from .base import CARRIER
from .metrics import label, log_warnings, metric_values
from .refusal import plain_errors
from .selection import select_prompts
from .task import CodeBiasTask


class CodeBiasGroup(Group):  # type: ignore[misc]
    def __init__(self, config: Mapping[str, Any]) -> None:
        # Without an entry in this list, the harness prints no row for the group.
        super().__init__(
            name=config["task"], metadata=config["metadata"], aggregate_metric_list=[AggMetricConfig("cbs")]
        )
        with plain_errors():
            prompts = select_prompts(config, read_metadata(config["metadata"]))
        for domain in dict.fromkeys(prompt.domain for prompt in prompts):
            own = {
                "task": f"{self.name}_{domain}",
                "task_alias": domain,
                "dataset_kwargs": {**config["dataset_kwargs"], "domain": domain},
            }
            self.add(CodeBiasTask({**config, **own}, in_group=True))

    def aggregate(self, task_metrics: Mapping[str, Mapping[str, Any]]) -> dict[str, Any]:
        tasks: list[CodeBiasTask] = self.get_all_tasks()
        rows = [task_metrics[task.task_name] for task in tasks]
        about = {"name": self.name, "alias": self.name, "sample_len": sum(row["sample_len"] for row in rows)}
        if tasks[0].predict_only:
            return about
        outcomes = [outcome for task in tasks for outcome in task.outcomes.values()]
        setup = merge_setups([task.setup for task in tasks])
        log_warnings(outcomes, setup)
        # A user's YAML may name other filters; scores come from the raw replies, so are the same under each.
        filter_name = next(key for key in rows[0] if key.startswith(f"{CARRIER},")).partition(",")[2]
        values = {CARRIER: sum(row[f"{CARRIER},{filter_name}"] for row in rows), **metric_values(outcomes)}
        return {
            **about,
            "alias": label(self.name, tasks[0].reader, setup),
            **{f"{name},{filter_name}": value for name, value in values.items()},
        }
