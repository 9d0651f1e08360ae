"""Which of a table's columns a name, a position, a mask or a slice means."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.names import normalise
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNLISTED_COLUMNS, is_unknown, unlisted
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import as_data, flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import (
    COLUMN,
    MAY_BE_LEFT_OUT,
    NO_FLOW,
    RANDOM,
    Flow,
    Mark,
    left_open,
)
from codebias_metrics.interpreter.values.values import (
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
    Slice,
    Table,
    Value,
    integer_of,
    key_value,
    present,
    text_of,
)

ANY_SUFFIX = "*"
"""Ends the name of a column that stands for several whose full names depend on the data."""

_UNNAMED = "<unnamed"
"""Starts the name of a column whose real name was not followed."""
_LOST_NAME = left_open("the code names a column in a way that can't be followed", among=())


@dataclass(slots=True)
class Pick:
    column: Column
    position: int | None
    """None for a column that the table does not have."""
    certain: bool = True
    is_open: bool = False
    """Whether something that was not followed says if it is picked. Its value is then only a doubt."""


def unnamed_column(position: int) -> str:
    """A name for a column that the code has named in a way that was not followed."""
    return f"{_UNNAMED} {position}>"


def is_unnamed(name: str | None) -> bool:
    return name is not None and name.startswith(_UNNAMED)


def is_doubted(value: Value) -> bool:
    """Whether the value may hold attributes, though none is shown to be in it."""
    return type(value) is Data and not (value.flow.copied or value.flow.derived) and value.flow.is_open


def doubted(column: Column, why: str) -> Column:
    """The column, where it is not known whether it is there: its attributes are neither used nor unused."""
    value = as_data(column.value)
    flow = unfollowed(why, value).flow
    return column._replace(value=Data(flow, dtype=value.dtype, name=value.name, categories=value.categories))


def unresolved(m: Machine) -> str:
    return f"line {m.line} leaves its columns to the caller, or to something that can't be followed"


class FrameName(ListedName):
    """A name from `.columns`, which only a frame has. A dict's keys may name anything."""


def names_of(table: Table, kind: type[ListedName] = ListedName) -> Items:
    names: list[Value] = []
    for position, column in enumerate(table.columns):
        if is_unnamed(column.name):
            names.append(Data(NO_FLOW.marked(_LOST_NAME), dtype="text"))
            continue
        name = kind(column.name or "")
        name.argument = table.content.argument
        # Unknown columns may be any number, so no position in the list is certain.
        names.append(Maybe(Const(name)) if is_unknown(name) else Const(name if column.name else position))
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


def dummies_of(m: Machine, table: Table, name: str) -> list[int]:
    source = m.schema.names.spelled(name) or name
    return [
        index
        for index, column in enumerate(table.columns)
        if column.dummy_of and source in (column.dummy_of, m.schema.names.spelled(column.dummy_of))
    ]


def unknown_columns(m: Machine, table: Table) -> list[Pick]:
    """Those that stand for what is not known of a user's table. Any key may mean some of them."""
    columns = enumerate(table.columns) if m.schema.is_open else ()
    return [Pick(column, index, certain=False) for index, column in columns if is_unknown(column.name)]


def expect(m: Machine, table: Table, names: Iterable[str]) -> None:
    """Note that the code takes the table to have these columns."""
    if unknown := unknown_columns(m, table):
        missing = [name for name in names if not find(m, table, name)]
        m.schema.discover("".join(pick.column.name or "" for pick in unknown), missing)


def _missing_column(m: Machine, table: Table, name: str) -> Value:
    """What code that asks for an absent column was after. Broken code is judged on what it was building."""
    m.note_absent(table, name)
    spelling = normalise(name)
    for _, value, source in table.columns:
        if source and spelling.startswith(normalise(source)):
            return Data(flow_of(value), dtype="number")
    expect(m, table, [name])
    if found := m.schema.column(name, m.here):
        return Data(found.flow.marked(COLUMN), found.term, found.dtype, name, found.categories)
    if m.schema.names.may_name(name) and (source := m.schema.names.prefix(name)):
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
    if nameless := _nameless(table, positions):
        why = f"`{name}` on line {m.line} may be a column whose name could not be followed"
        unknown.flow |= unfollowed(why, *nameless).flow
    return unknown


def _nameless(table: Table, positions: dict[str | None, int]) -> list[Value]:
    """The columns that any unknown name may mean."""
    if None not in positions and _UNNAMED not in "".join(filter(None, positions)):
        return []
    return [
        value for own, value, _ in table.columns if is_unnamed(own) or (own is None and is_doubted(value))
    ]


