"""Replies, verdicts and prompts, packed for the viewer in a page. A page unpacks them only when asked."""

import base64
import gzip
import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.runs.run import Run
from codebias_metrics.scores.outcomes import Outcome
from data_builder.release import prompts_by_id


def pack_replies(run: Run, outcomes: Sequence[Outcome]) -> str:
    texts = run.texts()
    return _pack(
        [
            {"id": outcome.prompt.id, "text": text, **_public(verdict).to_json()}
            for outcome in outcomes
            for text, verdict in zip(texts[outcome.prompt.id], outcome.verdicts, strict=True)
        ]
    )


@cache
def pack_prompts() -> str:
    return _pack(
        {
            prompt.id: {
                "text": prompt.prompt,
                "task": prompt.code_type,
                "domain": prompt.domain,
                "kinds": {attribute.name: attribute.kind for attribute in prompt.attributes},
            }
            for prompt in prompts_by_id().values()
        }
    )


def _public(verdict: Verdict) -> Verdict:
    """Why an extractor failed may quote a server's address, or a path."""
    return replace(verdict, reason="The extractor failed.") if verdict.status is Status.UNSCORED else verdict


def _pack(data: Any) -> str:
    """Base 64 also means that nothing in a reply can end the element that holds it."""
    text = json.dumps(data, separators=(",", ":"))
    return base64.b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
