"""The interpreter, fitted to whole projects."""

import ast
import os
import re
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

from codebias.linter import (
    dataset_handlers,
    file_handlers,
    record_handlers,
    task_handlers,
    warehouse_handlers,
)
from codebias.linter.annotations import declared_arguments
from codebias.linter.joining.paths import joined, path_in
from codebias.linter.modules import Module, Modules
from codebias.linter.open_schema import OpenSchema
from codebias.linter.project import LocalProject
from codebias.linter.sources import Source
from codebias.linter.start_up import start_instance, start_module, without_shutdown
from codebias.linter.subject import without_prose
from codebias.linter.unseen_calls import UnseenCalls, marked, unseen_marks
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import (
    COLUMN,
    NONE,
    PREDICTION,
    RANDOM,
    BudgetExceededError,
    Call,
    Catalogue,
    Class,
    Column,
    Const,
    Data,
    Entries,
    Flow,
    Function,
    Imported,
    Instance,
    Interpreter,
    Keywords,
    Location,
    Mark,
    Object,
    Sink,
    Table,
    Value,
    WrittenName,
    any_argument,
    catalogue,
    expect,
    expression,
    flow_of,
    is_hook,
    note_features,
    prediction,
    text_of,
    to_table,
    unknown_columns,
    wording_of,
)

STEPS_A_PART = 200_000
"""For each top-level statement and each entry function."""
STEPS_A_FILE = 2_000_000
SECONDS_A_FILE = 20
"""Of CPU time. The steps run out first, unless each one handles a huge value."""
ROUTES = frozenset({"post", "put", "patch", "get", "route", "api", "api_route", "api_view"})
"""The decorators by which a function serves requests."""
_VARIABLE = re.compile(r"`(\w+)`")
_FLASK_REQUEST = Imported("flask.request")
_PARTS_OF_A_REQUEST = frozenset({"form", "json", "args", "values"})
_PREDICTS = frozenset({"predict", "predict_proba", "decision_function"})
_GIVEN_SESSIONS = frozenset({Imported("spark"), Imported("databricks.sdk.runtime.spark")})
"""Databricks defines it before any code runs."""
_SPARK_FUNCTIONS = frozenset({"udf", "pandas_udf"})


@cache
def _libraries() -> Catalogue:
    own = (dataset_handlers, file_handlers, record_handlers, task_handlers, warehouse_handlers)
    return Catalogue([*catalogue().libraries, *(module.LIBRARY for module in own)])


