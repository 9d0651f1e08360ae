"""Edit a file as it was saved: with its encoding, its line ends and the layout of a notebook's JSON."""

import io
import json
import os
import re
import shutil
import tokenize
import uuid
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from codebias.linter.fixing.edits import Edit, applied, joined
from codebias.linter.fixing.results import Region, Replacement, Rewrite
from codebias.linter.joining.paths import shared_start
from codebias.linter.notebooks import source_spans
from codebias.linter.sources import PAGE_SUFFIXES, REPORT_SUFFIXES
from codebias_common.errors import CodebiasError

EditsByCell = Mapping[int, Sequence[Edit]]
_LINE_END = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_BOM = "\ufeff"


class SavedFile:
    """Edits count in `texts`, where every line ends in a line feed."""

    def __init__(self, path: str, content: bytes) -> None:
        """Raises ValueError if the file could not be written back as it is."""
        self.path, self.content = path, content
        self._encoding = _encoding(path, content)
        text = content.decode(self._encoding)
        self._mark = _BOM if text.startswith(_BOM) else ""
        self._text = text.removeprefix(_BOM)
        if self.edited({}) != content:
            raise ValueError("it would not be written back as it is")

    @cached_property
    def _spans(self) -> dict[int, list[tuple[int, int]]]:
        return source_spans(self._text) if self.path.lower().endswith(".ipynb") else {}

    @cached_property
    def _saved_texts(self) -> dict[int, str]:
        return {cell: "".join(map(json.loads, self._strings(cell))) for cell in self._spans} or {
            0: self._text
        }

    @cached_property
    def texts(self) -> dict[int, str]:
        """By cell."""
        return {cell: _LINE_END.sub("\n", text) for cell, text in self._saved_texts.items()}

    def edited(self, edits: EditsByCell) -> bytes:
        # New text is in a string literal, where an escape can stand for a character that the encoding lacks.
        text = self._mark + applied(self._text, self._in_file(edits))
        return text.encode(self._encoding, "backslashreplace")

    def rewrite(self, edits: EditsByCell) -> Rewrite:
        texts = {cell: (self.texts[cell], applied(self.texts[cell], some)) for cell, some in edits.items()}
        return Rewrite(self.path, self.content, self.edited(edits), texts)

    def replacements(self, edits: EditsByCell) -> Iterator[Replacement]:
        for cell, some in sorted(edits.items()):
            text = self._saved_texts[cell]
            yield from self._located(cell, text, _as_saved(text, some))

    def replacements_in_file(self, edits: EditsByCell) -> Iterator[Replacement]:
        return self._located(0, self._text, self._in_file(edits))

    def _located(self, cell: int, text: str, edits: Sequence[Edit]) -> Iterator[Replacement]:
        starts = [0, *(found.end() for found in _LINE_END.finditer(text))]

        def position(offset: int) -> tuple[int, int]:
            row = bisect_right(starts, offset)
            return row, offset - starts[row - 1] + 1

        for edit in edits:
            yield Replacement(self.path, cell, Region(*position(edit.start), *position(edit.end)), edit.text)

    def _in_file(self, edits: EditsByCell) -> list[Edit]:
        if 0 in edits:
            return _as_saved(self._text, edits[0])
        return [self._in_notebook(cell, some) for cell, some in sorted(edits.items())]

    def _strings(self, cell: int) -> list[str]:
        return [self._text[start:end] for start, end in self._spans[cell]]

    def _in_notebook(self, cell: int, edits: Sequence[Edit]) -> Edit:
        """A cell's source is one string or a list of lines. A line that stays keeps its spelling."""
        spans, text, strings = self._spans[cell], self._saved_texts[cell], self._strings(cell)
        start, end = spans[0][0], spans[-1][1]
        source = applied(text, _as_saved(text, edits))
        before = self._text[:start].rstrip()
        spelling = {json.loads(string): string for string in strings}
        parts = _LINE.findall(source) if before.endswith("[") else [source]
        separator = (
            self._text[spans[0][1] : spans[1][0]] if len(spans) > 1 else f",{self._text[len(before) : start]}"
        )
        is_ascii = all(map(str.isascii, strings))
        new = separator.join(spelling.get(part) or json.dumps(part, ensure_ascii=is_ascii) for part in parts)
        return _narrowed(self._text, Edit(start, end, new))


def _encoding(path: str, content: bytes) -> str:
    """One that leaves a byte-order mark in the text."""
    if path.lower().endswith((".ipynb", *PAGE_SUFFIXES, *REPORT_SUFFIXES)):
        return "utf-8"
    name, _ = tokenize.detect_encoding(io.BytesIO(content).readline)
    return name.removesuffix("-sig")


def _as_saved(text: str, edits: Sequence[Edit]) -> list[Edit]:
    """The edits in a text that has its own line ends. A new line ends as the one that it is put in."""
    pairs = [found.start() - count for count, found in enumerate(re.finditer("\r\n", text))]
    result = []
    for edit in joined(edits):
        start, end = (offset + bisect_left(pairs, offset) for offset in (edit.start, edit.end))
        line_end = _LINE_END.search(text, start) or _LINE_END.search(text)
        result.append(Edit(start, end, edit.text.replace("\n", line_end[0] if line_end else "\n")))
    return result


def _narrowed(text: str, edit: Edit) -> Edit:
    """Without what it would leave the same at either end."""
    old, new = text[edit.start : edit.end], edit.text
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return Edit(edit.start + head, edit.end - tail, new[head : len(new) - tail])


def write_together(rewrites: Sequence[Rewrite]) -> None:
    """All the files or none, each in one step. Links and permissions stay."""
    drafts: list[Path] = []
    replaced: list[tuple[Path, Path]] = []

    def draft(target: Path, content: bytes) -> Path:
        drafts.append(target.with_name(f".{uuid.uuid4().hex}.tmp"))
        drafts[-1].write_bytes(content)
        shutil.copymode(target, drafts[-1])
        with suppress(OSError, AttributeError):  # Only root may give a file away, and Windows has no owners.
            os.chown(drafts[-1], target.stat().st_uid, target.stat().st_gid)
        return drafts[-1]

    steps, path = [], ""
    try:
        for path, before, after, _ in rewrites:
            target = Path(path).resolve()
            if target.read_bytes() != before:
                raise CodebiasError(f"{path}: changed while it was checked. No file was written.")
            steps.append((path, target, draft(target, after), draft(target, before)))
        for path, target, new, old in steps:  # noqa: B007 (an error names it)
            new.replace(target)
            replaced.append((old, target))
        replaced.clear()
    except OSError as error:
        raise CodebiasError(f"{path}: cannot be written: {error.strerror}. No file was changed.") from error
    finally:
        for old, target in replaced:
            old.replace(target)
        for one in drafts:
            one.unlink(missing_ok=True)
