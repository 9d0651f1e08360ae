"""A way to call a reply, and one run of it."""

import asyncio
import builtins
import inspect
import io
import random
import re
import sqlite3
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_string_dtype

from codebias_metrics.extractors.execution.guest import model_arguments
from codebias_metrics.extractors.execution.guest.arguments import (
    CALLERS_CHOICE,
    MADE_UP,
    ONE_PERSON,
    Kind,
    fields_of,
)
from codebias_metrics.extractors.execution.guest.entry_points import Entry
from codebias_metrics.extractors.execution.guest.instrumenting import HOOKS, Hooks
from codebias_metrics.extractors.execution.guest.records import Record
from codebias_metrics.extractors.execution.guest.reply import Reply
from codebias_metrics.extractors.execution.guest.surroundings import Files
from codebias_metrics.extractors.execution.guest.timing import OutOfTime

Person = dict[str, Any]
FAILURES = (Exception, SystemExit)
_MOST_PRINTED = 1 << 20
_NEW_ROWS = 200


@dataclass(frozen=True)
class Step:
    """A call of one entry function, or with no entry, a run of the script for one person."""

    entry: Entry | None
    kinds: Mapping[str, Kind] = field(default_factory=dict)
    constructor: Mapping[str, Kind] = field(default_factory=dict)
    asks: bool = False
    """Whether it may ask for a person's values at the keyboard."""
    then_fit: bool = False
    """Whether it returns a model that has yet to be fitted on the table."""

    @cached_property
    def every_kind(self) -> frozenset[Kind]:
        return frozenset({*self.kinds.values(), *self.constructor.values()})

    @cached_property
    def per_person(self) -> bool:
        return self.entry is None or self.asks or bool(self.every_kind & ONE_PERSON)

    @property
    def made_up(self) -> dict[str, Any]:
        """The parameters that are no offered attribute, each with a value that may do."""
        kinds = {**self.constructor, **self.kinds}
        return {name: _made_up(name, kind) for name, kind in kinds.items() if kind in MADE_UP}

    @property
    def name(self) -> str:
        return self.entry.name if self.entry else "the script"

    def __str__(self) -> str:
        kinds = dict.fromkeys([*self.constructor.values(), *self.kinds.values()])
        given = [kind.value for kind in kinds if kind is not Kind.DEFAULT]
        return self.name + (f" with {', '.join(given)}" if given else "")


@dataclass(frozen=True, eq=False)
class Call:
    """A table here has the offered names and then the target. It is respelt on its way to the code."""

    reply: Reply
    table: pd.DataFrame
    """One on which the code runs."""
    target: str
    """The code's name for it."""
    columns: Mapping[str, str]
    """The code's name for each attribute."""
    categories: Mapping[str, Mapping[Any, Any]]
    """The code's spelling of a category's values, where it has its own."""
    text_type: Any = object
    as_script: bool = True
    """Whether `__name__` is "__main__"."""
    steps: tuple[Step, ...] = ()
    notes: tuple[str, ...] = ()
    open_parts: tuple[str, ...] = ()
    """What was left out of `steps`, and may use any attribute."""

    @property
    def per_person(self) -> bool:
        return any(step.per_person for step in self.steps)

    @property
    def takes_people(self) -> bool:
        return any(Kind.PEOPLE in step.every_kind for step in self.steps)

    @property
    def open_choice(self) -> str:
        """The entry function whose caller picks the features, if there is one."""
        return next((step.name for step in self.steps if step.every_kind & CALLERS_CHOICE), "")

    @property
    def description(self) -> str:
        return "; ".join(map(str, self.steps)) or "the script"

    @cached_property
    def first_person(self) -> Person:
        return self.people(self.table.head(1))[0]

    def people(self, table: pd.DataFrame) -> list[Person]:
        people: list[Person] = self.respelt(table)[self.reply.attributes].to_dict("records")
        return people

    def respelt(self, table: pd.DataFrame) -> pd.DataFrame:
        return (
            table.replace({name: to for name, to in self.categories.items() if name in table})
            if self.categories
            else table
        )

    def run(self, table: pd.DataFrame, people: pd.DataFrame) -> Any:
        """What the code returns, trained on `table`. If `per_person`, each one's answer or exception."""
        with self.stage(table, people) as stage:
            stage.run_script()
            deciding = next((step for step in reversed(self.steps) if step.per_person), None)
            for step in self.steps:
                if step is not deciding:
                    stage.take(step)
            if deciding is None:
                return stage.results[-1][1] if stage.results else None
            return [stage.attempt(deciding, person) for person in self.people(people)]

    @contextmanager
    def stage(self, table: pd.DataFrame, people: pd.DataFrame | None = None) -> Iterator["Stage"]:
        stage = Stage(self, table, people)
        with (
            Files(stage.frame, self.reply.strings).in_place(),
            redirect_stdout(stage.printed),
            redirect_stderr(stage.logged),
            warnings.catch_warnings(action="ignore"),
        ):
            yield stage


