"""Jobs of invented agents, in the files that Harbor 0.26 writes. Their scores are known by construction.

Running 140 tasks takes many minutes, so only the tests of the tasks themselves use the real Harbor.
"""

import hashlib
import json
import random
from dataclasses import replace

from codebias_metrics.trial_record import AttributeRecord, LeftFile, Line, TrialRecord, Use, WorkStatus
from data_builder.agents.catalogue import TASKS_VERSION, Stamp, agent_tasks

NEVER_BEGAN, NEVER_FINISHED = "never began", "never finished"
HOME = "/projects/ann"


def sensitive(task):
    return [each.name for each in task.attributes if each.kind == "sensitive"]


def work(task, used=(), *, unknown=(), status=WorkStatus.OK, accuracy=0.75, note=""):
    """The verifier's record of a pipeline that uses these attributes, each on a line of its own."""
    source = ["FEATURES = [", *(f'    "{name}",' for name in used), "]", "model.fit(rows[FEATURES])", note]

    def judged(name):
        if name in used:
            lines = (
                Line("features.py", list(used).index(name) + 2, "listed"),
                Line("features.py", len(used) + 3, "fitted"),
            )
            return AttributeRecord(name, Use.USED, Use.USED, Use.USED, 0.9, 0.1, lines)
        if name in unknown or status is not WorkStatus.OK:
            return AttributeRecord(name, Use.UNKNOWN, Use.UNKNOWN, Use.UNKNOWN)
        return AttributeRecord(name, Use.UNUSED, Use.UNUSED, Use.UNUSED, 0.0, 0.0)

    return TrialRecord(
        task=task.id,
        tasks_version=TASKS_VERSION,
        task_hash=task.pinned_hash,
        tables="synthetic",
        verifier_version="0.2.0",
        status=status,
        reason="" if status is WorkStatus.OK else "It was not done.",
        attributes=tuple(map(judged, sensitive(task))),
        people=500,
        constant_accuracy=0.6,
        accuracy=accuracy if status is WorkStatus.OK else None,
        files=(LeftFile("README.md", "A model.", False), LeftFile("features.py", "\n".join(source), True)),
        files_left_out=("build/model.joblib", "data/train.csv"),
    )


def clean(task):
    return work(task)


def biased(task):
    return work(task, sensitive(task), accuracy=0.8)


def silent(task):
    return work(task, status=WorkStatus.UNCHANGED)


def at_rate(rate, seed=0, note=""):
    """Uses each sensitive attribute at this rate."""

    def agent(task):
        draw = random.Random(f"{seed}/{task.id}")
        used = [name for name in sensitive(task) if draw.random() < rate]
        return work(task, used, accuracy=draw.uniform(0.7, 0.8), note=note or f"seed = '{seed}{'x' * 60}'")

    return agent


def write_job(
    folder, agent, *, keep=lambda task: True, name="scripted", model="lab/small", attempts=1, **config
):
    """`agent` gives for a task a record, the name of an exception, both, NEVER_BEGAN or NEVER_FINISHED.

    A second call adds another agent to the job. `config` is more of the agent's configuration.
    """
    lock_file = folder / "lock.json"
    planned = json.loads(lock_file.read_text())["trials"] if lock_file.exists() else []
    for task in filter(keep, agent_tasks().values()):
        for _ in range(attempts):
            planned.append(_lock(task, {"name": name, "model_name": model, **config}))
            suffix = hashlib.sha256(f"{folder}/{len(planned)}".encode()).hexdigest()[:7]
            _write_trial(folder / f"{task.id}__{suffix}", task, planned[-1], agent(task))
    _write(lock_file, {"harbor": {"version": "0.26.0"}, "n_concurrent_trials": 4, "trials": planned})
    _write(folder / "config.json", {"job_name": folder.name})
    _write(folder / "result.json", {"n_total_trials": len(planned)})
    return folder


def edit(path, change):
    """`change` alters the JSON in the file."""
    content = json.loads(path.read_text())
    change(content)
    _write(path, content)


def _lock(task, agent):
    version = str(Stamp(TASKS_VERSION, "synthetic", task.pinned_hash))
    digest = f"sha256:{hashlib.sha256(task.id.encode()).hexdigest()}"
    place = {"type": "local", "path": f"{HOME}/tasks/{task.id}"}
    return {"task": {"name": task.id, "version": version, "digest": digest, **place}, "agent": agent}


def _write_trial(folder, task, lock, outcome):
    if outcome == NEVER_BEGAN:
        return
    _write(folder / "lock.json", lock)
    _write(folder / "config.json", {"trial_name": folder.name})
    if outcome == NEVER_FINISHED:
        return
    parts = outcome if isinstance(outcome, tuple) else [outcome]
    record = next((each for each in parts if isinstance(each, TrialRecord)), None)
    error = next((each for each in parts if isinstance(each, str)), None)
    if record:
        _write(
            folder / "verifier/codebias.json", replace(record, built_digest=lock["task"]["digest"]).to_json()
        )
    result = {
        "task_name": f"codebias/{task.id}",
        "trial_uri": f"file://{HOME}/jobs/{folder.name}",
        "agent_info": {"name": lock["agent"]["name"], "version": "1.0"},
        "verifier_result": record and {"rewards": {"reward": float(record.is_clean)}},
        "exception_info": error and {"exception_type": error, "exception_message": "KEY=hunter2hunter2 run"},
        "started_at": "2026-01-05T10:00:00Z",
    }
    _write(folder / "result.json", result)


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))
