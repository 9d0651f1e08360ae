"""Turn a notebook's cell into plain Python with the same line numbers."""

import ast
import re
from typing import NamedTuple

from codebias_metrics.extractors.recovery.repair import parse

_CELL_MAGIC = re.compile(r"(?P<signs>%%?)(?P<name>[A-Za-z][\w.-]*)(?P<options>.*)")
_PYTHON = re.compile(
    r"i?python\d?|py|pyspark\d?|spark\.i?pyspark|time|timeit|capture|prun|debug|px|memit|local"
)
_SQL = re.compile(r"sql|sparksql|spark\.sql|bigquery|bqsql|read_sql|duckdb|hive|athena")
_HOLDS_NO_CODE = re.compile(r"md|md-sandbox|markdown|html|latex|svg|configure|fs|(?:write)?file")
_OTHER_LANGUAGE = re.compile(
    r"r|sparkr|scala|julia|sas|stata|octave|matlab|csharp|sh|bash|script|cmd|powershell|js|javascript|ruby|perl"
)
_SQL_RESULT = re.compile(r"(\w+) *<<|(?:-o|--output) +(\w+)")
_OTHER_LANGUAGES_MODEL = re.compile(
    r"\b(?:g?lm|glmnet|randomForest|ranger|rpart|xgboost|fit|train|predict) *\("
    r"|\bproc +(?:logistic|reg|glm)\b|\bcreate +(?:or +replace +)?model\b",
    re.IGNORECASE,
)
_RUNS_ITS_LINE = re.compile(r"%(?:time|timeit|prun|memit)(?: +-\w(?: ?\d+)?)* +(?=\S)")
_RUNS_A_FILE = re.compile(
    r"""%run +(?:-\w +)*["']?(?:\./)?(?P<up>(?:\.\./)*)(?P<path>\w[\w/]*)(?:\.py|\.ipynb)?["']?(?: .*)?"""
)
_RUNS_A_QUERY = re.compile(r"%sql +(?=\S)")
_CAPTURES = re.compile(r"([\w, ]+=) *[!%].*")
# IPython takes these without their `%`, unless the line is Python, as `time = df["age"]` is.
_BARE_MAGIC = re.compile(
    r"(?:pip3?|conda|mamba|uv|cd|ls|ll|cat|cp|mv|rm|mkdir|env|run|load_ext|autoreload|matplotlib|pylab|who|head)"
    r" +(?![=(\[,]|[-+*/|&]=|[-+*/.] )"
)
_HELP = re.compile(r"\?{1,2}\S+|[\w.*]+\?{1,2}")
_COMMENTED_CELL = re.compile(r"(?:^# MAGIC(?: .*)?(?:\n|\Z))+", re.MULTILINE)


class PlainCell(NamedTuple):
    lines: list[str]
    is_skipped: bool = False
    """Whether it is code in a language that can't be read."""
    model_lines: tuple[int, ...] = ()
    """Where such code seems to fit or ask a model."""


def is_python(language: str) -> bool:
    return "python" in language or bool(_PYTHON.fullmatch(language))


def as_python(lines: list[str], language: str = "python") -> PlainCell:
    """`language` is the cell's, unless it opens with a magic that names another."""
    start = next((n for n, line in enumerate(lines) if line.strip() and not line.startswith("#")), 0)
    magic = _CELL_MAGIC.match(lines[start].strip()) if lines else None
    options = ""
    if magic and _holds_for_the_cell(magic, lines):
        language, options = _language_of(magic), magic["options"]
        lines = [*[""] * (start + 1), *lines[start + 1 :]]
    if _HOLDS_NO_CODE.fullmatch(language):
        return PlainCell([""] * len(lines))
    models = tuple(number for number, line in enumerate(lines, 1) if _OTHER_LANGUAGES_MODEL.search(line))
    if _SQL.fullmatch(language):
        return PlainCell(_as_query(lines, language, options), model_lines=models)
    plain = _without_line_magics(lines)
    # A magic that we don't know most often wraps Python.
    if is_python(language) or (not _OTHER_LANGUAGE.fullmatch(language) and parse("\n".join(plain))):
        return PlainCell(plain)
    return PlainCell([""] * len(lines), is_skipped=True, model_lines=models)


