"""The reader of one file, joined to the project's other stages, its settings and its queries."""

import ast
from collections.abc import Sequence
from functools import cache, cached_property

from codebias.linter.joining import config_handlers, schema_handlers, stage_handlers, wiring
from codebias.linter.joining.command_lines import CommandLine, command_lines
from codebias.linter.joining.database_models import DatabaseModels
from codebias.linter.joining.paths import table_place
from codebias.linter.joining.queries import definition_of
from codebias.linter.joining.stages import Chain, Stages
from codebias.linter.open_schema import OpenSchema, TableSource
from codebias.linter.project import LocalProject
from codebias.linter.reader import Reader, dotted_name
from codebias.linter.sources import Source
from codebias_metrics.interpreter import (
    Catalogue,
    Const,
    Frame,
    Function,
    Imported,
    Keywords,
    Table,
    Unit,
    Value,
    new_landing,
    run_program,
)
from data_builder.attributes import Attribute


@cache
def _with_own_libraries(others: Catalogue) -> Catalogue:
    own = [*config_handlers.LIBRARIES, *schema_handlers.LIBRARIES, *stage_handlers.LIBRARIES]
    return Catalogue([*others.libraries, *own, *wiring.LIBRARIES])


class ProjectReader(Reader):
    def __init__(self, source: Source, schema: OpenSchema, project: LocalProject) -> None:
        super().__init__(source, schema, project)
        self.libraries = _with_own_libraries(self.libraries)
        self.stages, self.wiring = Stages(self), wiring.Wiring(self)
        self.database_models = DatabaseModels(self, source)
        self.hydra_folder = ""
        self.positional_options: dict[Value, int] = {}
        """How many each parser of options has so far."""
        self.absent: dict[TableSource, str] = {}
        """A column that the code asks each table for, and that its header lacks."""
        self._definitions: dict[str, Value | None] = {}

    @cached_property
    def command_lines(self) -> list[CommandLine]:
        """Those that the project runs this file with."""
        around = self.project.around()
        found = command_lines(around, self.checked_file) if around.has_tables else []
        self.project.opened.update(line.file for line in found)
        return found

    def read_other(self, file: str, schema: OpenSchema, chain: Chain) -> "ProjectReader":
        """Run another of the project's files as a script of its own."""
        source = self.project.source(file)
        with self.project.running(file):
            other = type(self)(source, schema, self.project)
            other.stages.chain = chain
            units = [Unit(piece.module, file, piece.cell) for piece in source.pieces]
            run_program(other, units, ends_in_code=False, as_written=True)
            other.separately(other.wiring.run_own_nodes)
        return other

    def release(self) -> None:
        super().release()
        while self.stages.chain.readers:
            self.stages.chain.readers.popitem()[1].release()

    def supplied(self, function: Function, passed: dict[str, Value]) -> dict[str, Value]:
        if len(passed) < len(function.parameters):
            if function.decorators:
                passed = config_handlers.supplied_by_decorators(self, function) | passed
            passed = self.wiring.arguments(function, passed) | passed
        return super().supplied(function, passed)

    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if self.database_models.are_written:
            self.database_models.note_passed([*args, *(kwargs or {}).values()])
        if self.project.settings.loaders and isinstance(callee, (Imported, Function)):
            name = callee.path if isinstance(callee, Imported) else dotted_name(callee)
            if table := self._loaded_by(None, name):
                return table
        if type(callee) is Function and "component" in callee.decorators:
            return wiring.run_component(self, callee, args, kwargs or {})
        return super().call(callee, args, kwargs, variable)

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if self.database_models.are_written:
            self.database_models.note_passed([*args, *(kwargs or {}).values()])
        if self.project.settings.loaders and (table := self._loaded_by(receiver, name)):
            return table
        return super().call_method(receiver, name, args, kwargs, variable)

    def _loaded_by(self, receiver: Value | None, name: str) -> Table | None:
        """The table of a loader that the settings declare."""
        loaders = self.project.settings.loaders
        if not (loader := self.unseen.matching(receiver, name, loaders)):
            return None
        if not loaders[loader]:
            return self.schema.table(self.here, f"the result of `{loader}`")
        source = TableSource(self.here, f"the result of `{loader}`", is_read=True)
        return self.schema.table_of(list(map(Attribute, loaders[loader])), source)

    def stored_table(self, name: str) -> Table:
        table: Value | None = None
        if "/" in name or name.lower().endswith((".csv", ".parquet")):
            table = self.call(Imported("pandas.read_csv"), [Const(name)])
        elif not self.project.is_declared(name):
            table = self.stages.load(table_place(name), is_table=True) or self._defined(name)
        if isinstance(table, Table):
            return table.copy()
        path = name if self.project.is_declared(name) else None
        return self.schema.table(self.here, "the query", path=path)

    def _defined(self, name: str) -> Value | None:
        """None while it is worked out, so that a cycle ends."""
        if name not in self._definitions:
            self._definitions[name] = None
            self._definitions[name] = definition_of(self, name)
        return self._definitions[name]

    def note_absent(self, table: Table, name: str) -> None:
        super().note_absent(table, name)
        sources = {self.schema.sources.get(column.name or "") for column in table.columns}
        if len(sources) == 1 and (source := sources.pop()) and source.path:
            self.absent.setdefault(source, name)

    def evaluate_outside(self, function: Function, node: ast.expr) -> Value:
        """An expression of a function's decorator, where the function was defined."""
        self.enter(Frame(function.scope, None, new_landing(self)))
        value = self.evaluate(node)
        self.leave()
        return value
