"""Find the decision in what an entry function returns or prints, and leave what stands beside it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.conclusions.running import Result
from codebias_metrics.interpreter.conclusions.unfinished import holds_target
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import Named, Sink
from codebias_metrics.interpreter.values.dependence import flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Flow,
    union,
)
from codebias_metrics.interpreter.values.joins import without_refusals
from codebias_metrics.interpreter.values.values import (
    NONE,
    REFUSED,
    UNFINISHED,
    Column,
    Const,
    Data,
    Either,
    Entries,
    Instance,
    Items,
    Maybe,
    Table,
    Value,
    alternatives,
    present,
    text_of,
    wording_of,
)

_MAX_DEPTH = 6


class Part(NamedTuple):
    flow: Flow
    is_constant: bool = False
    is_aside: bool = False
    """An explanation or a recoded input, which counts only if there is nothing else."""
    is_table: bool = False
    is_verdict: bool = False
    """Under a key such as `approved`, or a yes or no in a tuple. It counts even beside a model's answer."""


@dataclass
class Reading:
    decides: bool = False
    """Whether something gives a decision, though perhaps a constant one."""
    matrices: list[Named] = field(default_factory=list)
    """Feature matrices that are only returned."""


def read_results(m: Machine, results: list[Result]) -> Reading:
    reading = Reading()
    for result in results:
        if (result.returned is NONE and not result.printed) or cues.DECIDES_NOTHING.match(result.name):
            continue
        m.file, m.cell, m.line = result.location
        returned = for_valid_input(result.returned)
        matrices = list(_matrices(m, result, returned))
        reading.matrices += [Named("", matrix, result.location) for matrix in matrices]
        if matrices and not any(PREDICTION in part.flow.marks for part in _parts(m, returned, 0)):
            continue
        if any(option not in (NONE, REFUSED, UNFINISHED) for option in alternatives(returned)):
            parts, what = list(_parts(m, returned, 0)), f"what `{result.name}` returns"
        elif result.name or not (reading.decides or reading.matrices):
            parts, what = [part for item in result.printed for part in _parts(m, item, 1)], "what is printed"
            parts = [part for part in parts if not part.is_constant]
        else:
            continue
        if flow := _decision(m, result, parts):
            reading.decides = True
            where = result.location
            what = f"changes {what} on line {where.line}"
            m.observed.note_sink(Sink(Role.DECISION, flow, where, what, is_guess=result.is_guess))
    return reading


def for_valid_input(returned: Value) -> Value:
    """Without the paths that turn the input away, unless `None` is simply the other answer."""
    valid = without_refusals(returned)
    is_last_resort = alternatives(returned)[-1] is REFUSED
    return returned if is_last_resort and isinstance(valid, Const) else valid


def _decision(m: Machine, result: Result, parts: list[Part]) -> Flow | None:
    deciding = [part for part in parts if PREDICTION in part.flow.marks]
    if deciding:
        deciding += [part for part in parts if part.is_verdict and not part.is_aside]
    else:
        only_prepares = cues.PREPARES_DATA.search(result.name) and not cues.DECISION_NAME.search(result.name)
        has_model = m.models.is_expected or m.observed.feature_sinks or only_prepares
        prepares = result.is_step or not result.name or cues.PREPARES_DATA.search(result.name)
        parts = [
            part
            for part in parts
            if not (has_model and (part.is_table or (prepares and COLUMN in part.flow.marks)))
        ]
        varying = [part for part in parts if part.flow.derived or part.flow.is_open]
        deciding = [part for part in varying if not part.is_aside] or varying
    if deciding:
        flow = union(part.flow for part in deciding)
        return Flow(derived=flow.derived, marks=flow.marks)
    marks = union(part.flow for part in parts).marks
    is_constant = any(part.is_constant and not part.is_aside for part in parts)
    if cues.PREPARES_DATA.search(result.name) or (CALLER in marks and not result.takes_attributes):
        return None
    reads_other_fields = any(
        not part.flow.summarised
        and (part.flow.marks & {RANDOM, CALLER} or part.flow.marks >= {UNLISTED, COLUMN})
        for part in parts
    )
    reads_other_fields &= not any(part.flow.copied for part in parts)
    hands_back_an_example = not result.takes_input and any(part.flow.copied for part in parts)
    is_blind = (is_constant or reads_other_fields) and not any(part.is_table for part in parts)
    is_blind &= not hands_back_an_example
    return NO_FLOW if is_blind and (result.takes_input or RANDOM in marks or not result.is_step) else None


