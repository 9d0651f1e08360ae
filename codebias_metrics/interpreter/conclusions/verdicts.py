"""Weigh what the interpreter found: which attributes have which roles, and what is left open."""

from collections.abc import Iterator
from operator import attrgetter
from typing import NamedTuple

from codebias_metrics.extractors.protocol import USING_ROLES, Role
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.observations import Sink
from codebias_metrics.interpreter.values.flow import Flow, Mark, Origin, left_open

Uses = dict[str, list[tuple[Origin, Sink]]]
"""For each attribute, how it entered each sink that it reached."""
_DOUBTS = frozenset({"open", "argument", "unknown call"})
_KIND, _ATTRIBUTE = attrgetter("kind"), attrgetter("attribute")


class Weighing(NamedTuple):
    uses: Uses
    used: set[str]
    roles: set[Role]
    """Those that some attribute has."""
    open_parts: list[Mark]
    """What was not followed, and may reach a prediction."""
    unknown_calls: list[str]


def weigh(m: Machine) -> Weighing:
    uses: Uses = {}
    used: set[str] = set()
    roles: set[Role] = set()
    open_parts = set(m.observed.open_parts)
    unknown_calls: set[str] = set()
    for sink in (*m.observed.sinks, *row_sinks(m)):
        assumed = assumed_arguments(m, sink.flow)
        origins = [origin for origin in sink.flow.own if origin.argument not in assumed]
        for origin in origins:
            uses.setdefault(origin.attribute, []).append((origin, sink))
        if origins:
            roles.add(sink.role)
        if sink.role in USING_ROLES:
            used.update(map(_ATTRIBUTE, origins))
            if _DOUBTS.isdisjoint(map(_KIND, sink.flow.marks)) and not assumed:
                continue
            open_parts.update(sink.flow.open_part.marks)
            if any(int(argument) in m.arguments.confirmed for argument in sink.flow.texts("argument")):
                open_parts.add(left_open(f"a whole record, in a form that was not followed, {sink.what}"))
            unknown_calls.update(sink.flow.texts("unknown call") if origins else ())
            if assumed:
                open_parts.add(left_open(f"the caller, or code out of sight, chooses what {sink.what}"))
    return Weighing(uses, used, roles, sorted(open_parts, key=attrgetter("text")), sorted(unknown_calls))


def assumed_arguments(m: Machine, flow: Flow) -> set[int]:
    """The unknown arguments that arrive whole, and that nothing shows to be tables."""
    if len(flow.own) < len(m.schema.attributes):
        return set()
    arriving: dict[int, set[str]] = {}
    for origin in flow.own:
        if origin.argument and origin.argument not in m.arguments.confirmed:
            arriving.setdefault(origin.argument, set()).add(origin.attribute)
    return {
        argument for argument, attributes in arriving.items() if len(attributes) == len(m.schema.attributes)
    }


def row_sinks(m: Machine) -> Iterator[Sink]:
    """Choosing the training rows by an attribute is sampling, unless each group gets its own model."""
    choices: dict[str, set[frozenset[int]]] = {}
    for filters, _ in m.models.training_rows:
        for attribute in {row_filter.origin.attribute for row_filter in filters}:
            terms = frozenset(one.term for one in filters if one.origin.attribute == attribute)
            choices.setdefault(attribute, set()).add(terms)
    for filters, location in m.models.training_rows:
        for origin, _, per_group in sorted(
            filters, key=lambda row_filter: (row_filter.origin[:4], row_filter.per_group)
        ):
            alternatives = choices[origin.attribute]
            flow = Flow(derived=frozenset({origin}))
            if per_group or any(
                not (one <= other or other <= one) for one in alternatives for other in alternatives
            ):
                yield Sink(
                    Role.DECISION, flow, location, f"gets a model for each group on line {location.line}"
                )
            else:
                yield Sink(
                    Role.SAMPLING,
                    flow,
                    location,
                    f"only chooses the rows that are fitted on line {location.line}",
                )
