"""Choosing a data frame's columns: by name, position, pattern or type."""

from codebias_metrics.interpreter.libraries.python.text import fold_text, search
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.python.comparisons import compare
from codebias_metrics.interpreter.python.lookups import look_up
from codebias_metrics.interpreter.python.subscripts import EVERYTHING, is_row_mask, locate
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.cells import ROW_LABELS, set_cells
from codebias_metrics.interpreter.tables.matrices import renamed, to_table
from codebias_metrics.interpreter.tables.row_order import renumbered
from codebias_metrics.interpreter.tables.selection import (
    FrameName,
    find,
    names_of,
    resolve,
    unknown_columns,
    unnamed_column,
    unresolved,
)
from codebias_metrics.interpreter.values import dtypes
from codebias_metrics.interpreter.values.dependence import dict_key, flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, UNFOLLOWED, Flow, left_open
from codebias_metrics.interpreter.values.joins import with_presence
from codebias_metrics.interpreter.values.values import (
    FALSE,
    NONE,
    Column,
    Const,
    Data,
    Entries,
    Imported,
    Items,
    ListedName,
    Maybe,
    Object,
    Table,
    Value,
    present,
    text_of,
    texts,
)

LIBRARY = Library()
_TIDYING = "lower upper title casefold capitalize strip lstrip rstrip replace removeprefix removesuffix"


def result_of(call: Call, changed: Table) -> Value:
    if not call.flag("inplace"):
        return changed
    call.m.journal.write(call.table, changed.content)
    # The call really gives None, but code that assigns it was after the table.
    return call.table


@LIBRARY.method("table", "drop")
def _drop(call: Call) -> Value:
    m, table, labels = call.m, call.table, call.arg(0, "labels")
    key = call.arg(None, "columns")
    if key is None and labels is not None:
        names = labels.possible if isinstance(labels, Items) else [labels]
        # A row of a frame, a polars frame, and code that forgot `axis=1` all drop by name alone.
        if call.across_columns(1) or any(_may_be_a_name(call, name) for name in names):
            key = Items(call.args) if len(call.args) > 1 and all(map(text_of, call.args)) else labels
    if key is None:
        return result_of(call, column_ops.filter_rows(table, call.first))
    if isinstance(key, Table) and key.content.kind == "frame" and key.content.selected:
        key = names_of(key)
    return result_of(
        call, column_ops.drop(m, table, key, ignore_missing=text_of(call.arg(None, "errors")) == "ignore")
    )


def _may_be_a_name(call: Call, label: Value) -> bool:
    if isinstance(label, Data):
        return label.dtype == "text" or label.flow.is_open or UNFOLLOWED in label.flow.marks
    return (
        bool(text_of(label)) or isinstance(label, Imported) or (call.m.is_opaque(label) and not call.kwargs)
    )


@LIBRARY.method("table", "pop")
def _pop(call: Call) -> Value:
    value = column_ops.column_value(call.m, call.table, call.first)
    call.m.journal.write(
        call.table, column_ops.drop(call.m, call.table, call.first, ignore_missing=True).content
    )
    return value


@LIBRARY.method("table", "set_index")
def _set_index(call: Call) -> Value:
    if isinstance(call.first, Data):
        return result_of(call, column_ops.with_row_labels(call.table, call.first))
    if call.kwargs.get("drop") == FALSE:
        labels = tuple(pick.column for pick in resolve(call.m, call.table, call.first))
        return result_of(call, call.table.copy(row_labels=labels))
    return result_of(call, indexed_by(call.m, call.table, call.first))


def indexed_by(m: Machine, table: Table, key: Value) -> Table:
    labels = tuple(pick.column for pick in resolve(m, table, key))
    return column_ops.drop(m, table, key).copy(selected=table.content.selected, row_labels=labels)


@LIBRARY.method("table", "reset_index unstack")
def _reset_index(call: Call) -> Value:
    table, level = call.table, call.arg(0, "level")
    wanted = [text_of(one) for one in (level.possible if isinstance(level, Items) else [level]) if one]
    are_named = wanted and all(wanted)
    staying = tuple(label for label in table.content.row_labels if are_named and label.name not in wanted)
    moved = [] if call.flag("drop") else [label for label in table.content.row_labels if label not in staying]
    reset = table.having((*moved, *table.columns), row_labels=staying)
    return result_of(call, reset if staying else renumbered(reset))


