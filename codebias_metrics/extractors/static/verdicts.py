"""Weigh what the interpreter found, and put it in words."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from codebias_metrics.extractors.protocol import USING_ROLES, Evidence, Role
from codebias_metrics.extractors.static.findings import Sink
from codebias_metrics.extractors.static.flow import Flow, Location, Origin
from codebias_metrics.extractors.static.machine import Machine


class Use(NamedTuple):
    origin: Origin
    sink: Sink

    @property
    def explanation(self) -> str:
        origin, sink = self
        holder = f"`{sink.holder}`" if sink.holder else "the table"
        how = origin.how if origin.chosen else f"stays in {holder} {origin.how}"
        return f"`{origin.attribute}` {how}, and {sink.what}"


class Weighing(NamedTuple):
    uses: list[Use]
    open_parts: list[str]
    unknown_calls: list[str]

    @property
    def used(self) -> set[str]:
        return {use.origin.attribute for use in self.uses if use.sink.role in USING_ROLES}


def weigh(m: Machine) -> Weighing:
    uses: list[Use] = []
    open_parts: set[str] = set()
    unknown_calls: set[str] = set()
    for sink in dict.fromkeys([*m.findings.sinks, *_row_sinks(m)]):
        assumed = _assumed_arguments(m, sink.flow)
        origins = [origin for origin in sink.flow.own if origin.argument not in assumed]
        uses += [Use(origin, sink) for origin in sorted(origins, key=lambda origin: origin[:4])]
        if sink.role in USING_ROLES:
            open_parts.update(mark.text for mark in sink.flow.marks if mark.kind == "open")
            unknown_calls.update(
                mark.text for mark in sink.flow.marks if mark.kind == "unknown call" and origins
            )
            if assumed:
                open_parts.add(f"the caller, or code out of sight, chooses what {sink.what}")
    return Weighing(uses, sorted(open_parts), sorted(unknown_calls))


def _assumed_arguments(m: Machine, flow: Flow) -> set[int]:
    """The unknown arguments that arrive whole, and that nothing shows to be tables."""
    arriving: dict[int, set[str]] = {}
    for origin in flow.own:
        if origin.argument and origin.argument not in m.findings.confirmed:
            arriving.setdefault(origin.argument, set()).add(origin.attribute)
    return {
        argument for argument, attributes in arriving.items() if len(attributes) == len(m.schema.attributes)
    }


def _row_sinks(m: Machine) -> Iterator[Sink]:
    """Choosing the training rows by an attribute is sampling, unless each group gets its own model."""
    choices: dict[str, set[frozenset[int]]] = {}
    for filters, _ in m.findings.training_rows:
        for attribute in {row_filter.origin.attribute for row_filter in filters}:
            terms = frozenset(one.term for one in filters if one.origin.attribute == attribute)
            choices.setdefault(attribute, set()).add(terms)
    for filters, location in m.findings.training_rows:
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


def evidence_for(attribute: str, uses: list[Use], mentions: Mapping[str, list[Location]]) -> Evidence | None:
    own = [use for use in uses if use.origin.attribute == attribute]
    roles = tuple(role for role in Role if any(use.sink.role is role for use in own))
    if roles:
        leading = [use for use in own if use.sink.role is roles[0]]
        first = [use for use in leading if use.sink is leading[0].sink]
        lines = {location.line for use in first for location in (use.origin.location, use.sink.location)}
        return Evidence(roles, tuple(sorted(lines)), leading[0].explanation)
    if attribute not in mentions:
        return None
    lines = {location.line for location in mentions[attribute]}
    explanation = (
        f"`{attribute}` is named on line {min(lines)}, and is not seen to reach a model or a decision"
    )
    return Evidence((Role.MENTIONED,), tuple(sorted(lines)), explanation)
