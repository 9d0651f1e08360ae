"""polars' expressions. One is kept as it was written, and worked out when a frame is given it."""

import re
from collections.abc import Iterable, Sequence

from codebias_metrics.interpreter.libraries.pandas.columns import by_type
from codebias_metrics.interpreter.libraries.pandas.series import REDUCTIONS
from codebias_metrics.interpreter.libraries.python.text import search
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.selection import names_of
from codebias_metrics.interpreter.values import dtypes
from codebias_metrics.interpreter.values.dependence import as_data, computed, summary_of
from codebias_metrics.interpreter.values.flow import COLUMN, PREDICTION, Flow
from codebias_metrics.interpreter.values.values import (
    Column,
    Const,
    Data,
    Imported,
    Items,
    Object,
    Table,
    Value,
    is_expression,
    text_of,
)

_TYPE_SELECTORS = {
    "numeric": "number",
    "string": "str",
    "integer": "int",
    "float": "float",
    "categorical": "category",
}
_NAME_SELECTORS = {"starts_with": "startswith", "ends_with": "endswith"}
_SELECTORS = frozenset(
    {*_TYPE_SELECTORS, *_NAME_SELECTORS, "by_name", "by_dtype", "contains", "matches", "all"}
)
_KEEPING_THE_TYPE = re.compile(r"\.(?:to_\w+case|strip\w*|fill_n\w+|replace|replace_all|forward_fill)")


def flattened(values: Iterable[Value]) -> list[Value]:
    return [one for value in values for one in (value.possible if isinstance(value, Items) else [value])]


def columns_of(m: Machine, table: Table, value: Value) -> list[Column]:
    """The columns that a name or an expression gives."""
    m.spend()
    if not (isinstance(value, Object) and value.kind == "expression"):
        if isinstance(value, Data) and value.flow.marks & {COLUMN, PREDICTION}:
            return [Column(value.name, value)]
        return list(column_ops.select(m, table, _names(table, value)).columns)
    name, inputs = value.name, flattened(value.parts.values())
    if name == "udf":
        return [Column(None, as_data(m.call(inputs[0], [_argument(m, table, one) for one in inputs[1:]])))]
    if (selected := _selector(m, table, name, inputs) or _set_operation(m, table, name, inputs)) is not None:
        return list(selected.columns)
    takes_names = (
        name in (".over", "when", ".then", ".otherwise", "struct", *REDUCTIONS.split())
        or "horizontal" in name
    )
    given = [
        columns_of(m, table, one)
        for one in inputs
        if isinstance(one, Object) or (takes_names and text_of(one))
    ]
    if not given:
        return [Column(None, as_data(Items(inputs)))]
    if name in (".alias", ".suffix", ".prefix"):
        form = {".alias": "{1}", ".suffix": "{0}{1}", ".prefix": "{1}{0}"}[name]
        return [one._replace(name=form.format(one.name, text_of(inputs[-1]))[:200]) for one in given[0]]
    return _worked_out(name, given, inputs)


def _argument(m: Machine, table: Table, given: Value) -> Value:
    """What Spark passes to a user's function: one column, or several that were packed together."""
    if isinstance(given, Object) and given.name in ("struct", "array"):
        packed = flattened(given.parts.values())
        return column_ops.keep(m, table, [column for one in packed for column in columns_of(m, table, one)])
    columns = columns_of(m, table, given)
    return columns[0].value if len(columns) == 1 else table.having(columns)


def _worked_out(name: str, given: list[list[Column]], inputs: list[Value]) -> list[Column]:
    subjects = given[0]
    others = [column.value for columns in given[1:] for column in columns]
    if name.removeprefix(".") in REDUCTIONS.split():
        return [column._replace(value=summary_of(column.value)) for column in subjects]
    if "horizontal" in name or name == "struct":
        row = computed(name, *(column.value for column in subjects), *others, dtype="number")
        return [Column(subjects[0].name if subjects else None, row)]
    others += [one for one in inputs if isinstance(one, Data)]

    def result(value: Value) -> Data:
        own = value.dtype if isinstance(value, Data) and _KEEPING_THE_TYPE.fullmatch(name) else "number"
        made = computed(name, value, *others, dtype=dtypes.as_dtype(inputs[-1]) if name == ".cast" else own)
        if name == ".over":
            # A statistic by group, handed back to each person.
            made.flow |= Flow(derived=made.flow.summarised)
        return made

    return [Column(column.name, result(column.value)) for column in subjects]


def _names(table: Table, value: Value) -> Value:
    text = text_of(value) or ""
    if text == "*":
        return names_of(table)
    if text.startswith("^") and text.endswith("$"):
        return Items((search(value, name) for name in names_of(table).possible), "mask")
    return by_type(table, value, None) if isinstance(value, Imported) else value


def without(m: Machine, table: Table, unwanted: Sequence[Value]) -> Table:
    keys = [
        names_of(table.having(columns_of(m, table, one))) if is_expression(one) else _names(table, one)
        for one in unwanted
    ]
    return column_ops.drop(m, table, Items(keys))


def _selector(m: Machine, table: Table, name: str, inputs: list[Value]) -> Table | None:
    if name in ("col", "by_name", "by_dtype", "nth"):
        return table.having(column for one in inputs for column in columns_of(m, table, one))
    if name == "all":
        return table
    if name == "exclude":
        return without(m, table, inputs)
    if name == ".exclude" and inputs:
        return without(m, table.having(columns_of(m, table, inputs[0])), inputs[1:])
    if name in _TYPE_SELECTORS:
        return column_ops.select(m, table, by_type(table, Const(_TYPE_SELECTORS[name]), None))
    names = names_of(table).possible
    if name in _NAME_SELECTORS:
        flags = [m.call_method(one, _NAME_SELECTORS[name], [Items(inputs)]) for one in names]
    elif name in ("contains", "matches"):
        pattern = Const("|".join(text_of(one) or "" for one in inputs))
        flags = [search(pattern, one) for one in names]
    else:
        return None
    return column_ops.select(m, table, Items(flags, "mask"))


def _is_selector(value: Value) -> bool:
    if not isinstance(value, Object):
        return False
    is_combined = value.name in ("-", "|", "&", "~") and all(map(_is_selector, value.parts.values()))
    return value.name in _SELECTORS or is_combined


def _set_operation(m: Machine, table: Table, symbol: str, inputs: list[Value]) -> Table | None:
    """Between selectors, operators act on the sets of columns."""
    if symbol not in ("-", "|", "&", "~") or not all(map(_is_selector, inputs)):
        return None
    if symbol == "~":
        return without(m, table, inputs)
    left = table.having(columns_of(m, table, inputs[0]))
    if symbol == "|":
        return table.having([*left.columns, *columns_of(m, table, inputs[1])])
    others = {column.name for column in columns_of(m, table, inputs[1])}
    return table.having(column for column in left.columns if (column.name in others) == (symbol == "&"))