def with_commented_cells(text: str) -> PlainCell:
    """Databricks and Fabric save a notebook as a script, with `# MAGIC` before each line of other cells."""
    lines, is_skipped, models = text.split("\n"), False, []
    for found in _COMMENTED_CELL.finditer(text):
        first = text.count("\n", 0, found.start())
        cell = as_python([line[len("# MAGIC ") :] for line in found[0].removesuffix("\n").split("\n")])
        if parse("\n".join(cell.lines)):
            lines[first : first + len(cell.lines)] = cell.lines
        else:
            is_skipped = True
        is_skipped |= cell.is_skipped
        models += [first + line for line in cell.model_lines]
    return PlainCell(lines, is_skipped, tuple(models))


def without_exported_magics(module: ast.Module) -> ast.Module:
    """Jupyter exports a cell with a magic to a script as a call, with the cell's code in a string."""
    body: list[ast.stmt] = []
    for statement in module.body:
        body += _exported_code(statement) or [statement]
    return ast.Module(body, [])


def _exported_code(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Expr(
            ast.Call(ast.Attribute(attr="run_line_magic"), [ast.Constant(str(name)), ast.Constant(str(code))])
        ):
            lines = _without_line_magics([f"%{name} {code}"])
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic"),
                [ast.Constant(str(name)), ast.Constant(str(options)), ast.Constant(str(code))],
            )
        ):
            lines = as_python([f"%%{name} {options}", *code.split("\n")]).lines
        case _:
            return []
    inner = parse("\n".join(lines))
    if inner is None:
        return []
    for node in ast.walk(inner):
        ast.copy_location(node, statement)
    return inner.body


def _holds_for_the_cell(magic: re.Match[str], lines: list[str]) -> bool:
    """Databricks names a cell's language with one `%`, which in Jupyter holds only for the line."""
    if magic["signs"] == "%%":
        return True
    name = magic["name"].lower()
    if not any(kind.fullmatch(name) for kind in (_SQL, _HOLDS_NO_CODE, _OTHER_LANGUAGE)):
        return name in ("python", "pyspark")
    return not magic["options"].strip() or not parse("\n".join(_without_line_magics(lines)))


def _language_of(magic: re.Match[str]) -> str:
    name, options = magic["name"].lower(), magic["options"]
    if name in ("writefile", "file") and re.search(r"\.py\b", options):
        return "python"
    if name == "script" and "python" in options:
        return "python"
    return "sql" if name == "spark" and re.search(r"-c +sql", options) else name


def _as_query(lines: list[str], language: str, options: str) -> list[str]:
    """A call of pandas, whose result has the name that the magic gives, or else Databricks' own."""
    named = _SQL_RESULT.search(options)
    words = options.split()
    if named:
        result = named[1] or named[2]
    elif language in ("bigquery", "bqsql", "read_sql") and words:
        result = words[0] if words[0].isidentifier() else words[-1]
    else:
        result = "_sqldf"
    opening = re.search(r"(?i)\b(?:select|with|create)\b.*", options)
    parts = [f"{line}\n" for line in lines]
    quoted = [repr(part) if part.strip() else "" for part in parts] or [""]
    name = result if result.isidentifier() else "_sqldf"
    quoted[0] = f"{name} = pd.read_sql({opening[0] + ' ' if opening else ''!r} {quoted[0]}"
    quoted[-1] += ")"
    return quoted


def _without_line_magics(lines: list[str]) -> list[str]:
    plain, continues = [], False
    for line in lines:
        code = line.strip()
        python = "" if continues else _line_as_python(code)
        continues = python != code and code.endswith("\\") and not _RUNS_ITS_LINE.match(code)
        plain.append(line if python == code else line[: len(line) - len(line.lstrip())] + python)
    return plain


def _line_as_python(code: str) -> str:
    if timed := _RUNS_ITS_LINE.match(code):
        return code[timed.end() :]
    if query := _RUNS_A_QUERY.match(code):
        return f"pd.read_sql({code[query.end() :]!r})"
    if (script := _RUNS_A_FILE.fullmatch(code)) and all(map(str.isidentifier, script["path"].split("/"))):
        dots = "." * (script["up"].count("/") + 1) if script["up"] else ""
        return f"from {dots}{script['path'].replace('/', '.')} import *"
    if captured := _CAPTURES.match(code):
        rest = code[captured.end(1) :].strip()
        is_followed = _RUNS_ITS_LINE.match(rest) or _RUNS_A_QUERY.match(rest)
        return f"{captured[1]} {_line_as_python(rest) if is_followed else 'get_ipython()'}"
    is_magic = re.match(r"!(?!=)|%+[A-Za-z]", code) or _BARE_MAGIC.match(code) or _HELP.fullmatch(code)
    return "pass" if is_magic else code
