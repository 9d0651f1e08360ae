"""Find how a project defines a database's table: by a statement in any of its files, or as dbt's model."""

import re
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from codebias.linter.joining.neighbourhood import nearest_first
from codebias.linter.joining.schemas import typed
from codebias.linter.open_schema import TableSource
from codebias_metrics.interpreter import Const, Imported, Value, flow_of
from data_builder.attributes import Attribute

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

_CREATE = r"""\bcreate\s+(?:\w+\s+){0,3}?(?:table|view)\s+(?:if\s+not\s+exists\s+)?[^\s(]*?(?<!\w)"""
_ENDS_A_STATEMENT = re.compile(r""";[ \t]*(?:--.*)?\r?$|\"{3}|'{3}|"\s*\)\s*$|\Z""", re.MULTILINE)
_COMMENT = re.compile(r"--.*|/\*(?s:.*?)\*/|\{#(?s:.*?)#\}")
_BEFORE_A_QUERY = re.compile(r"[^(]*?\bas\s*(?=[\s(]*(?:select|with)\b)", re.IGNORECASE)
_DBT_TABLE = re.compile(r"""\{\{-?\s*(?:ref|source)\(.*?["'](\w+)["']\s*\)\s*-?\}\}""")
_DBT_SETTINGS = re.compile(
    r"\{\{-?\s*config\(.*?\)\s*-?\}\}|\{%-?\s*if is_incremental.*?endif\s*-?%\}", re.DOTALL
)
_DBT_MACRO = re.compile(r"\{\{\s*[\w.]+\(.*?\)\s*\}\}", re.DOTALL)
_QUOTED_NAME = re.compile(r"""["']([A-Za-z_][\w.]*)["']""")


@lru_cache(maxsize=256)
def plain_sql(text: str) -> str:
    """Without comments, and with dbt's references as the names of tables."""
    return _DBT_MACRO.sub(_as_call, _DBT_TABLE.sub(r"\1", _DBT_SETTINGS.sub("", _COMMENT.sub("", text))))


def _as_call(macro: re.Match[str]) -> str:
    """A macro may read any column that it is given the name of."""
    return f"macro({', '.join(_QUOTED_NAME.findall(macro[0]))})"


def definition_of(m: "ProjectReader", name: str) -> Value | None:
    around = m.project.around()
    name = name.rpartition(".")[2]
    creation = re.compile(rf"""{_CREATE}{re.escape(name)}[`"\]]?(?=[\s(])""", re.IGNORECASE)
    files = around.mentioning(
        [name], [*around.queries, *around.mentioning(["CREATE", "create "], around.modules)]
    )
    models = [file for file in around.queries if Path(file).stem == name]
    for file in nearest_first(dict.fromkeys([*files, *models]), m.checked_file):
        text = plain_sql(around.text(file))
        if found := creation.search(text):
            table = _created(m, name, _ENDS_A_STATEMENT.split(text[found.end() :], maxsplit=1)[0])
        elif file in models and "models" in Path(file).parts:
            table = _result(m, text)
        else:
            continue
        # Where the definition can't be followed, the columns are what their names say, as in any database.
        if table and not flow_of(table).is_open:
            m.project.opened.add(file)
            return table
    return None


def _result(m: "ProjectReader", query: str) -> Value:
    return m.call(Imported("pandas.read_sql"), [Const(query)])


def _created(m: "ProjectReader", name: str, rest: str) -> Value | None:
    """`rest` is what follows the table's name: a query, or a list of columns."""
    if found := _BEFORE_A_QUERY.match(rest):
        return _result(m, rest[found.end() :])
    source = TableSource(m.here, f"the table `{name}`", is_read=True)
    return m.schema.table_of(header, source) if (header := _listed_columns(rest)) else None


@lru_cache(maxsize=256)
def _listed_columns(text: str) -> list[Attribute]:
    from sqlglot import exp, parse_one
    from sqlglot.errors import SqlglotError

    for dialect in ("postgres", "mysql", "spark", "tsql"):
        try:
            columns = parse_one(f"CREATE TABLE t {text}", dialect=dialect).find_all(exp.ColumnDef)
        except (SqlglotError, RecursionError):
            continue
        if header := [typed(one.name, one.kind.sql() if one.kind else "") for one in columns]:
            return header
    return []
