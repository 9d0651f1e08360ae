"""Turn what reached a model, a decision or unknown code into findings, each with its path."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from codebias.linter.annotations import is_a_score_to_calibrate
from codebias.linter.interpreting import InterpretedFile
from codebias.linter.inventory import Arrival, Inventory, trains
from codebias.linter.open_schema import OTHER_CATEGORIES
from codebias.linter.places import Places
from codebias.linter.results import Finding, ModelPlace, Rule, Step
from codebias.linter.sources import Source
from codebias.linter.subject import Subject
from codebias.linter.unseen_calls import UnseenCall
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.extractors.protocol import USING_ROLES, Role
from codebias_metrics.interpreter import (
    CALLER,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Column,
    Const,
    Data,
    Flow,
    Location,
    Mark,
    Object,
    Origin,
    Sink,
    assumed_arguments,
    is_model,
    is_unknown,
    row_sinks,
)

_TELL_COLUMNS = "Give the columns with --columns or --data, or in [tool.codebias], or select them by name."
_SHOW_CHOICE = "Check the code that chooses the columns as well, or select them by name here."
_DECLARE = "If it asks a model, list it under `predictors` in [tool.codebias]. If not, add a waiver."
_ASKS_ABOUT_ROWS = ("predict", "decision_function", "run", "infer", "invoke", "async_run")
_WHOLE_ROW = re.compile(
    r"x(?:_\w+)?|\w*(?:features?|instances?|inputs?|data|values?|body|payload|rows?|records?|json|vectors?|array)",
    re.IGNORECASE,
)
_OF_TABLES = re.compile(r"DataFrame|joblib|pickle|mlflow|bentoml|xgboost|lightgbm|catboost|onnx")


class Trace(NamedTuple):
    finding: Finding
    sink: Location | None = None
    assumes: tuple[Location, ...] = ()
    """The functions on its way, if it rests on what an unseen caller passes to the first.

    A real call of that function, in another file, settles it.
    """
    helper: Location | None = None
    """The function whose result it takes for a decision, though the function's name does not say so."""
    is_unfitted: bool = False
    """Whether its file only makes a model, or prepares the features, for another to fit."""
    route: str = ""
    """The address to which the data is posted. If the project serves it, that code is checked instead."""


