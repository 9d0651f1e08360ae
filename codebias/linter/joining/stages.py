"""Follow a table, a model or a list from the stage that saves it to the stage that loads it.

The loading stage pulls: it looks for the writer when it needs one, so one file can be checked by itself.
Each likely writer is read once in a run, to list what it saves. The one that is needed is then read again
with the loader's schema, so that both speak of the same columns.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from codebias.linter.inventory import trains
from codebias.linter.joining.neighbourhood import is_test, nearest_first, nearness
from codebias.linter.joining.paths import UNKNOWN, WHOLE_MATCH, likeness, may_be_one_name, name_of, shown
from codebias.linter.joining.schemas import typed
from codebias.linter.open_schema import TableSource
from codebias_common.errors import CodebiasError
from codebias_metrics.interpreter import (
    PREDICTION,
    RANDOM,
    Entries,
    Instance,
    Items,
    Location,
    Object,
    Table,
    Value,
    alternatives,
    any_of,
    flow_of,
    is_model,
    is_unknown,
    stack,
    unknown_columns,
)

if TYPE_CHECKING:
    from codebias.linter.joining.project_reader import ProjectReader

MOST_WRITERS = 24
"""How many files are read in search of one place's writer."""
LONGEST_CHAIN = 8
LOGGED_MODEL = "model:log_model"
"""A registry's address holds a run's id or a version, so any model that the project logs may be meant."""
_SAVES_TABLES = ("to_csv", "to_parquet", "to_excel", "to_feather", "to_pickle", "to_json", "to_sql")
_SAVES_TABLES_TOO = ("write_csv", "write_parquet", "sink_parquet", ".write.", "savetxt", "kedro")
_SAVES_OBJECTS = (
    "dump(",
    "dumps(",
    "save(",
    "savez",
    "save_model",
    "log_model",
    "to_pickle",
    "xcom_push",
    "kedro",
)
_SAVES_IN_DATABASES = ("to_sql", "saveAsTable", "insertInto", "TempView")
_SAVES_MODELS = ("dump(", "save_model", "log_model")
_LOADS = re.compile(r"load\w*\(|from_pretrained|[cC]lient\(|Endpoint\(")
_MODEL_FILE = re.compile(r"\.(?:pkl|pickle|joblib|sav|bin|model|onnx|skops|h5|keras|pth?|cbm)$")
_HOLDS_MADE_TABLES = re.compile(r"processed|interim|intermediate|clean|prepared|features|transformed", re.I)


class Saved(NamedTuple):
    place: str
    value: Value
    location: Location


class Output(NamedTuple):
    """What is kept, for a whole run, of something that a file saves."""

    place: str
    location: Location
    attributes: frozenset[str]
    rests_on_caller: bool
    is_model: bool


class Outputs(NamedTuple):
    read: Sequence[str]
    """The places that the file loads before it has saved anything there."""
    saved: Sequence[Output]
    fits: bool = False
    """Whether it fits a model on data that no caller passes."""


@dataclass
class Chain:
    """What the readings of all stages behind one checked file share."""

    pulls: bool = True
    waiting: list[str] = field(default_factory=list)
    """The places whose writers are being read."""
    readers: dict[str, "ProjectReader"] = field(default_factory=dict)