@LIBRARY.method("table", "get")
def _get(call: Call) -> Value:
    name, table = text_of(call.first), call.table
    was_dropped = (
        name and table.content.dropped and call.m.schema.names.spelled(name) and not find(call.m, table, name)
    )
    return call.arg(1, "default") or NONE if was_dropped else call.m.item(table, call.first)


@LIBRARY.method("constant", "get")
def _get_from_a_record(call: Call) -> Value | None:
    """A loop saw the names of an argument's columns, but it is a list of records."""
    name = text_of(call.receiver)
    is_a_record = isinstance(name, ListedName) and name.argument
    return call.m.item(call.receiver, call.first) if is_a_record and text_of(call.first) else None


@LIBRARY.method("table", "reindex")
def _reindex(call: Call) -> Value:
    key = call.arg(None, "columns") or (call.first if call.across_columns() else None)
    return column_ops.select(call.m, call.table, key) if key else call.table.copy()


@LIBRARY.method("table", "align")
def _align(call: Call) -> Value:
    m, left, right = call.m, call.table, call.arg(0, "other") or NONE
    join, axis = text_of(call.arg(1, "join")), call.arg(2, "axis")
    if not isinstance(right, Table) or (axis and not call.across_columns(2)):
        return Items([left.copy(), right], "tuple")

    def shared(table: Table, other: Table) -> Table:
        return column_ops.keep(m, table, [one for one in table.columns if find(m, other, one.name or "")])

    return Items(
        [
            shared(left, right) if join in ("inner", "right") else left.copy(),
            shared(right, left) if join in ("inner", "left") else right.copy(),
        ],
        "tuple",
    )


@LIBRARY.method("table", "filter")
def _filter(call: Call) -> Value:
    m, table = call.m, call.table
    names = names_of(table).possible
    if regex := call.arg(2, "regex"):
        flags = [search(regex, name) for name in names]
    elif like := call.arg(1, "like"):
        flags = [compare(m, "in", like, name) for name in names]
    else:
        return (
            column_ops.filter_rows(table, call.first)
            if is_row_mask(call.first)
            else column_ops.select(m, table, call.first)
        )
    return column_ops.select(m, table, Items(flags, "mask"))


def by_type(table: Table, include: Value | None, exclude: Value | None) -> Items:
    def test(column: Column, wanted: Value | None, *, otherwise: bool) -> bool | None:
        if wanted is None or wanted == NONE:
            return otherwise
        return dtypes.matches(
            dtypes.of(column.value), wanted.possible if isinstance(wanted, Items) else [wanted]
        )

    asked = [
        one
        for given in (include, exclude)
        if given
        for one in (given.content if isinstance(given, Items) else [given])
    ]
    if not all(dtypes.is_known(present(one)) for one in asked):
        doubt = NO_FLOW.marked(left_open("columns are picked by a type that can't be followed", among=()))
        return Items((Maybe(name, doubt) for name in names_of(table).possible), "index")
    names: list[Value] = []
    for column, name in zip(table.columns, names_of(table).possible, strict=True):
        included, excluded = test(column, include, otherwise=True), test(column, exclude, otherwise=False)
        if included is not False and excluded is not True:
            names.append(name if included and excluded is False else Maybe(name))
    return Items(names, "index")


@LIBRARY.method("table", "select_dtypes")
def _select_dtypes(call: Call) -> Value:
    return column_ops.select(
        call.m, call.table, by_type(call.table, call.arg(0, "include"), call.arg(1, "exclude"))
    )


@LIBRARY.method("table", "rename")
def _rename(call: Call) -> Value:
    m, mapper = call.m, call.arg(0, "columns", "mapper", "mapping")
    if mapper is None:
        return call.table
    table = call.table
    columns: list[Column] = []
    if isinstance(mapper, Entries) and unknown_columns(m, table):
        missing = [name for name in mapper.content if isinstance(name, str) and not find(m, table, name)]
        table = table.having([*(pick.column for pick in resolve(m, table, texts(missing))), *table.columns])
    for column, name in zip(table.columns, names_of(table).possible, strict=True):
        new = look_up(m, mapper, name, name) if isinstance(mapper, Entries) else m.call(mapper, [name])
        new_name = column.name if is_unknown(column.name) else text_of(new) or column.name
        if not (isinstance(new, Const) or m.schema.is_open):
            new_name = unnamed_column(len(columns))
        value = column_ops.labelled(m, new_name, column.value) if m.schema.is_open else column.value
        columns.append(Column(new_name, value, column.dummy_of))
    return result_of(call, table.having(columns))


