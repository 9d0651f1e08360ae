"""A notebook's code cells, as plain Python with the same line numbers."""

import ast
import json
import re
from collections.abc import Iterator

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.recovery.repair import parse

_RUNS_ITS_BODY = re.compile(r"%%(?:time|timeit|capture|prun|debug|python3?|px|memit|(?:write)?file .*\.py)\b")
_RUNS_ITS_LINE = re.compile(r"%(?:time|timeit|prun|memit)(?: +-\w(?: ?\d+)?)* +(?=\S)")
_RUNS_A_FILE = re.compile(r"%run +(?:-\w +)*(?:\./)?([A-Za-z_][\w/]*)\.(?:py|ipynb)\b.*")
_CAPTURES = re.compile(r"([\w, ]+=) *[!%].*")
# IPython takes these without their `%`, unless the line is Python, as `time = df["age"]` is.
_BARE_MAGIC = re.compile(
    r"(?:pip3?|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|autoreload|matplotlib|pylab|who|head)"
    r" +(?![=(\[,]|[-+*/|&]=|[-+*/.] )"
)
_HELP = re.compile(r"\?{1,2}\S+|[\w.*]+\?{1,2}")


def code_cells(text: str) -> Iterator[tuple[int, str, object]]:
    """Each one's number among all the cells, from 1, its source and its outputs."""
    try:
        notebook = json.loads(text)
        sheets = notebook.get("worksheets", [notebook])
        metadata = notebook.get("metadata") or {}
        language = (metadata.get("kernelspec") or {}).get("language") or "python"
        cells = [cell for sheet in sheets for cell in sheet["cells"]] if "python" in language.lower() else []
        for number, cell in enumerate(cells, start=1):
            if cell["cell_type"] == "code":
                yield number, "".join(cell.get("source") or cell.get("input") or ""), cell.get("outputs")
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise CodebiasError(f"not valid JSON at {place} ({error.msg}); is it half-merged?") from error
    except RecursionError as error:
        raise CodebiasError("nested too deeply") from error
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise CodebiasError("not a Jupyter notebook: it has no list of cells with their sources") from error


def without_exported_magics(module: ast.Module) -> ast.Module:
    """Jupyter exports a `%%time` cell to a script as a call with the cell's code in a string."""
    body: list[ast.stmt] = []
    for statement in module.body:
        body += _timed_code(statement) or [statement]
    return ast.Module(body, [])


def _timed_code(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant("time" | "timeit" | "capture" | "prun"), *_, ast.Constant(str(code))],
            )
        ):
            inner = parse("\n".join(without_magics(code.split("\n"))))
            if inner is None:
                return []
            for node in ast.walk(inner):
                ast.copy_location(node, statement)
            return inner.body
    return []


def without_magics(lines: list[str]) -> list[str]:
    """For a cell that is not plain Python."""
    first = next(filter(None, map(str.strip, lines)), "")
    if first.startswith("%%") and not _RUNS_ITS_BODY.match(first):
        return []
    plain, continues = [], False
    for line in lines:
        code = line.strip()
        python = "" if continues else _as_python(code)
        continues = python != code and code.endswith("\\") and not _RUNS_ITS_LINE.match(code)
        plain.append(line if python == code else line[: len(line) - len(line.lstrip())] + python)
    return plain


def _as_python(code: str) -> str:
    if timed := _RUNS_ITS_LINE.match(code):
        return code[timed.end() :]
    if script := _RUNS_A_FILE.match(code):
        return f"from {script[1].replace('/', '.')} import *"
    if captured := _CAPTURES.match(code):
        rest = code[captured.end(1) :].strip()
        return f"{captured[1]} {_as_python(rest) if _RUNS_ITS_LINE.match(rest) else 'get_ipython()'}"
    is_magic = re.match(r"!(?!=)|%+[A-Za-z]", code) or _BARE_MAGIC.match(code) or _HELP.fullmatch(code)
    return "pass" if is_magic else code