class Tracer:
    def __init__(
        self,
        interpreted: InterpretedFile,
        vocabulary: Vocabulary,
        source_of: Callable[[str], Source],
        faults: dict[str, str],
        *,
        is_general: bool = False,
    ) -> None:
        """`is_general` is for a library's module, whose tables are for its callers to choose."""
        self._is_general = is_general
        self._m, self._identities = interpreted
        self._vocabulary, self._faults = vocabulary, faults
        self.places = Places(source_of)
        self.inventory = Inventory(self.places)
        self.judged: set[Arrival] = set()
        """The models that this reading reports on, or whose inputs it knows."""
        self._used_at = cache(self._has_uses)
        self._subject_of = cache(lambda file: Subject(source_of(file).code, interpreted.m.schema.sources))

    def traces(self) -> Iterator[Trace]:
        m, seen = self._m, set()
        explained: set[Location | None] = set()
        for sink in (*m.observed.sinks, *row_sinks(m)):
            key = sink.location, sink.role, sink.flow, sink.callers, sink.calls, id(sink.model)
            if sink.role in USING_ROLES and key not in seen:
                seen.add(key)
                traces = self._of_model(sink) if sink.role is Role.FEATURE else list(self._uses(sink, None))
                if traces or sink.role is Role.FEATURE:
                    explained.update(mark.place for mark in sink.flow.marks if mark.kind == "unseen")
                yield from traces
        for sink in m.models.asked:
            self.inventory.add(self.inventory.identify(sink), sink, set(), is_known=True)
            self.judged.add(Arrival(sink.location, sink.callers))
        for location, calls in m.unseen.calls.items():
            for call in calls:
                trace = None if location in explained else self._of_unseen_call(location, call)
                if trace or location in explained or not self._personal(call.given):
                    self.judged.add(Arrival(location, call.callers))
                yield from filter(None, [trace])
        for location, why in () if self._is_general else m.given_up.items():
            finding = self.places.finding(Rule.UNFOLLOWED, location, f"this code {why} to follow")
            yield Trace(
                finding._replace(advice="Split it into smaller parts, or review it and add a waiver.")
            )

    def helpers(self) -> dict[Location, frozenset[str]]:
        """Other files' functions that were called, each with the attributes whose fate this reading shows."""
        sinks = self._m.observed.sinks
        used = {name for sink in sinks if sink.role is Role.FEATURE for name in sink.flow.attributes}
        found = {
            function.location: set(used)
            for function in self._m.calls.called
            if function.location.file != self._m.checked_file
        }
        for sink in sinks:
            if sink.role is Role.FAIRNESS or sink.role in USING_ROLES:
                for mark in sink.flow.marks:
                    if mark.kind == "returned by" and mark.place in found:
                        found[mark.place] |= sink.flow.attributes
        return {place: self._attributes_in(names) for place, names in found.items()}

    def _attributes_in(self, columns: Iterable[str]) -> frozenset[str]:
        return frozenset(attribute for name in columns for attribute in self._vocabulary.all_in_column(name))

    def makers(self) -> frozenset[str]:
        made = (one.location for one in self._m.models.made if one.kind in ("model", "pipeline"))
        return frozenset(location.file for location in made if location)

    def _of_model(self, sink: Sink) -> list[Trace]:
        model, assumed = self.inventory.identify(sink), assumed_arguments(self._m, sink.flow)
        unknown = [
            one for one in _in_order(sink.flow) if is_unknown(one.attribute) or one.argument in assumed
        ]
        traces = list(self._uses(sink, model))
        attributes = {trace.finding.attribute or "" for trace in traces}
        gaps = self._gaps(sink, attributes)
        doubt = self._undetermined(sink, unknown, gaps) or self._guessed(sink)
        is_known = not (doubt or unknown or gaps)
        if doubt and not self._is_harmless(sink, unknown):
            traces.append(Trace(doubt._replace(model=model), sink.location, sink.callers))
        if doubt or is_known:
            self.judged.add(Arrival(sink.location, sink.callers))
        self.inventory.add(model, sink, attributes, is_known=is_known)
        calls = tuple(self.places.step(call, "") for call in sink.calls if traces and trains(sink))
        is_made = isinstance(sink.model, Object) and is_model(sink.model) and trains(sink)
        estimator = getattr(sink.model, "name", "") if is_made else ""
        return [
            trace._replace(
                finding=trace.finding._replace(calls=calls, estimator=estimator), is_unfitted=not sink.method
            )
            for trace in traces
        ]

    def _gaps(self, sink: Sink, reported: set[str]) -> list[Mark]:
        """The parts of the features that were not followed, and may hold a further attribute."""
        gaps = []
        marks = list(sink.flow.open_part.marks)
        if not (marks or sink.flow.own) and _hides_its_inputs(sink):
            marks.append(
                Mark("open", f"the code does not say what reaches `{sink.method}`", cause="no source")
            )
        for mark in marks:
            if mark.cause == "no source":
                is_closed = _are_all_named(sink) or (_has_known_fit(sink) and not trains(sink))
                is_closed |= is_a_score_to_calibrate(sink.holder, self.places.function_at(sink.location))
            else:
                further = self._attributes_in(mark.among or ()) - reported
                is_closed = mark.cause == "choice" and not further
            if not is_closed:
                gaps.append(mark)
        return gaps

    def _is_harmless(self, sink: Sink, unknown: list[Origin]) -> bool:
        if self._subject_of(sink.location.file).is_not_people:
            return True
        sources = [self._m.schema.sources.get(origin.attribute) for origin in unknown]
        if any(source and source.is_read for source in sources):
            return False
        return self._is_general or not self._m.passed_over.isdisjoint(sink.callers[:1])

    def _uses(self, sink: Sink, model: ModelPlace | None) -> Iterator[Trace]:
        for origin in self._sensitive(sink.flow, is_feature=sink.role is Role.FEATURE):
            route = "" if model else self._route_of(sink)
            for attribute in self._vocabulary.all_in_column(origin.attribute):
                yield self._use(origin, attribute, sink, model)._replace(route=route)

    def _route_of(self, sink: Sink) -> str:
        """If a service's answer is handed on, what the service does with its input is what counts."""
        places = sorted(mark.place for mark in sink.flow.marks if mark.kind == "unseen" and mark.place)
        return next(
            (call.route for place in places for call in self._m.unseen.calls[place] if call.route), ""
        )

    def _sensitive(self, flow: Flow, *, is_feature: bool) -> Iterator[Origin]:
        assumed = assumed_arguments(self._m, flow)
        for origin in _in_order(flow):
            stem, is_dummy, _ = origin.attribute.partition(f"_{OTHER_CATEGORIES}")
            if is_dummy and stem in flow.attributes:
                continue
            if origin.argument not in assumed and self._vocabulary.of_column(origin.attribute):
                subject = self._subject_of(origin.location.file)
                if not subject.has_other_sense(origin.attribute, is_feature=is_feature):
                    yield origin

    def _guessed(self, sink: Sink) -> Finding | None:
        """A table that only resembles a public one may have other columns, unless the code names them."""
        discoveries, step = self._m.schema.discoveries, self.places.step
        for name in sorted(sink.flow.attributes) if self._identities else ():
            table = self._m.schema.sources.get(name)
            identity = self._identities.get(table) if table else None
            if (
                table
                and identity
                and identity.is_guess
                and not (identity.is_likely and self._used_at(sink.location))
            ):
                if name in discoveries.asked.get(discoveries.sources[table], ()):
                    continue
                first = step(table.location, f"{table.description} was taken for {identity.description}")
                message = f"columns of {table.description} that are not known reach a model"
                return self._doubt(sink, message, _TELL_COLUMNS, first)
        return None

    def _has_uses(self, location: Location) -> bool:
        """In any round of a loop that fits there."""
        flows = (sink.flow for sink in self._m.observed.feature_sinks if sink.location == location)
        return any(any(self._sensitive(flow, is_feature=True)) for flow in flows)

    def _use(self, origin: Origin, attribute: str, sink: Sink, model: ModelPlace | None) -> Trace:
        name = origin.attribute
        doubts = sorted(
            mark.text for mark in sink.flow.marks if mark.attribute == name and mark.kind == "unknown call"
        )
        steps = self._path(origin, sink.flow, _holder(sink))
        steps.append(
            self.places.step(sink.location, "; ".join([f"it {sink.what}", *doubts[:1]]), sink.method)
        )
        subject = attribute if name == attribute else f"{attribute} (`{name}`)"
        message = f"{subject} is an input of a model" if model else f"{subject} moves a decision"
        rule = Rule.FEATURE if model else Rule.DECISION
        finding = self.places.finding(rule, origin.location, message, *steps, word=name)
        return Trace(
            finding._replace(attribute=attribute, column=name, model=model),
            sink.location,
            sink.callers if origin.argument and not origin.chosen else (),
            None if model else self._m.helper_results.get(sink.location),
        )

    def _path(self, origin: Origin, flow: Flow, holder: str) -> list[Step]:
        """From the column's table, by the lines that name it, to where it last entered the value."""
        name, step = origin.attribute, self.places.step
        steps: dict[Location, Step] = {}
        source = self._m.schema.sources.get(name)
        if source and not origin.argument:
            identity = self._identities.get(source)
            table = f"{identity.description}, which this seems to be" if identity else source.description
            steps[source.location] = step(source.location, f"`{name}` is a column of {table}")
        for kind, verb in (("written", "is listed"), ("picked", "is picked")):
            named = (mark.place for mark in flow.marks if mark.kind == kind and mark.attribute == name)
            for place in sorted(filter(None, named)):
                steps.setdefault(place, step(place, f"`{name}` {verb}", name))
        how = origin.how if origin.chosen else f"stays in {holder} {origin.how}"
        steps[origin.location] = step(origin.location, f"`{name}` {how}", name)
        return list(steps.values())

    def _undetermined(self, sink: Sink, unknown: list[Origin], gaps: list[Mark]) -> Finding | None:
        confirmed, is_people = self._m.arguments.confirmed, self._subject_of(sink.location.file).is_people
        # What is handed to a layer, or to `predict` in a file without people or tables, may be an image.
        has_rows = is_people or _OF_TABLES.search(self.places.source_of(sink.location.file).code)
        takes_rows = trains(sink) or (has_rows and sink.method.startswith(_ASKS_ABOUT_ROWS))
        tables = [one for one in unknown if takes_rows or not one.argument or one.argument in confirmed]
        if tables:
            table, source = tables[0], self._m.schema.sources[tables[0].attribute]
            name, start, fault = _holder(sink), table.location, None
            if is_unknown(table.attribute):
                name, start, fault = source.description, source.location, self._faults.get(source.path)
            why = f"the columns of {name} are not known" + (f": {fault}" if fault else "")
            advice = _SHOW_CHOICE if table.argument and table.argument not in confirmed else _TELL_COLUMNS
            message = f"columns of {name} that are not known reach a model"
            return self._doubt(sink, message, advice, self.places.step(start, why))
        is_personal = CALLER in sink.flow.marks or is_people or (has_rows and not trains(sink))
        reasons = [mark.text for mark in gaps if mark.cause != "no source" or (takes_rows and is_personal)]
        if not reasons:
            return None
        return self._doubt(sink, f"a model's inputs are not known: {min(reasons)}", _SHOW_CHOICE)

    def _doubt(self, sink: Sink, message: str, advice: str, *steps: Step) -> Finding:
        reached = self.places.step(sink.location, f"it {sink.what}", sink.method)
        finding = self.places.finding(
            Rule.UNKNOWN_COLUMNS, sink.location, message, *steps, reached, word=sink.method
        )
        return finding._replace(advice=advice)

    def _personal(self, flow: Flow) -> Origin | None:
        """A sensitive column, or else the unknown columns of what is shown to be a table of people."""
        if sensitive := next(self._sensitive(flow, is_feature=False), None):
            return sensitive
        for origin in _in_order(flow):
            if source := is_unknown(origin.attribute) and self._m.schema.sources.get(origin.attribute):
                subject = self._subject_of(origin.location.file)
                if source.is_read and (source.path or subject.is_people) and not subject.is_not_people:
                    return origin
                if origin.argument in self._m.arguments.records | self._m.requests and subject.is_people:
                    return origin
        return None

    def _of_unseen_call(self, location: Location, call: UnseenCall) -> Trace | None:
        escape, origin = self._m.unseen.escapes.get(location), self._personal(call.given)
        if not (escape and origin) or (self._is_general and is_unknown(origin.attribute)):
            return None
        if is_unknown(origin.attribute):
            source = self._m.schema.sources[origin.attribute]
            subject = f"{source.description}, whose columns are not known,"
            steps = [self.places.step(source.location, f"the columns of {source.description} are not known")]
        else:
            subject, steps = f"`{origin.attribute}`", self._path(origin, call.given, "the table")
        steps += [self.places.step(location, f"it goes into `{call.name}`", call.name)]
        steps += [self.places.step(*escape)]
        message = f"{subject} goes into `{call.name}`, which is not known, and {escape[1]}"
        finding = self.places.finding(Rule.UNKNOWN_CALL, location, message, *steps, word=call.name)
        return Trace(finding._replace(advice=_DECLARE), location, call.callers, route=call.route)


