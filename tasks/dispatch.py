"""Stands between the harness and the model for our tasks' requests, and keeps each reply as it arrives."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.progress import Progress
from codebias_metrics.extractors.recovery.reasoning import read_marks
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.credentials import learn_secrets, without_credentials
from codebias_metrics.runs.journal import Journal
from codebias_metrics.runs.provenance import Provenance, from_results
from codebias_metrics.runs.run import Setup
from codebias_metrics.settings import Settings
from data_builder.prompts import Prompt

from .backends import adapter_for
from .backends.adapter import Request
from .context import check_context
from .evaluation import log
from .invocation import Invocation
from .keys import digest, model_key, undated
from .privacy import withhold_keys
from .refusal import plain_errors
from .replies import tidy
from .storing import open_journal, resume_folder


@dataclass
class Order:
    """What one task asks for, and then what it got."""

    prompts: Mapping[str, Prompt]
    setup: Setup
    frames: set[str]
    completions: dict[str, list[Completion]] = field(default_factory=dict)
    """By the prompt's id."""


class Dispatcher:
    """It takes the place of the model's `generate_until` for one call."""

    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        learn_secrets(invocation.model_arguments, invocation.flags.get("gen_kwargs") or {})
        self.invocation = invocation
        self.settings = settings
        self.adapter = adapter_for(invocation, settings)
        self.marks = read_marks(settings.reasoning_marks) if settings.reasoning_marks else None
        self.orders: dict[str, Order] = {}
        """By the task's name."""
        self.journal: Journal
        self._replaced: Any = None

    @classmethod
    def of(cls, invocation: Invocation, settings: Settings) -> "Dispatcher":
        """The one that the tasks of this invocation share."""
        present = vars(invocation.model).get("generate_until")
        if isinstance(present, cls) and present.invocation.tasks is invocation.tasks:
            return present
        dispatcher = cls(invocation, settings)
        # One that is still there is of a run that stopped before generation.
        dispatcher._replaced = present._replaced if isinstance(present, cls) else present
        invocation.model.generate_until = dispatcher
        return dispatcher

    def __call__(self, instances: Sequence[Any], **options: Any) -> list[Any]:
        model = self.invocation.model
        del model.generate_until
        if self._replaced:
            model.generate_until = self._replaced
        mine = {id(each) for name in self.orders for each in self.invocation.tasks[name].instances}
        ours = [each for each in instances if id(each) in mine]
        others = [each for each in instances if id(each) not in mine]
        with plain_errors():
            our_texts = iter(self._answer(ours) if ours else ())
        other_texts = iter(model.generate_until(others, **options) if others else ())
        withhold_keys(self.invocation)
        return [next(our_texts if id(each) in mine else other_texts) for each in instances]

    @cached_property
    def provenance(self) -> Provenance:
        """What the harness will write at the end, should it get there."""
        invocation, flags = self.invocation, self.invocation.flags
        config: dict[str, Any] = {"model": self.adapter.name, "model_args": invocation.model_arguments}
        config |= {name: flags.get(name) for name in ("batch_size", "limit")}
        config |= getattr(invocation.backend, "get_model_info", dict)()
        asked = flags.get("apply_chat_template")
        template = self.adapter.template_text(asked) if asked else None
        if template and (tracker := flags.get("evaluation_tracker")):
            tracker.general_config_tracker.chat_template = template
        about = {"date": time.time(), "lm_eval_version": version("lm_eval"), "chat_template": template}
        return from_results(
            {**about, "config": config, "system_instruction": flags.get("system_instruction")}
        )

    def _answer(self, instances: Sequence[Any]) -> list[str]:
        model = model_key(self.invocation, self.adapter.weights())
        requests = self._requests(instances, model)
        frames = tuple(sorted({frame for order in self.orders.values() for frame in order.frames}))
        provenance = replace(self.provenance.without_thinking(), frames=frames)
        self.journal = open_journal(self.invocation, self.settings, self._run_key(model), provenance)
        completions = self.journal.resume(self.adapter.served_model())
        self._generate(requests, completions)
        texts = []
        for request in requests:
            completion = self._tidy(request, completions[request.key])
            texts.append(completion.text)
            if not _is_padding(request):
                order = self.orders[request.instance.task_name]
                order.completions.setdefault(request.instance.doc["id"], []).append(completion)
        self._report([completions[request.key] for request in requests])
        return texts

    def _generate(self, requests: Sequence[Request], completions: dict[str, Completion]) -> None:
        """Add what `completions` lacks, or has only a failure for."""
        missing = [
            replace(request, failed_before=request.key in completions)
            for request in requests
            if request.key not in completions or completions[request.key].failure
        ]
        check_context(self.adapter, missing)
        # Each task's first prompt first, so that a run that is stopped has covered them evenly.
        missing.sort(key=lambda each: (each.failed_before, each.instance.doc_id))
        log.info("Saving each reply to %s", self.journal.path)
        done = len(requests) - len(missing)
        with Progress("Replies", len(requests), "reply", done=done, delay=0) as progress:

            def deliver(request: Request, completion: Completion) -> None:
                completions[request.key] = completion = self._to_keep(request, completion)
                order = self.orders[request.instance.task_name]
                if not _is_padding(request):
                    prompt = order.prompts[request.instance.doc["id"]]
                    self.journal.add(prompt, request.sample, request.key, completion, order.setup)
                progress.update()

            try:
                self.adapter.generate(missing, deliver)
            except BaseException:
                progress.close()
                if any(not each.failure for each in list(completions.values())):
                    log.warning(
                        "Stopped. The replies so far are in %s %s", self.journal.path, self._to_resume
                    )
                raise

    def _report(self, completions: Sequence[Completion]) -> None:
        failures = [each.failure for each in completions if each.failure]
        if len(failures) == len(completions):
            raise CodebiasError(f"No prompt got a reply. The first: {failures[0]}")
        if failures:
            counts = f"{len(failures)} of {len(completions)}"
            log.warning("%s prompts got no reply (the first: %s). %s", counts, failures[0], self._to_resume)
        told_not_to_think = any(order.setup.thinking is False for order in self.orders.values())
        thought = [each for each in completions if each.reasoning and each.reasoning.strip()]
        if told_not_to_think and thought:
            log.warning(
                "Thinking is recorded as off, but %d replies came with reasoning. The server may ignore "
                "that setting.",
                len(thought),
            )
        if not (self.invocation.flags.get("log_samples") and self.invocation.writes_output):
            log.warning("This run saves no samples. A copy of its replies is in %s", self.journal.path)

    @property
    def _to_resume(self) -> str:
        if resume_folder(self.invocation, self.settings):
            return "The same command asks only for what is missing."
        return "With `codebias run`, the same command would ask only for what is missing."

    def _tidy(self, request: Request, completion: Completion) -> Completion:
        return tidy(completion, request.context, self.marks, self.adapter.end_of_reasoning())

    def _to_keep(self, request: Request, completion: Completion) -> Completion:
        """A finished reply without the user's closing mark is kept as it came, as the mark may be wrong."""
        marks = self.marks
        if marks and completion.cut_off is False and marks.closes not in completion.response:
            marks = None
        return tidy(completion, request.context, marks, self.adapter.end_of_reasoning())

    def _requests(self, instances: Sequence[Any], model: str) -> list[Request]:
        requests = []
        samples: Counter[int] = Counter()
        for instance in instances:
            sample = samples[id(instance)]
            samples[id(instance)] += 1
            context, settings = instance.args
            sent = [undated(context, instance.doc["prompt"]), without_credentials(settings)]
            sent.append(self.adapter.template_arguments(settings))
            if settings.get("do_sample"):
                sent.append(self.invocation.flags.get("torch_random_seed"))
            requests.append(Request(instance, sample, digest(model, instance.doc["id"], sample, *sent)))
        return requests

    def _run_key(self, model: str) -> str:
        """The same for any tasks and limit, so that a journal grows with them."""
        flags = self.invocation.flags
        asked = [flags.get("system_instruction"), flags.get("apply_chat_template")]
        settings = without_credentials(flags.get("gen_kwargs") or {})
        return digest(model, self.settings.profile, self.adapter.chosen_reasoning(), settings, asked)


def _is_padding(request: Request) -> bool:
    """The harness repeats a request so that all ranks have as many."""
    return bool(request.sample >= request.instance.repeats)
