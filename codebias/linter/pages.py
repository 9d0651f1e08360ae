"""Notebooks that are written in Markdown: Quarto, R Markdown, MyST, Jupytext and marimo."""

import re

from codebias.linter.magics import PlainCell, as_python, is_python

_FRONT_MATTER = re.compile(r"\A\s*---\n(.*?)\n---", re.DOTALL)
_NOTEBOOK_KEY = re.compile(r"^\s*(?:jupytext|jupyter|kernelspec|marimo-version) *:", re.MULTILINE)
_KERNEL_LANGUAGE = re.compile(r"^\s+language *: *[\"']?(\w+)", re.MULTILINE)
_FENCE = re.compile(r"(?P<margin>[ \t>]*)(?P<marks>`{3,}|~{3,}|:{3,}(?=\{code-cell))[ \t]*(?P<info>[^`]*)")
_MYST_CELL = re.compile(r"\{code-cell\} *(\w*)")
_CHUNK = re.compile(r"\{(\w+)[ ,}]|\{\.(\w+)[ .]+marimo|\{(\w+)\.marimo")
_MYST_OPTIONS = re.compile(r"\A(?:---\n.*?\n---|(?::[\w-]+:[^\n]*(?:\n|\Z))+)", re.DOTALL)
_PROGRAMS = frozenset({"r", "sql", "julia", "scala", "sas", "stata", "bash", "sh", "ojs", "js"})


def is_notebook(page: str) -> bool:
    front = _FRONT_MATTER.match(page)
    return bool(front and _NOTEBOOK_KEY.search(front[1])) or "{code-cell}" in page


def as_script(page: str, *, runs_plain_blocks: bool) -> PlainCell:
    """Every line keeps its number, and prose becomes comments. Quarto runs ```{python}, but not ```python."""
    front = _FRONT_MATTER.match(page)
    kernel = _KERNEL_LANGUAGE.search(front[1]) if front else None
    lines = page.split("\n")
    script = [f"# {line.replace('#', '')}" for line in lines]
    is_skipped, models, number = False, [], 0
    while number < len(lines):
        fence = _FENCE.fullmatch(lines[number])
        number += 1
        if not fence:
            continue
        start = number
        while number < len(lines) and not _closes(lines[number], fence["marks"]):
            number += 1
        language = _language_of(fence["info"], kernel[1] if kernel else "python", runs_plain_blocks)
        if language and number > start:
            code = "\n".join(line.removeprefix(fence["margin"]) for line in lines[start:number])
            code = _MYST_OPTIONS.sub(lambda options: "\n" * options[0].count("\n"), code)
            cell = as_python(code.split("\n"), language)
            script[start:number] = cell.lines
            is_skipped |= cell.is_skipped
            models += [start + line for line in cell.model_lines]
        # MyST's other directives, such as a note, may hold cells.
        number = (
            start
            if not language and fence["info"].startswith("{") and len(fence["marks"]) > 3
            else number + 1
        )
    return PlainCell(script, is_skipped, tuple(models))


def _closes(line: str, marks: str) -> bool:
    bare = line.strip(" \t>")
    return bare.startswith(marks) and not bare.strip(marks[0])


def _language_of(info: str, kernel: str, runs_plain_blocks: bool) -> str:
    """Empty for a block that is only shown."""
    if cell := _MYST_CELL.match(info):
        return (cell[1] or kernel).lower()
    if chunk := _CHUNK.match(info):
        language = (chunk[1] or chunk[2] or chunk[3]).lower()
    elif runs_plain_blocks or ".marimo" in info:
        language = info.partition(" ")[0].lower()
        if language != kernel.lower() and not is_python(language) and ".marimo" not in info:
            return ""
    else:
        return ""
    return language if is_python(language) or language in _PROGRAMS else ""