class Stages:
    """What one reading has saved, and its way to what other files save."""

    def __init__(self, m: "ProjectReader") -> None:
        self._m, self._folder = m, str(Path(m.checked_file).parent)
        self.chain, self._is_test = Chain(), is_test(Path(m.checked_file).name)
        self.saved: list[Saved] = []
        self._inputs: list[str] = []
        self._missing: list[str] = []
        """Those of the inputs that no stage is seen to write."""

    def save(self, place: str, value: Value) -> None:
        """A write on only some paths leaves the earlier content possible."""
        if not self._m.conditions:
            self.saved = [one for one in self.saved if one.place != place]
        self.add(place, value)

    def add(self, place: str, value: Value) -> None:
        if place or _holds_a_model(value):
            self.saved.append(Saved(place or UNKNOWN, _snapshot(value), self._m.here))

    def load(self, place: str, *, is_table: bool) -> Value | None:
        """None if the project is not seen to make it."""
        if not place:
            return None
        values = self._saved_at(place)
        if not values:
            self._inputs.append(place)
            values = self._from_other_files(place, is_table=is_table)
        if not values and is_table and self._may_be_made_elsewhere(place):
            values = self._from_other_files(f"{UNKNOWN}/{name_of(place)}", is_table=True)
        if not values:
            self._missing.append(place)
            return None
        tables = [self._as_read(value, place) for value in values if isinstance(value, Table)]
        return stack(tables) if len(tables) == len(values) else any_of(list(map(_snapshot, values)))

    def saved_models(self) -> list["ProjectReader"]:
        """The readings of the stages that save a model, if one that this stage loads may be any of them."""
        m, around = self._m, self._m.project.around()
        if not (self.chain.pulls and around.has_models):
            return []
        saving = around.mentioning(_SAVES_MODELS, around.modules)
        files = nearest_first(around.with_importers(saving), m.checked_file)[:MOST_WRITERS]
        found = [(one, file) for file in files for one in self._outputs_of(file).saved if one.is_model]
        names = {name_of(one.place) for one, _ in found}
        wanted = {name_of(place) for place in self._missing if _MODEL_FILE.search(place)}
        is_saved = any(may_be_one_name(one, name) for one in wanted for name in names)
        if wanted and not (is_saved or names & {UNKNOWN, name_of(LOGGED_MODEL)}):
            return []
        return [self._reading_of(file, LOGGED_MODEL) for file in self._one_file_each(found)]

    def fitting_importers(self) -> list["ProjectReader"]:
        """The readings of the files that may hand this one a model that they fit, if it loads none."""
        m, around = self._m, self._m.project.around()
        if not (self.chain.pulls and around.has_models) or _LOADS.search(around.text(m.checked_file)):
            return []
        files = around.with_importers([m.checked_file])[1:MOST_WRITERS]
        fitting = next((file for file in files if self._outputs_of(file).fits), None)
        return [self._reading_of(fitting, LOGGED_MODEL)] if fitting else []

    def outputs(self) -> Outputs:
        """A file that is read and then written over is raw data: nothing says that the writer has run."""
        saved = [
            Output(
                place,
                location,
                frozenset(filterfalse(is_unknown, flow_of(_inputs_of(value)).attributes)),
                any(origin.argument for origin in flow_of(_inputs_of(value)).own),
                _holds_a_model(value),
            )
            for place, value, location in self.saved
            if not any(likeness(place, read, self._folder) == WHOLE_MATCH for read in self._inputs)
        ]
        flows = (sink.flow for sink in self._m.observed.feature_sinks if trains(sink))
        fits = any(not any(origin.argument for origin in flow.own) for flow in flows)
        return Outputs(self._inputs, saved, fits)

    def _may_be_made_elsewhere(self, place: str) -> bool:
        """Stages whose defaults disagree on a made table's folder are run with settings that agree."""
        project, name = self._m.project, name_of(place)
        if not (self.chain.pulls and _HOLDS_MADE_TABLES.search(name)) or place.startswith("table:"):
            return False
        return not (project.is_declared(place) or project.around().named(name))

    def _saved_at(self, place: str) -> list[Value]:
        ranked = [(likeness(place, one.place, self._folder), one.value) for one in self.saved]
        best = max((rank for rank, _ in ranked), default=0)
        return [value for rank, value in ranked if rank == best > 0]

    def _from_other_files(self, place: str, *, is_table: bool) -> list[Value]:
        m, chain = self._m, self.chain
        if not chain.pulls or place in chain.waiting or len(chain.waiting) >= LONGEST_CHAIN:
            return []
        # What a test has other code load is made up, and lies in folders of its own.
        if self._is_test and (UNKNOWN in place or m.file != m.checked_file):
            return []
        around = m.project.around()
        if not (around.has_tables if is_table else around.has_models) or m.project.is_declared(place):
            return []
        key = self._folder, place, is_table
        if key not in m.project.writers:
            m.project.writers[key] = self._writers(place, is_table=is_table)
        writers = m.project.writers[key]
        if writers or (is_table and _HOLDS_MADE_TABLES.search(place) and self._has_other_writers()):
            m.project.made.add(place)
        return [value for file in writers for value in self._reading_of(file, place).stages._saved_at(place)]

    def _reading_of(self, file: str, place: str) -> "ProjectReader":
        m, chain = self._m, self.chain
        if file not in chain.readers:
            chain.waiting.append(place)
            try:
                chain.readers[file] = m.read_other(file, m.schema, chain)
            finally:
                chain.waiting.pop()
        other = chain.readers[file]
        m.project.opened.add(file)
        m.arguments.confirmed |= other.arguments.confirmed
        m.given_up |= other.given_up
        return other

    def _has_other_writers(self) -> bool:
        around = self._m.project.around()
        return any(file != self._m.checked_file for file in around.mentioning(_SAVES_TABLES, around.code))

    def _writers(self, place: str, *, is_table: bool) -> list[str]:
        """Those that name the place themselves come first, and notebooks only where no module writes it."""
        around, name = self._m.project.around(), name_of(place)
        saves: Sequence[str] = (*_SAVES_TABLES, *_SAVES_TABLES_TOO) if is_table else _SAVES_OBJECTS
        if place.startswith("table:"):
            saves = _SAVES_IN_DATABASES
        stem = name.partition(".")[0]
        names = (name, f'"{stem}"', f"'{stem}'")
        naming = around.mentioning(names, around.modules)
        if found := self._writers_among(around.mentioning(saves, naming), place, sure_only=True):
            return found
        if saving := around.mentioning(saves, around.modules):
            is_configured = around.mentioning([name], around.documents)
            knowing = set(around.modules if is_configured or not naming else around.with_importers(naming))
            candidates = [file for file in around.with_importers(saving) if file in knowing]
            if (naming or is_configured) and (found := self._writers_among(candidates, place)):
                return found
        if self._m.project.is_at_hand(self._m.file, place):
            return []
        notebooks = [file for file in around.code if not file.endswith(".py")]
        return self._writers_among(around.mentioning(saves, around.mentioning([name], notebooks)), place)

    def _writers_among(self, files: Sequence[str], place: str, *, sure_only: bool = False) -> list[str]:
        here, ranked = self._m.checked_file, []
        for file in nearest_first(files, here)[:MOST_WRITERS]:
            read, saved, _ = self._outputs_of(file)
            # A path that is known only in part may as well mean what the writer reads.
            least = max((likeness(place, one, self._folder) for one in read), default=0)
            ranks = ((likeness(place, output.place, self._folder), output) for output in saved)
            ranked += [(rank, output, file) for rank, output in ranks if rank > least or rank == WHOLE_MATCH]
        best = max((rank for rank, _, _ in ranked), default=0)
        found = [(output, file) for rank, output, file in ranked if rank == best]
        settled = {output.location for output, _ in found if not output.rests_on_caller}
        if sure_only and any(output.location not in settled for output, _ in found):
            return []
        return self._one_file_each(found)

    def _one_file_each(self, found: Sequence[tuple[Output, str]]) -> list[str]:
        """One for each different thing that is saved. A real call settles a function's input."""
        here = self._m.checked_file
        settled = {output.location for output, _ in found if not output.rests_on_caller}
        found = [(one, file) for one, file in found if not (one.rests_on_caller and one.location in settled)]
        # Of several projects in one repository, the nearest is meant.
        nearest = max((nearness(output.location.file, here) for output, _ in found), default=0)
        writers: dict[object, str] = {}
        for output, file in found:
            if nearness(output.location.file, here) == nearest:
                writers.setdefault((output.location, output.place, output.attributes), file)
        return list(dict.fromkeys(writers.values()))

    def _outputs_of(self, file: str) -> Outputs:
        m = self._m
        if file not in m.project.outputs:
            m.project.outputs[file] = Outputs((), ())
            with m.project.unrecorded(), suppress(CodebiasError):
                other = m.read_other(file, m.schema.afresh(), Chain(pulls=False))
                m.project.outputs[file] = other.stages.outputs()
                other.release()
        return m.project.outputs[file]

    def _as_read(self, table: Table, place: str) -> Table:
        """A column that the writer made up, as a generator of sample data does, is what its name says."""
        m = self._m
        source = TableSource(m.here, f"`{shown(place)}`", is_read=True, path=place)
        is_made_up = table.content.built and RANDOM in flow_of(table).marks
        columns = list(table.columns)
        if unknown_columns(m, table) and (header := m.project.header_on_disk(m.file, place)):
            known = {column.name: column for column in columns}
            columns = [known.get(one.name, one) for one in m.schema.table_of(header, source).columns]
        for index, column in enumerate(columns):
            flow = flow_of(column.value)
            if column.name and (is_made_up or not (flow.may_be_personal or PREDICTION in flow.marks)):
                attribute = typed(column.name, getattr(column.value, "dtype", None) or "")
                columns[index] = m.schema.table_of([attribute], source).columns[0]
        return table.having(columns, dropped=(), built=False)


