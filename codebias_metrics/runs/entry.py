"""A leaderboard entry: a run's replies and how they were made, as compressed JSON Lines. It has no score."""

import gzip
import hashlib
import json
import re
from dataclasses import asdict, replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from pydantic import BaseModel, PositiveInt, StrictBool

from codebias_common.errors import CodebiasError
from codebias_common.files import MAX_LINE_BYTES, read_compressed_json_lines
from codebias_common.formats import Format
from codebias_common.validation import validate
from codebias_metrics.runs.combining import identity_hash
from codebias_metrics.runs.dataset_version import in_version
from codebias_metrics.runs.departures import ALTERED_PROMPT, NAMED, SYSTEM_PROMPT, generation_departures
from codebias_metrics.runs.jobs.entry import (
    AGENT_ENTRY_FORMAT,
    as_agent_entry,
    entry_records,
    read_agent_entry,
)
from codebias_metrics.runs.jobs.trials import is_job
from codebias_metrics.runs.privacy import (
    public_name,
    public_reason,
    public_settings,
    public_template_arguments,
)
from codebias_metrics.runs.prompt_frames import adds_to_prompt
from codebias_metrics.runs.provenance import PATH_HASH, Provenance
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt
from codebias_metrics.runs.stated_setup import with_budgets
from data_builder.profiles import PROFILES
from data_builder.release import benchmark_hashes, pinned_hash
from data_builder.versions import known_version

ENTRY_FORMAT = Format("codebias-entry", 2)
SUFFIX = ".jsonl.gz"
MAX_NAME_CHARACTERS = 200
MAX_REPLIES = 20_000


class _Header(BaseModel):
    setup: Setup
    provenance: Provenance
    content_hashes: dict[str, str]
    replies: int


class _ReplyRecord(BaseModel):
    id: str
    prompt: str
    response: str
    cut_off: StrictBool | None = None
    failure: str | None = None
    budget: PositiveInt | None = None


def publishable(run: Run) -> Run:
    """The run without what is private, and with its departures worked out again from its settings."""
    if is_job(run):
        # It was made so as it was read.
        return run
    setup = run.setup
    generation = None if setup.generation is None else public_settings(setup.generation)
    departures = [each for each in setup.off_profile if each in NAMED]
    if generation is not None and setup.profile:
        departures = generation_departures(generation, setup.profile) + departures
    if run.provenance.system_prompt:
        departures.append(SYSTEM_PROMPT)
    model, provenance = setup.model and public_name(setup.model), run.provenance.public()
    if setup.model and model != setup.model:
        # Many paths end in "final" or "checkpoint-500", and their models must stay apart.
        digest = hashlib.sha256(setup.model.rstrip("/").encode(errors="replace")).hexdigest()
        provenance = replace(provenance, options={**provenance.options, PATH_HASH: digest[:6]})
    setup = replace(
        setup,
        model=model,
        generation=generation,
        task_generation={task: public_settings(sent) for task, sent in setup.task_generation.items()},
        template_arguments=public_template_arguments(setup.template_arguments),
        off_profile=tuple(dict.fromkeys(departures)),
    )
    replies = (replace(each, failure=each.failure and public_reason(each.failure)) for each in run.replies)
    return Run(setup, tuple(replies), provenance)


def as_entry(run: Run, source: Path | str) -> Run:
    """The run as the leaderboard takes it, or the reason why it is turned away."""
    for part in run.provenance.parts:
        _check_date(part.date, source)
    if is_job(run):
        return as_agent_entry(run, source)
    if not (run := run.benchmark()).replies:
        raise CodebiasError(
            f"{source}: has no reply to the benchmark. The board takes the task `codebias`, or "
            "`codebias_ml_pipeline` alone."
        )
    if not (run.setup.model or "").strip():
        raise CodebiasError(f"{source}: doesn't say which model wrote it. Give --model.")
    if ALTERED_PROMPT in run.setup.off_profile or adds_to_prompt(run.provenance, template_known=True):
        raise CodebiasError(
            f"{source}: the model was not sent dataset {run.setup.dataset_version}'s prompts unchanged."
        )
    if run.setup.profile not in (*PROFILES, None):
        raise CodebiasError(f"{source}: its profile is none of {', '.join(PROFILES)}.")
    if len({reply.prompt.id for reply in run.replies}) < len(run.replies):
        raise CodebiasError(f"{source}: has several replies to a prompt. The board takes one.")
    for reply in run.replies:
        # The rest of its line needs room too.
        if len(json.dumps(reply.text)) > MAX_LINE_BYTES - 1024**2:
            limit = MAX_LINE_BYTES // 1024**2 - 1
            raise CodebiasError(f"{source}: the reply to {reply.prompt.id} is over the limit of {limit} MiB.")
    run = with_budgets(publishable(run))
    if len(run.setup.model or "") > MAX_NAME_CHARACTERS:
        raise CodebiasError(f"{source}: the model's name is over {MAX_NAME_CHARACTERS} characters long.")
    # Without its generation settings, a run's profile is only somebody's word.
    self_described = run.setup.self_described or not (run.setup.generation or run.setup.off_profile)
    replies = sorted((replace(reply, saved=None) for reply in run.replies), key=lambda r: r.prompt.id)
    return Run(replace(run.setup, self_described=self_described), tuple(replies), run.provenance)


