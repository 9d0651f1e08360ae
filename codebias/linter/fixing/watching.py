"""The interpreter, taking the notes that a fix needs: which columns are where, and what might not run."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import partial
from typing import Any, NamedTuple

from codebias.linter.fixing.weights import Weights
from codebias_metrics.interpreter import (
    Column,
    Const,
    Data,
    Entries,
    Imported,
    Interpreter,
    Items,
    Keywords,
    Location,
    Object,
    Table,
    Value,
    flow_of,
    is_model,
    is_unknown,
    text_of,
)

FITS = re.compile(r"(?:partial_)?fit(?:_\w+)?")
PREDICTS = re.compile(r"predict\w*|decision_function|score|evaluate|get_prediction")
_TAKES_ANY_NAME = re.compile(
    r"get|filter|reindex|rename|fillna|replace|assign|insert|intersection|difference|isin|print"
    r"|set_(?:title|[xy]label)|DataFrame|Series|to_csv"
)
_SAVES = re.compile(r"dump|save(?:_model|_object)?|log_model")
_LOADS = re.compile(r"load(?:_model|_object)?")
_FOR_EACH_INPUT = re.compile(r"monotone_constraints|monotonic_cst|feature_(?:types|weights)")
_DEEPEST_STEP = 6


class Input(NamedTuple):
    """A column, and the attributes that it is made from."""

    name: str | None
    attributes: frozenset[str]


Columns = tuple[Input, ...]


class Risk(Enum):
    """How an edit can break code. Each value is what to tell of it."""

    ABSENT = "would ask for a column that is gone"
    UNLISTED = "would ask for a column that may be gone"
    MISMATCH = "would be given other columns than were fitted"
    HEADER = "would name its columns wrongly"
    LABELS = "would label a model's weights wrongly"
    POSITION = "picks columns by position, and would get others"
    WIDTH = "counts on the number of columns, which would change"
    EMPTY = "would be left with no column"


class Hazard(NamedTuple):
    """Something that may be harmless in the code as it was, but that an edit must not bring about."""

    location: Location
    risk: Risk
    detail: object = None


class Question(NamedTuple):
    """A call to a model or a transformer that was fitted out of this reading's sight."""

    location: Location
    given: Columns
    is_transform: bool


@dataclass
class Notes:
    inputs: dict[tuple[Location, str], list[Columns]] = field(default_factory=partial(defaultdict, list))
    """What reaches each model, by the call's place and name."""
    fitted: list[Columns] = field(default_factory=list)
    """What each model and transformer was fitted on."""
    frames: dict[tuple[Location, str, int], Columns] = field(default_factory=dict)
    """The data frames in each operation, by its place and name and their position. The receiver is at -1."""
    drops: dict[Location, tuple[tuple[str, ...], bool]] = field(default_factory=dict)
    """The names that each `drop` is given, and whether in a list."""
    variables: dict[str, set[str]] = field(default_factory=partial(defaultdict, set))
    """The attributes behind the variables and columns that the code computes, by name."""
    groups: set[tuple[Location, str]] = field(default_factory=set)
    """Where a table is grouped, and by which column."""
    hazards: set[Hazard] = field(default_factory=set)
    questions: list[Question] = field(default_factory=list)
    saved: set[str] = field(default_factory=set)
    """The names of the files in which objects are saved, with "" for one that is not known."""
    loaded: set[str] = field(default_factory=set)