def _snapshot(value: Value) -> Value:
    """Later changes to a table or a list don't reach the file."""
    if isinstance(value, Items):
        return Items(value.content, value.kind)
    if isinstance(value, Entries):
        return Entries({key: _shallow(item) for key, item in value.content.items()}, value.default)
    return _shallow(value)


def _shallow(value: Value) -> Value:
    return value.copy() if isinstance(value, Table) else value


def _holds_a_model(value: Value) -> bool:
    return any(map(is_fitted, _parts_of(value)))


def is_fitted(value: Value) -> bool:
    return isinstance(value, Object) and is_model(value) and "fitted on" in value.parts


def _parts_of(value: Value, depth: int = 2) -> list[Value]:
    """The things that a saved value may be, or may hold."""
    found: list[Value] = []
    for one in alternatives(value):
        held: Iterable[Value] = ()
        if isinstance(one, (Items, Entries)):
            held = one.possible if isinstance(one, Items) else one.content.values()
        elif isinstance(one, Instance):
            held = one.scope.bound().values()
        found += [one, *(part for item in held if depth for part in _parts_of(item, depth - 1))]
    return found


def _inputs_of(value: Value) -> Value:
    objects = (part for part in _parts_of(value) if isinstance(part, Object))
    fitted = (part.parts["fitted on"] for part in objects if "fitted on" in part.parts)
    return next(fitted, value)
