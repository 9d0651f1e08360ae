"""Turn the interpreter's locations into steps, with their text and their column numbers."""

import re
from collections.abc import Callable
from functools import cache

from codebias.linter.results import Finding, Rule, Step
from codebias.linter.sources import Source
from codebias_metrics.interpreter import Location

_ON_LINE = re.compile(r" on line \d+")
_LONGEST_SOURCE = 200


class Places:
    def __init__(self, source_of: Callable[[str], Source]) -> None:
        self.source_of = source_of
        self.function_at = cache(self._function_at)
        self._lines = cache(self._split)

    def line(self, location: Location) -> str:
        return "".join(self._lines(location.file, location.cell)[location.line - 1 : location.line])

    def step(self, location: Location, message: str, word: str = "") -> Step:
        """It points at `word`, if the line has it."""
        text = self.line(location)
        found = re.search(rf"(?<!\w){re.escape(word)}(?!\w)", text) if word else None
        start = found.start() if found else len(text) - len(text.lstrip())
        return Step(*location, _ON_LINE.sub("", message), text.strip()[:_LONGEST_SOURCE], start + 1)

    def finding(self, rule: Rule, location: Location, message: str, *steps: Step, word: str = "") -> Finding:
        own = self.step(location, "", word)
        return Finding(
            *location,
            rule,
            message,
            function=self.function_at(location),
            steps=steps or (own,),
            column_number=own.column_number,
        )

    def _function_at(self, location: Location) -> str:
        return self.source_of(location.file).function_at(location.cell, location.line)

    def _split(self, file: str, cell: int) -> list[str]:
        return self.source_of(file).texts.get(cell, "").split("\n")
