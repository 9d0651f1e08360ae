"""The id of a request in a batch, which is all that the batch's output says of the prompt."""

import re

from data_builder.prompts import Prompt
from data_builder.release import content_hash

# Anthropic's rule, the strictest of the three: at most 64 letters, digits, hyphens and underscores.
_NOT_ALLOWED = re.compile(r"[^A-Za-z0-9_-]")
_OWN_ID_CHARACTERS = 40
_HASH_CHARACTERS = 12
_NUMBERED = re.compile(r"(?P<key>.+)--s(?P<sample>\d{1,6})")


def request_id(prompt: Prompt, sample: int = 0) -> str:
    """The prompt's key, and the sample's number from the second on."""
    return f"{prompt_key(prompt)}--s{sample}" if sample else prompt_key(prompt)


def split_request_id(name: str) -> tuple[str, int]:
    """Into the prompt's key and the sample."""
    match = _NUMBERED.fullmatch(name)
    return (match["key"], int(match["sample"])) if match else (name, 0)


def prompt_key(prompt: Prompt) -> str:
    """The dataset's id. A user's own may be long, and be used again for another prompt, so it gets a hash."""
    if not prompt.own:
        return prompt.id
    readable = _NOT_ALLOWED.sub("_", prompt.id)[:_OWN_ID_CHARACTERS]
    return f"{readable}-{content_hash([prompt])[:_HASH_CHARACTERS]}"