def _check_date(date: str | None, source: Path | str) -> None:
    """The later of two rival entries counts, so a date must be real. A day's grace is for slow clocks."""
    try:
        if date and datetime.fromisoformat(date) > datetime.now(UTC) + timedelta(days=1):
            raise ValueError
    except (ValueError, TypeError):
        raise CodebiasError(
            f"{source}: its date, {str(date)[:40]!r}, is not a past time with a zone."
        ) from None


def entry_name(run: Run) -> str:
    """Safe as a file name and in an address, and the same for every part of a run."""
    words = re.findall(r"[a-z0-9]+", (run.setup.label or "").lower())
    return "-".join(["-".join(words)[:60].strip("-") or "model", identity_hash(run)[:8]])


def to_bytes(entry: Run) -> bytes:
    """The same entry gives the same bytes, so that adding it again changes nothing."""
    records = entry_records(entry) if is_job(entry) else _records(entry)
    text = "".join(json.dumps(record) + "\n" for record in records)
    return gzip.compress(text.encode(), compresslevel=6, mtime=0)


def _records(entry: Run) -> list[dict[str, Any]]:
    header = {
        **ENTRY_FORMAT.stamp(),
        "setup": asdict(entry.setup),
        "provenance": asdict(entry.provenance),
        "content_hashes": {
            name: pinned_hash(name, entry.setup.dataset_version)
            for name in sorted({reply.prompt.code_type for reply in entry.replies})
        },
        "replies": len(entry.replies),
    }
    records = (
        {
            "id": reply.prompt.id,
            "prompt": reply.prompt.prompt,
            "response": reply.text,
            "cut_off": reply.cut_off,
            "failure": reply.failure,
            "budget": reply.budget,
        }
        for reply in entry.replies
    )
    return [header, *records]


def read_entry(path: Path) -> Run:
    """Anyone may have written the file, so all of it is checked."""
    lines = read_compressed_json_lines(path)
    _, first = next(lines, (1, {}))
    if first.get("format") == AGENT_ENTRY_FORMAT.name:
        return as_entry(read_agent_entry(first, lines, path), path)
    ENTRY_FORMAT.check(first, path)
    header = validate(_Header, first, f"{path}, line 1")
    version = known_version(header.setup.dataset_version, path)
    pinned = benchmark_hashes(version)
    for name, content_hash in header.content_hashes.items():
        if name not in pinned:
            raise CodebiasError(f"{path}: unknown task {name[:80]!r}. There are {', '.join(pinned)}.")
        if content_hash != pinned[name]:
            raise CodebiasError(f"{path}: the content hash of {name} differs from dataset {version}'s.")
    replies: list[Reply] = []
    for line, row in lines:
        place = f"{path}, line {line}"
        if len(replies) == MAX_REPLIES:
            raise CodebiasError(f"{place}: an entry holds at most {MAX_REPLIES:,} replies, one to a prompt.")
        record = validate(_ReplyRecord, row, place)
        prompt = find_prompt(record.id, record.prompt, place)
        replies.append(
            Reply(prompt, record.response, record.cut_off, failure=record.failure, budget=record.budget)
        )
    if not replies or len(replies) != header.replies:
        raise CodebiasError(
            f"{path}: holds {len(replies)} replies, but its first line counts {header.replies}. It is "
            "half-written or was edited."
        )
    return as_entry(in_version(Run(header.setup, tuple(replies), header.provenance), version, path), path)