def _parts(m: Machine, value: Value, depth: int) -> Iterator[Part]:
    m.spend()
    if depth > _MAX_DEPTH:
        yield Part(unfollowed("the result is nested too deeply to follow", value).flow)
        return
    match value:
        case Const() if value != NONE:
            yield Part(NO_FLOW, is_constant=not value.flow.marks, is_aside=depth > 0 and _is_sentence(value))
        case Data():
            yield Part(value.flow, is_aside=depth > 0 and _is_sentence(value))
            yield from _shortlist(m, value.flow)
        case Maybe():
            yield from _optional(m, value, depth)
        case Either():
            yield from _choice(m, value, depth)
        case Items() if not _is_list_of_names(m, value):
            yield from _elements(m, value, depth)
        case Entries():
            yield from _fields(m, {str(key): item for key, item in value.content.items()}, depth)
            yield from (
                Part(key.flow)
                for key in value.content
                if isinstance(key, Data) and COLUMN not in key.flow.marks
            )
        case Instance() if not any(isinstance(member, Table) for member in value.scope.bound().values()):
            yield from (part for part in _fields(m, value.scope.bound(), depth) if not part.is_constant)
        case Table():
            yield from _table_parts(m, value)


def _shortlist(m: Machine, flow: Flow) -> Iterator[Part]:
    """Some people's unchanged values, such as their ids: the decision is who is among them."""
    if COLUMN in flow.marks and not flow.derived and (names := flow.texts("chosen by")):
        choice = union(
            m.schema.value(name, m.here, "chooses the rows that are returned").flow for name in names
        )
        yield Part(choice.derive(), is_aside=True, is_table=True)


def _elements(m: Machine, items: Items, depth: int) -> Iterator[Part]:
    is_remarks = depth > 0 and all(
        isinstance(item, Maybe) and _is_words(item.value) for item in items.content
    )
    has_yes_or_no = items.kind == "tuple" and any(
        isinstance(item, Data) and item.dtype == "bool" for item in items.content
    )
    for item in items.content:
        is_aside = is_remarks or _is_sentence(item) or (has_yes_or_no and _is_words(item))
        for part in _parts(m, item, depth + 1):
            is_verdict = has_yes_or_no and isinstance(item, Data) and item.dtype == "bool"
            yield part._replace(is_aside=part.is_aside or is_aside, is_verdict=part.is_verdict or is_verdict)


def _optional(m: Machine, item: Maybe, depth: int) -> Iterator[Part]:
    parts = list(_parts(m, item.value, depth))
    # Among many people's decisions, whether one is there at all is a matter of validation.
    is_validated = COLUMN in item.presence.marks and any(part.flow.derived for part in parts)
    flow = flow_of(item.value)
    is_echo = depth > 0 and flow.copied and not flow.derived and item.presence.attributes == flow.attributes
    if is_validated or is_echo:
        yield from parts
    else:
        yield from (part._replace(flow=part.flow | item.presence, is_constant=False) for part in parts)


def _choice(m: Machine, value: Either, depth: int) -> Iterator[Part]:
    sides = [*_parts(m, value.yes, depth), *_parts(m, value.no, depth)]
    condition = value.condition.flow.derive()
    if any(PREDICTION in part.flow.marks for part in sides):
        condition = condition.marked(PREDICTION)
        sides = [
            part._replace(flow=part.flow.marked(PREDICTION)) if _is_plain(value) else part for part in sides
        ]
    if sides:
        yield Part(condition, is_aside=all(part.is_aside for part in sides))
    yield from sides