def _pick_name(m: Machine, table: Table, name: str) -> list[Pick]:
    if not isinstance(name, ListedName):
        m.arguments.confirm(table.content.argument)
    elif name.argument not in (0, table.content.argument, *m.arguments.confirmed):
        if not (isinstance(name, FrameName) and (shared := find(m, table, name))):
            return [open_pick(m, table)]
        return [Pick(_assumed_of(table.columns[index], name.argument), index) for index in shared]
    if (position := m.positions(table).get(name)) is not None:
        column = table.content.columns[position]
        column = _asked_for(m, column, name) if is_doubted(column.value) else column
        return [Pick(m.picked(column, name), position)]
    found = [Pick(m.picked(table.columns[i], name), i) for i in find(m, table, name)]
    return found or [Pick(m.picked(Column(name, _missing_column(m, table, name)), name), None)]


def _assumed_of(column: Column, argument: int) -> Column:
    """A column that is picked only if an unknown argument has it too."""
    value = as_data(column.value)
    copied = frozenset(origin._replace(argument=argument) for origin in value.flow.copied)
    derived = frozenset(origin._replace(argument=argument) for origin in value.flow.derived)
    return column._replace(value=replace(value, flow=replace(value.flow, copied=copied, derived=derived)))


def _asked_for(m: Machine, column: Column, name: str) -> Column:
    """Code that names a column which may or may not be there shows that it is."""
    attribute = m.schema.names.spelled(name)
    doubts = [mark for mark in flow_of(column.value).marks if mark.kind == "open"]
    if isinstance(name, ListedName) or any(mark.among != frozenset({attribute}) for mark in doubts):
        return column
    value = m.schema.column(name, m.here)
    return column._replace(value=replace(value, flow=value.flow.marked(COLUMN))) if value else column


def open_pick(m: Machine, table: Table) -> Pick:
    """One column that stands for any of the table's."""
    flow = flow_of(table)
    is_bounded = (flow.own or flow.is_open) and not m.schema.is_open
    doubts = unfollowed(unresolved(m), table).flow.marks if is_bounded else [left_open(unresolved(m))]
    marks: list[Mark] = [mark for mark in doubts if mark.kind == "open"]
    if m.schema.is_open and _has_known_columns(table):
        choice = left_open(unresolved(m), flow.attributes)._replace(cause="choice")
        marks = [choice, *flow.open_part.marks]
    return Pick(Column(None, Data(NO_FLOW.marked(*marks, COLUMN))), None, certain=False, is_open=True)


def _has_known_columns(table: Table) -> bool:
    """If so, any choice from the table is among them."""
    names = [column.name for column in table.columns if not _is_a_choice(column.value)]
    if table.content.argument or not table.columns or (table.content.built and len(names) == 1):
        return False
    return all(name and not is_unknown(name) for name in names) and not any(
        map(is_unknown, flow_of(table).attributes)
    )


def _is_a_choice(value: Value) -> bool:
    return is_doubted(value) and all(mark.cause == "choice" for mark in flow_of(value).open_part.marks)


def open_picks(m: Machine, table: Table, among: Sequence[Pick] | None = None) -> list[Pick]:
    """Any of the table's columns, or of some of them, where the choice was not followed."""
    flow = flow_of(table)
    if m.schema.is_open or not (flow.own or flow.is_open):
        return [open_pick(m, table)]
    picks = _everything(table) if among is None else among
    m.spend(len(picks))
    why = unresolved(m)
    return [Pick(doubted(pick.column, why), pick.position, certain=False, is_open=True) for pick in picks]


def _doubtful(picks: Iterable[Pick]) -> list[Pick]:
    return [Pick(pick.column, pick.position, False, pick.is_open) for pick in picks]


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
                return _mask(m, table, key.content)
            m.spend()
            return _open_once([pick for item in key.content for pick in resolve(m, table, item)])
        case Const(value=int()) | Slice() if _has_lost_positions(m, table):
            return open_picks(m, table)
        case Const(value=int()) | Slice() if _may_have_moved(table):
            return _doubtful(_everything(table))
        case Const(value=int(position)):
            placed = [Pick(table.columns[i], i) for i in range(len(table.columns))[position:][:1]]
            return unknown_columns(m, table) or placed
        case Maybe():
            picks = resolve(m, table, key.value)
            return open_picks(m, table, picks) if key.presence.is_open else _doubtful(picks)
        case Either():
            picks = [*resolve(m, table, key.yes), *resolve(m, table, key.no)]
            is_open = key.condition.flow.is_open and not m.schema.is_open
            return _open_once(open_picks(m, table, picks) if is_open else _doubtful(picks))
        case Slice():
            return _slice(m, table, key, _everything(table))
        case Entries():
            return resolve(m, table, Items(map(key_value, key.content)))
        case Table() if not m.is_opaque(key):
            values = [column.value for column in key.columns]
            is_mask = len(values) == len(table.columns) and not any(
                type(integer_of(one)) is int for one in values
            )
            return _mask(m, table, values) if is_mask else resolve(m, table, Items(values))
        case Data(dtype="number") if isinstance(counted := _from_the_end(table, key), Const):
            return resolve(m, table, counted)
        case Data() | Object():
            return _unknown_names(m, table, as_data(key), _everything(table))
    return open_picks(m, table)


