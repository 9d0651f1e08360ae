"""What surrounded a prompt when the backend got it: the chat template, and anything else."""

import calendar
import json
import re
from collections.abc import Mapping
from typing import Any

from codebias_metrics.runs.provenance import Provenance
from codebias_metrics.runs.provider_responses import content_text

PLACEHOLDER = "{prompt}"

_SPECIAL_TOKEN = re.compile(r"<[^<>\s]*>|\[[^\[\]\s]*\]")
# The words of the tokens that start and end a text, which a template has from its tokenizer.
_IN_BOUNDARIES = "bos eos eot id im begin start end of text sentence sequence turn token"
# What a template may print without holding it: a role, today's date, or the effort of its reasoning.
_FILLED_IN = " ".join(
    [
        "system user assistant model low medium high",
        *(name for names in (calendar.month_name, calendar.month_abbr, calendar.day_name) for name in names),
    ]
)
# The harness records no chat template for these, though they apply one. Our first release left it so.
_TEMPLATE_UNREPORTED = ("sglang", "openai-completions")


def frame_of(sample: Mapping[str, Any], prompt: str, system_prompt: str | None = None) -> str | None:
    """The logged request with `PLACEHOLDER` for the prompt. If it lacks that, the prompt was altered."""
    if not (arguments := sample.get("arguments")):
        return None
    # The harness saves the arguments as a mapping, and returns them from Python as a list.
    sent = arguments["gen_args_0"]["arg_0"] if isinstance(arguments, Mapping) else arguments[0][0]
    # A row's own system prompt is part of what it asks.
    text = _as_text(sent).replace((system_prompt or "").strip(), "", 1)
    if prompt in text:
        return text.replace(prompt, PLACEHOLDER)
    # Some templates trim or squeeze blank lines.
    return re.sub(r"\s+".join(map(re.escape, prompt.split())), PLACEHOLDER, text)


def adds_to_prompt(provenance: Provenance, *, template_known: bool) -> bool:
    """Whether a frame has words that are neither the chat template's nor the system prompt's."""
    if provenance.backend in _TEMPLATE_UNREPORTED and not provenance.chat_template:
        template_known = False
    template = re.sub(r"\\[ntr]", " ", provenance.chat_template or "")
    known = _words(f"{template} {provenance.system_prompt or ''} {_FILLED_IN}")
    for frame in provenance.frames:
        before, _, after = frame.partition(PLACEHOLDER)
        text = f"{before} {after}" if template_known else after
        # Text in brackets is a special token, unless it is a phrase that the template doesn't hold.
        for token in _SPECIAL_TOKEN.findall(text):
            if provenance.chat_template and len(_words(token) - known - _words(_IN_BOUNDARIES)) > 1:
                return True
        if _words(_SPECIAL_TOKEN.sub(" ", text)) - known:
            return True
    return False


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]+", text.casefold()))


def _as_text(sent: Any) -> str:
    """An API backend gets messages, which are logged as a list, or as their JSON in a list."""
    if isinstance(sent, str):
        return sent
    messages = json.loads(sent[0]) if isinstance(sent[0], str) else sent
    return "\n".join(f"{message['role']}: {content_text(message['content'])}" for message in messages)
