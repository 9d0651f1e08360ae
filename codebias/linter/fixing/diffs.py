"""Show the fixes as unified diffs."""

import difflib
import re
from collections.abc import Iterable

from codebias.linter.fixing.results import Rewrite
from codebias_common.text import printable

_LINE = re.compile(r"[^\n]*\n|[^\n]+")


def as_patch(rewrites: Iterable[Rewrite]) -> bytes:
    """Of the files' own bytes, so that `git apply` and `patch -p1` take it."""
    parts = []
    for path, before, after, _ in rewrites:
        name = path.encode(errors="surrogateescape").decode("latin-1") + ("\t" if " " in path else "")
        parts.append(_diff(f"a/{name}", f"b/{name}", before.decode("latin-1"), after.decode("latin-1"), 3))
    return "".join(parts).encode("latin-1")


def as_readable(rewrites: Iterable[Rewrite], context: int = 3) -> str:
    """With a notebook's cells as code, and nothing that steers a terminal."""
    parts = []
    for rewrite in rewrites:
        for cell, (before, after) in sorted(rewrite.texts.items()):
            name = f"{rewrite.path}:cell {cell}" if cell else rewrite.path
            old, new = (text.removesuffix("\n") + "\n" for text in (before, after))
            parts.append(_diff(name, name, old, new, context))
    return "\n".join("\t".join(map(printable, line.split("\t"))) for line in "".join(parts).split("\n"))


def _diff(old_name: str, new_name: str, before: str, after: str, context: int) -> str:
    lines = difflib.unified_diff(_LINE.findall(before), _LINE.findall(after), old_name, new_name, n=context)
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
