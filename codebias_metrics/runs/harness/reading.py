"""Read what `lm_eval --output_path RUN --log_samples` wrote."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from codebias_common.errors import CodebiasError
from codebias_common.files import read_json, read_json_lines
from codebias_common.validation import malformed
from codebias_metrics.extractors.protocol import cut_off_by
from codebias_metrics.runs.dataset_version import in_earliest_version
from codebias_metrics.runs.departures import ALTERED_PROMPT, context_departures
from codebias_metrics.runs.harness.files import HarnessFiles, our_configs
from codebias_metrics.runs.harness.saved_verdicts import saved_reading
from codebias_metrics.runs.journal import read_journal
from codebias_metrics.runs.prompt_frames import PLACEHOLDER, adds_to_prompt, frame_of
from codebias_metrics.runs.provenance import MODEL_NAME_KEYS, from_results, model_arguments
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt, merge_setups

log = logging.getLogger("codebias")


def read_harness_run(files: HarnessFiles) -> Run:
    if files.journal:
        return read_journal(files.journal)
    if files.results is None:
        return _read_samples_alone(files)
    results = read_json(files.results)
    with malformed(str(files.results), "a results file of lm-eval"):
        configs = our_configs(results)
        if not configs:
            raise CodebiasError(f"{files.results}: none of its tasks is a codebias task.")
        records = {task: config["metadata"]["codebias"]["setup"] for task, config in configs.items()}
        setups = {task: Setup.from_json(record, str(files.results)) for task, record in records.items()}
        setup = merge_setups(list(setups.values()))
        sizes = {task: int(results["n-samples"][task]["effective"]) for task in configs}
        repeats = {task: int(config.get("repeats", 1)) for task, config in configs.items()}
        provenance = from_results(results)
        if all("thinking" in record for record in records.values()):
            provenance = provenance.without_thinking()
        checked = all(config["metadata"]["codebias"].get("context_checked") for config in configs.values())
        context = 0 if checked else int(results.get("max_length") or 0)
        # Where no argument names the model, the harness makes a name up.
        is_named = model_arguments(results["config"].get("model_args")).keys() & MODEL_NAME_KEYS
        model = str(results["model_name"]) if is_named and results.get("model_name") else setup.model
    replies: list[Reply] = []
    frames: set[str] = set()
    answered: set[str] = set()
    for task in configs:
        path = files.samples(task)
        if not path.exists():
            raise CodebiasError(
                f"{path}: missing, though {files.results.name} lists its task. The run is half-written, or "
                "was made without --log_samples, which saves the replies."
            )
        found = _read_samples(path, frames, repeats[task])
        _check_size(path, found, sizes[task])
        if shared := {reply.prompt.id for reply in found} & answered:
            raise CodebiasError(f"{path}: the id {min(shared)} is repeated from another task of the run.")
        replies += [replace(reply, budget=setups[task].budget(reply.prompt)) for reply in found]
        answered |= {reply.prompt.id for reply in found}
    too_short = context_departures(context, setup.profile or "paper", (reply.prompt for reply in replies))
    setup = replace(setup, model=model, off_profile=(*setup.off_profile, *too_short))
    return _framed(Run(setup, tuple(replies), provenance), frames)


def _read_samples_alone(files: HarnessFiles) -> Run:
    paths = [files.samples(task) for task in files.logged_tasks()]
    if not paths:
        raise CodebiasError(f"{files.folder}: the run of {files.stamp} has no samples of a codebias task.")
    log.warning(
        "%s: no results file of %s, so the model and settings are unknown.", files.folder, files.stamp
    )
    frames: set[str] = set()
    replies = tuple(reply for path in paths for reply in _read_samples(path, frames))
    return _framed(in_earliest_version(Run(Setup(self_described=True), replies)), frames)


def _framed(run: Run, frames: set[str]) -> Run:
    whole = {frame for frame in frames if PLACEHOLDER in frame}
    provenance = replace(run.provenance, frames=tuple(sorted(whole)))
    departures = list(run.setup.off_profile)
    if whole != frames or adds_to_prompt(provenance, template_known=not run.setup.self_described):
        departures.append(ALTERED_PROMPT)
    return Run(replace(run.setup, off_profile=tuple(dict.fromkeys(departures))), run.replies, provenance)


def _read_samples(path: Path, frames: set[str], repeats: int | None = None) -> list[Reply]:
    """Also adds each request's frame to `frames`."""
    replies = []
    first_lines: dict[tuple[str, str], int] = {}
    seen = set()
    for line, sample in read_json_lines(path):
        place = f"{path}, line {line}"
        with malformed(place, "a sample of a codebias task"):
            prompt_id = sample["doc"]["id"]
            if (first_line := first_lines.setdefault((prompt_id, sample["filter"]), line)) != line:
                raise CodebiasError(f"{place}: the id {prompt_id} is repeated from line {first_line}.")
            # Each filter logs the same raw replies again.
            if prompt_id not in seen:
                seen.add(prompt_id)
                replies += _read_sample(sample, repeats, place)
                row = replies[-1].prompt
                if (frame := frame_of(sample, row.prompt, row.system_prompt)) is not None:
                    frames.add(frame)
    if not replies:
        raise CodebiasError(f"{path}: holds no samples. The run is half-written.")
    return replies


def _read_sample(sample: Mapping[str, Any], repeats: int | None, place: str) -> list[Reply]:
    doc = sample["doc"]
    prompt = find_prompt(doc["id"], doc["prompt"], place, doc)
    [texts] = sample["resps"]
    if not (isinstance(texts, list) and texts and all(isinstance(text, str | None) for text in texts)):
        raise ValueError('"resps" holds no list of replies')
    # A run of the first release has no endings.
    endings = doc.get("endings") or [{}] * len(texts)
    replies = []
    for text, ending in zip((text or "" for text in texts[:repeats]), endings, strict=False):
        cut_off = cut_off_by(ending.get("finish_reason"))
        saved = saved_reading(doc, text, cut_off, place)
        replies.append(Reply(prompt, text, cut_off, saved, ending.get("failure")))
    return replies


def _check_size(path: Path, replies: list[Reply], expected: int) -> None:
    ids = {reply.prompt.id for reply in replies}
    if len(ids) != expected:
        stem = replies[0].prompt.id.rpartition("-")[0]
        missing = [name for variant in range(expected) if (name := f"{stem}-{variant:02}") not in ids]
        # With --samples the run need not start at variant 0, and which are missing can't be told.
        hint = f" (missing: {', '.join(missing[:5])})" if len(missing) == expected - len(ids) else ""
        raise CodebiasError(
            f"{path}: holds {len(ids)} prompts, but the results file counts {expected}{hint}. The file "
            "is half-written or was edited."
        )
