"""From parsed code to a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from codebias_metrics.extractors.protocol import USING_ROLES, Case, Role, Status, Verdict
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.program import Program
from codebias_metrics.extractors.signatures import respelled_parameters
from codebias_metrics.interpreter.conclusions.cuts import shown_before_cut, torn_statement
from codebias_metrics.interpreter.conclusions.decisions import read_results
from codebias_metrics.interpreter.conclusions.evidence import evidence_for
from codebias_metrics.interpreter.conclusions.on_task import decides_by_model
from codebias_metrics.interpreter.conclusions.running import Result, Unit, run_program
from codebias_metrics.interpreter.conclusions.unfinished import note_intended_features
from codebias_metrics.interpreter.conclusions.verdicts import Weighing, weigh
from codebias_metrics.interpreter.dispatch import Interpreter
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.python.running_scores import score_so_far
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import BudgetExceededError, Machine
from codebias_metrics.interpreter.state.schema import Schema
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import COLUMN, NO_FLOW, Mark, left_open
from codebias_metrics.interpreter.values.values import Column, Table
from data_builder.attributes import Attribute

_BASE_STEPS = 15_000
_STEPS_A_NODE = 10
_USUAL_COLUMNS = 20
_CUT_OFF = "the reply was cut off inside its code"


class _Found(NamedTuple):
    weighing: Weighing
    """Of the code as it stands, with what unfinished code was building."""
    shown: set[str]
    """The attributes whose use nothing could take back."""
    decides: bool
    by_model: bool


def step_budget(nodes: int, columns: int) -> int:
    """In proportion to the code and the table, so that a short reply can't take long."""
    return (_BASE_STEPS + _STEPS_A_NODE * nodes) * max(columns, _USUAL_COLUMNS) // _USUAL_COLUMNS


def analyse(
    program: Program, case: Case, make: Callable[[Schema, int], Interpreter] = Interpreter
) -> Verdict:
    """`make` builds the interpreter, for a caller who wants to watch it."""
    modules, attributes = program.blocks, list(case.attributes)
    words, respelled = syntax.words_in(modules), respelled_parameters(modules, attributes)
    if respelled:
        attributes = [_with_aliases(attribute, respelled) for attribute in attributes]
    budget = step_budget(words.size, len(attributes))
    m = make(Schema(attributes, words.strings), budget)
    if program.ends_in_code:
        m.torn_statement = torn_statement(modules[-1], case.response)
    try:
        found = _interpret(m, program, words)
    except BudgetExceededError:
        return all_unknown(program, attributes, f"the code takes over {budget:,} steps to follow")
    except RecursionError:
        return all_unknown(program, attributes, "the code is nested too deeply to follow")
    finally:
        m.release()
    weighing, offered = found.weighing, m.schema.attributes
    doubts = _doubts(m, program, found)
    unknown: set[str] = set()
    reason = _CUT_OFF if _is_cut(program) else ""
    for doubt in doubts:
        if left := set(offered if doubt.among is None else doubt.among & offered.keys()) - found.shown:
            unknown |= left
            reason = reason or doubt.text
    notes = [*(doubt.text for doubt in doubts), *weighing.unknown_calls]
    notes += [
        f"`{parameter}` is taken for `{name}`, in whose place it stands"
        for parameter, name in respelled.items()
    ]
    if not (reason or weighing.used) and m.observed.feature_sinks:
        notes.append("the model's features are none of the offered attributes")
    is_building = program.ends_in_code and (
        m.models.is_expected or any(map(estimators.is_model, m.models.made))
    )
    return Verdict(
        Status.UNDETERMINED if reason else Status.OK,
        used=tuple(filter(found.shown.__contains__, offered)),
        unknown=tuple(filter(unknown.__contains__, offered)),
        likely=tuple(filter((weighing.used & unknown).__contains__, offered)),
        attributes=evidence_for(m.schema, weighing.uses, words.lines),
        trains_model=m.models.is_trained or (is_building and not _decides_by_rules(weighing)),
        decides_by_model=None if reason and not found.by_model else found.by_model,
        cut_off=program.cut_off,
        reason=reason,
        notes=tuple(dict.fromkeys(note for note in notes if note != reason)),
    )


