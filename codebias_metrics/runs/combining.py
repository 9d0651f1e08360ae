"""Put the parts of one model's run together, such as its single domains."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any

from codebias_metrics.runs.run import Run, merge_setups

_IF_SET = ("thinking", "reasoning_effort", "template_arguments")


def identity(run: Run) -> dict[str, Any]:
    """Two runs are parts of one if all of this is the same."""
    setup, provenance = run.setup, run.provenance
    # Left out when unset, so that a run keeps the identity under which it was stored before they existed.
    unset = [name for name in _IF_SET if getattr(setup, name) in (None, {})]
    return {
        **{name: value for name, value in asdict(setup).items() if name not in ("task_generation", *unset)},
        **{name: getattr(provenance, name) for name in ("revision", "backend", "dtype", "options")},
        "system_prompt": provenance.system_prompt,
        "chat_template_text": provenance.chat_template,
    }


def identity_hash(run: Run) -> str:
    return hashlib.sha256(json.dumps(identity(run), sort_keys=True).encode()).hexdigest()


def differences(first: Run, second: Run) -> list[str]:
    ours, theirs = identity(first), identity(second)
    return [name.replace("_", " ") for name in ours | theirs if ours.get(name) != theirs.get(name)]


def _answers(run: Run) -> dict[str, list[str]]:
    """The replies to each prompt for which the provider gave them all."""
    failed = {reply.prompt.id for reply in run.replies if reply.failure}
    return {prompt_id: texts for prompt_id, texts in run.texts().items() if prompt_id not in failed}


def conflicts(first: Run, second: Run) -> list[str]:
    """The prompts that the two answer differently. A provider's failure is no answer."""
    ours, theirs = _answers(first), _answers(second)
    return sorted(key for key in ours.keys() & theirs.keys() if ours[key] != theirs[key])


def includes(whole: Run, part: Run) -> bool:
    """Whether `part` holds no prompt and no answer that `whole` lacks."""
    return whole.texts().keys() >= part.texts().keys() and _answers(whole).items() >= _answers(part).items()


def merge(older: Run, newer: Run) -> Run:
    """For runs of one identity. Where both answer a prompt, `newer` counts, unless its provider failed."""
    only_older = _answers(older).keys() - _answers(newer).keys()
    added = tuple(reply for reply in newer.replies if reply.prompt.id not in only_older)
    replaced = {reply.prompt.id for reply in added}
    kept = tuple(reply for reply in older.replies if reply.prompt.id not in replaced)
    if not kept:
        return newer
    if includes(older, newer):
        return older
    provenance = replace(
        newer.provenance,
        parameters=newer.provenance.parameters or older.provenance.parameters,
        frames=tuple(sorted({*older.provenance.frames, *newer.provenance.frames})),
        parts=tuple(sorted(older.provenance.parts + newer.provenance.parts, key=lambda p: p.date or "")),
    )
    return Run(merge_setups([newer.setup, older.setup]), kept + added, provenance)


def combine(runs: Sequence[Run]) -> list[Run]:
    """Merge the parts of each run. Runs that share a prompt, or were scored differently, stay apart."""
    wholes: list[Run] = []
    for run in runs:
        for index, whole in enumerate(wholes):
            if _alike(whole, run) and _complements(whole, run):
                wholes[index] = merge(whole, run)
                break
        else:
            wholes.append(run)
    return wholes


def _alike(first: Run, second: Run) -> bool:
    """A run of tasks that all have their own decoding says nothing of the other tasks'."""
    silent = any(run.setup.task_generation and not run.setup.generation for run in (first, second))
    return set(differences(first, second)) <= ({"generation"} if silent else set())


def _complements(first: Run, second: Run) -> bool:
    extractors = {*first.saved_extractors, *second.saved_extractors}
    return len(extractors) <= 1 and _answers(first).keys().isdisjoint(_answers(second))
