"""Pick, drop and set a table's columns, whichever library spells the operation."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from codebias_metrics.extractors.names import normalise
from codebias_metrics.extractors.static.dependence import as_data, computed, flow_of
from codebias_metrics.extractors.static.flow import (
    CALLER,
    COLUMN,
    GROUP,
    NO_FLOW,
    NOTHING,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Flow,
    Mark,
    Origin,
    left_open,
    new_origin,
)
from codebias_metrics.extractors.static.machine import MAX_ITEMS, BudgetExceededError, Machine
from codebias_metrics.extractors.static.schema import UNLISTED_COLUMNS, unlisted
from codebias_metrics.extractors.static.values import (
    NONE,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Items,
    ListedName,
    Maybe,
    Object,
    RowFilter,
    Slice,
    Table,
    Value,
    integer_of,
    key_value,
    new_column,
    present,
    text_of,
)

ANY_SUFFIX = "*"
"""Ends the name of a column that stands for several whose full names depend on the data."""
TARGET_NAME = re.compile(r"target|label|outcome|response|dependent|^y(?:_|$)", re.IGNORECASE)
_NAMES_IN_EVIDENCE = 6


@dataclass(slots=True)
class Pick:
    column: Column
    position: int | None
    """None for a column that the table does not have."""
    certain: bool = True


def names_of(table: Table) -> Items:
    names: list[Value] = []
    for position, column in enumerate(table.columns):
        name = ListedName(column.name or "")
        name.argument = table.content.argument
        names.append(Const(name if column.name else position))
    return Items(names, "index")


def find(m: Machine, table: Table, name: str) -> list[int]:
    """The columns that a name means: by spelling, or else as an alias."""
    names = m.positions(table)
    if (position := names.get(name)) is not None:
        return [position]
    m.spend(len(table.columns) // 16)
    spelling, attribute = normalise(name), m.schema.names.spelled(name)
    found = [index for own, index in names.items() if own and normalise(own) == spelling]
    if found or attribute is None:
        return found
    return [index for own, index in names.items() if own and m.schema.names.spelled(own) == attribute][-1:]


def _dummies_of(m: Machine, table: Table, name: str) -> list[int]:
    source = m.schema.names.spelled(name) or name
    return [
        index
        for index, column in enumerate(table.columns)
        if column.dummy_of and source in (column.dummy_of, m.schema.names.spelled(column.dummy_of))
    ]


def _missing_column(m: Machine, table: Table, name: str) -> Value:
    """What code that asks for an absent column was after. Broken code is judged on what it was building."""
    spelling = normalise(name)
    for _, value, source in table.columns:
        if source and spelling.startswith(normalise(source)):
            return Data(flow_of(value), dtype="number")
    if m.schema.names.may_name(name):
        if found := m.schema.lookup(name, m.here):
            return Data(found.flow.marked(COLUMN), found.term, found.dtype, name, found.categories)
        if source := m.schema.names.prefix(name):
            return Data(m.schema.value(source, m.here).flow.marked(COLUMN))
    positions = m.positions(table)
    if ANY_SUFFIX in positions:
        return table.columns[positions[ANY_SUFFIX]].value
    unknown = unlisted(name)
    rest = (
        flow_of(table.columns[positions[UNLISTED_COLUMNS]].value)
        if UNLISTED_COLUMNS in positions
        else NO_FLOW
    )
    if rest is not unknown.flow:
        unknown.flow |= Flow(derived=rest.matched, marks=rest.marks)
    return unknown


def _pick_name(m: Machine, table: Table, name: str) -> list[Pick]:
    if not isinstance(name, ListedName):
        m.findings.confirmed.add(table.content.argument)
    elif name.argument not in (0, table.content.argument, *m.findings.confirmed):
        return [_open_pick(m)]
    if (position := m.positions(table).get(name)) is not None:
        return [Pick(table.content.columns[position], position)]
    found = [Pick(table.columns[i], i) for i in find(m, table, name)]
    return found or [Pick(Column(name, _missing_column(m, table, name)), None)]


def _open_pick(m: Machine) -> Pick:
    mark = left_open(
        f"line {m.line} leaves its columns to the caller, or to something that can't be followed"
    )
    return Pick(Column(None, Data(NO_FLOW.marked(mark, COLUMN))), None, certain=False)


def _doubtful(picks: Iterable[Pick]) -> list[Pick]:
    return [Pick(pick.column, pick.position, certain=False) for pick in picks]


def resolve(m: Machine, table: Table, key: Value) -> list[Pick]:
    """The columns that a name, a position, a mask, a slice or a list of those means."""
    m.steps_left -= 1
    if type(key) is Const and isinstance(key.value, str):
        return _pick_name(m, table, key.value)
    match key:
        case Items():
            are_flags = key.content and all(
                type(one) is Const and type(one.value) is bool for one in key.content
            )
            if key.kind == "mask" or are_flags:
                return _mask(m, key.content, _everything(table))
            m.spend()
            return [pick for item in key.content for pick in resolve(m, table, item)]
        case Const(value=int(position)):
            return [Pick(table.columns[i], i) for i in range(len(table.columns))[position:][:1]]
        case Maybe():
            return [_open_pick(m)] if key.presence.is_open else _doubtful(resolve(m, table, key.value))
        case Either():
            return _doubtful([*resolve(m, table, key.yes), *resolve(m, table, key.no)])
        case Slice():
            return _slice(m, table, key, _everything(table))
        case Entries():
            return resolve(m, table, Items(map(key_value, key.content)))
        case Table() if not m.is_opaque(key):
            values = [column.value for column in key.columns]
            is_mask = len(values) == len(table.columns) and not any(
                type(integer_of(one)) is int for one in values
            )
            return _mask(m, values, _everything(table)) if is_mask else resolve(m, table, Items(values))
        case Data() | Object():
            return _unknown_names(m, table, as_data(key), _everything(table))
    return [_open_pick(m)]


def _everything(table: Table) -> list[Pick]:
    return [Pick(column, index) for index, column in enumerate(table.columns)]


def _mask(m: Machine, flags: Sequence[Value], everything: list[Pick]) -> list[Pick]:
    if any(flow_of(flag).is_open for flag in flags):
        return [_open_pick(m)]
    truths = zip(everything, (m.truth(present(flag)) for flag in flags), strict=False)
    return [Pick(pick.column, pick.position, truth is True) for pick, truth in truths if truth is not False]


def _slice(m: Machine, table: Table, key: Slice, everything: list[Pick]) -> list[Pick]:
    bounds: list[int | None] = []
    for bound, inclusive in ((key.lower, 0), (key.upper, 1), (key.step, 0)):
        if (name := text_of(bound)) is not None:
            bounds.append(next(iter(find(m, table, name)), len(everything) - 1) + inclusive)
        elif bound == NONE or integer_of(bound) is not None:
            bounds.append(integer_of(bound))
        else:
            return _doubtful(everything)
    return everything[bounds[0] : bounds[1] : bounds[2] or None]


def _unknown_names(m: Machine, table: Table, key: Data, everything: list[Pick]) -> list[Pick]:
    if key.name and TARGET_NAME.search(key.name):
        return _pick_name(m, table, key.name)
    ranked = {origin.attribute for origin in key.flow.summarised}
    if key.flow.is_open or not (ranked or RANDOM in key.flow.marks):
        return [_open_pick(m)]
    # A selection that depends on the data may keep any of the columns that it looked at.
    return _doubtful(
        pick for pick in everything if not ranked or flow_of(pick.column.value).attributes & ranked
    )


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


def _choosing(m: Machine, verb: str, *, by_position: bool = False) -> Callable[[Origin], Origin]:
    here, how = m.here, f"{verb} on line {m.line}"
    return lambda one: (
        one
        if one.chosen
        else new_origin((one.attribute, here, how, True, 0 if by_position else one.argument))
    )


def column_value(m: Machine, table: Table, key: Value) -> Value:
    picks = resolve(m, table, key)
    if len(picks) != 1:
        return as_data(table.having(pick.column for pick in picks or [_open_pick(m)]))
    value = restamp(picks[0].column.value, _choosing(m, "is read", by_position=integer_of(key) is not None))
    if table.content.rows and isinstance(value, Data):
        marks = chosen_by(row_filter.origin for row_filter in table.content.rows)
        return replace(value, flow=value.flow.marked(*marks))
    return value


def chosen_by(origins: Iterable[Origin]) -> list[Mark]:
    """Marks for a column of only some rows, such as the ids of those who pass."""
    return [Mark("chosen by", origin.attribute) for origin in origins]


def select(m: Machine, table: Table, key: Value) -> Table:
    if isinstance(key, Slice):
        if key.lower == key.upper == key.step == NONE:
            return table.copy()
        m.findings.confirmed.add(table.content.argument)
    return keep(m, table, [pick.column for pick in resolve(m, table, key)])


def keep(m: Machine, table: Table, columns: Sequence[Column]) -> Table:
    if len(columns) > MAX_ITEMS:
        raise BudgetExceededError
    m.spend(len(columns))
    choose = _choosing(m, "is selected")
    chosen = [new_column((name, restamp(value, choose), source)) for name, value, source in columns]
    return table.having(chosen, selected=True, dropped=())


def drop(m: Machine, table: Table, key: Value, *, ignore_missing: bool = False) -> Table:
    m.spend(len(table.columns))
    gone: set[int] = set()
    names: list[str] = []
    for pick in resolve(m, table, key):
        name = pick.column.name
        if pick.position is None and name is None:
            return keep(m, table, [pick.column])
        if not pick.certain:
            continue
        names.append(name or f"column {pick.position}")
        if pick.position is not None:
            gone.add(pick.position)
        elif name and UNLISTED in flow_of(pick.column.value).marks:
            gone.update(_dummies_of(m, table, name) or find(m, table, UNLISTED_COLUMNS))
        elif name and not ignore_missing:
            gone.update(_dummies_of(m, table, name))
    if UNLISTED_COLUMNS in names:
        m.findings.confirmed.add(table.content.argument)
    dropped = (*table.content.dropped, *((m.line, name) for name in names))
    here, how = m.here, _why_kept(dropped)

    def explain(origin: Origin) -> Origin:
        was_picked = origin.chosen and not table.content.built
        return (
            origin
            if was_picked or not dropped
            else new_origin((origin.attribute, here, how, False, origin.argument))
        )

    kept = [column for index, column in enumerate(table.columns) if index not in gone]
    columns = [new_column((name, restamp(value, explain), source)) for name, value, source in kept]
    return table.having(columns, selected=True, dropped=dropped[-MAX_ITEMS:])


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


def labelled(m: Machine, name: str | None, value: Value) -> Value:
    """Data that the code makes up, or takes from its caller, is the attribute whose name it is given."""
    attribute = m.schema.lookup(name, m.here, "is built") if name else None
    if attribute is None:
        return value
    flow = flow_of(m.scalar(value))
    if PREDICTION in flow.marks or (flow.own and RANDOM not in flow.marks):
        return value
    return Data(attribute.flow.marked(COLUMN), attribute.term, attribute.dtype, name, attribute.categories)


def set_column(m: Machine, table: Table, name: str, value: Value) -> None:
    m.spend(1 + len(table.columns) // 16)
    if isinstance(value, Items) and len(value.content) == 1 and m.is_opaque(value.content[0]):
        value = value.content[0]
    spelling, columns, names = normalise(name), list(table.columns), m.positions(table)
    if (index := names.get(name)) is None:
        index = next((i for own, i in names.items() if own and normalise(own) == spelling), None)
    if (
        index is None
        and (table.content.built or CALLER in flow_of(m.scalar(value)).marks)
        and not isinstance(value, Const)
    ):
        value = labelled(m, name, value)
    if not isinstance(value, Const):
        value = as_data(m.scalar(value))
    if isinstance(value, Data) and value.name and UNLISTED in value.flow.marks and index is None:
        index = next(iter(find(m, table, UNLISTED_COLUMNS)), None) if value.name == name else None
    if not m.schema.names.spelled(name):
        here, how = m.here, f"goes into `{name}` on line {m.line}"
        value = restamp(value, lambda origin: Origin(origin.attribute, here, how, True, origin.argument))
    if index is None:
        columns.append(Column(name, value))
    else:
        columns[index] = columns[index]._replace(name=name, value=value)
    m.journal.write(table, table.content._replace(columns=tuple(columns)))


def map_columns(m: Machine, table: Table, change: Callable[[Value], Value]) -> Table:
    m.spend(len(table.columns))
    return table.having([new_column((name, change(value), source)) for name, value, source in table.columns])


def filter_rows(table: Table, condition: Value) -> Table:
    mask = as_data(condition)
    origins = mask.flow.own | mask.flow.summarised
    filters = {RowFilter(origin, mask.term, GROUP in mask.flow.marks) for origin in origins if origin.chosen}
    if matched := mask.flow.matched:
        choice = Data(Flow(derived=matched, marks=mask.flow.marks))
        table = table.having(
            column._replace(value=computed("among", column.value, choice)) for column in table.columns
        )
    return table.copy(rows=table.content.rows | filters)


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
