"""What all our harness tasks do: send the dataset's rows as they are, and record how."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import asdict
from functools import partial
from typing import Any

import datasets
from lm_eval.api.task import ConfigurableTask

from codebias_metrics.extractors.protocol import Identity
from codebias_metrics.runs.journal import to_reply
from codebias_metrics.runs.run import Run, Setup
from codebias_metrics.settings import read_metadata
from data_builder.parquet import to_table
from data_builder.prompts import Prompt
from data_builder.release import hash_of

from .dispatch import Dispatcher, Order
from .evaluation import Evaluation, join_evaluation
from .generation import SYSTEM_PROMPT_COLUMN, check_frames, describe_setup, with_one_budget, with_profile
from .invocation import current_invocation
from .metrics import Value
from .refusal import plain_errors
from .selection import select_prompts

# Only metrics travel between ranks, so this one carries what was read of each prompt's replies. Its aggregate
# is the number of prompts with a scorable reply.
CARRIER = "n"


class PromptTask(ConfigurableTask):  # type: ignore[misc]
    """A subclass fills in the methods that raise NotImplementedError. The harness calls the rest."""

    def __init__(self, config: Mapping[str, Any], *, in_group: bool = False) -> None:
        config = deepcopy({key: value for key, value in config.items() if key != "class"})
        with plain_errors():
            self.settings = read_metadata(config.setdefault("metadata", {}))
            self.prompts = {row.id: row for row in self.select(config)}
            self.first = next(iter(self.prompts.values()))
            config["generation_kwargs"] = with_profile(
                config["generation_kwargs"], self.settings.profile, self.first
            )
        if self.first.system_prompt:
            config["description"] = SYSTEM_PROMPT_COLUMN
        self.in_group = in_group
        self.predict_only = False
        self.setup = Setup()
        self.dispatcher: Dispatcher
        self.order: Order
        self.evaluation: Evaluation
        self.reader: Identity
        self.texts: dict[str, list[str]] = {}
        """This rank's replies to each prompt."""
        self._values: Mapping[str, Value] = {}

        config["metadata"]["codebias"] = {"content_hash": hash_of(self.prompts.values())}
        config["metric_list"] = [
            {"metric": name, "aggregation": "mean", "higher_is_better": higher}
            for name, higher in {CARRIER: True, **self.metric_directions()}.items()
        ]
        # Any value keeps the harness from looking our metrics up in its registry.
        config["process_results"] = "process_results"
        super().__init__(config=config)
        self.UNSAFE_CODE = self.config.unsafe_code = bool(self.config.unsafe_code or self.runs_code())

    def select(self, config: Mapping[str, Any]) -> Sequence[Prompt]:
        """The rows to send, which share their decoding. `--limit` takes the first."""
        return select_prompts(config, self.settings)

    def runs_code(self) -> bool:
        return False

    def metric_directions(self) -> Mapping[str, bool | None]:
        """Each metric, and whether higher is better."""
        raise NotImplementedError

    def check_reader(self) -> Identity:
        """Before generation: raise CodebiasError if the replies could not be read."""
        raise NotImplementedError

    def read_replies(self, run: Run) -> None:
        """Read this rank's replies. Never raises, since that would lose every task's results."""
        raise NotImplementedError

    def carry(self, doc: dict[str, Any]) -> dict[str, Any]:
        """Put the evidence on `doc`, to be logged. Return every metric, and CARRIER for rank 0."""
        raise NotImplementedError

    def gather(self, carried: Sequence[Any]) -> tuple[int, Mapping[str, Value]]:
        """On rank 0: the number of prompts with a scorable reply, and every metric and its error."""
        raise NotImplementedError

    def download(self, *args: Any, **kwargs: Any) -> None:
        # Given a fingerprint, the library doesn't hash the table for one.
        table = datasets.Dataset(to_table(list(self.prompts.values())), fingerprint=self.task_name[:64])
        self.dataset = datasets.DatasetDict(test=table)

    def override_metric(self, metric_name: str) -> None:
        """Only `--predict_only` calls this."""
        self.predict_only = True
        self.UNSAFE_CODE = False
        super().override_metric(metric_name)

    def build_all_requests(self, **request: Any) -> None:
        """The last call before generation, when every flag has been applied."""
        # The request cache's key leaves out the dataset and the generation settings.
        request["cache_requests"] = False
        if (invocation := current_invocation()) is None:
            super().build_all_requests(**request)
            return
        record = self.config.metadata["codebias"]
        with plain_errors():
            self.dispatcher = Dispatcher.of(invocation, self.settings)
            adapter = self.dispatcher.adapter
            self.config.generation_kwargs = with_one_budget(self.config.generation_kwargs)
            templated = adapter.uses_template(bool(request.get("apply_chat_template")))
            request |= {
                "apply_chat_template": templated,
                "chat_template": adapter.render if templated else None,
            }
            setup = describe_setup(self.config, self.settings.profile, self.first, request, adapter)
            if not self.predict_only:
                self.evaluation = join_evaluation(self.settings, self.dispatcher)
                self.evaluation.limited = bool(invocation.flags.get("limit"))
                self.reader = self.check_reader()
                record["extractor"] = asdict(self.reader)
        super().build_all_requests(**request)
        self.setup, frames = check_frames(setup, self.instances, self.prompts, self.dispatcher.provenance)
        self.order = self.dispatcher.orders[self.task_name] = Order(self.prompts, self.setup, frames)
        record |= {"setup": self.setup.to_json(), "context_checked": adapter.checks_context}

    def apply_filters(self) -> None:
        """The first call after generation, which has then ended for every task of the run."""
        for instance in self.instances:
            # Padding between ranks adds replies.
            instance.resps = self.texts[instance.doc["id"]] = instance.resps[: instance.repeats]
        super().apply_filters()
        path = self.dispatcher.journal.path
        self.config.metadata["codebias"]["journal"] = {"name": path.name, "bytes": path.stat().st_size}
        if not self.predict_only:
            self.evaluation.replies_file = path
            self.read_replies(self._run())

    def process_results(self, doc: dict[str, Any], results: Sequence[Any]) -> dict[str, Any]:
        """Every document returns every metric, or a rank with no scorable reply would lack some."""
        doc["endings"] = [completion.ending() for completion in self.order.completions[doc["id"]]]
        return {"bypass": 0} if self.predict_only else self.carry(doc)

    def aggregation(self) -> Any:
        if self.predict_only:
            return super().aggregation()
        # The harness asks again for each metric, and the carrier comes first.
        return {CARRIER: self._gather} | {name: partial(self._value, name) for name in self._values}

    def _gather(self, carried: Sequence[Any]) -> int:
        scorable, self._values = self.gather(carried)
        return scorable

    def _value(self, name: str, _: Sequence[Any]) -> Value:
        return self._values[name]

    def _run(self) -> Run:
        replies = (
            to_reply(self.prompts[prompt_id], completion, self.setup)
            for prompt_id, completions in self.order.completions.items()
            for completion in completions
        )
        return Run(self.setup, tuple(replies))
