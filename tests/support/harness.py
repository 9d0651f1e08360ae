"""The real harness, in this process or as a command, around a scripted model."""

import copy
import os
import pickle
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

import torch
from lm_eval import simple_evaluate
from lm_eval.api.model import LM
from lm_eval.loggers import EvaluationTracker
from lm_eval.tasks import TaskManager

from tests.support.replies import mixed, prompt_in

TASKS = Path(str(files("codebias_tasks")))
BIN = Path(sys.executable).parent


class ScriptedModel(LM):
    """Answers each prompt with `answer(row)`, cut at the first stop string as a backend would."""

    tokenizer_name = "scripted"

    def __init__(self, answer=mixed, find=None):
        """`find` gives the row for a text. By default the row is the benchmark's."""
        super().__init__()
        self.find = find
        self.answer = answer
        self.requests = []

    def generate_until(self, requests):
        self.requests += [request.args for request in requests]
        return [self._generate(*request.args) for request in requests]

    def _generate(self, text, settings):
        known = self.find or "Follow these rules" in text
        reply = self.answer((self.find or prompt_in)(text)) if known else "other"
        for stop in settings["until"]:
            reply = reply and reply.split(stop)[0]
        return reply

    def apply_chat_template(self, chat_history, add_generation_prompt=True):
        return "".join(f"<{turn['role']}>{turn['content']}" for turn in chat_history)

    def loglikelihood(self, requests):
        raise NotImplementedError

    loglikelihood_rolling = loglikelihood


def evaluate(tasks, model=None, *, output=None, metadata=None, name="org/model", include=(), **flags):
    """Run tasks as the `lm_eval` command does, less the seconds that it takes to index its own."""
    model_args = flags.pop("model_args", {"pretrained": name})
    manager = TaskManager(
        include_path=[TASKS, *include], include_defaults=False, metadata=model_args | (metadata or {})
    )
    tracker = EvaluationTracker(output_path=str(output)) if output else None
    flags.setdefault("apply_chat_template", True)
    results = simple_evaluate(
        model or ScriptedModel(),
        model_args=model_args,
        tasks=[tasks] if isinstance(tasks, str) else tasks,
        task_manager=manager,
        evaluation_tracker=tracker,
        **flags,
    )
    if tracker and results:
        samples = results.pop("samples")
        tracker.save_results_aggregated(results=results, samples=samples)
        for task in results["configs"]:
            tracker.save_results_samples(task_name=task, samples=copy.deepcopy(samples[task]))
        results["samples"] = samples
    return results


class _Rank(ScriptedModel):
    def __init__(self, answer, rank, slots, meeting):
        super().__init__(answer)
        self._rank, self._world_size, self._device = rank, len(slots), "cpu"
        self.slots, self.meeting = slots, meeting

    def barrier(self):
        self.meeting.wait()

    def gather_object(self, obj, dst=0):
        self.slots[self.rank] = pickle.dumps(obj)
        self.barrier()
        gathered = [pickle.loads(slot) for slot in self.slots]
        self.barrier()
        return gathered

    def all_gather(self, tensor):
        return torch.stack(self.gather_object(tensor))


def evaluate_on_ranks(ranks, tasks, answer=mixed, **flags):
    """Each rank is a thread, and they exchange only pickles."""
    slots, meeting = [None] * ranks, threading.Barrier(ranks, timeout=120)
    with ThreadPoolExecutor(ranks) as pool:
        runs = [pool.submit(evaluate, tasks, _Rank(answer, n, slots, meeting), **flags) for n in range(ranks)]
        return next(iter([run.result() for run in runs]))


def command(program, *arguments, cwd, bin_folder=BIN, **environment):
    return subprocess.run(
        [bin_folder / program, *map(str, arguments)],
        cwd=cwd,
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
        check=False,
    )


def harness_checkout(folder):
    """The installed harness as a source tree, without its thousands of tasks."""

    def own_tasks(parent, names):
        return [name for name in names if Path(parent).name == "tasks" and Path(parent, name).is_dir()]

    shutil.copytree(str(files("lm_eval")), folder / "lm_eval", ignore=own_tasks)
    (folder / "pyproject.toml").write_text(
        '[project]\nname = "lm_eval"\nversion = "0.4.13"\n'
        '[tool.setuptools.packages.find]\ninclude = ["lm_eval*"]\n'
    )
    return folder