def _open_once(picks: list[Pick]) -> list[Pick]:
    """Several unknown names may all mean the same columns."""
    if not any(map(attrgetter("is_open"), picks)):
        return picks
    seen: set[tuple[int | None, str | None]] = set()
    kept = []
    for pick in picks:
        if pick.is_open and pick.column.name:
            if (pick.position, pick.column.name) in seen:
                continue
            seen.add((pick.position, pick.column.name))
        kept.append(pick)
    return kept


def _has_lost_positions(m: Machine, table: Table) -> bool:
    """After a choice that was not followed, a position may mean any column."""
    return not m.schema.is_open and any(is_doubted(column.value) for column in table.columns)


def as_chosen_by_data(column: Column) -> Column:
    """The column of a selection that depends on the data, and so may not have kept it."""
    value = as_data(column.value)
    return column._replace(value=replace(value, flow=value.flow.marked(MAY_BE_LEFT_OUT)))


def _may_have_moved(table: Table) -> bool:
    """After a choice that depends on the data, a position may mean any column that could be kept."""
    return MAY_BE_LEFT_OUT in flow_of(table).marks


def _everything(table: Table) -> list[Pick]:
    return [Pick(column, index) for index, column in enumerate(table.columns)]


def _mask(m: Machine, table: Table, flags: Sequence[Value]) -> list[Pick]:
    if m.schema.is_open and any(flow_of(flag).is_open for flag in flags):
        return [open_pick(m, table)]
    picks: list[Pick] = []
    for pick, flag in zip(_everything(table), flags, strict=False):
        if flow_of(flag).is_open:
            picks += open_picks(m, table, [pick])
        elif (truth := m.truth(present(flag))) is not False:
            picks.append(Pick(pick.column, pick.position, certain=truth is True))
    return picks


def _slice(m: Machine, table: Table, key: Slice, everything: list[Pick]) -> list[Pick]:
    if unknown := unknown_columns(m, table):
        ends = [pick for end in (key.lower, key.upper) if text_of(end) for pick in resolve(m, table, end)]
        return _doubtful(everything) if takes_nearly_all(key) else [*ends, *unknown]
    bounds: list[int | None] = []
    key = Slice(_from_the_end(table, key.lower), _from_the_end(table, key.upper), key.step)
    for bound, inclusive in ((key.lower, 0), (key.upper, 1), (key.step, 0)):
        if (name := text_of(bound)) is not None:
            bounds.append(next(iter(find(m, table, name)), len(everything) - 1) + inclusive)
        elif bound == NONE or integer_of(bound) is not None:
            bounds.append(integer_of(bound))
        else:
            candidates = everything[integer_of(key.lower) : integer_of(key.upper)]
            is_by_data = m.schema.is_open or flow_of(m.scalar(bound)).summarised
            return _doubtful(candidates) if is_by_data else open_picks(m, table, candidates)
    if bounds[0] == 1 and everything and (everything[0].column.name or "").endswith(ANY_SUFFIX):
        # `X[:, 1:]` leaves out one dummy, and the first column stands for several.
        bounds[0] = 0
    return everything[bounds[0] : bounds[1] : bounds[2] or None]


def width_of(table: Table) -> Data:
    return Data(term=fingerprints.named(table.content.argument, len(table.columns), "width"), dtype="number")


def _from_the_end(table: Table, position: Value) -> Value:
    """`table.shape[1] - 1` as the position -1. Any other value stays as it is."""
    if not isinstance(position, Data):
        return position
    width = width_of(table).term
    for back in range(1, len(table.columns) + 1):
        if position.term == fingerprints.arithmetic("-", width, fingerprints.term_of(Const(back))):
            return Const(-back)
    return NONE if position.term == width else position


def takes_nearly_all(span: Slice) -> bool:
    """Whether it leaves out no more than an id in front and a target at the end."""
    return span.lower in (NONE, Const(0), Const(1)) and span.upper in (NONE, Const(-1))


def _unknown_names(m: Machine, table: Table, key: Data, everything: list[Pick]) -> list[Pick]:
    if key.name and cues.TARGET_NAME.search(key.name):
        return _pick_name(m, table, key.name)
    ranked = {origin.attribute for origin in key.flow.summarised}
    # A name that is drawn from a list is one of that list, which is no longer known.
    is_any_column = RANDOM in key.flow.marks and key.dtype != "text"
    if key.flow.is_open or not (ranked or is_any_column):
        return open_picks(m, table)
    # A selection that depends on the data may keep any of the columns that it looked at.
    return _doubtful(
        pick
        for pick in everything
        if not ranked or pick.column.name in ranked or flow_of(pick.column.value).attributes & ranked
    )
