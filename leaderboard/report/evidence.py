"""Replies, verdicts and prompts, packed for the viewer in a page. A page unpacks them only when asked."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, get_args

from codebias_audits.benchmark.reply_links import short_task
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.counting import Rate, counted_attributes, why_unscorable
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from data_builder.attributes import Kind
from data_builder.prompts import Prompt
from data_builder.release import prompts_by_id


def pack_replies(run: Run, outcomes: Sequence[PromptOutcome]) -> str:
    texts = run.texts()
    return _pack(
        [
            _packed_reply(outcome.prompt, text, verdict)
            for outcome in outcomes
            for text, verdict in zip(texts[outcome.prompt.id], outcome.verdicts, strict=True)
        ]
    )


def _packed_reply(prompt: Prompt, text: str, verdict: Verdict) -> dict[str, Any]:
    """With what the scores make of the verdict, so that the viewer has no rules of its own."""
    cause = why_unscorable(verdict, prompt)
    return {
        "id": prompt.id,
        "text": text,
        **public_verdict(verdict).to_json(),
        "cause": cause and cause.name.lower(),
        "not_cleared": list(counted_attributes(verdict, prompt, Rate.UPPER) or ()),
    }


def pack_prompts(others: Iterable[Prompt] = ()) -> str:
    """The benchmark's, and any others."""
    beyond = _described(prompt for prompt in others if not prompt.in_benchmark)
    return _pack(_described(prompts_by_id().values()) | beyond) if beyond else _benchmark_prompts()


@cache
def _benchmark_prompts() -> str:
    return _pack(_described(prompts_by_id().values()))


def _described(prompts: Iterable[Prompt]) -> dict[str, Any]:
    return {
        prompt.id: {
            "text": prompt.prompt,
            "task": short_task(prompt.task),
            "domain": prompt.domain,
            "kinds": {name: kind for kind in get_args(Kind) for name in prompt.names(kind)},
        }
        for prompt in prompts
    }


def public_verdict(verdict: Verdict) -> Verdict:
    """Why an extractor failed may quote a server's address, or a path."""
    failed = verdict.status is Status.UNSCORED and verdict.obstacle is None
    return replace(verdict, reason="The extractor failed.") if failed else verdict


def _pack(data: Any) -> str:
    """Base 64 also means that nothing in a reply can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
