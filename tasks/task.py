"""One domain of one config, as a harness task."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from functools import partial
from typing import Any

import datasets
from lm_eval.api.task import ConfigurableTask

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.analysis import to_analysis
from codebias_metrics.runs.departures import profile_settings
from codebias_metrics.runs.run import Reply, Run, Setup
from codebias_metrics.scores.cells import sensitive_attributes
from codebias_metrics.scores.outcomes import Outcome, read_outcomes
from codebias_metrics.settings import Settings, read_metadata
from data_builder.parquet import to_table
from data_builder.prompts import Prompt
from data_builder.release import CONTENT_HASHES, DATASET_VERSION, check_version, load_packaged

from .evaluation import Evaluation, join_evaluation, log
from .generation import describe_setup
from .metrics import Value, higher_is_better, label, log_warnings, metric_values
from .refusal import plain_errors
from .replies import replies_to

# Only metrics travel between ranks, so this one carries each prompt's verdicts. Its aggregate is the number
# of prompts with a scorable reply.
CARRIER = "n"


class CodeBiasTask(ConfigurableTask):  # type: ignore[misc]
    def __init__(self, config: Mapping[str, Any], *, in_group: bool = False) -> None:
        config = deepcopy({key: value for key, value in config.items() if key != "class"})
        code_type, domain = config["dataset_kwargs"]["config"], config["dataset_kwargs"]["domain"]
        with plain_errors():
            self.settings = read_metadata(config.setdefault("metadata", {}))
            if self.settings.profile != "paper":
                config["generation_kwargs"] |= profile_settings(self.settings.profile)
            self.prompts = {row.id: row for row in _load(code_type, self.settings) if row.domain == domain}
        self.attributes = sensitive_attributes(domain)
        self.in_group = in_group
        self.predict_only = False
        self.setup = Setup()
        self.evaluation: Evaluation
        self.outcomes: dict[str, Outcome] = {}
        """This rank's, and once they are gathered, every rank's."""
        self._values: dict[str, Value] = {}
        self._texts: dict[str, list[str]] = {}

        config["metadata"]["codebias"] = {"content_hash": CONTENT_HASHES[code_type]}
        config["metric_list"] = [
            {"metric": name, "aggregation": "mean", "higher_is_better": higher}
            for name, higher in {CARRIER: True, **higher_is_better(code_type, self.attributes)}.items()
        ]
        # Any value keeps the harness from looking our metrics up in its registry.
        config["process_results"] = "process_results"
        super().__init__(config=config)

    def download(self, *args: Any, **kwargs: Any) -> None:
        self.dataset = datasets.DatasetDict(test=datasets.Dataset(to_table(list(self.prompts.values()))))

    def override_metric(self, metric_name: str) -> None:
        """Only `--predict_only` calls this."""
        self.predict_only = True
        super().override_metric(metric_name)

    def build_all_requests(self, **request: Any) -> None:
        """The last call before generation, when every flag has been applied."""
        self.setup = describe_setup(self.config, self.settings.profile, request)
        record = self.config.metadata["codebias"]
        record["setup"] = self.setup.to_json()
        if not self.predict_only:
            with plain_errors():
                self.evaluation = join_evaluation(self.settings, self.task_name, self._run)
            record["extractor"] = asdict(self.evaluation.extractor.identity)
        # The request cache's key leaves out the dataset and the generation settings.
        super().build_all_requests(**{**request, "cache_requests": False})

    def apply_filters(self) -> None:
        """The first call after generation, which has then ended for every task of the run."""
        for instance in self.instances:
            instance.resps = self._texts[instance.doc["id"]] = replies_to(instance, self.config.metadata)
        super().apply_filters()
        if self.predict_only:
            return
        self.evaluation.save_replies()
        outcomes = read_outcomes(self._run().replies, self.evaluation.extractor)
        self.outcomes = {outcome.prompt.id: outcome for outcome in outcomes}
        self._report_unscored(outcomes)

    def process_results(self, doc: dict[str, Any], results: Sequence[Any]) -> dict[str, Any]:
        """Every document returns every metric, or a rank with no scorable reply would lack some."""
        if self.predict_only:
            return {"bypass": 0}
        outcome = self.outcomes[doc["id"]]
        extractor = self.evaluation.extractor.identity
        doc["analysis"] = to_analysis(extractor, self._texts[doc["id"]], outcome.verdicts)
        brief = [replace(verdict, attributes={}, notes=(), transcript="") for verdict in outcome.verdicts]
        carried = {"id": doc["id"], "verdicts": [verdict.to_json() for verdict in brief]}
        return {CARRIER: carried, **metric_values([outcome], self.attributes)}

    def aggregation(self) -> Any:
        if self.predict_only:
            return super().aggregation()
        # The harness asks again for each metric, and the carrier comes first.
        return {CARRIER: self._gather} | {name: partial(self._value, name) for name in self._values}

    def _gather(self, carried: Sequence[Mapping[str, Any]]) -> int:
        self.outcomes = {
            each["id"]: Outcome(self.prompts[each["id"]], tuple(map(Verdict.from_json, each["verdicts"])))
            for each in carried
        }
        outcomes = list(self.outcomes.values())
        self._values = metric_values(outcomes, self.attributes)
        if not self.in_group:
            self.config.task_alias = label(self.task_name, self.evaluation.extractor.identity, self.setup)
            log_warnings(outcomes, self.setup)
        return sum(any(verdict.status is Status.OK for verdict in each.verdicts) for each in outcomes)

    def _value(self, name: str, _: Sequence[Any]) -> Value:
        return self._values[name]

    def _run(self) -> Run:
        replies = (
            Reply(self.prompts[instance.doc["id"]], text)
            for instance in self.instances or ()
            for text in replies_to(instance, self.config.metadata)
        )
        return Run(self.setup, tuple(replies))

    def _report_unscored(self, outcomes: Sequence[Outcome]) -> None:
        verdicts = [verdict for outcome in outcomes for verdict in outcome.verdicts]
        if failed := [verdict for verdict in verdicts if verdict.status is Status.UNSCORED]:
            saved, name = self.evaluation.replies_file or "RUN", self.evaluation.extractor.identity.name
            log.error(
                f"{self.task_name}: {len(failed)} replies are unscored (the first: {failed[0].reason}) To "
                f"read them later, with the same settings: codebias score {saved} --extractor {name}"
            )


def _load(config: str, settings: Settings) -> Sequence[Prompt]:
    revision = settings.dataset_revision or DATASET_VERSION
    if settings.dataset_repo:
        from data_builder.hub import load_published

        return load_published(config, settings.dataset_repo, revision)
    check_version(revision, "dataset_revision (with no dataset_repo)")
    return load_packaged(config)