def _has_known_fit(sink: Sink) -> bool:
    """A model takes the features that it was fitted on, and the fit reports on those."""
    return isinstance(sink.model, Object) and "fitted at" in sink.model.parts


def _hides_its_inputs(sink: Sink) -> bool:
    """As `predict(body["instances"])` does, where one field holds the whole row."""
    if len(sink.columns) == 1 and UNLISTED in sink.flow.marks:
        column = sink.columns[0]
        return bool(_WHOLE_ROW.fullmatch(column.name or getattr(column.value, "name", None) or "x"))
    return any(_is_blank(column, sink) for column in sink.columns)


def _is_blank(column: Column, sink: Sink) -> bool:
    """Whether nothing is known of where it came from. A column to train on may have been typed in."""
    value = column.value
    if not isinstance(value, Data) or column.name or value.name or value.flow.summarised:
        return False
    return not value.flow.marks if trains(sink) else value.flow.marks.isdisjoint({RANDOM, PREDICTION})


def _are_all_named(sink: Sink) -> bool:
    """Such as the fields of a request, none of which is sensitive. One name alone may hold a whole row."""
    return len(sink.columns) > 1 and all(
        column.name or getattr(column.value, "name", None) or isinstance(column.value, Const)
        for column in sink.columns
    )


def _in_order(flow: Flow) -> list[Origin]:
    return sorted(flow.own, key=lambda origin: origin[:4])


def _holder(sink: Sink) -> str:
    return f"`{sink.holder}`" if sink.holder else "the table"
