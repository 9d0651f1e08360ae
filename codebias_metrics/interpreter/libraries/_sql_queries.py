"""Work out the columns that a SQL query gives."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache

from sqlglot import Dialect, exp
from sqlglot.errors import SqlglotError

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, unlisted
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import stack
from codebias_metrics.interpreter.tables.selection import doubted, find
from codebias_metrics.interpreter.values.dependence import computed, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import Mark, left_open
from codebias_metrics.interpreter.values.values import Column, Const, Data, Table, Value, texts

Tables = Mapping[str, Table]
"""By their names in lower case."""

_DIALECTS = ("sqlite", "postgres", "duckdb", "tsql", "bigquery", "spark", "snowflake")
"""Code seldom says which database it talks to. The first dialect that parses the query is taken."""
_MOST_NODES = 5_000
"""Bounds the parser, which backtracks."""
_MANY_COLUMNS_IN_ONE = (exp.Star, exp.Columns, exp.PositionalColumn)

# sqlglot would print each statement that it does not know. The verdict says so instead.
logging.getLogger("sqlglot").setLevel(logging.ERROR)


class _NotFollowedError(Exception):
    """The query does not parse, or has a part whose columns we can't work out."""


def query(m: Machine, sql: str) -> Table:
    m.spend(len(sql) // 16)
    try:
        return _result(m, _parse(m, sql), {})
    except (_NotFollowedError, RecursionError):
        why = f"the query on line {m.line} can't be followed"
        if not m.schema.is_open:
            # Even a column with an attribute's name may have been computed from others.
            m.leave_open(why)
        *offered, _ = (table := _stored_table(m)).columns
        rest = Column(UNLISTED_COLUMNS, unfollowed(why))
        return table.having([*(doubted(column, why) for column in offered), rest])


def _parse(m: Machine, sql: str) -> exp.Query:
    found, failures = _last_query(sql)
    m.spend(failures * (len(sql) // 16))
    if found is None:
        raise _NotFollowedError
    return found


@lru_cache(maxsize=128)
def _last_query(sql: str) -> tuple[exp.Query | None, int]:
    """With how many dialects failed to parse it. A project's queries are met once for each file."""
    for failures, dialect in enumerate(map(Dialect.get_or_raise, _DIALECTS)):
        parser = dialect.parser(max_nodes=_MOST_NODES)
        with suppress(SqlglotError):
            statements = list(filter(None, parser.parse(dialect.tokenize(sql), sql)))
            if statements and (found := statements[-1].find(exp.Query)):
                return found, failures
    return None, len(_DIALECTS)


def _stored_table(m: Machine) -> Table:
    return m.schema.table(m.here, "the query")


def _name_of(table: exp.Table) -> str:
    """DuckDB reads a file in place of a table, as in `FROM read_csv('loans.csv')`."""
    path = table.this.find(exp.Literal) if isinstance(table.this, exp.Func) else None
    return path.name if path else table.name


def _result(m: Machine, node: exp.Expr, named: Tables) -> Table:
    """The table that a query, or a part of its `FROM`, stands for. `named` holds those of `WITH` clauses."""
    if any(map(node.args.get, ("pivots", "laterals"))):
        raise _NotFollowedError
    for definition in node.ctes if isinstance(node, exp.Query) else ():
        named = {**named, definition.alias.lower(): _result(m, definition, named)}
    match node:
        case exp.Select():
            table = _select(m, node, named)
        case exp.Union() if node.args.get("by_name"):
            table = stack([_result(m, node.left, named), _result(m, node.right, named)])
        case exp.Union():
            above, below = _result(m, node.left, named), _result(m, node.right, named)
            if len(above.columns) != len(below.columns):
                raise _NotFollowedError
            table = stack([above, _renamed(below, [column.name for column in above.columns])])
        case exp.Subquery() | exp.CTE() | exp.Except() | exp.Intersect() if not node.args.get("joins"):
            table = _result(m, node.this, named)
        case exp.Table() if not node.args.get("joins"):
            table = named.get(node.name.lower()) or m.stored_table(_name_of(node))
        case _:
            raise _NotFollowedError
    return _renamed(table, node.alias_column_names)


def _renamed(table: Table, names: Sequence[str | None]) -> Table:
    """The first columns take the names."""
    renamed = [column._replace(name=name) for column, name in zip(table.columns, names, strict=False)]
    return table.having([*renamed, *table.columns[len(renamed) :]])


def _select(m: Machine, select: exp.Select, named: Tables) -> Table:
    clauses = filter(None, [select.args.get("from_"), *select.args.get("joins", ())])
    sources = [(clause.this.alias_or_name.lower(), _result(m, clause.this, named)) for clause in clauses]
    if keys := _join_keys(m, select):
        why = left_open(f"the query on line {m.line} may look a column up by an attribute", keys)
        sources = [(name, _with_doubt_about_unlisted(table, why)) for name, table in sources]
    whole = column_ops.side_by_side([table for _, table in sources] or [_stored_table(m)])
    scope = _Scope(m, select, named, dict(sources), whole)
    for item in select.selects:
        scope.made += scope.columns(item)
    conditions = list(filter(None, map(select.args.get, ("where", "group", "having", "qualify"))))
    read = [scope.value(column) for part in conditions for column in part.find_all(exp.Column)]
    return column_ops.filter_rows(whole.having(scope.made), computed(str(conditions), *read))


def _join_keys(m: Machine, select: exp.Select) -> set[str]:
    """The attributes on which tables are joined. A join on an id only gathers one person's own data."""
    joins = select.args.get("joins", ())
    names = [key.name for join in joins for key in join.args.get("using") or ()]
    names += [
        key.name for join in joins if join.args.get("on") for key in join.args["on"].find_all(exp.Column)
    ]
    return {key for key in map(m.schema.names.spelled, names) if key and not cues.IDENTIFIER.fullmatch(key)}


def _with_doubt_about_unlisted(table: Table, why: Mark) -> Table:
    return table.having(
        column._replace(value=Data(flow_of(column.value).marked(why), name=column.name))
        if column.name == UNLISTED_COLUMNS
        else column
        for column in table.columns
    )


@dataclass
class _Scope:
    """What the names in one `SELECT` mean."""

    m: Machine
    select: exp.Select
    named: Tables
    sources: Tables
    whole: Table
    """The sources side by side."""
    made: list[Column] = field(default_factory=list)
    """The result so far. Some databases let an item read an earlier one by its alias."""

    def columns(self, item: exp.Expr) -> Sequence[Column]:
        """Those that one item of the list gives."""
        if isinstance(item, exp.Star):
            return self._all_columns(item, self.whole)
        if isinstance(item, exp.Column) and isinstance(item.this, exp.Star):
            return self._all_columns(item.this, self.sources.get(item.table.lower(), self.whole))
        name, body = item.output_name, item.unalias()
        read = self._read(body)
        if isinstance(body, exp.Column):
            return [Column(name, read[0])]
        return [Column(name or None, computed(body.sql(), *read) if read else unlisted(name))]

    def _all_columns(self, star: exp.Star, table: Table) -> Sequence[Column]:
        if any(value for option, value in star.args.items() if option != "except_"):
            raise _NotFollowedError
        left_out = [column.name for column in star.args.get("except_") or ()]
        return column_ops.drop(self.m, table, texts(left_out)).columns

    def _read(self, part: exp.Expr) -> list[Value]:
        """All that an expression depends on."""
        if isinstance(part, exp.Count) and isinstance(part.this, exp.Star):
            return []
        is_whole_row = isinstance(part, exp.Column) and (part.is_star or self._names_a_source(part))
        if is_whole_row or isinstance(part, _MANY_COLUMNS_IN_ONE):
            return [unfollowed(f"the query on line {self.m.line} computes with whole rows", self.whole)]
        if isinstance(part, exp.Column):
            return [self.value(part)]
        inner = list(part.iter_expressions())
        if isinstance(part, exp.Window):
            inner += [one for one in self.select.args.get("windows") or () if one.name == part.alias]
        read = [value for one in inner for value in self._read(one)]
        if isinstance(part, exp.Table) and (table := self.named.get(part.name.lower())):
            read.append(unfollowed(f"a subquery on line {self.m.line} reads `{part.name}`", table))
        return read

    def _names_a_source(self, column: exp.Column) -> bool:
        is_bare = not column.table and not find(self.m, self.whole, column.name)
        return is_bare and column.name.lower() in self.sources

    def value(self, column: exp.Column) -> Value:
        table = self.sources.get(column.table.lower(), self.whole) if column.table else self.whole
        earlier = table.having(self.made)
        if not (column.table or find(self.m, table, column.name)) and find(self.m, earlier, column.name):
            table = earlier
        return column_ops.column_value(self.m, table, Const(column.name))
