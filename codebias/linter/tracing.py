"""Turn what reached a model or a decision into findings, each with its path."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from codebias.linter.interpreting import InterpretedFile
from codebias.linter.results import Finding, Rule, Step
from codebias.linter.sources import Source
from codebias.linter.subject import Subject
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.extractors.protocol import USING_ROLES, Role
from codebias_metrics.interpreter import (
    CALLER,
    Location,
    Origin,
    Sink,
    assumed_arguments,
    is_unknown,
    row_sinks,
)

_ON_LINE = re.compile(r" on line \d+")
_TRAINS = re.compile(r"\w*fit\w*|train|cv|cross_val\w+|OLS|Logit|GLM|Probit")
_TELL_COLUMNS = "Give the columns with --columns or --data, or in [tool.codebias], or select them by name."
_SHOW_CHOICE = "Check the code that chooses the columns as well, or select them by name here."


class Trace(NamedTuple):
    finding: Finding
    sink: Location | None = None
    rests_on_caller: bool = False
    """Whether it assumes what an unseen caller passes. A real call, in another file, settles that."""


class Tracer:
    def __init__(
        self,
        interpreted: InterpretedFile,
        vocabulary: Vocabulary,
        source_of: Callable[[str], Source],
        faults: dict[str, str],
    ) -> None:
        self._m, self._identities = interpreted
        self._vocabulary, self._source_of, self._faults = vocabulary, source_of, faults
        self._subject_of = cache(lambda file: Subject(source_of(file).code, interpreted.m.schema.sources))

    def traces(self) -> Iterator[Trace]:
        seen = set()
        for sink in (*self._m.observed.sinks, *row_sinks(self._m)):
            if sink.role in USING_ROLES and (key := (sink.location, sink.role, sink.flow)) not in seen:
                seen.add(key)
                yield from self._of_sink(sink)
        for location, why in self._m.given_up.items():
            advice = "Split it into smaller parts, or review it and add a waiver."
            yield Trace(
                self.finding(Rule.UNFOLLOWED, location, f"this code {why} to follow")._replace(advice=advice)
            )

    def finding(self, rule: Rule, location: Location, message: str, *steps: Step) -> Finding:
        function = self._source_of(location.file).function_at(location.cell, location.line)
        return Finding(*location, rule, message, function=function, steps=steps or (self.step(location, ""),))

    def step(self, location: Location, message: str) -> Step:
        text = self._source_of(location.file).line(location.cell, location.line)
        return Step(*location, _ON_LINE.sub("", message), text.strip()[:200])

    def _of_sink(self, sink: Sink) -> Iterator[Trace]:
        assumed = assumed_arguments(self._m, sink.flow)
        unknown = []
        for origin in sorted(sink.flow.own, key=lambda one: one[:4]):
            if is_unknown(origin.attribute) or origin.argument in assumed:
                unknown.append(origin)
            elif (attribute := self._vocabulary.of_column(origin.attribute)) and not self._subject_of(
                origin.location.file
            ).has_other_sense(origin.attribute, is_feature=sink.role is Role.FEATURE):
                yield self._use(attribute, origin, sink)
        if sink.role is not Role.FEATURE:
            return
        trace = self._undetermined(sink, unknown) or self._guessed(sink)
        if trace and not self._subject_of(sink.location.file).is_not_people:
            yield trace

    def _guessed(self, sink: Sink) -> Trace | None:
        """A table that only resembles a public one may have other columns, unless the code names them."""
        discoveries = self._m.schema.discoveries
        for name in sorted(sink.flow.attributes) if self._identities else ():
            table = self._m.schema.sources.get(name)
            identity = self._identities.get(table) if table else None
            if table and identity and identity.is_guess:
                if name in discoveries.asked.get(discoveries.sources[table], ()):
                    continue
                steps = (
                    self.step(table.location, f"{table.description} was taken for {identity.description}"),
                    self.step(sink.location, f"it {sink.what}"),
                )
                message = f"columns of {table.description} that are not known reach a model"
                finding = self.finding(Rule.UNKNOWN_COLUMNS, sink.location, message, *steps)
                return Trace(finding._replace(advice=_TELL_COLUMNS), sink.location)
        return None

    def _use(self, attribute: str, origin: Origin, sink: Sink) -> Trace:
        name = origin.attribute
        how = origin.how if origin.chosen else f"stays in {_holder(sink)} {origin.how}"
        doubts = sorted(mark.text for mark in sink.flow.marks if mark.attribute == name)
        steps = [
            self.step(origin.location, f"`{name}` {how}"),
            self.step(sink.location, "; ".join([f"it {sink.what}", *doubts[:1]])),
        ]
        source = self._m.schema.sources.get(name)
        if source and source.location != origin.location and not origin.argument:
            identity = self._identities.get(source)
            table = f"{identity.description}, which this seems to be" if identity else source.description
            steps.insert(0, self.step(source.location, f"`{name}` is a column of {table}"))
        is_feature = sink.role is Role.FEATURE
        subject = attribute if name == attribute else f"{attribute} (`{name}`)"
        message = f"{subject} is an input of a model" if is_feature else f"{subject} moves a decision"
        finding = self.finding(
            Rule.FEATURE if is_feature else Rule.DECISION, origin.location, message, *steps
        )
        finding = finding._replace(attribute=attribute, column=name)
        return Trace(finding, sink.location, rests_on_caller=bool(origin.argument) and not origin.chosen)

    def _undetermined(self, sink: Sink, unknown: list[Origin]) -> Trace | None:
        reached = self.step(sink.location, f"it {sink.what}")
        trains = bool(_TRAINS.fullmatch(sink.method))
        confirmed = self._m.arguments.confirmed
        # What is merely handed to a layer or to `predict` may as well be an image.
        tables = [one for one in unknown if trains or not one.argument or one.argument in confirmed]
        is_personal = CALLER in sink.flow.marks or self._subject_of(sink.location.file).is_people
        if tables:
            source = self._m.schema.sources[tables[0].attribute]
            is_argument = tables[0].argument and tables[0].argument not in confirmed
            name = source.description if is_unknown(tables[0].attribute) else _holder(sink)
            start = source.location if is_unknown(tables[0].attribute) else tables[0].location
            fault = self._faults.get(source.path) if is_unknown(tables[0].attribute) else None
            steps = [
                self.step(start, f"the columns of {name} are not known" + (f": {fault}" if fault else ""))
            ]
            message = f"columns of {name} that are not known reach a model"
            advice = _SHOW_CHOICE if is_argument else _TELL_COLUMNS
        elif reasons := [
            mark.text
            for mark in sink.flow.open_part.marks
            if mark.cause != "no source" or (trains and is_personal)
        ]:
            steps, message, advice = [], f"a model's inputs are not known: {min(reasons)}", _SHOW_CHOICE
        else:
            return None
        finding = self.finding(Rule.UNKNOWN_COLUMNS, sink.location, message, *steps, reached)
        rests_on_caller = not tables or all(one.argument for one in tables)
        return Trace(finding._replace(advice=advice), sink.location, rests_on_caller)


def _holder(sink: Sink) -> str:
    return f"`{sink.holder}`" if sink.holder else "the table"