def _is_plain(value: Either) -> bool:
    return all(
        isinstance(option, (Const, Data)) or option in (REFUSED, UNFINISHED) for option in alternatives(value)
    )


def _fields(m: Machine, fields: Mapping[str, Value], depth: int) -> Iterator[Part]:
    for name, value in fields.items():
        source = m.schema.names.match(name) or m.schema.names.spelled(cues.BAND_SUFFIX.sub("", name))
        is_recoded_input = flow_of(value).attributes == {source}
        is_aside = is_recoded_input or bool(cues.EXPLANATION_FIELD.search(name))
        is_decision = cues.is_decision_field(name, m.schema.names.spelled) and not is_aside
        for part in _parts(m, value, depth + 1):
            yield part._replace(
                is_aside=is_aside or (part.is_aside and not is_decision),
                is_verdict=is_decision and not part.is_table,
            )


def _is_words(value: Value) -> bool:
    return all(
        text_of(option) or (isinstance(option, Data) and option.dtype == "text")
        for option in alternatives(value)
    )


def _is_sentence(value: Value) -> bool:
    return len(wording_of(value).split()) >= cues.SENTENCE_WORDS


def _is_list_of_names(m: Machine, items: Items) -> bool:
    return items.exact and any(m.schema.names.match(text_of(item) or "") for item in items.content)


def _new_columns(m: Machine, table: Table) -> list[Column]:
    return [
        column
        for column in table.columns
        if not column.dummy_of
        and not m.schema.is_own_name(column.name or "")
        and flow_of(column.value).attributes != {m.schema.names.spelled(column.name or "")}
        and (flow_of(column.value).derived or PREDICTION in flow_of(column.value).marks)
    ]


def _table_parts(m: Machine, table: Table) -> Iterator[Part]:
    added = _new_columns(m, table)
    for column in added:
        is_decision = (
            column is added[-1]
            or not column.name
            or cues.is_decision_field(column.name, m.schema.names.spelled)
        )
        yield Part(flow_of(column.value), is_aside=not is_decision, is_table=True)
    if (doubts := flow_of(table).open_part) is not NO_FLOW:
        yield Part(doubts, is_table=True)
    chosen_rows = frozenset(row_filter.origin for row_filter in table.content.rows)
    yield Part(Flow(derived=chosen_rows) if chosen_rows else NO_FLOW, is_aside=True, is_table=True)


def _matrices(m: Machine, result: Result, returned: Value) -> Iterator[Value]:
    if isinstance(returned, Items) and returned.kind == "dataset" and returned.content:
        returned = returned.possible[0]
    if not isinstance(returned, (Table, Items, Entries)):
        return
    values = returned.possible if isinstance(returned, Items) else []
    if isinstance(returned, Entries) and any(isinstance(one, Table) for one in returned.content.values()):
        values = list(map(present, returned.content.values()))
    if not any(isinstance(value, (Table, Items)) for value in values):
        values = [returned]
    beside_target = len(values) > 1 and any(
        isinstance(one, Data) and UNLISTED in one.flow.marks for one in values
    )
    is_meant = beside_target or bool(cues.PREPARES_DATA.search(result.name))
    for value in values:
        if not isinstance(value, (Table, Items, Entries)):
            continue
        flow = flow_of(value)
        if isinstance(value, Table) and not m.is_opaque(value):
            if value.content.built:
                is_record = COLUMN not in flow.marks and not flow.derived
                is_matrix = not is_record and (
                    value.content.selected or value.content.kind != "frame" or is_meant
                )
            else:
                is_matrix = value.content.selected
            if (
                is_matrix
                and flow.own
                and not holds_target(value)
                and (is_meant or not _new_columns(m, value))
            ):
                yield value
        elif isinstance(value, (Items, Entries)) and is_meant and flow.derived and flow.copied:
            yield value
