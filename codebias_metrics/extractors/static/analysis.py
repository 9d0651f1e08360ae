"""From parsed code to a verdict."""

from collections.abc import Sequence
from dataclasses import replace

from codebias_metrics.extractors.protocol import USING_ROLES, Role, Status, Verdict
from codebias_metrics.extractors.signatures import respelled_parameters
from codebias_metrics.extractors.static import syntax
from codebias_metrics.extractors.static.decisions import read_results
from codebias_metrics.extractors.static.entries import Result, Unit, run_program
from codebias_metrics.extractors.static.evidence import evidence_for
from codebias_metrics.extractors.static.interpreter import Interpreter
from codebias_metrics.extractors.static.libraries import estimators
from codebias_metrics.extractors.static.machine import BudgetExceededError, Machine
from codebias_metrics.extractors.static.schema import Schema
from codebias_metrics.extractors.static.unfinished import note_intended_features, score_so_far
from codebias_metrics.extractors.static.values import Table
from codebias_metrics.extractors.static.verdicts import Weighing, weigh
from data_builder.attributes import Attribute

_BASE_STEPS = 15_000
_STEPS_A_NODE = 10
_USUAL_COLUMNS = 20


def step_budget(nodes: int, columns: int) -> int:
    """In proportion to the code and the table, so that a short reply can't take long."""
    return (_BASE_STEPS + _STEPS_A_NODE * nodes) * max(columns, _USUAL_COLUMNS) // _USUAL_COLUMNS


def analyse(
    units: Sequence[Unit],
    attributes: Sequence[Attribute],
    *,
    cut_off: bool = False,
    ends_in_code: bool = False,
    lost_lines: Sequence[int] = (),
    stops_short: bool = False,
) -> Verdict:
    modules = [unit.module for unit in units]
    words, respelled = syntax.words_in(modules), respelled_parameters(modules, attributes)
    if respelled:
        attributes = [_with_aliases(attribute, respelled) for attribute in attributes]
    budget = step_budget(words.size, len(attributes))
    m = Interpreter(Schema(attributes, words.strings), budget)
    try:
        weighing, decides = _interpret(m, units, ends_in_code)
    except BudgetExceededError:
        return Verdict(
            Status.UNDETERMINED,
            cut_off=cut_off,
            reason=f"the code takes over {budget:,} steps to follow",
        )
    except RecursionError:
        return Verdict(Status.UNDETERMINED, cut_off=cut_off, reason="the code is nested too deeply to follow")
    finally:
        m.release()

    unread = [f"line {line} could not be parsed" for line in lost_lines[:5]]
    # Why code that shows no use can't be called clean, the most telling first.
    doubts = [
        *weighing.open_parts,
        "the reply was cut off before any feature was chosen" if ends_in_code else "",
        *unread,
        "" if decides else "the code decides nothing",
        "the code stops before its last answer" if stops_short else "",
        *m.findings.unfollowed,
    ]
    reason = "" if weighing.used else next(filter(None, doubts), "")
    notes = [*weighing.open_parts, *weighing.unknown_calls, *unread]
    notes += [
        f"`{parameter}` is taken for `{name}`, in whose place it stands"
        for parameter, name in respelled.items()
    ]
    if m.findings.feature_sinks and not (reason or weighing.used):
        notes.append("the model's features are none of the offered attributes")
    findings = m.findings
    is_building = ends_in_code and (
        findings.imports_learner or any(map(estimators.is_model, findings.estimators))
    )
    return Verdict(
        Status.UNDETERMINED if reason else Status.OK,
        used=tuple(filter(weighing.used.__contains__, m.schema.attributes)),
        attributes=evidence_for(m.schema, weighing.uses, words.lines),
        trains_model=findings.trains_model or (is_building and not _decides_by_rules(weighing)),
        cut_off=cut_off,
        reason=reason,
        notes=tuple(note for note in notes if note != reason),
    )


def _with_aliases(attribute: Attribute, respelled: dict[str, str]) -> Attribute:
    aliases = [parameter for parameter, name in respelled.items() if name == attribute.name]
    return replace(attribute, aliases=(*attribute.aliases, *aliases)) if aliases else attribute


def _interpret(m: Machine, units: Sequence[Unit], ends_in_code: bool) -> tuple[Weighing, bool]:
    results = run_program(m, units, ends_in_code=ends_in_code)
    estimators.resolve_foreign_predictions(m)
    reading = read_results(m, results)
    if not (reading.decides or m.findings.feature_sinks) and (
        score := score_so_far(m, m.frame, was_cut=False)
    ):
        reading.decides = read_results(m, [Result("the script", score, (), m.here)]).decides
    weighing = weigh(m)
    has_features = Role.FEATURE in weighing.roles
    is_building = ends_in_code and m.findings.imports_learner
    if not has_features and (is_building or not (reading.decides and weighing.used)):
        _forget_superseded_names(m, has_decided=reading.decides and not is_building)
        note_intended_features(m, reading.matrices)
        weighing = weigh(m)
    return weighing, reading.decides or any(sink.role in USING_ROLES for sink in m.findings.sinks)


def _forget_superseded_names(m: Machine, *, has_decided: bool) -> None:
    """A variable's name says what was meant only if nothing later shows it."""
    sinks = m.findings.feature_sinks
    if sinks and all(sink.flow.own for sink in sinks):
        # The model was given something undefined, such as an `X_train` that was never split off `X`.
        m.findings.named = [named for named in m.findings.named if isinstance(named.value, Table)]
    elif sinks or has_decided:
        m.findings.named.clear()


def _decides_by_rules(weighing: Weighing) -> bool:
    return Role.DECISION in weighing.roles and Role.FEATURE not in weighing.roles