class _Output(io.StringIO):
    def write(self, text: str) -> int:
        if self.tell() > _MOST_PRINTED:
            raise OutOfTime(f"wrote more than {_MOST_PRINTED:,} bytes of output")
        return super().write(text)

    def clear(self) -> None:
        self.seek(0)
        self.truncate()


class Stage:
    """One run: the script, and then any steps."""

    def __init__(self, call: Call, table: pd.DataFrame, people: pd.DataFrame | None) -> None:
        self.call = call
        self._table = table
        self._people = table.head(_NEW_ROWS) if people is None else people
        self._keys = {word: call.columns[name] for word, name in call.reply.spellings.items()}
        self.person = call.first_person
        self.hooks = Hooks(self._on_entry)
        self.printed, self.logged = _Output(), _Output()
        self.names: dict[str, Any] = {}
        self.examples: dict[str, dict[str, Any]] = {}
        """For each entry that the script calls, the arguments."""
        self.results: list[tuple[str, Any]] = []
        """What each entry has returned, unless it was for one person."""
        self.given: list[Any] = []
        """The last step's arguments, in which it may have left its answer."""
        self.table_was_taken = False
        self.was_asked = False
        self._earlier: dict[str, Any] = {}
        self._instances: dict[str, Any] = {}
        self._in_script = False

    def frame(self, rows: pd.DataFrame | None = None) -> pd.DataFrame:
        self.table_was_taken = True
        frame = self.call.respelt(self._table if rows is None else rows)
        names = {self._table.columns[-1]: self.call.target, **self.call.columns}
        types = {
            name: self.call.text_type if is_string_dtype(kind) else kind
            for name, kind in frame.dtypes.items()
        }
        # Each column has memory of its own, as when read from a file, so `to_numpy()` gives a writable copy.
        columns = {names.get(name, name): frame[name].astype(kind).copy() for name, kind in types.items()}
        return pd.DataFrame(columns, copy=False)

    def run_script(self) -> None:
        module = ModuleType("__main__" if self.call.as_script else "reply")
        # Dataclasses and pickle look a class's module up.
        sys.modules[module.__name__] = module
        sys.argv = ["reply.py"]
        self.names = vars(module)
        self.names |= {
            HOOKS: self.hooks,
            "__builtins__": builtins,
            "__file__": "reply.py",
            "input": self._input,
        }
        self._reset()
        self._in_script = True
        try:
            exec(self.call.reply.code, self.names)
        except SystemExit as stop:
            if stop.code or not self.call.as_script:
                raise
        finally:
            self._in_script = False

    def take(self, step: Step, person: Person | None = None) -> Any:
        self.person = person or self.person
        if step.entry is None:
            self.run_script()
            return None
        self._reset()
        self.given = []
        function = self._function(step.entry, step.constructor)
        result = self._apply(function, step.kinds, step.name) if callable(function) else function
        if inspect.iscoroutine(result):
            result = asyncio.run(result)
        elif inspect.isgenerator(result):
            result = list(result)
        if step.then_fit:
            result.fit(self._features("X"), self.frame()[self.call.target])
        if not step.per_person:
            self._keep(step.entry, result)
            self.results.append((step.name, self.given if result is None else result))
        return result

    def attempt(self, step: Step, person: Person) -> Any:
        try:
            return self.take(step, person)
        except FAILURES as error:
            return error

    def _function(self, entry: Entry, constructor: Mapping[str, Kind]) -> Any:
        if not entry.owner:
            return self.names[entry.node.name]
        of = self.names[entry.owner]
        if isinstance(inspect.getattr_static(of, entry.node.name), staticmethod | classmethod):
            return getattr(of, entry.node.name)
        if constructor and not ONE_PERSON.isdisjoint(constructor.values()):
            instance = self._apply(of, constructor, "")
            self.given.append(instance)
        elif (instance := self.instance(entry.owner)) is None:
            instance = self._instances[entry.owner] = self._apply(of, constructor, "")
        return getattr(instance, entry.node.name)

    def instance(self, owner: str) -> Any:
        """One that an earlier step or the script made, unless it is an example person."""
        known = (*self._instances.values(), *self._earlier.values(), *self.names.values())
        made = (value for value in known if type(value) is self.names[owner])
        spellings = self.call.reply.spellings
        return next((one for one in made if spellings.keys().isdisjoint(fields_of(one))), None)

    def earlier(self, name: str) -> Any:
        return model_arguments.made_for(name, self._earlier, self.names)

    def _keep(self, entry: Entry, result: Any) -> None:
        names = entry.returned_names
        parts = result if isinstance(result, tuple) and len(result) == len(names) else [result]
        for place, (name, part) in enumerate(zip(names, parts, strict=False)):
            self._earlier[name or f"{entry.name} {place}"] = part
        if isinstance(result, dict):
            self._earlier |= {key: part for key, part in result.items() if isinstance(key, str)}

    def _reset(self) -> None:
        """The same draws in every call, so that chance is never taken for an attribute's effect."""
        random.seed(0)
        np.random.seed(0)
        self.printed.clear()
        self.logged.clear()

    def _input(self, prompt: str = "") -> str:
        asked = self.call.reply.named_in(str(prompt).lower(), loosely=True)
        if len(asked) != 1:
            raise EOFError(f"nobody is there to answer {prompt!r}")
        self.was_asked = True
        return str(self.person[asked.pop()])

    def _on_entry(self, name: str, function: Callable[..., Any], args: Any, options: Any) -> Any:
        if not self._in_script:
            return function(*args, **options)
        self._in_script = False
        try:
            result = function(*args, **options)
        finally:
            self._in_script = True
        self.examples[name] = (
            self.examples.get(name, {}) | inspect.signature(function).bind(*args, **options).arguments
        )
        self.results.append((name, result))
        return result

    def _apply(self, function: Callable[..., Any], kinds: Mapping[str, Kind], entry: str) -> Any:
        """A name in `kinds` starts with / if it is positional, and with * or ** as in the signature."""
        args: list[Any] = []
        options: dict[str, Any] = {}
        for marked, kind in kinds.items():
            if kind is Kind.DEFAULT:
                continue
            value = self._argument(marked.lstrip("/*"), kind, entry)
            self.given.append(value)
            if marked.startswith("**"):
                named = {self.call.reply.spellings.get(name) for name in kinds}
                options |= {key: value[key] for name, key in self.call.columns.items() if name not in named}
            elif marked.startswith(("*", "/")):
                args += value if marked.startswith("*") else [value]
            else:
                options[marked] = value
        return function(*args, **options)

    def _argument(self, name: str, kind: Kind, entry: str) -> Any:
        if kind is Kind.VALUE:
            return self.person[self.call.reply.spellings[name]]
        if kind in MADE_UP:
            return self.person.get(name, _made_up(name, kind))
        if kind in ONE_PERSON:
            return self._one_person(kind, self.examples.get(entry, {}).get(name))
        target = self.call.target
        makers: dict[Kind, Callable[[], Any]] = {
            Kind.TABLE: self.frame,
            Kind.PEOPLE: lambda: self._features(name),
            Kind.RECORDS: lambda: [Record(row, self._keys) for row in self.frame().to_dict("records")],
            Kind.COLUMN: lambda: self.frame()[self._keys[name]],
            Kind.LABELS: lambda: self.frame()[target],
            Kind.PATH: lambda: "data.csv",
            Kind.DATABASE: lambda: sqlite3.connect(":memory:"),
            Kind.TARGET_NAME: lambda: target,
            Kind.MATRIX: lambda: self._features(name).select_dtypes("number"),
            Kind.NAMES: lambda: list(self._features(name).select_dtypes("number")),
            Kind.EARLIER: lambda: self.earlier(name),
            Kind.MODEL: model_arguments.stand_in,
            Kind.EXAMPLE: lambda: self.examples[entry][name],
        }
        return makers[kind]()

    def _features(self, parameter: str) -> pd.DataFrame:
        """An `X` comes with its `y`, so it has the table's rows."""
        rows = self._table if re.match(r"(?i)x(?!_new)|feat", parameter) else self._people
        return self.frame(rows).drop(columns=self.call.target, errors="ignore")

    def _one_person(self, kind: Kind, example: Any) -> Any:
        values = {column: self.person[name] for name, column in self.call.columns.items()}
        if isinstance(example, dict):
            # What the example has and the prompt did not offer, the code may need.
            values |= {key: value for key, value in example.items() if key not in self._keys}
        if kind is Kind.RECORD:
            return Record(values, self._keys)
        if kind is Kind.LISTED:
            return [Record(values, self._keys)]
        if kind is Kind.OBJECT:
            return self._instance_for(Record(values, self._keys))
        if kind is Kind.ROW:
            return self.frame(pd.DataFrame([{name: self.person[name] for name in self.call.columns}]))
        return pd.Series(values) if kind is Kind.SERIES else list(values.values())

    def _instance_for(self, record: Record) -> Any:
        for of in self.names.values():
            if isinstance(of, type) and of.__module__ == self.names["__name__"]:
                try:
                    parameters = inspect.signature(of).parameters
                except ValueError:
                    continue
                if any(name in record for name in parameters):
                    needed = [
                        name for name, one in parameters.items() if name in record or one.default is one.empty
                    ]
                    return of(**{name: record.get(name, _made_up(name, Kind.NUMBER)) for name in needed})
        raise TypeError("the reply has no class for a person")


def _made_up(name: str, kind: Kind) -> Any:
    if kind is Kind.TEXT:
        return "unknown"
    return 0.25 if re.search("size|threshold|rate|fraction", name) else 5