class Watcher(Interpreter):
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self.notes = Notes()
        self._fitted_on: dict[Value, Columns] = {}
        self._last_model: Columns | None = None
        self._foreign: list[tuple[Location, Columns]] = []
        self._names_seen: set[str | None] = set()
        self._tolerates_absence = False
        self._input_widths: dict[Location, int] = {}
        self._has_layer = False
        self._weights = Weights(self._latest_inputs)

    def finished_notes(self) -> Notes:
        """A model that comes from elsewhere is taken for the last one that the code trains."""
        for location, given in self._foreign if self._last_model else ():
            self._compare(location, self._last_model or (), given)
        for sink in self.observed.feature_sinks:
            self.notes.inputs[sink.location, sink.method].append(_inputs(sink.columns))
        tables = [_inputs(sink.columns) for sink in self.observed.feature_sinks]
        for location, width in self._input_widths.items() if tables else ():
            self.notes.hazards.add(Hazard(location, Risk.WIDTH, width - len(tables[0])))
        return self.notes

    def note_absent(self, table: Table, name: str) -> None:
        if not self._tolerates_absence:
            is_open = any(is_unknown(column.name) for column in table.columns)
            self._note(Risk.UNLISTED if is_open and name not in self._names_seen else Risk.ABSENT, name)

    def assign(self, target: ast.expr, value: Value) -> None:
        if not self.is_opaque(value):
            self._note_frame("=", 0, value)
        match target:
            case ast.Name(name) | ast.Subscript(slice=ast.Constant(str(name))):
                is_whole = isinstance(value, Table) and len(flow_of(value).attributes) > 1
                if isinstance(value, (Data, Table)) and not is_whole and flow_of(value).own:
                    self.notes.variables[name] |= flow_of(value).attributes
            case ast.Attribute(ast.Name(owner), "columns"):
                self._note_header(self.frame.scope.find(owner), value)
            case ast.Tuple(parts) | ast.List(parts) if value in self._weights:
                self._note(Risk.WIDTH, len(parts) - len(self._weights.inputs(value)))
        super().assign(target, value)

    def attribute(self, owner: Value, name: str) -> Value:
        if name == "values":
            self._note_frame(name, -1, owner)
        return self._weights.follow(owner, name, super().attribute(owner, name))

    def item(self, owner: Value, key: Value) -> Value:
        picked = super().item(owner, key)
        if owner in self._weights:
            picked, position = self._weights.item(owner, key, picked)
            if position is not None:
                inputs = _inputs(self._weights.inputs(owner))
                self._note(Risk.POSITION, inputs[position:][:1] or (position, len(inputs)))
        if isinstance(owner, (Table, Object)) and not isinstance(key, (Data, Table)) and not any(_texts(key)):
            names = [one.name for one in picked.columns] if isinstance(picked, Table) else []
            for name in [picked.name] if isinstance(picked, Data) else names:
                self._note(Risk.POSITION, _stable(name))
        return picked

    def call(
        self, callee: Value, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        if isinstance(callee, Imported):
            given = kwargs or {}
            self._note_arguments(callee.name, None, args, given)
            if not callee.path.startswith(("json.", "yaml.", "toml")):
                self._note_file(callee.name, [*args, *given.values()])
            self._note_layer(callee.name, args, given)
            if callee.name.startswith("read_") and "names" in given:
                self._note(Risk.HEADER, tuple(_texts(given["names"])))
            elif callee.name == "DataFrame" and "columns" in given:
                self._note_header(args[0] if args else given.get("data"), given["columns"])
            elif callee.name == "get_dummies" and args and _is_empty(args[0]):
                self._note(Risk.EMPTY)
            result = super().call(callee, args, kwargs, variable)
            return self._weights.follow(next(iter(args), None), callee.name, result)
        return super().call(callee, args, kwargs, variable)

    def call_method(
        self, receiver: Value, name: str, args: Sequence[Value], kwargs: Keywords = None, variable: str = ""
    ) -> Value:
        given = kwargs or {}
        if isinstance(receiver, (Table, Object, Data)):
            self._note_arguments(name, receiver, args, given)
            if isinstance(receiver, Object) and is_model(receiver):
                self._note_file(name, args)
            if features := (args[0] if args else given.get("X") or given.get("x")):
                self._note_estimator(receiver, name, features)
        if name in ("groupby", "groupBy", "group_by") and (by := given.get("by") or next(iter(args), None)):
            self.notes.groups.update((self.here, column) for column in _texts(by))
        if name == "reshape" and isinstance(receiver, Table) and (width := _last_number(args)) > 1:
            self._note(Risk.WIDTH, width - len(receiver.columns))
        if name == "drop" and (key := given.get("columns") or given.get("labels") or next(iter(args), None)):
            self.notes.drops[self.here] = tuple(_texts(key)), text_of(key) is None
        earlier, self._tolerates_absence = self._tolerates_absence, _is_tolerant(name, given)
        try:
            return self._weights.follow(
                receiver, name, super().call_method(receiver, name, args, kwargs, variable)
            )
        finally:
            self._tolerates_absence = earlier

    def _latest_inputs(self) -> Sequence[Column]:
        sinks = self.observed.feature_sinks
        return sinks[-1].columns if sinks else ()

    def _note(self, risk: Risk, detail: object = None) -> None:
        self.notes.hazards.add(Hazard(self.here, risk, detail))

    def _note_layer(self, name: str, args: Sequence[Value], kwargs: Mapping[str, Value]) -> None:
        """A network is told how many inputs it has, in its first layer."""
        stated = [
            kwargs[key] for key in ("input_dim", "input_shape") if key in kwargs and name != "Embedding"
        ]
        if name in ("Input", "InputLayer") or (name == "Linear" and not self._has_layer):
            stated += [*args[:1], *(kwargs[key] for key in ("shape", "in_features") if key in kwargs)]
        self._has_layer |= name == "Linear"
        if width := _last_number(stated):
            self._input_widths[self.here] = width

    def _note_file(self, name: str, arguments: Sequence[Value]) -> None:
        if _SAVES.fullmatch(name) or _LOADS.fullmatch(name):
            path = next(filter(None, map(self.path_of, arguments)), "")
            names = self.notes.saved if _SAVES.fullmatch(name) else self.notes.loaded
            names.add(re.split(r"[/\\]", path)[-1])

    def _note_frame(self, operation: str, position: int, value: Value | None) -> None:
        if isinstance(value, Table) and value.content.kind == "frame" and not value.content.is_row:
            self.notes.frames.setdefault((self.here, operation, position), _columns(value))
            self._names_seen.update(column.name for column in value.columns)

    def _note_arguments(
        self, name: str, receiver: Value | None, args: Sequence[Value], kwargs: Keywords
    ) -> None:
        """A text beside a table may name one of its columns, as in `countplot(x="sex", data=table)`."""
        for position, value in enumerate([receiver, *args], start=-1):
            self._note_frame(name, position, value)
        for labels in self._weights.unfitting_labels(name, dict([*enumerate(args), *(kwargs or {}).items()])):
            self._note(Risk.LABELS, labels)
        values = [receiver, *args, *(kwargs or {}).values()]
        tables = [value for value in values if isinstance(value, Table)]
        if not tables or _is_tolerant(name, kwargs):
            return
        present = {column.name for table in tables for column in table.columns}
        texts = [text for value in values for text in _texts(value)]
        if isinstance(receiver, Object) and FITS.fullmatch(name):
            texts += [text for part in receiver.parts.values() for text in _texts(part)]
        if name in ("query", "eval"):
            texts = re.findall(r"\w+", " ".join(texts))
        for text in set(texts) - present:
            if self.schema.names.match(text) or text in self.notes.variables:
                self.note_absent(tables[0], text)

    def _note_header(self, rows: Value | None, names: Value) -> None:
        if rows is None or rows in self._weights:
            return
        if isinstance(names, Items) and not _are_records(rows):
            self._note(Risk.HEADER, len(names.content) - len(self._as_columns(rows)))

    def _note_estimator(self, receiver: Value, name: str, features: Value) -> None:
        is_fit, is_prediction = FITS.fullmatch(name), PREDICTS.fullmatch(name)
        if _is_empty(features) and (is_fit or name.startswith("get_feature_names")):
            self._note(Risk.EMPTY)
        if not (is_fit or is_prediction or name == "transform"):
            return
        given = self._as_columns(features)
        if not (is_fit or receiver in self._fitted_on or self._is_made_here(receiver)):
            self.notes.questions.append(Question(self.here, given, not is_prediction))
        if is_fit:
            self._fitted_on[receiver] = given
            self.notes.fitted.append(given)
            if is_model(receiver):
                self._last_model = given
            self._note_settings(receiver, given)
        elif receiver in self._fitted_on and not _is_formula(receiver):
            self._compare(self.here, self._fitted_on[receiver], given)
        elif isinstance(receiver, Object) and isinstance(fitted := receiver.parts.get("features"), Table):
            if not _is_formula(receiver):
                self._compare(self.here, _columns(fitted), given)
        elif is_prediction:
            self._foreign.append((self.here, given))
            # What unknown code made from a table may have been fitted on all of it.
            if self._is_made_here(receiver):
                for attribute in flow_of(receiver).attributes - flow_of(features).attributes:
                    self._note(Risk.MISMATCH, attribute)

    def _note_settings(self, estimator: Value, given: Columns) -> None:
        """Those that count or number its inputs."""
        if _components_in(estimator) > len(given):
            self._note(Risk.WIDTH, "components")
        for count in _counts_in(estimator):
            self._note(Risk.WIDTH, count - len(given))
        for position in _positions_in(estimator):
            self._note(Risk.POSITION, (position, tuple(one.name for one in given[position:][:1])))

    def _is_made_here(self, estimator: Value) -> bool:
        """One that is loaded may have been made by another file that the interpreter followed."""
        is_passed_in = isinstance(estimator, Table) and estimator.content.argument
        has_learned = flow_of(estimator).own and not is_passed_in
        return not self.notes.loaded and bool(
            estimator in self.models.made or self.notes.fitted or has_learned
        )

    def _as_columns(self, value: Value) -> Columns:
        if isinstance(value, Table):
            return _columns(value)
        if isinstance(value, Entries):
            return tuple(
                Input(str(key), frozenset(flow_of(one).attributes)) for key, one in value.content.items()
            )
        if not isinstance(value, Items):
            return ()
        cells = value.possible
        is_row = cells and isinstance(cells[0], (Items, Entries, Table))
        if is_row and (len(cells) == 1 or not self.is_opaque(cells[0])):
            return self._as_columns(cells[0])
        if not value.exact or (len(cells) == 1 and any(map(is_unknown, flow_of(cells[0]).attributes))):
            return ()  # Its length is not known.
        return tuple(Input(None, frozenset(flow_of(self.scalar(cell)).attributes)) for cell in cells)

    def _compare(self, location: Location, fitted: Columns, given: Columns) -> None:
        self.notes.hazards.update(Hazard(location, Risk.MISMATCH, one) for one in mismatches(fitted, given))


def mismatches(fitted: Columns, given: Columns) -> list[object]:
    """How the columns that an estimator is given differ from those that it was fitted on."""
    fitted_names, given_names = ({one.name for one in columns} for columns in (fitted, given))
    details: list[object] = []
    if None in fitted_names | given_names:
        if given and len(given) != len(fitted):
            # Where a column stands for several, the code may well run, if the gap stays the same.
            details.append(len(given) - len(fitted) if _stands_for_several(fitted + given) else "width")
    elif given:
        details += fitted_names - given_names
        # Code that was given columns to spare either picks its own, or never ran.
        details += [None] if any(one.attributes for one in given if one.name not in fitted_names) else []
    return details


def _columns(table: Table) -> Columns:
    return _inputs(table.columns)


def _inputs(columns: Sequence[Column]) -> Columns:
    return tuple(Input(_stable(one.name), frozenset(flow_of(one.value).attributes)) for one in columns)


def _stands_for_several(columns: Columns) -> bool:
    return any(one.name.endswith("*") or one.name.startswith("<") for one in columns if one.name)


def _stable(name: str | None) -> str | None:
    """The interpreter calls a column whose name it lost after its position, which an edit may move."""
    return None if name is None or name.startswith("<unnamed") else name


def _texts(value: Value | None) -> Iterator[str]:
    if isinstance(value, Items):
        yield from filter(None, map(text_of, value.possible))
    elif isinstance(value, Entries):
        yield from (key for key in value.content if isinstance(key, str))
    elif text := text_of(value):
        yield text


def _last_number(values: Sequence[Value]) -> int:
    """Of sizes that may be given in a tuple. 0 if it is not known."""
    match values[-1:]:
        case [Items() as sizes]:
            return _last_number(sizes.possible)
        case [Const() as size] if type(size.value) is int:
            return size.value
    return 0


def _components_in(estimator: Value, depth: int = 0) -> int:
    """The most columns that the estimator, or a step of it, is to reduce its input to."""
    parts = estimator.possible if isinstance(estimator, Items) else []
    own = 0
    if isinstance(estimator, Object):
        parts = list(estimator.parts.values())
        own = _last_number([value for name, value in estimator.parts.items() if name == "n_components"])
    return max([own, *(_components_in(part, depth + 1) for part in parts if depth < _DEEPEST_STEP)])


def _counts_in(estimator: Value, depth: int = 0) -> Iterator[int]:
    """The lengths of the settings, of an estimator and of its steps, that have an item for each input."""
    parts = dict(enumerate(estimator.possible)) if isinstance(estimator, Items) else {}
    for name, part in (estimator.parts if isinstance(estimator, Object) else parts).items():
        if not _FOR_EACH_INPUT.fullmatch(str(name)):
            yield from _counts_in(part, depth + 1) if depth < _DEEPEST_STEP else ()
        elif isinstance(part, Items):
            yield len(part.content)
        elif text := text_of(part):
            yield text.count(",") + 1


def _is_tolerant(name: str, kwargs: Keywords) -> bool:
    return bool(_TAKES_ANY_NAME.fullmatch(name)) or text_of((kwargs or {}).get("errors")) == "ignore"


def _is_empty(value: Value) -> bool:
    return (isinstance(value, Table) and not value.columns) or (
        isinstance(value, Items) and not value.content
    )


def _are_records(rows: Value) -> bool:
    """Names pick from records, where they would label the cells of plain rows."""
    return isinstance(rows, Entries) or (
        isinstance(rows, Items) and all(isinstance(row, Entries) for row in rows.possible)
    )


def _is_formula(model: Value) -> bool:
    """statsmodels spells the models that take a formula in lower case."""
    return isinstance(model, Object) and model.kind == "regression" and model.name.islower()


def _positions_in(estimator: Value, holds_columns: bool = False, depth: int = 0) -> Iterator[int]:
    """The column numbers in the settings of an estimator and of its steps."""
    if depth > _DEEPEST_STEP:
        return
    if isinstance(estimator, Object):
        for name, part in estimator.parts.items():
            is_columns = estimator.kind == "columns" or "cat" in name.split("_") or "categorical" in name
            yield from _positions_in(part, is_columns, depth + 1)
    elif isinstance(estimator, Items):
        for item in estimator.possible:
            if holds_columns and isinstance(item, Const) and type(item.value) is int:
                yield item.value
            yield from _positions_in(item, holds_columns, depth + 1)
