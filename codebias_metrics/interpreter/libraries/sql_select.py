"""Work out the columns that a literal SQL `SELECT` gives."""

import itertools
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import unlisted
from codebias_metrics.interpreter.tables import columns as tables
from codebias_metrics.interpreter.tables.matrices import stack
from codebias_metrics.interpreter.tables.selection import find
from codebias_metrics.interpreter.values.dependence import computed
from codebias_metrics.interpreter.values.values import Column, Const, Table, Value, texts

Tokens = list["str | Tokens"]
"""Words and signs, with a nested list for what stands in brackets."""

_TOKEN = re.compile(r"--[^\n]*|/\*.*?(?:\*/|\Z)|'[^']*'|\"[^\"]*\"|`[^`]*`|\[[\w -]*\]|\w+|\S", re.DOTALL)
_CAST = re.compile(r"::\w+")
_AFTER_FROM = frozenset({"WHERE", "GROUP", "HAVING", "ORDER", "LIMIT", "UNION", "QUALIFY"})
_MAX_NESTING = 12


def query(m: Machine, sql: str) -> Table:
    m.spend(len(sql) // 16)
    return _select(m, _tokens(sql), {})


def _tokens(sql: str) -> Tokens:
    open_lists: list[Tokens] = [[]]
    for token in _TOKEN.findall(_CAST.sub("", sql)):
        if token == "(" and len(open_lists) < _MAX_NESTING:
            inner: Tokens = []
            open_lists[-1].append(inner)
            open_lists.append(inner)
        elif token == ")" and len(open_lists) > 1:
            open_lists.pop()
        elif not token.startswith(("--", "/*")):
            open_lists[-1].append(token)
    return open_lists[0]


def _keywords(tokens: Tokens) -> list[str]:
    return [token.upper() if isinstance(token, str) else "()" for token in tokens]


def _names(tokens: Tokens) -> Iterator[str]:
    for token, following in pairwise([*tokens, ""]):
        if not isinstance(token, str):
            yield from _names(token)
        elif token[0] in '"`[' or (token.isidentifier() and following != "."):
            yield token.strip('"`[]')


def _select(m: Machine, tokens: Tokens, named: dict[str, Table]) -> Table:
    """`named` holds the tables of a `WITH` clause."""
    words = _keywords(tokens)
    if "SELECT" not in words or "FROM" not in words:
        return m.schema.table(m.here, "the query")
    select, start = words.index("SELECT"), words.index("FROM")
    for position in range(2, select):
        if isinstance(inner := tokens[position], list) and words[position - 1] == "AS":
            named = named | {words[position - 2]: _select(m, inner, named)}
    end = next((i for i in range(start, len(words)) if words[i] in _AFTER_FROM), len(words))
    source = _source(m, tokens[start + 1 : end], named)
    listed = tokens[select + 1 + (words[select + 1 : select + 2] == ["DISTINCT"]) : start]
    items = (
        list(item) for is_comma, item in itertools.groupby(listed, lambda one: one == ",") if not is_comma
    )
    result = source.having(column for item in items for column in _columns(m, source, item))
    if "UNION" in words:
        below = _select(m, tokens[words.index("UNION") + 1 :], named)
        pairs = zip(result.columns, below.columns, strict=False)
        result = stack([result, below.having(upper._replace(value=lower.value) for upper, lower in pairs)])
    condition = itertools.takewhile(lambda token: str(token).upper() != "ORDER", tokens[end:])
    return tables.filter_rows(result, computed(str(words), *_read(m, source, list(condition))))


def _source(m: Machine, tokens: Tokens, named: dict[str, Table]) -> Table:
    words = _keywords(tokens)
    parts = [
        _select(m, token, named)
        if isinstance(token, list)
        else named.get(word) or m.schema.table(m.here, "the query")
        for token, word, before in zip(tokens, words, ["JOIN", *words], strict=False)
        if before in ("JOIN", ",")
    ]
    return tables.side_by_side(parts) if parts else m.schema.table(m.here, "the query")


def _read(m: Machine, table: Table, tokens: Tokens) -> list[Value]:
    return [tables.column_value(m, table, Const(name)) for name in _names(tokens) if find(m, table, name)]


def _columns(m: Machine, table: Table, item: Tokens) -> Sequence[Column]:
    words = _keywords(item)
    if "*" in words[:1] or words[1:3] == [".", "*"]:
        left_out = list(_names(item[words.index("*") + 2 :]))
        return tables.drop(m, table, texts(left_out)).columns
    name = next(_names(item[-1:]), "") if words[-1] != "()" else ""
    has_alias = (
        len(words) > 1
        and name
        and words[-1] != "END"
        and (words[-2][-1] in "')\"`]" or words[-2].isalnum() or "_" in words[-2])
    )
    body = item[: -2 if words[-2] == "AS" else -1] if has_alias else item
    read, names = _read(m, table, body), list(_names(body))
    if len(names) == 1 and (len(body) == 1 or body[1:2] == ["."]):
        return [Column(name, tables.column_value(m, table, Const(names[0])))]
    return [Column(name or None, computed(str(body), *read) if read else unlisted(name))]
