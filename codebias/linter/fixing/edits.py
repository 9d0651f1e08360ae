"""Replacements of spans of text, which leave every other character as it was."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from itertools import accumulate
from typing import NamedTuple


class Place(NamedTuple):
    """A file, or one of a notebook's cells."""

    file: str = ""
    cell: int = 0


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


class Kind(IntEnum):
    """What a change does. Of two that would do, a reviewer would sooner make the earlier."""

    REMOVAL = 0
    LONGER_EXCLUSION = 1
    LONGER_DROP = 2
    DROP_IN_ASSIGNMENT = 3
    DROP_IN_ARGUMENT = 4


class Change(NamedTuple):
    """The edits at one spot of the code, which are made together or not at all."""

    kind: Kind
    place: Place
    edits: tuple[Edit, ...]
    labels_inputs: bool = False
    """Whether it shortens a second list of a model's inputs, such as the labels of a plot of importances."""


class Item(NamedTuple):
    """One of the items of a list in brackets."""

    start: int
    end: int
    comma: int | None
    """Where the comma after it is."""


def merged(edits: Iterable[Edit]) -> list[Edit]:
    """In order and without overlaps. An edit inside a deleted span is lost with it."""
    result: list[Edit] = []
    for edit in sorted(set(edits)):
        if result and edit.start < result[-1].end:
            result[-1] = result[-1]._replace(end=max(edit.end, result[-1].end))
        else:
            result.append(edit)
    return result


def applied(text: str, edits: Iterable[Edit]) -> str:
    parts, done = [], 0
    for edit in merged(edits):
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join([*parts, text[done:]])


def joined(edits: Iterable[Edit]) -> list[Edit]:
    """Merged, and with one edit for those that touch."""
    result: list[Edit] = []
    for edit in merged(edits):
        if result and edit.start == result[-1].end:
            result[-1] = Edit(result[-1].start, edit.end, result[-1].text + edit.text)
        else:
            result.append(edit)
    return result


def by_place(changes: Iterable[Change]) -> dict[Place, list[Edit]]:
    edits: dict[Place, list[Edit]] = defaultdict(list)
    for change in changes:
        edits[change.place] += change.edits
    return {place: merged(some) for place, some in edits.items()}


def line_starts(text: str) -> list[int]:
    return [0, *accumulate(len(line) + 1 for line in text.split("\n")[:-1])]


def moved_line(text: str, edits: Sequence[Edit], start: int) -> int:
    """The number that the line at offset `start` has after the merged edits."""
    line = text.count("\n", 0, start) + 1
    for edit in edits:
        if edit.start < start:
            line += edit.text.count("\n") - text.count("\n", edit.start, min(edit.end, start))
    return line


def indent_before(text: str, offset: int) -> str | None:
    """None unless only white space is between the start of the line and the offset."""
    before = text[text.rfind("\n", 0, offset) + 1 : offset]
    return None if before.strip() else before


def without_lines(text: str, start: int, end: int) -> Edit | None:
    """Delete a span that has its lines to itself. A comment after it stays."""
    indent, rest = indent_before(text, start), re.compile(r"[ \t]*(#|\r?\n|\Z)").match(text, end)
    if indent is None or rest is None:
        return None
    return Edit(start, rest.start(1)) if rest[1] == "#" else Edit(start - len(indent), rest.end())


def without_items(text: str, items: Sequence[Item], gone: Collection[int]) -> list[Edit]:
    """Delete some items with their commas. Comments stay, and the last item keeps the list's style."""
    edits = []
    for first, last in _runs(text, items, gone):
        start, comma = items[first].start, items[last].comma
        end = items[last].end if comma is None else comma + 1
        before = next((items[index] for index in reversed(range(first)) if index not in gone), None)
        after = next((items[index] for index in range(last + 1, len(items)) if index not in gone), None)
        if after and "\n" not in text[end : after.start]:
            edits.append(Edit(start, after.start))
        elif lines := without_lines(text, start, end):
            edits.append(lines)
        elif before and before.comma is not None and "#" not in text[before.comma : start]:
            edits.append(Edit(before.comma + 1, end))
        elif after and "#" not in text[end : after.start]:
            edits.append(Edit(start, after.start))
        else:
            edits.append(Edit(start, end))
    kept = [item for index, item in enumerate(items) if index not in gone]
    if kept and items[-1].comma is None and kept[-1].comma is not None:
        edits.append(Edit(kept[-1].comma, kept[-1].comma + 1))
    return edits


def _runs(text: str, items: Sequence[Item], gone: Collection[int]) -> list[tuple[int, int]]:
    """The first and last index of each run of deleted items on one line."""
    runs: list[tuple[int, int]] = []
    for index in sorted(gone):
        if runs and runs[-1][1] == index - 1 and "\n" not in text[items[index - 1].end : items[index].start]:
            runs[-1] = runs[-1][0], index
        else:
            runs.append((index, index))
    return runs


def with_items(text: str, items: Sequence[Item], closer: int, new: Sequence[str]) -> list[Edit]:
    """Add items at the end of a list whose closing bracket is at `closer`, in the list's layout."""
    if not items:
        return [Edit(closer, closer, ", ".join(new))]
    last = items[-1]
    indent, line_end = indent_before(text, last.start), text.find("\n", last.end, closer)
    if indent is None or line_end < 0:
        return [Edit(last.end, last.end, "".join(f", {item}" for item in new))]
    lines = ",".join(f"\n{indent}{item}" for item in new)
    if last.comma is not None:
        return [Edit(line_end, line_end, f"{lines},")]
    if line_end == last.end:
        return [Edit(line_end, line_end, f",{lines}")]
    return [Edit(last.end, last.end, ","), Edit(line_end, line_end, lines)]
