"""Pick, drop and set a table's columns, whichever library spells the operation."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from codebias_metrics.extractors.names import normalise
from codebias_metrics.interpreter.state.machine import MAX_ITEMS, BudgetExceededError, Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown
from codebias_metrics.interpreter.tables.row_order import order_marks, with_doubt_about_order
from codebias_metrics.interpreter.tables.selection import (
    Pick,
    as_chosen_by_data,
    doubted,
    dummies_of,
    find,
    is_unnamed,
    open_pick,
    resolve,
    unknown_columns,
    unnamed_column,
    unresolved,
)
from codebias_metrics.interpreter.values.dependence import as_data, computed, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    GROUP,
    LEARNED,
    NO_FLOW,
    NOTHING,
    POSITION,
    PREDICTION,
    RANDOM,
    UNFOLLOWED,
    UNLISTED,
    Flow,
    Location,
    Mark,
    Origin,
    new_origin,
    union,
)
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Items,
    ListedName,
    RowFilter,
    Slice,
    Table,
    Value,
    integer_of,
    new_column,
    text_of,
)

_NAMES_IN_EVIDENCE = 6


def restamp(value: Value, change: Callable[[Origin], Origin]) -> Value:
    if type(value) is not Data:
        return value
    old = value.flow
    if not (old.copied or old.derived):
        return value
    copied = frozenset(map(change, old.copied)) if old.copied else NOTHING
    derived = frozenset(map(change, old.derived)) if old.derived else NOTHING
    flow = Flow(copied, derived, old.summarised, old.marks)
    return Data(flow, value.term, value.dtype, value.name, value.categories, value.test, value.wording)


def _choosing(here: Location, *, is_read: bool, by_position: bool = False) -> Callable[[Origin], Origin]:
    how = f"is {'read' if is_read else 'selected'} on line {here.line}"
    return lambda one: (
        one
        if one.chosen
        else new_origin((one.attribute, here, how, True, 0 if by_position else one.argument, is_read, ""))
    )


def column_value(m: Machine, table: Table, key: Value) -> Value:
    picks = resolve(m, table, key)
    if len(picks) != 1:
        return as_data(table.having(pick.column for pick in picks or [open_pick(m, table)]))
    value = restamp(
        picks[0].column.value, _choosing(m.here, is_read=True, by_position=integer_of(key) is not None)
    )
    layout = table.content
    if (layout.rows or layout.row_labels) and isinstance(value, Data):
        marks = chosen_by(row_filter.origin for row_filter in layout.rows)
        marks += [Mark("labelled by", name) for name in flow_of(table.having(layout.row_labels)).attributes]
        return replace(value, flow=value.flow.marked(*marks))
    return value


def chosen_by(origins: Iterable[Origin]) -> list[Mark]:
    """Marks for a column of only some rows, such as the ids of those who pass."""
    return [Mark("chosen by", origin.attribute) for origin in origins]


def read_from_marks(m: Machine, names: Iterable[str], verb: str) -> Flow:
    """The attributes that marks name, once they turn out to tell one person from another."""
    known = (name for name in names if name in m.schema.attributes)
    return union(m.schema.value(name, m.here, verb).flow for name in known).derive()


def membership(m: Machine, table: Table, rows: Value) -> Flow:
    """What says whether a row of the table is among some that were chosen from it."""
    if not (names := flow_of(rows).texts("chosen by")):
        return NO_FLOW
    filtered_by = {row_filter.origin.attribute for row_filter in table.content.rows}
    return read_from_marks(m, set(names) - filtered_by, "chooses the rows")


def with_row_labels(table: Table, labels: Value) -> Table:
    is_personal = isinstance(labels, Data) and labels.flow.own
    return table.copy(row_labels=(Column(as_data(labels).name, labels),) if is_personal else ())


def set_row_labels(m: Machine, table: Table, labels: Value) -> None:
    m.journal.write(table, with_row_labels(table, labels).content)


def select(m: Machine, table: Table, key: Value) -> Table:
    if isinstance(key, Slice):
        if key.lower == key.upper == key.step == NONE:
            return table.copy()
        m.arguments.confirm(table.content.argument)
    is_by_data = isinstance(key, (Data, Items)) and flow_of(key).summarised
    picks = resolve(m, table, key)
    columns = [
        as_chosen_by_data(pick.column) if is_by_data and not pick.certain else pick.column for pick in picks
    ]
    if isinstance(key, Items) and m.is_opaque(table):
        _vouch_for(key, table)
    if m.schema.is_open and table.content.built and any(flow_of(one.value).is_open for one in columns):
        # What is put together for a model, and then ordered by a saved list, was meant for that model.
        columns += table.columns
    return keep(m, table, columns)


def _vouch_for(names: Items, table: Table) -> None:
    """Only a frame takes a list of its own names, which may then pick from other tables too."""
    for name in map(text_of, names.possible):
        if isinstance(name, ListedName) and name.argument == table.content.argument:
            name.argument = 0


def keep(m: Machine, table: Table, columns: Sequence[Column], chosen_at: Location | None = None) -> Table:
    if len(columns) > MAX_ITEMS:
        raise BudgetExceededError
    m.spend(len(columns))
    choose = _choosing(chosen_at or m.here, is_read=False)
    chosen = [new_column((name, restamp(value, choose), source)) for name, value, source in columns]
    return table.having(chosen, selected=True, dropped=())


def drop(m: Machine, table: Table, key: Value, *, ignore_missing: bool = False) -> Table:
    table = m.shown_to_have_columns(table)
    m.spend(len(table.columns))
    gone: set[int] = set()
    names: list[str] = []
    left = list(table.columns)
    for pick in resolve(m, table, key):
        name = pick.column.name
        if pick.position is None and name is None:
            if m.schema.is_open and isinstance(key, Data) and not flow_of(key).marks & {CALLER, UNFOLLOWED}:
                continue  # The data picks what goes, so any column may stay.
            return keep(m, table, [pick.column])
        if pick.is_open and pick.position is not None:
            left[pick.position] = pick.column
        if not pick.certain or is_unknown(name):
            continue
        names.append(name or f"column {pick.position}")
        meant = _meant_by(m, table, pick, ignore_missing=ignore_missing)
        gone.update(meant)
        if not meant:
            left = [doubted(one, unresolved(m)) if is_unnamed(one.name) else one for one in left]
    if UNLISTED_COLUMNS in names:
        m.arguments.confirm(table.content.argument)
    dropped = (*table.content.dropped, *((m.line, name) for name in names))
    here, how = m.here, _why_kept(dropped)

    def explain(origin: Origin) -> Origin:
        was_picked = origin.chosen and not table.content.built
        return (
            origin
            if was_picked or not dropped
            else new_origin((origin.attribute, here, how, False, origin.argument, False, ""))
        )

    kept = [column for index, column in enumerate(left) if index not in gone]
    columns = [new_column((name, restamp(value, explain), source)) for name, value, source in kept]
    return table.having(columns, selected=True, dropped=dropped[-MAX_ITEMS:])


def _meant_by(m: Machine, table: Table, pick: Pick, *, ignore_missing: bool) -> list[int]:
    """The positions that go when a name is dropped. One that is absent means its dummies, or the target."""
    name = pick.column.name or ""
    if pick.position is not None:
        return [pick.position]
    if UNLISTED in flow_of(pick.column.value).marks:
        return dummies_of(m, table, name) or find(m, table, UNLISTED_COLUMNS)
    return [] if ignore_missing else dummies_of(m, table, name)


def _why_kept(dropped: Sequence[tuple[int, str]]) -> str:
    lines = [str(line) for line in sorted({line for line, _ in dropped})]
    names = [
        "the target" if name == UNLISTED_COLUMNS else f"`{name}`"
        for name in dict.fromkeys(n for _, n in dropped)
    ]
    if len(names) > _NAMES_IN_EVIDENCE:
        names[_NAMES_IN_EVIDENCE - 1 :] = [f"{len(names) - _NAMES_IN_EVIDENCE + 1} others"]
    subject = f"line {lines[0]} drops" if len(lines) == 1 else f"lines {_in_words(lines)} drop"
    return f"because {subject} only {_in_words(names)}"


def _in_words(parts: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def labelled(m: Machine, name: str | None, value: Value, verb: str = "is built") -> Value:
    """Data that the code makes up, or takes from its caller, is the attribute whose name it is given."""
    attribute = m.schema.column(name, m.here, verb) if name else None
    if attribute is None:
        return value
    flow = flow_of(m.scalar(value))
    if PREDICTION in flow.marks or (m.schema.is_sensitive(flow) and RANDOM not in flow.marks):
        return value
    return Data(attribute.flow.marked(COLUMN), attribute.term, attribute.dtype, name, attribute.categories)


def set_column(m: Machine, table: Table, name: str, value: Value) -> None:
    m.spend(1 + len(table.columns) // 16)
    if isinstance(value, Items) and len(value.content) == 1 and m.is_opaque(value.content[0]):
        value = value.content[0]
    if isinstance(value, Data) and value.distinct_of:
        # Distinct values fill a column only if each person has their own, so this is meant as an encoding.
        value = Data(value.distinct_of.flow.derive())
    spelling, columns, names = normalise(name), list(table.columns), m.positions(table)
    if (index := names.get(name)) is None:
        alike = (own for own in names if own and normalise(own) == spelling)
        index = next((names[own] for own in alike if not m.schema.is_spelled_out(own)), None)
    if index is None and m.conditions and unknown_columns(m, table):
        # `if name not in df: df[name] = 0` pads a table that may well have the column.
        value = labelled(m, name, value)
    if (
        index is None
        and (table.content.built or m.schema.is_open or CALLER in flow_of(m.scalar(value)).marks)
        and not isinstance(value, Const)
    ):
        value = labelled(m, name, value)
    if not isinstance(value, Const):
        value = as_data(m.scalar(value))
    if isinstance(value, Data) and POSITION in value.flow.marks:
        value = replace(
            value, flow=with_doubt_about_order(value.flow.marked(*order_marks(table.content.order)))
        )
    if table.content.rows and isinstance(value, Data) and value.flow.summarised:
        # A statistic of one group's rows, handed back to those rows, differs by group.
        groups = frozenset(row_filter.origin for row_filter in table.content.rows if row_filter.per_group)
        value = (
            Data(value.flow | Flow(derived=groups), dtype=value.dtype, name=value.name) if groups else value
        )
    is_aligned = not (table.content.built or flow_of(value).summarised)
    if isinstance(value, Data) and is_aligned and (chosen := membership(m, table, value)).own:
        # A column of only some rows leaves the others empty.
        value = Data(value.flow | chosen, dtype=value.dtype, name=value.name)
    if isinstance(value, Data) and value.name and UNLISTED in value.flow.marks and index is None:
        index = next(iter(find(m, table, UNLISTED_COLUMNS)), None) if value.name == name else None
    if not (m.schema.names.spelled(name) or is_unknown(name)):
        here, how = m.here, f"goes into `{name}` on line {m.line}"
        value = restamp(
            value, lambda origin: Origin(origin.attribute, here, how, True, origin.argument, stored_in=name)
        )
    if index is None:
        columns.append(Column(name, value))
    else:
        columns[index] = columns[index]._replace(name=name, value=value)
    m.journal.write(table, table.content.changed(columns=tuple(columns)))


def set_unknown_column(m: Machine, table: Table, value: Value) -> None:
    """Set a column whose name was not followed. It may be a new one, or take the place of any other."""
    value, columns = as_data(m.scalar(value)), list(table.columns)
    m.spend(len(columns))
    if value.flow.own and not m.schema.is_open:
        doubt = unfollowed(
            f"line {m.line} sets a column whose name can't be followed", Data(Flow(derived=value.flow.own))
        )
        columns = [one._replace(value=_with_doubt(one.value, doubt)) for one in columns]
    columns.append(Column(unnamed_column(len(columns)), value))
    m.journal.write(table, table.content.changed(columns=tuple(columns)))


def _with_doubt(value: Value, doubt: Data) -> Data:
    data = as_data(value)
    return Data(data.flow | doubt.flow, dtype=data.dtype, name=data.name, categories=data.categories)


def map_columns(m: Machine, table: Table, change: Callable[[Value], Value]) -> Table:
    m.spend(len(table.columns))
    return table.having([new_column((name, change(value), source)) for name, value, source in table.columns])


def filter_rows(table: Table, condition: Value) -> Table:
    mask = as_data(condition)
    origins = mask.flow.own | mask.flow.summarised
    filters = {RowFilter(origin, mask.term, GROUP in mask.flow.marks) for origin in origins if origin.chosen}
    if matched := mask.flow.matched:
        choice = Data(Flow(derived=matched, marks=mask.flow.marks))
        table = table.having(column._replace(value=_among(column.value, choice)) for column in table.columns)
    if PREDICTION in mask.flow.marks:
        # The rows that a model picks are its answer.
        table = table.having(column._replace(value=_as_learned(column.value)) for column in table.columns)
    return table.copy(rows=table.content.rows | filters)


def _as_learned(value: Value) -> Value:
    return replace(value, flow=value.flow.marked(LEARNED)) if isinstance(value, Data) else value


def _among(value: Value, choice: Data) -> Data:
    """Still people's own values, so that a second filter can match on them too."""
    narrowed = computed("among", value, choice)
    narrowed.flow = flow_of(value) | choice.flow
    return narrowed


def side_by_side(tables: Sequence[Table]) -> Table:
    columns = [column for table in tables for column in table.columns]
    if len(columns) > MAX_ITEMS:
        raise BudgetExceededError
    return tables[0].having(
        columns,
        selected=any(table.content.selected for table in tables),
        built=all(table.content.built for table in tables),
        rows=frozenset().union(*(table.content.rows for table in tables)),
    )