@LIBRARY.method("table", "set_axis")
def _set_axis(call: Call) -> Value:
    return renamed(call.m, call.table, call.first) if call.across_columns(1) else call.table


@LIBRARY.method("table", "add_prefix add_suffix")
def _affix(call: Call) -> Value:
    if text_of(call.first) is None:
        return renamed(call.m, call.table, Data())
    affix = (text_of(call.first) or "")[:100]
    before, after = (affix, "") if call.name == "add_prefix" else ("", affix)
    return call.table.having(
        column._replace(name=f"{before}{column.name}{after}") for column in call.table.columns
    )


@LIBRARY.method("table", "keys")
@LIBRARY.attribute("table", "columns")
def _columns(call: Call) -> Value:
    is_frame = call.name == "columns" and not call.m.schema.is_open
    return names_of(call.table, FrameName if is_frame else ListedName)


@LIBRARY.attribute("table", "dtypes")
def _dtypes(call: Call) -> Value:
    columns = (Column(column.name, Object("dtype", dtypes.of(column.value))) for column in call.table.columns)
    return call.table.having(columns, kind="vector", selected=True)


@LIBRARY.attribute("data", "dtype dtypes")
def _dtype(call: Call) -> Value:
    return Object("dtype", dtypes.of(call.data))


@LIBRARY.attribute("dtype", "name kind type")
def _dtype_name(call: Call) -> Value:
    return call.receiver


@LIBRARY.method("dtype", "startswith")
def _dtype_starts_with(call: Call) -> Value:
    return compare(
        call.m, "in", call.receiver, call.first if isinstance(call.first, Items) else Items(call.args)
    )


@LIBRARY.method("table", "_get_numeric_data")
def _numbers(call: Call) -> Value:
    return column_ops.select(call.m, call.table, by_type(call.table, texts(["number", "bool"]), None))


@LIBRARY.method("table", "take")
def _take(call: Call) -> Value:
    return column_ops.select(call.m, call.table, call.first) if call.across_columns(1) else call.table.copy()


@LIBRARY.method("table", "sort_index")
def _sort_columns(call: Call) -> Value:
    if not call.across_columns(0):
        return result_of(call, call.table.copy(order=NO_FLOW))
    return result_of(call, call.table.having(sorted(call.table.columns, key=lambda one: one.name or "")))


@LIBRARY.attribute("table", "index")
def _index(call: Call) -> Value:
    table = call.table
    if table.content.kind == "vector":
        return names_of(table)
    origins = frozenset(row_filter.origin for row_filter in table.content.rows)
    filters = Flow(summarised=origins).marked(*column_ops.chosen_by(origins))
    if not table.content.row_labels:
        return Data(filters, dtype="number")
    return Data(filters | row_labels(table).flow, name=ROW_LABELS)


def row_labels(table: Table) -> Data:
    """The columns that were made the index, as one value."""
    flow = flow_of(table.having(table.content.row_labels))
    return Data(flow, name=ROW_LABELS) if flow.own else Data(dtype="number")


@LIBRARY.attribute("table", "loc iloc ix at iat")
def _indexer(call: Call) -> Value:
    return Object("rows", call.name, {"table": call.table})


def _rows_and_columns(key: Value) -> tuple[Value, Value]:
    if isinstance(key, Items) and key.kind == "tuple" and len(key.content) == 2:
        return key.possible[0], key.possible[1]
    return key, EVERYTHING


@LIBRARY.method("rows", "__getitem__")
def _locate(call: Call) -> Value:
    table = to_table(call.m, call.subject.parts["table"])
    rows, columns = _rows_and_columns(call.first)
    if columns is EVERYTHING and (table.content.kind == "vector" or _names_a_field(call.m, table, rows)):
        return call.m.item(table, rows)
    return locate(call.m, table, rows, columns)


