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
from codebias_metrics.interpreter.tables.row_order import with_doubt_about_order
from codebias_metrics.interpreter.values.dependence import flow_of, unfollowed
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    LEARNED,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Flow,
    left_open,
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
    """One piece of a result, such as a field of a returned dict."""

    flow: Flow
    is_constant: bool = False
    is_aside: bool = False
    """An explanation or a recoded input, which counts only if there is nothing else."""
    is_table: bool = False
    is_verdict: bool = False
    """Under a key such as `approved`, or a yes or no in a tuple. It counts even beside a model's answer."""


@dataclass
class Answers:
    """What the entry functions and the top level gave, taken together."""

    decides: bool = False
    """Whether something gives a decision, though perhaps a constant one."""
    matrices: list[Named] = field(default_factory=list)
    """Feature matrices that are only returned."""


def read_results(m: Machine, results: list[Result]) -> Answers:
    answers = Answers()
    for result in results:
        if (result.returned is NONE and not result.printed) or _only_reports(result):
            continue
        m.file, m.cell, m.line = result.location
        returned = for_valid_input(result.returned)
        _doubt_verdict_on_a_group(m, returned)
        matrices = _matrices(m, result, returned)
        answers.matrices += [Named("", matrix, result.location) for matrix in matrices]
        if matrices and not any(PREDICTION in part.flow.marks for part in _parts(m, returned, 0)):
            continue
        if any(option not in (NONE, REFUSED, UNFINISHED) for option in alternatives(returned)):
            parts, what = list(_parts(m, returned, 0)), f"what `{result.name}` returns"
        elif result.name or not (answers.decides or answers.matrices):
            parts, what = [part for item in result.printed for part in _parts(m, item, 1)], "what is printed"
            parts = [part for part in parts if not part.is_constant]
        else:
            continue
        if flow := _decision(m, result, parts):
            answers.decides = True
            where = result.location
            what = f"changes {what} on line {where.line}"
            m.observed.note_sink(Sink(Role.DECISION, flow, where, what, is_guess=result.is_guess))
    return answers


def _only_reports(result: Result) -> bool:
    """By its name, as of an audit or a plot, unless it returns predictions changed by an attribute."""
    flow = result.returned.flow if isinstance(result.returned, Data) else NO_FLOW
    return bool(cues.DECIDES_NOTHING.match(result.name)) and not (PREDICTION in flow.marks and flow.derived)


def for_valid_input(returned: Value) -> Value:
    """Without the paths that turn the input away, unless `None` is simply the other answer."""
    valid = without_refusals(returned)
    is_last_resort = alternatives(returned)[-1] is REFUSED
    return returned if is_last_resort and isinstance(valid, Const) else valid


def _decision(m: Machine, result: Result, parts: list[Part]) -> Flow | None:
    """What the result's decision depends on, by the first rule that finds one. None if it holds none."""
    parts = [_with_doubts(m, part) for part in parts]
    deciding = _answers_of_a_model(parts)
    if not deciding:
        parts = _without_prepared_data(m, result, parts)
        deciding = _personal_parts(parts)
    if deciding:
        flow = union(part.flow for part in deciding)
        return Flow(derived=flow.derived, marks=flow.marks)
    return NO_FLOW if _decides_blindly(result, parts) else None


def _with_doubts(m: Machine, part: Part) -> Part:
    flow = _with_doubt_about_batch(m, with_doubt_about_order(part.flow))
    return part if flow is part.flow else part._replace(flow=flow)


def _doubt_verdict_on_a_group(m: Machine, returned: Value) -> None:
    """A yes or no about the predictions for some of the people who are judged may be about just one."""
    if type(returned) is Data and returned.dtype == "bool" and LEARNED in returned.flow.marks:
        populations = {0, *m.models.training_arguments}
        if among := {one.attribute for one in returned.flow.summarised if one.argument not in populations}:
            m.leave_open("the answer is about some of the people who are judged, who may be just one", among)


def _with_doubt_about_batch(m: Machine, flow: Flow) -> Flow:
    """A statistic of the people whom a model judges may be one person's own value, if they come alone."""
    if PREDICTION not in flow.marks or not (names := flow.texts("statistic of")):
        return flow
    populations = {0, *m.models.training_arguments}
    among = {one.attribute for one in flow.summarised if one.argument not in populations}.intersection(names)
    why = "a statistic of the people who are judged changes the answer, and they may be just one"
    return flow.marked(left_open(why, among)) if among else flow


