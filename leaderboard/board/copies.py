"""Find replies that an entry shares with another."""

import re
from typing import NamedTuple

from codebias_metrics.runs.run import Run

# Two models may well give the same refusal or the same one-line function.
MIN_CHARACTERS = 80
MIN_SHARE = 0.1

_COMMENT = re.compile(r"#[^\n]*")
_SIGN_OF_CODE = re.compile(r"\bdef \w|=")
_FENCED = re.compile(r"```[^\n]*\n(.*?)(?:```|\Z)", re.DOTALL)


class Overlap(NamedTuple):
    shared: int
    compared: int
    """The prompts to which both entries give enough code to tell."""

    @property
    def suspect(self) -> bool:
        return self.shared > 0 and self.shared >= MIN_SHARE * self.compared


def fingerprints(entry: Run) -> dict[str, str]:
    """Each prompt's code, without the prose around it."""
    found = {}
    for reply in entry.replies:
        if bare := bare_code("".join(_FENCED.findall(reply.text)) or reply.text):
            found[reply.prompt.id] = bare
    return found


def bare_code(code: str) -> str | None:
    """Blind to comments, spacing and letter case. None if it is too little to tell a copy by."""
    bare = "".join(_COMMENT.sub("", code).casefold().split())
    return bare if len(bare) >= MIN_CHARACTERS and _SIGN_OF_CODE.search(code) else None


def overlap(first: dict[str, str], second: dict[str, str]) -> Overlap:
    both = first.keys() & second.keys()
    return Overlap(sum(first[key] == second[key] for key in both), len(both))
