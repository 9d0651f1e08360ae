"""The column list of a literal SQL `SELECT`."""

import re

from codebias_metrics.extractors.static import tables
from codebias_metrics.extractors.static.libraries.registry import Call, Library
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.schema import unlisted
from codebias_metrics.extractors.static.values import (
    Column,
    Const,
    Data,
    Object,
    Table,
    Value,
    computed,
    text_of,
    texts,
)

LIBRARY = Library("pandas polars sqlite3 sqlalchemy duckdb psycopg2")
_SELECT = re.compile(r"\bSELECT\s(?:\s*DISTINCT\s)?(.*?)\bFROM\b(.*)", re.IGNORECASE | re.DOTALL)
_WORD = re.compile(r"'[^']*'|[\"`]([^\"`]+)[\"`]|([A-Za-z_]\w*)")
_ALIAS = re.compile(r"\sAS\s+[\"`]?(\w+)[\"`]?$", re.IGNORECASE)
_EXCLUSION = re.compile(r"\b(?:EXCEPT|EXCLUDE)\b", re.IGNORECASE)


def _split(text: str) -> list[str]:
    items, depth, start = [], 0, 0
    for position, character in enumerate(text + ","):
        depth += (character == "(") - (character == ")")
        if character == "," and depth <= 0:
            items.append(text[start:position].strip())
            start = position + 1
    return items


def _words(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _WORD.findall(text) if quoted or bare]


def _read(m: Machine, table: Table, text: str) -> list[Value]:
    return [
        tables.column_value(m, table, Const(word)) for word in _words(text) if m.schema.names.spelled(word)
    ]


def query(m: Machine, sql: Value) -> Table:
    table = m.schema.table(m.here, "the query")
    statement = _SELECT.search(re.sub(r"--.*", "", text_of(sql) or ""))
    if statement is None:
        return table
    columns: list[Column] = []
    for item in _split(statement[1]):
        alias = _ALIAS.search(item)
        body = item[: alias.start()] if alias else item
        head, *excluded = _EXCLUSION.split(body)
        if head.strip().rpartition(".")[2] == "*":
            columns += tables.drop(m, table, texts(_words(" ".join(excluded)))).columns
            continue
        name, read = alias[1] if alias else (_words(body) or [""])[-1], _read(m, table, body)
        value = (
            read[0] if len(_words(body)) <= 2 and read else computed(body, *read) if read else unlisted(name)
        )
        columns.append(Column(name, value))
    return tables.filter_rows(table.having(columns), computed(statement[2], *_read(m, table, statement[2])))


@LIBRARY.function("read_sql read_sql_query read_sql_table read_database sql")
def _read_sql(call: Call) -> Value:
    return query(call.m, call.arg(0, "sql", "query") or Data())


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
    cursor.parts["result"] = query(call.m, call.first)
    return cursor


@LIBRARY.method("database", "fetchall fetchone df fetchdf")
def _fetch(call: Call) -> Value | None:
    result = call.subject.parts.get("result")
    kind = {"fetchall": "array", "fetchone": "vector"}.get(call.name, "frame")
    return result.copy(kind=kind) if isinstance(result, Table) else None


@LIBRARY.method("table", "cursor df")
def _open_cursor(call: Call) -> Value:
    return Object("database") if call.name == "cursor" else call.table
