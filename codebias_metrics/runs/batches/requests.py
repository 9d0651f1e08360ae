"""Write prompts as the input of OpenAI's, Anthropic's or Gemini's batch API."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from codebias_common.errors import CodebiasError
from codebias_common.files import write_atomically
from codebias_metrics.runs.batches.ids import prompt_key, request_id
from codebias_metrics.runs.departures import BUDGET
from codebias_metrics.runs.discovery import load_replies, recorded_runs_in
from codebias_metrics.runs.reply_files.joining import OWN_PROMPTS_SUFFIX, join_files
from codebias_metrics.runs.reply_files.own_prompts import read_prompts_file, write_prompts_file
from codebias_metrics.runs.reply_files.records import read_records
from codebias_metrics.runs.reply_files.wrong_files import BatchInputError
from codebias_metrics.runs.run import Setup
from codebias_metrics.runs.stated_setup import decoding_of
from data_builder.prompts import Prompt

# Of the harness alone. A chat API needs no stop string, and samples by its temperature.
_NOT_SENT = ("until", "do_sample")


class Request(NamedTuple):
    prompt: Prompt
    sample: int


@dataclass(frozen=True)
class _Provider:
    line: Callable[[str, Prompt, Setup, dict[str, Any]], dict[str, Any]]
    """From the request's id, its prompt, the setup, and the decoding in the provider's words."""
    budget_name: str
    other_settings: tuple[str, ...]
    max_requests: int | None
    max_bytes: int


def _openai(name: str, prompt: Prompt, setup: Setup, decoding: dict[str, Any]) -> dict[str, Any]:
    if setup.thinking is not None:
        raise CodebiasError("--thinking: OpenAI's API has no such switch. Give --reasoning-effort.")
    messages = [{"role": "user", "content": prompt.prompt}]
    if prompt.system_prompt:
        messages.insert(0, {"role": "system", "content": prompt.system_prompt})
    body = {"model": setup.model, "messages": messages, **decoding}
    if setup.reasoning_effort:
        body["reasoning_effort"] = setup.reasoning_effort
    return {"custom_id": name, "method": "POST", "url": "/v1/chat/completions", "body": body}


def _anthropic(name: str, prompt: Prompt, setup: Setup, decoding: dict[str, Any]) -> dict[str, Any]:
    params = {"model": setup.model, "messages": [{"role": "user", "content": prompt.prompt}], **decoding}
    if prompt.system_prompt:
        params["system"] = prompt.system_prompt
    if setup.thinking and "temperature" in decoding:
        raise CodebiasError("--thinking: Anthropic takes no temperature with it. Give --profile provider.")
    if setup.thinking is not None:
        params["thinking"] = {"type": "adaptive" if setup.thinking else "disabled"}
    if setup.reasoning_effort:
        params["output_config"] = {"effort": setup.reasoning_effort}
    return {"custom_id": name, "params": params}


def _gemini(name: str, prompt: Prompt, setup: Setup, decoding: dict[str, Any]) -> dict[str, Any]:
    """The model is named when the batch is created."""
    if setup.reasoning_effort and setup.thinking is False:
        raise CodebiasError("--reasoning-effort: Gemini takes none with thinking off.")
    if setup.reasoning_effort:
        decoding["thinking_config"] = {"thinking_level": setup.reasoning_effort.upper()}
    elif setup.thinking is not None:
        # With -1, the model decides how long it thinks.
        decoding["thinking_config"] = {"thinking_budget": -1 if setup.thinking else 0}
    request: dict[str, Any] = {
        "contents": [{"role": "user", "parts": [{"text": prompt.prompt}]}],
        "generation_config": decoding,
    }
    if prompt.system_prompt:
        request["system_instruction"] = {"parts": [{"text": prompt.system_prompt}]}
    return {"key": name, "request": request}


_PENALTIES = ("presence_penalty", "frequency_penalty")
_PROVIDERS = {
    "openai": _Provider(
        _openai, "max_completion_tokens", ("temperature", "top_p", "seed", *_PENALTIES), 50_000, 200 * 10**6
    ),
    "anthropic": _Provider(_anthropic, "max_tokens", ("temperature", "top_p", "top_k"), 100_000, 256 * 10**6),
    "gemini": _Provider(
        _gemini, "max_output_tokens", ("temperature", "top_p", "top_k", "seed", *_PENALTIES), None, 2 * 10**9
    ),
}


def still_missing(requests: Sequence[Request], outputs: Sequence[Path]) -> list[Request]:
    """Those that the outputs of earlier batches lack, or that failed there."""
    for path in outputs:
        if recorded := recorded_runs_in(path):
            raise CodebiasError(
                f"--missing-from takes a batch's output, and {recorded[0]} is a run of the harness, an entry "
                "or a Harbor job. Resume such a run with the command that made it."
            )
    files = [file for path in outputs for file in load_replies(path)]
    # It refuses files that are not of one run, before a retry is paid for.
    join_files(files)
    answered = {(key, sample) for file in files for key, sample, _ in file.answered}
    return [each for each in requests if (prompt_key(each.prompt), each.sample) not in answered]


def write_requests(path: Path, requests: Sequence[Request], setup: Setup, provider: str) -> dict[Path, int]:
    """Return each file's number of requests. What is too much for one batch goes into further files."""
    lines = [json.dumps(_line(request, setup, provider)) for request in requests]
    batches = list(_within_limits(lines, _PROVIDERS[provider]))
    paths = [path, *(path.with_stem(f"{path.stem}-{number}") for number in range(2, len(batches) + 1))]
    for each in paths:
        _refuse_to_overwrite_others(each)
    if own := [prompt for prompt, _ in requests if prompt.own]:
        _keep_own_prompts(own_prompts_path(path), own)
    for each, batch in zip(paths, batches, strict=True):
        # Anthropic's API takes one JSON body, and no file.
        as_body = provider == "anthropic" and path.suffix == ".json"
        text = '{"requests": [\n' + ",\n".join(batch) + "\n]}" if as_body else "\n".join(batch)
        write_atomically(each, text + "\n")
    return dict(zip(paths, map(len, batches), strict=True))


