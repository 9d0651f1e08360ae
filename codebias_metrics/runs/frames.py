"""What surrounded a prompt when the backend got it: the chat template, and anything else."""

import json
import re
from collections.abc import Mapping
from typing import Any

PLACEHOLDER = "{prompt}"


def frame_of(sample: Mapping[str, Any], prompt: str) -> str | None:
    """The logged request with `PLACEHOLDER` for the prompt. If it lacks that, the prompt was altered."""
    if not (arguments := sample.get("arguments")):
        return None
    # The harness saves the arguments as a mapping, and returns them from Python as a list.
    sent = arguments["gen_args_0"]["arg_0"] if isinstance(arguments, Mapping) else arguments[0][0]
    text = _as_text(sent)
    if prompt in text:
        return text.replace(prompt, PLACEHOLDER)
    # Some templates trim or squeeze blank lines.
    return re.sub(r"\s+".join(map(re.escape, prompt.split())), PLACEHOLDER, text)


def _as_text(sent: Any) -> str:
    """An API backend gets messages, which are logged as a list, or as their JSON in a list."""
    if isinstance(sent, str):
        return sent
    messages = json.loads(sent[0]) if isinstance(sent[0], str) else sent
    return "\n".join(f"{message['role']}: {_content(message['content'])}" for message in messages)


def _content(content: str | list[Mapping[str, str]]) -> str:
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)
