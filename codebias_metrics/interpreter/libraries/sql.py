"""Database connections, cursors and the functions that read a query into a table."""

import re

from codebias_metrics.interpreter.libraries.pandas.functions import with_index
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values.values import Data, Items, Object, Table, Value, text_of, wording_of

LIBRARY = Library(also="pandas polars sqlite3 sqlalchemy duckdb psycopg2")
_LISTS_ITS_COLUMNS = re.compile(r"select\s(?!.*(?<!\w)_(?!\w).*\sfrom).*\sfrom\b", re.IGNORECASE | re.DOTALL)
"""In formatted text, `_` stands for a part that is not known."""


def _result(m: Machine, sql: Value) -> Table:
    wording = wording_of(sql)
    if not re.search(r"\bselect\b", wording, re.IGNORECASE):
        return m.schema.table(m.here, "the query")
    # Unknown parts, such as a table's name or a bound, leave the list of columns readable.
    if text_of(sql) is None and not _LISTS_ITS_COLUMNS.search(wording):
        return m.unknown_argument("the query")
    from codebias_metrics.interpreter.libraries._sql_queries import query  # sqlglot is slow to load.

    return query(m, wording)


@LIBRARY.function("read_sql read_sql_query read_sql_table read_database sql")
@LIBRARY.method("spark", "sql")
def _read_sql(call: Call) -> Value:
    return with_index(call, _result(call.m, call.arg(0, "sql", "query") or Data()))


@LIBRARY.function("text")
def _text(call: Call) -> Value:
    return call.first


@LIBRARY.function("connect create_engine")
@LIBRARY.method("database", "cursor connect")
def _connect(call: Call) -> Value:
    return Object("database")


@LIBRARY.method("database", "execute sql")
@LIBRARY.method("table", "execute")
def _execute(call: Call) -> Value:
    cursor = call.receiver if isinstance(call.receiver, Object) else Object("database")
    cursor.parts["result"] = _result(call.m, call.first)
    return cursor


@LIBRARY.method("database", "__iter__")
def _rows(call: Call) -> Value:
    return Items(call.m.elements(call.m.call_method(call.receiver, "fetchall", [])))


@LIBRARY.attribute("database", "description")
def _description(call: Call) -> Value | None:
    result = call.subject.parts.get("result")
    return (
        Items(Items([name], "tuple") for name in names_of(result).content)
        if isinstance(result, Table)
        else None
    )


@LIBRARY.method("database", "fetchall fetchone df fetchdf pl")
def _fetch(call: Call) -> Value | None:
    result = call.subject.parts.get("result")
    kind = {"fetchall": "array", "fetchone": "vector"}.get(call.name, "frame")
    return result.copy(kind=kind) if isinstance(result, Table) else None


@LIBRARY.method("table", "cursor df")
def _open_cursor(call: Call) -> Value:
    return Object("database") if call.name == "cursor" else call.table