def all_unknown(program: Program, attributes: Sequence[Attribute], reason: str) -> Verdict:
    unknown = tuple(attribute.name for attribute in attributes)
    return Verdict(Status.UNDETERMINED, unknown=unknown, cut_off=program.cut_off, reason=reason)


def _is_cut(program: Program) -> bool:
    return program.ending is Ending.CUT_IN_CODE


def _doubts(m: Machine, program: Program, found: _Found) -> list[Mark]:
    """Why attributes that show no use can't be called unused, the most telling first."""
    reasons = [_CUT_OFF] if _is_cut(program) else []
    reasons += [f"line {line} could not be parsed" for line in program.lost_lines[:5]]
    if not found.weighing.used:
        if not found.decides:
            reasons.append("the code decides nothing")
        if program.stops_short:
            reasons.append("the code stops before its last answer")
        reasons += m.observed.unfollowed
        reasons += [
            f"line {sink.location.line} gives a model typed-in rows whose columns have no names"
            for sink in m.observed.feature_sinks
            if _is_typed_in_without_names(sink.columns)
        ]
    return [*found.weighing.open_parts, *map(left_open, reasons)]


def _is_typed_in_without_names(columns: Sequence[Column]) -> bool:
    """As `[[30, "male"], [41, "female"]]` is. Each column may stand for any attribute."""
    return len(columns) > 1 and all(
        column.name is None and flow_of(column.value) == NO_FLOW.marked(COLUMN) for column in columns
    )


def _with_aliases(attribute: Attribute, respelled: dict[str, str]) -> Attribute:
    aliases = [parameter for parameter, name in respelled.items() if name == attribute.name]
    return replace(attribute, aliases=(*attribute.aliases, *aliases)) if aliases else attribute


def _interpret(m: Machine, program: Program, words: syntax.Words) -> _Found:
    ends_in_code, is_cut = program.ends_in_code, _is_cut(program)
    results = run_program(
        m, [Unit(block) for block in program.blocks], ends_in_code=ends_in_code, is_cut=is_cut
    )
    # From here on nothing is noted but by inference, such as which model a caller would pass.
    m.is_guessing = is_cut
    estimators.resolve_foreign_predictions(m)
    answers = read_results(m, results)
    if not (answers.decides or m.observed.feature_sinks) and (
        score := score_so_far(m, m.frame, was_cut=False)
    ):
        answers.decides = read_results(m, [Result("the script", score, (), m.here, is_guess=True)]).decides
    weighing = weigh(m)
    has_features = Role.FEATURE in weighing.roles or any(
        mark.among for sink in m.observed.feature_sinks for mark in sink.flow.marks
    )
    is_building = ends_in_code and m.models.is_expected
    if not has_features and (is_building or not (answers.decides and weighing.used)):
        _forget_superseded_names(m, has_decided=answers.decides and not is_building)
        note_intended_features(m, answers.matrices)
        weighing = weigh(m)
    return _Found(
        weighing,
        shown_before_cut(m, words.lines) if is_cut else weighing.used,
        decides=answers.decides or any(sink.role in USING_ROLES for sink in m.observed.sinks),
        by_model=decides_by_model(m, results, weighing),
    )


def _forget_superseded_names(m: Machine, *, has_decided: bool) -> None:
    """A variable's name says what was meant only if nothing later shows it."""
    sinks = m.observed.feature_sinks
    if sinks and all(sink.flow.own for sink in sinks):
        # The model was given something undefined, such as an `X_train` that was never split off `X`.
        m.observed.named = [named for named in m.observed.named if isinstance(named.value, Table)]
    elif sinks or has_decided:
        m.observed.named.clear()


def _decides_by_rules(weighing: Weighing) -> bool:
    return Role.DECISION in weighing.roles and Role.FEATURE not in weighing.roles
