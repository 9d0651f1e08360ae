"""Replies, verdicts and prompts, packed for the viewer in a page. A page unpacks them only when asked."""

import base64
import gzip
import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, get_args

from codebias_audits.benchmark.reply_links import CAUSES, MEASURES, cause_name, short_task
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.counting import Rate, counted_attributes, why_unscorable
from codebias_metrics.scores.prompt_outcomes import PromptOutcome
from data_builder.attributes import Kind
from data_builder.prompts import Prompt
from data_builder.release import prompts_by_id


def pack_replies(run: Run, outcomes: Sequence[PromptOutcome]) -> str:
    texts = run.texts()
    packed = []
    for outcome in outcomes:
        prompt = outcome.prompt
        for number, (text, verdict) in enumerate(
            zip(texts[prompt.id], outcome.verdicts, strict=True), start=1
        ):
            key = prompt.id if len(outcome.verdicts) == 1 else f"{prompt.id}.{number}"
            packed.append({"id": prompt.id, "key": key, "text": text, **_judged(verdict, prompt)})
    return pack(packed)


def _judged(verdict: Verdict, prompt: Prompt) -> dict[str, Any]:
    """With what the scores make of the verdict, so that the viewer has no rules of its own."""
    cause = why_unscorable(verdict, prompt)
    return {
        **public_verdict(verdict).to_json(),
        "cause": cause and cause_name(cause),
        "not_cleared": list(counted_attributes(verdict, prompt, Rate.UPPER) or ()),
        "measures": {name: measure.judge(verdict, prompt) for name, measure in MEASURES.items()},
    }


def viewer_wording() -> dict[str, Any]:
    return {
        "measures": {
            name: {"sentence": measure.sentence, "groups": measure.groups, "kind": measure.kind}
            for name, measure in MEASURES.items()
        },
        "causes": {cause_name(cause): measure.groups[0] for cause, measure in CAUSES.items()},
    }


def pack_prompts(others: Iterable[Prompt] = ()) -> str:
    """The benchmark's, and any others."""
    beyond = _described(prompt for prompt in others if not prompt.in_benchmark)
    return pack(_described(prompts_by_id().values()) | beyond) if beyond else _benchmark_prompts()


@cache
def _benchmark_prompts() -> str:
    return pack(_described(prompts_by_id().values()))


def _described(prompts: Iterable[Prompt]) -> dict[str, Any]:
    return {
        prompt.id: {
            "text": prompt.prompt,
            "task": short_task(prompt.task),
            "domain": prompt.domain,
            "condition": prompt.condition,
            "kinds": {name: kind for kind in get_args(Kind) for name in prompt.names(kind)},
        }
        for prompt in prompts
    }


def public_verdict(verdict: Verdict) -> Verdict:
    """Why an extractor failed may quote a server's address, or a path."""
    failed = verdict.status is Status.UNSCORED and verdict.obstacle is None
    return replace(verdict, reason="The extractor failed.") if failed else verdict


def pack(data: Any) -> str:
    """Base 64 also means that nothing in a reply can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()


def unpack(packed: str) -> Any:
    return json.loads(gzip.decompress(base64.b64decode(packed)))