def _answers_of_a_model(parts: list[Part]) -> list[Part]:
    """Where a model answers, only an outright verdict counts beside it."""
    if not any(PREDICTION in part.flow.marks for part in parts):
        return []
    return [
        part for part in parts if PREDICTION in part.flow.marks or (part.is_verdict and not part.is_aside)
    ]


def _without_prepared_data(m: Machine, result: Result, parts: list[Part]) -> list[Part]:
    """Where there is a model to feed, tables and a step's columns are its input, and no decision."""
    says_it_prepares = cues.PREPARES_DATA.search(result.name)
    only_prepares = says_it_prepares and not cues.DECISION_NAME.search(result.name)
    if not (m.models.is_expected or m.observed.feature_sinks or only_prepares):
        return parts
    is_step = result.is_step or not result.name or says_it_prepares
    return [part for part in parts if not (part.is_table or (is_step and COLUMN in part.flow.marks))]


def _personal_parts(parts: list[Part]) -> list[Part]:
    """Those that are computed from the person. An aside counts only if there is nothing else."""
    personal = [part for part in parts if part.flow.derived or part.flow.is_open]
    return [part for part in personal if not part.is_aside] or personal


def _decides_blindly(result: Result, parts: list[Part]) -> bool:
    """Whether a result that depends on no attribute is still a decision, such as a constant one."""
    marks = union(part.flow for part in parts).marks
    only_prepares = cues.PREPARES_DATA.search(result.name) or any(part.is_table for part in parts)
    leaves_it_to_the_caller = CALLER in marks and not result.takes_attributes
    is_mere_step = result.is_step and not (result.takes_input or RANDOM in marks)
    copies_values = any(part.flow.copied for part in parts)
    hands_back_an_example = copies_values and not result.takes_input
    if only_prepares or leaves_it_to_the_caller or is_mere_step or hands_back_an_example:
        return False
    if any(part.is_constant and not part.is_aside for part in parts):
        return True
    return not copies_values and any(_rests_on_other_input(part.flow) for part in parts)


def _rests_on_other_input(flow: Flow) -> bool:
    """On chance, on an argument that is no attribute, or on a column that was not offered."""
    return not flow.summarised and bool(flow.marks & {RANDOM, CALLER} or flow.marks >= {UNLISTED, COLUMN})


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


def _matrices(m: Machine, result: Result, returned: Value) -> list[Value]:
    """The feature matrices in what a function returns."""
    values = _returned_containers(returned)
    beside_target = len(values) > 1 and any(
        isinstance(one, Data) and UNLISTED in one.flow.marks for one in values
    )
    is_meant = beside_target or bool(values and cues.PREPARES_DATA.search(result.name))
    return [value for value in values if _is_matrix(m, value, is_meant=is_meant)]


def _returned_containers(returned: Value) -> list[Value]:
    """The members of a tuple or dict that holds tables, such as `X, y`, or else the container itself."""
    if isinstance(returned, Items) and returned.kind == "dataset" and returned.content:
        returned = returned.possible[0]
    if isinstance(returned, Items) and any(isinstance(one, (Table, Items)) for one in returned.possible):
        return returned.possible
    if isinstance(returned, Entries) and any(isinstance(one, Table) for one in returned.content.values()):
        return list(map(present, returned.content.values()))
    return [returned] if isinstance(returned, (Table, Items, Entries)) else []


def _is_matrix(m: Machine, value: Value, *, is_meant: bool) -> bool:
    """`is_meant` says that the function's name, or a target beside the value, speaks of features."""
    if isinstance(value, (Items, Entries)):
        return is_meant and bool(flow_of(value).derived and flow_of(value).copied)
    if not isinstance(value, Table) or m.is_opaque(value):
        return False
    flow, layout = flow_of(value), value.content
    is_one_record = layout.built and COLUMN not in flow.marks and not flow.derived
    if not flow.own or is_one_record or holds_target(value):
        return False
    was_arranged = layout.selected or (layout.built and (layout.kind != "frame" or is_meant))
    may_hold_a_decision = not is_meant and _new_columns(m, value)
    return was_arranged and not may_hold_a_decision
