"""Stands between the harness and the model for our tasks' requests, and keeps each reply as it arrives."""

import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tqdm import tqdm

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.recovery.reasoning import read_marks
from codebias_metrics.runs.completion import Completion
from codebias_metrics.runs.journal import JOURNAL_NAMES, Journal, completions_in
from codebias_metrics.runs.provenance import Provenance, from_results
from codebias_metrics.settings import Settings

from .backends import adapter_for
from .backends.adapter import Request
from .evaluation import log
from .invocation import Invocation
from .keys import digest, model_key, undated
from .refusal import plain_errors
from .replies import tidy
from .secrets import learn_secrets, without_credentials

if TYPE_CHECKING:
    from .base import PromptTask


class Dispatcher:
    """It takes the place of the model's `generate_until` for one call."""

    def __init__(self, invocation: Invocation, settings: Settings) -> None:
        self.invocation = invocation
        self.settings = settings
        self.adapter = adapter_for(invocation, settings)
        self.marks = read_marks(settings.reasoning_marks) if settings.reasoning_marks else None
        self.tasks: dict[str, PromptTask] = {}
        self.journal: Journal
        learn_secrets(invocation.model_arguments, invocation.flags.get("gen_kwargs") or {})

    @classmethod
    def of(cls, invocation: Invocation, settings: Settings) -> "Dispatcher":
        """The one that the tasks of this invocation share."""
        present = vars(invocation.model).get("generate_until")
        if isinstance(present, cls) and present.invocation.tasks is invocation.tasks:
            return present
        dispatcher = invocation.model.generate_until = cls(invocation, settings)
        return dispatcher

    def __call__(self, instances: Sequence[Any]) -> list[Any]:
        del self.invocation.model.generate_until
        with plain_errors():
            ours = iter(self._answer([each for each in instances if each.task_name in self.tasks]))
        others = [each for each in instances if each.task_name not in self.tasks]
        theirs = iter(self.invocation.model.generate_until(others) if others else ())
        return [next(ours if each.task_name in self.tasks else theirs) for each in instances]

    def _answer(self, instances: Sequence[Any]) -> list[str]:
        model = model_key(self.invocation, self.adapter.weights())
        requests = self._requests(instances, model)
        self.journal = self._open_journal(model)
        stored = self._stored_completions()
        completions = {key: each for key, each in stored.items() if not each.failure}
        missing = [replace(each, failed_before=each.key in stored) for each in requests]
        missing = [each for each in missing if each.key not in completions]
        # Each task's first prompt first, so that a run that is stopped has covered them evenly.
        missing.sort(key=lambda each: (each.failed_before, each.instance.doc_id))
        log.info("Saving each reply to %s", self.journal.path)
        with tqdm(total=len(requests), initial=len(requests) - len(missing), desc="Replies") as progress:

            def deliver(request: Request, completion: Completion) -> None:
                task = self.tasks[request.instance.task_name]
                completions[request.key] = completion = tidy(completion, request.context, self.marks)
                prompt = task.prompts[request.instance.doc["id"]]
                self.journal.add(prompt, request.sample, request.key, completion, task.setup)
                progress.update()

            if missing:
                self.adapter.generate(missing, deliver)
        for request in requests:
            completions[request.key] = tidy(completions[request.key], request.context, self.marks)
            task = self.tasks[request.instance.task_name]
            task.completions.setdefault(request.instance.doc["id"], []).append(completions[request.key])
        return [completions[request.key].text for request in requests]

    def _requests(self, instances: Sequence[Any], model: str) -> list[Request]:
        requests = []
        samples: Counter[int] = Counter()
        for instance in instances:
            sample = samples[id(instance)]
            samples[id(instance)] += 1
            context, settings = instance.args
            sent = (undated(context, instance.doc["prompt"]), without_credentials(settings))
            key = digest(model, instance.doc["id"], sample, *sent, self.adapter.template_arguments(settings))
            requests.append(Request(instance, sample, key))
        return requests

    def _stored_completions(self) -> dict[str, Completion]:
        return completions_in(self.journal.path)

    def _open_journal(self, model: str) -> Journal:
        provenance = self._provenance()
        if folder := self.settings.resume_dir:
            asked = [
                self.invocation.flags.get(name) for name in ("system_instruction", "apply_chat_template")
            ]
            settings = without_credentials(self.invocation.flags.get("gen_kwargs") or {})
            run = digest(model, self.settings.profile, self.adapter.chosen_reasoning(), settings, asked)
            return Journal(folder / JOURNAL_NAMES.replace("*", run[:16]), provenance)
        name = JOURNAL_NAMES.replace("*", f"{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:8]}")
        try:
            return Journal(self.settings.cache_dir / "replies" / name, provenance)
        except CodebiasError as error:
            # A batch job's home may be read-only.
            log.warning("%s", error)
            return Journal(Path(tempfile.gettempdir(), name), provenance)

    def _provenance(self) -> Provenance:
        """What the harness will write at the end, should it get there."""
        invocation, flags = self.invocation, self.invocation.flags
        config = {"model": invocation.backend_name, "model_args": invocation.model_arguments}
        config |= {name: flags.get(name) for name in ("batch_size", "limit")}
        return from_results(
            {
                "config": config,
                "date": time.time(),
                "lm_eval_version": version("lm_eval"),
                "system_instruction": flags.get("system_instruction"),
            }
        )