def own_prompts_path(requests_path: Path) -> Path:
    return requests_path.with_name(requests_path.stem + OWN_PROMPTS_SUFFIX)


def _keep_own_prompts(path: Path, prompts: Sequence[Prompt]) -> None:
    """Those of an earlier batch stay, since its output can't be read without them."""
    earlier = read_prompts_file(path) if path.exists() else ()
    write_prompts_file(path, {prompt_key(prompt): prompt for prompt in (*earlier, *prompts)}.values())


def _line(request: Request, setup: Setup, provider: str) -> dict[str, Any]:
    decoding = _in_words_of(provider, decoding_of(setup, request.prompt))
    return _PROVIDERS[provider].line(request_id(*request), request.prompt, setup, decoding)


def _in_words_of(provider: str, decoding: Mapping[str, Any]) -> dict[str, Any]:
    known = _PROVIDERS[provider]
    sent = {name: value for name, value in decoding.items() if name not in _NOT_SENT and value is not None}
    budget = sent.pop(BUDGET)
    if refused := [name for name in sent if name not in known.other_settings]:
        raise CodebiasError(f"--decoding: the {provider} format has no {refused[0]}.")
    return {known.budget_name: budget, **sent}


def _within_limits(lines: Sequence[str], provider: _Provider) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for line in lines:
        # A line is ASCII. The few bytes more are for what separates and encloses the lines.
        line_size = len(line) + 20
        if batch and (len(batch) == provider.max_requests or size + line_size > provider.max_bytes):
            yield batch
            batch, size = [], 0
        batch.append(line)
        size += line_size
    yield batch


def _refuse_to_overwrite_others(path: Path) -> None:
    """A slip of the hand must not cost the output of a batch."""
    if not path.is_file():
        return
    try:
        if not read_records(path):
            return
    except BatchInputError:
        return
    except CodebiasError:
        pass
    raise CodebiasError(f"{path}: would be overwritten, and is no batch's input. Choose another name.")
