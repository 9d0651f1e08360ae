"""The interpreter, fitted to whole projects."""

import ast
import time
from collections.abc import Callable, Sequence
from functools import cache

from codebias.linter import dataset_handlers, file_handlers
from codebias.linter.modules import Module, Modules
from codebias.linter.open_schema import OpenSchema
from codebias.linter.project import LocalProject
from codebias.linter.sources import Source
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import (
    PREDICTION,
    RANDOM,
    BudgetExceededError,
    Catalogue,
    Const,
    Data,
    Entries,
    Function,
    Imported,
    Interpreter,
    Keywords,
    Location,
    Sink,
    Table,
    Value,
    catalogue,
    expect,
    flow_of,
    text_of,
    unknown_columns,
    wording_of,
)

STEPS_A_PART = 200_000
"""For each top-level statement and each entry function."""
STEPS_A_FILE = 2_000_000
SECONDS_A_FILE = 20
"""Of CPU time. The steps run out first, unless each one handles a huge value."""


@cache
def _libraries() -> Catalogue:
    return Catalogue([*catalogue().libraries, dataset_handlers.LIBRARY, file_handlers.LIBRARY])


class Reader(Interpreter):
    """Follows imports and paths, goes on after a part that it can't follow, and reads notebooks' outputs."""

    schema: OpenSchema
    reads_project = True
    kinds_with_members = Interpreter.kinds_with_members | {Module}

    def __init__(self, source: Source, schema: OpenSchema, project: LocalProject) -> None:
        super().__init__(schema, STEPS_A_PART, _libraries())
        self.project, self.file = project, source.file
        self._modules = Modules(self, project)
        self.open_files: dict[int, str] = {}
        """Their paths, by the unknown argument that stands for each."""
        self.given_up: dict[Location, str] = {}
        self.suspects: list[Sink] = []
        """What stands for the features, if no library's model is seen."""
        self._unseen_outputs = {piece.cell: piece for piece in source.pieces if piece.outputs}
        self._steps_in_file = STEPS_A_FILE
        self._deadline = time.process_time() + SECONDS_A_FILE

    def own_import(
        self, node: ast.Import | ast.ImportFrom, alias: ast.alias, source: Imported
    ) -> Value | None:
        return self._modules.imported(node, alias, source.path)

    def member(self, owner: Value, name: str) -> Value | None:
        return self._modules.member(owner, name) if type(owner) is Module else super().member(owner, name)

    def path_of(self, value: Value) -> str:
        """Of a file whose folder is not known, its name."""
        if isinstance(value, Table):
            return self.open_files.get(value.content.argument, "")
        if isinstance(value, Const):
            return super().path_of(value)
        return wording_of(value).replace("\\", "/").rpartition("/")[2]

    def joined_path(self, folder: Value, name: Value) -> Value | None:
        """In a folder that is not known, the file's name is kept for `path_of`."""
        if type(folder) is not Const and (text := text_of(name)):
            return Data(dtype="text", wording=f"/{text}")
        return None

    def shown_to_have_columns(self, table: Table) -> Table:
        """Only now may it show that what a library returned is a table of unknown columns."""
        return self.schema.table(self.here, "the table") if _is_blank(table) else table

    def release(self) -> None:
        for scope in self._modules.scopes.values():
            scope.variables.clear()

    def suspect(self, value: Value, what: str, method: str = "") -> None:
        if isinstance(value, Table) and value.content.kind != "vector" and not self.is_opaque(value):
            self.suspects.append(Sink(Role.FEATURE, flow_of(value), self.here, what, method=method))

    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if type(callee) is Function and time.process_time() > self._deadline:
            self._steps_in_file = 0
            raise BudgetExceededError
        if type(callee) is not Function or not cues.LEARNS.search(callee.name):
            return super().call(callee, args, kwargs, variable)
        earlier, result = len(self.suspects), super().call(callee, args, kwargs, variable)
        table = next((value for value in args if isinstance(value, Table)), None)
        is_matrix = table and (table.content.selected or table.content.kind == "array")
        if table and is_matrix and len(self.suspects) == earlier:
            self.suspect(table, f"reaches `{callee.name}`", callee.name)
        return result

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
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


def _is_blank(table: Table) -> bool:
    """Whether it was made of one value that tells nothing of its source."""
    if not (table.content.built and table.content.kind == "frame" and len(table.columns) == 1):
        return False
    flow = flow_of(table)
    return not (flow.own or flow.summarised or flow.marks & {RANDOM, PREDICTION})


def _is_as_read(table: Table) -> bool:
    return len(table.columns) == 1 and not (table.content.selected or table.content.row_labels)