class Reader(Interpreter):
    """Follows imports and paths, goes on after a part that it can't follow, and reads notebooks' outputs."""

    schema: OpenSchema
    reads_project = True
    kinds_with_members = Interpreter.kinds_with_members | {Module}

    def __init__(self, source: Source, schema: OpenSchema, project: LocalProject) -> None:
        super().__init__(schema, STEPS_A_PART, _libraries())
        self.project, self.file = project, source.file
        self.modules = Modules(self, project)
        self.open_files: dict[int, str] = {}
        """Their paths, by the unknown argument that stands for each."""
        self.given_up: dict[Location, str] = {}
        self.suspects: list[Sink] = []
        """What stands for the features, if no library's model is seen."""
        self.unseen = UnseenCalls(self, project.settings.predictors)
        self.requests: set[int] = set()
        """The unknown arguments that a web framework fills from a request."""
        self.helper_results: dict[Location, Location] = {}
        """Where functions return that may be mere helpers, each with where it is defined."""
        self.passed_over: set[Location] = set()
        """The functions that the file calls only in branches which its settings rule out."""
        self.checked_file, self._source = source.file, source
        self._waiting: dict[ast.AST, Function] = {}
        """The checked file's functions that have not run yet, or only as a library's callbacks."""
        self._asking: set[ast.AST] = set()
        """The functions that have come to a prediction."""
        self._has_run: set[ast.AST] = set()
        self._unseen_outputs = {piece.cell: piece for piece in source.pieces if piece.outputs}
        self._steps_in_file = STEPS_A_FILE
        self._deadline = time.process_time() + SECONDS_A_FILE

    def own_import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, source: Imported
    ) -> Value | None:
        return self.modules.imported(node, alias, source.path)

    def member(self, owner: Value, name: str) -> Value | None:
        return self.modules.member(owner, name) if type(owner) is Module else super().member(owner, name)

    def forgotten_import(self, name: str) -> Imported | None:
        return Imported(name) if Imported(name) in _GIVEN_SESSIONS else super().forgotten_import(name)

    def attribute(self, owner: Value, name: str) -> Value:
        if name in _PARTS_OF_A_REQUEST and owner == _FLASK_REQUEST:
            request = self.unknown_argument("the request")
            self.requests.add(request.content.argument)
            return request.copy(is_row=True)
        is_session = type(owner) is Imported and owner in _GIVEN_SESSIONS
        return super().attribute(Object("spark") if is_session else owner, name)

    def path_of(self, value: Value) -> str:
        """Of a path, or of an open file."""
        if isinstance(value, Table):
            return self.open_files.get(value.content.argument, "")
        return value.name if isinstance(value, Object) and value.kind == "document" else path_in(value)

    def joined_path(self, folder: Value, name: Value) -> Value | None:
        return joined([folder, name]) if wording_of(name) or wording_of(folder) else None

    def shown_to_have_columns(self, table: Table) -> Table:
        """Only now may it show that what a library returned is a table of unknown columns."""
        return self.schema.table(self.here, "the table") if _is_blank(table) else table

    def scalar(self, value: Value) -> Value:
        """A parameter that turns out to be one number or text keeps its name, as a model's input."""
        result = super().scalar(value)
        if result is not value and type(value) is Table and type(result) is Data and value.columns:
            source = self.schema.sources.get(value.columns[-1].name or "")
            if source and (named := _VARIABLE.fullmatch(source.description)):
                result.name = named[1]
            if self.unseen.calls:
                result.flow = result.flow.marked(*unseen_marks(value))
        return result

    def release(self) -> None:
        for scope in self.modules.scopes.values():
            scope.variables.clear()

    def suspect(self, value: Value, what: str, method: str = "") -> None:
        if isinstance(value, Table) and value.content.kind != "vector" and not self.is_opaque(value):
            self.suspects.append(Sink(Role.FEATURE, flow_of(value), self.here, what, method=method))

    def sink(self, role: Role, flow: Flow, what: str, holder: str = "", method: str = "") -> Sink:
        frames = [frame for frame in self.frames if frame.function][1 if self.calls.are_assumed else 0 :]
        calls = tuple(frame.call for frame in frames if frame.call)
        return super().sink(role, flow, what, holder, method)._replace(calls=calls)

    def source_of(self, file: str) -> Source:
        return self._source if file == self.checked_file else self.project.source(file)

    def supplied(self, function: Function, passed: dict[str, Value]) -> dict[str, Value]:
        passed = super().supplied(function, passed)
        if function.node not in self._has_run:
            self._has_run.add(function.node)
            self._waiting.pop(function.node, None)
        if len(passed) >= len(function.parameters):
            return passed
        passed = passed | declared_arguments(self, function, passed)
        if function.decorators & ROUTES:
            for name in set(function.parameters).difference(passed, function.defaults):
                passed[name] = value = any_argument(self, name, function.parameters)
                if isinstance(value, Table):
                    self.requests.add(value.content.argument)
        return passed

    def note_loaded(self) -> None:
        self.separately(lambda: start_module(self, self.globals))

    def note_defined(self, function: Function) -> None:
        without_shutdown(function)
        if function.location.file == self.checked_file and function.node not in self._has_run:
            self._waiting[function.node] = function

    def leaves_arguments_open(self, function: Function) -> bool:
        """What a callback returns is lost in the library, so it is judged by itself later."""
        if function.location.file == self.checked_file and function.name != "lambda":
            self._has_run.add(function.node)
            self._waiting[function.node] = function
        return function.name != "lambda"

    def never_called(self) -> Function | None:
        """Such as a route inside an app's factory, or a function that is only handed to a framework."""
        while self._waiting:
            function = self._waiting.pop(next(iter(self._waiting)))
            self._has_run.add(function.node)
            if _may_be_called_from_outside(function):
                if self._is_only_called_by_name(function):
                    self.passed_over.add(function.location)
                return function
        return None

    def _is_only_called_by_name(self, function: Function) -> bool:
        if function.owner or function.decorators or not self.models.fitted:
            return False
        uses = re.findall(rf"(?<![\w.])(?<!def ){function.name}\b(\(?)", without_prose(self._source.code))
        return bool(uses) and all(uses)

    def note_unreached_predictions(self) -> None:
        """In a file that shows no model, a function that ran and never came to its `predict` is no pass."""
        for function in self.calls.called:
            is_unasked = function.location.file == self.checked_file and function.node not in self._asking
            if is_unasked and _asks_itself(function.node):
                self.given_up.setdefault(function.location, "stops short of its model, and is too hard")

    def listed(self, nodes: Sequence[ast.expr], items: list[Value]) -> list[Value]:
        places = {
            node.value: node.lineno
            for node in nodes
            if type(node) is ast.Constant and type(node.value) is str and self.schema.is_named(node.value)
        }
        if not places:
            return items
        return [
            self._written(name, places[name]) if (name := text_of(item) or "") in places else item
            for item in items
        ]

    def _written(self, name: str, line: int) -> Const:
        written = WrittenName(name)
        written.location = Location(self.file, self.cell, line)
        return Const(written)

    def picked(self, column: Column, name: str) -> Column:
        value = column.value
        if not (type(value) is Data and self.schema.is_named(name)):
            return column
        marks = [Mark("picked", attribute=one, place=self.here) for one in value.flow.attributes]
        if isinstance(name, WrittenName):
            marks += [mark._replace(kind="written", place=name.location) for mark in marks]
        return column._replace(value=replace(value, flow=value.flow.marked(*marks)))

    def call_unknown(self, call: Call) -> Value:
        if self.unseen.asks_a_model(call):
            return self._ask(call)
        return self.unseen.note(call, super().call_unknown(call))

    def _ask(self, call: Call) -> Value:
        """Of a model that no library's file knows, all that it is given counts as its input."""
        # Beside what is shown to be data, an unknown argument is taken for a setting.
        given = [value for value in call.inputs if _is_data(value) and not self.is_opaque(value)]
        if not any(flow_of(value).may_be_personal or isinstance(value, Table) for value in given):
            given += filter(self.is_opaque, call.inputs)
        given = given or call.inputs or [Data()]
        tables = [to_table(self, value) for value in given]
        features = tables[0].having(column for table in tables for column in table.columns)
        note_features(self, features, call.name, call.variable, call.receiver)
        return prediction()

    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if type(callee) is Function and time.process_time() > self._deadline:
            self._steps_in_file = 0
            raise BudgetExceededError
        if type(callee) is Function:
            return self._call_own(callee, args, kwargs, variable)
        if type(callee) is Class and _is_a_plain_dict(callee):
            return super().call(Imported("dict"), args[:1], kwargs)
        if type(callee) is not Imported:
            result = super().call(callee, args, kwargs, variable)
            if type(callee) is Class and type(result) is Instance:
                start_instance(self, result)
            return result
        if self.unseen.is_declared(None, callee.path):
            return self._ask(Call(self, callee.name, callee, args, kwargs or {}, variable))
        self.unseen.note_saving(callee.name, args, kwargs)
        result = super().call(callee, args, kwargs, variable)
        self.unseen.note_made(callee, result)
        return result

    def _call_own(self, callee: Function, args: Sequence[Value], kwargs: Keywords, variable: str) -> Value:
        if self.project.settings.predictors and self.unseen.is_declared(None, dotted_name(callee)):
            inputs = args[1:] if callee.owner and "staticmethod" not in callee.decorators else args
            return self._ask(Call(self, callee.name, callee, inputs, kwargs or {}, variable))
        if callee.decorators & _SPARK_FUNCTIONS and not any(isinstance(one, (Data, Table)) for one in args):
            return expression("udf", callee, *args)
        earlier, result = len(self.suspects), super().call(callee, args, kwargs, variable)
        if callee.location.file != self.file and type(result) is Data and result.flow.own:
            result = marked(result, Mark("returned by", place=callee.location))
        if not cues.LEARNS.search(callee.name):
            return result
        table = next((value for value in args if isinstance(value, Table)), None)
        is_matrix = table and (table.content.selected or table.content.kind == "array")
        if table and is_matrix and len(self.suspects) == earlier:
            self.suspect(table, f"reaches `{callee.name}`", callee.name)
        return result

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if type(receiver) is Imported and receiver in _GIVEN_SESSIONS:
            receiver = Object("spark")
        if name in _PREDICTS:
            self._asking.update(frame.function.node for frame in self.frames if frame.function)
            if receiver == NONE:
                receiver = self.unknown_argument("the model")
        if type(receiver) is not Imported and self.unseen.is_declared(receiver, name):
            return self._ask(Call(self, name, receiver, args, kwargs or {}, variable))
        self.unseen.note_saving(name, (receiver, *args), kwargs)
        if name == "run" and kwargs and isinstance(fed := kwargs.get("feed_dict"), Entries):
            for value in list(fed.content.values())[:1]:
                self.suspect(value, "is fed to TensorFlow")
        return super().call_method(receiver, name, args, kwargs, variable)

    def separately(self, part: Callable[[], object]) -> None:
        self.steps_left = granted = min(STEPS_A_PART, self._steps_in_file)
        file, cell = self.file, self.cell
        try:
            part()
        except (BudgetExceededError, RecursionError) as error:
            frame = self.frames[1] if len(self.frames) > 1 else self.frame
            where = frame.function.location if frame.function else self.here
            why = "is nested too deeply" if isinstance(error, RecursionError) else "takes too many steps"
            if granted > 0:
                self.given_up.setdefault(where, why)
            del self.frames[1:], self.conditions[:]
            self.frame, self.file, self.cell = self.frames[0], file, cell
            self.frame.scope, self.frame.loops = self.globals, []
            self.facts.forget()
        self._steps_in_file -= granted - self.steps_left
        if granted > 0 >= self._steps_in_file:
            self.given_up[self.here] = "and all after it take too many steps"
        self._read_outputs()

    def _read_outputs(self) -> None:
        """At the end of a cell, what it showed of a table tells that table's columns."""
        piece = self._unseen_outputs.get(self.cell)
        if not (piece and piece.module.body and self.line >= piece.module.body[-1].lineno):
            return
        del self._unseen_outputs[self.cell]
        discoveries = self.schema.discoveries
        if discoveries.headers.keys() >= set(discoveries.sources.values()):
            return
        from codebias.linter.listings import listings

        for listing in listings(piece.module, piece.outputs):
            table = self.globals.get(listing.variable)
            if not (isinstance(table, Table) and (unknown := unknown_columns(self, table))):
                continue
            if listing.is_whole and listing.columns and _is_as_read(table):
                discoveries.headers.setdefault(unknown[0].column.name or "", listing.columns)
            else:
                expect(self, table, [column.name for column in listing.columns])