def _names_a_field(m: Machine, table: Table, label: Value) -> bool:
    """Whether `.loc[label]` reads one person's record. Of a frame it takes rows, such as those of one key."""
    if isinstance(label, Items):
        return bool(label.content) and all(_names_a_field(m, table, one) for one in label.possible)
    name = text_of(label)
    return bool(name and (find(m, table, name) or m.schema.names.match(name)))


@LIBRARY.method("rows", "__setitem__")
def _set(call: Call) -> Value:
    set_cells(
        call.m,
        to_table(call.m, call.subject.parts["table"]),
        *_rows_and_columns(call.first),
        call.arg(1) or NONE,
    )
    return NONE


@LIBRARY.method("list", "tolist to_list to_numpy to_series unique astype")
@LIBRARY.attribute("list", "values")
def _names_as_list(call: Call) -> Value:
    return Items(call.items.content, "list" if "list" in call.name else call.items.kind)


@LIBRARY.method("list", "get_loc")
def _position_of(call: Call) -> Value:
    """A name that was not offered can only be among the unlisted columns."""
    name, unlisted = text_of(call.first), Const(UNLISTED_COLUMNS)
    is_unlisted = name and not call.m.schema.names.match(name) and call.first not in call.items.content
    wanted = unlisted if is_unlisted and unlisted in call.items.content else call.first
    return call.m.call_method(call.items, "index", [wanted])


@LIBRARY.method("list", "duplicated")
def _repeated_names(call: Call) -> Value:
    names = call.items.possible
    return Items((Const(name in names[:position]) for position, name in enumerate(names)), "mask")


@LIBRARY.method("list", "groupby")
def _group_names(call: Call) -> Value | None:
    """Names that are parted by a test, such as one of their columns' types."""
    keys = call.m.elements(call.first)
    if len(keys) != len(call.items.content) or not all(isinstance(key, Const) for key in keys):
        return None
    pairs = list(zip(map(dict_key, keys), call.items.content, strict=True))
    groups = Entries({key: Items(name for other, name in pairs if other == key) for key, _ in pairs})
    return Object("name_groups", parts={"groups": groups})


@LIBRARY.method("name_groups", "apply agg")
@LIBRARY.attribute("name_groups", "groups")
def _grouped_names(call: Call) -> Value | None:
    return call.subject.parts["groups"] if call.first in (NONE, Imported("list")) else None


@LIBRARY.method("list", "isin")
def _names_among(call: Call) -> Value:
    return Items((compare(call.m, "in", name, call.first) for name in call.items.possible), "mask")


@LIBRARY.method("list", "map")
def _map_names(call: Call) -> Value:
    m, mapper = call.m, call.first
    mapped = (
        look_up(m, mapper, name, None) if isinstance(mapper, Entries) else m.call(mapper, [name])
        for name in call.items.possible
    )
    return Items(map(with_presence, mapped, call.items.content), "index")


@LIBRARY.attribute("list", "str")
def _text_methods(call: Call) -> Value:
    return Object("names", parts={"names": call.items})


@LIBRARY.method("names", ANY)
def _on_each_name(call: Call) -> Value:
    names = call.m.elements(call.subject.parts["names"])
    if call.name in ("contains", "match", "fullmatch"):
        how, flags = call.name.replace("contains", "search"), call.arg(2, "flags")
        ignore_case = call.arg(1, "case") == FALSE or flags not in (None, Const(0))
        return Items(
            (search(call.first, present(name), how=how, ignore_case=ignore_case) for name in names), "mask"
        )
    if call.name == "len":
        return Items((Const(len(text_of(present(name)) or "")) for name in names), "index")
    if call.name in ("__getitem__", "get"):
        return Items((with_presence(call.m.item(present(name), call.first), name) for name in names), "index")
    lost = Data(NO_FLOW.marked(left_open(unresolved(call.m), among=())), dtype="text")
    if call.name not in f"startswith endswith split rsplit {_TIDYING}".split():
        return Items(names if call.m.schema.is_open else [lost] * len(names), "index")
    results = [fold_text(Call(call.m, call.name, present(name), call.args, {})) or lost for name in names]
    if call.name.endswith("with"):
        return Items(results, "mask")
    return Items(map(with_presence, results, names), "index")
