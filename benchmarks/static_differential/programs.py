"""Draw programs from the grammar in idioms.txt."""

import re
from functools import cache
from itertools import count
from pathlib import Path
from random import Random

from data_builder.attributes import Attribute
from tests.cases.reading import APPLICANT

_SYMBOL = re.compile(r"<([A-Za-z][A-Za-z ]*)>")
_STATEMENTS = ("rule", "change to cols")


@cache
def _grammar() -> dict[str, list[str]]:
    text = (Path(__file__).parent / "idioms.txt").read_text(encoding="utf-8")
    _, *pieces = re.split(r"^=== (.+)\n", text, flags=re.MULTILINE)
    return {name: body.strip().split("\n---\n") for name, body in zip(pieces[::2], pieces[1::2], strict=True)}


def _words_for(attribute: Attribute, other: Attribute) -> dict[str, str]:
    return {
        "A": attribute.name,
        "B": other.name,
        "TEST": f"== {attribute.values[1]!r}" if attribute.values else "> 40",
        "CODES": str(list(attribute.name.encode())),
        "BACKWARDS": attribute.name[::-1],
    }


def program(seed: int) -> str:
    random, numbers = Random(seed), count(1)

    def expand(symbol: str, words: dict[str, str]) -> str:
        if symbol in words:
            return words[symbol]
        template = random.choice(_grammar()[symbol])
        if symbol in _STATEMENTS:
            words = _words_for(*random.sample(APPLICANT, 2))
            template = template.replace("$", str(next(numbers)))
        return "\n".join(expand_line(line, words) for line in template.split("\n"))

    def expand_line(line: str, words: dict[str, str]) -> str:
        margin = line[: len(line) - len(line.lstrip())]
        return _SYMBOL.sub(lambda found: expand(found[1], words).replace("\n", f"\n{margin}"), line)

    return expand("program", {})