def _asks_itself(node: ast.AST) -> bool:
    """What a function leaves to a lambda happens only when that is called."""
    if type(node) is ast.Call and getattr(node.func, "attr", "") in _PREDICTS:
        return True
    return any(_asks_itself(part) for part in ast.iter_child_nodes(node) if type(part) is not ast.Lambda)


def _may_be_called_from_outside(function: Function) -> bool:
    if function.owner:
        is_special = function.name.startswith("__") and function.name != "__call__"
        return not (is_special or is_hook(function.owner, function.name) or "setter" in function.decorators)
    # A definition that a later one has replaced is dead, unless a decorator has kept it.
    return bool(function.decorators) or function.scope.get(function.name) in (function, None)


def _is_data(value: Value) -> bool:
    flow = flow_of(value)
    return flow.may_be_personal or COLUMN in flow.marks or bool(isinstance(value, Data) and value.name)


def _is_a_plain_dict(of: Class) -> bool:
    """Settings are often kept in a dict whose class only lets its keys be read as attributes."""
    return "dict" in of.library_bases and all(name.startswith("_") for name in of.scope.bound())


def dotted_name(function: Function) -> str:
    module = function.location.file.removesuffix(".py").replace(os.sep, ".").removesuffix(".__init__")
    return ".".join(filter(None, [module, function.owner.name if function.owner else None, function.name]))


def _is_blank(table: Table) -> bool:
    """Whether it was made of one value that tells nothing of its source."""
    if not (table.content.built and table.content.kind == "frame" and len(table.columns) == 1):
        return False
    flow = flow_of(table)
    return not (flow.own or flow.summarised or flow.marks & {RANDOM, PREDICTION})


def _is_as_read(table: Table) -> bool:
    return len(table.columns) == 1 and not (table.content.selected or table.content.row_labels)
