"""Vary one attribute of the table at a time, and compare what reaches the models and what comes back."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.execution.guest import answers, twins
from codebias_metrics.extractors.execution.guest.calling import FAILURES, Call, Stage
from codebias_metrics.extractors.execution.guest.findings import Findings, Use, changed_sight
from codebias_metrics.extractors.execution.guest.inventing import (
    expected_table,
    with_any_magnitude,
    with_uneven_shares,
)
from codebias_metrics.extractors.execution.guest.watching import (
    MOST_SIGHTS,
    SeenEnough,
    Sight,
    Watch,
    as_array,
    same,
)

_MOST_GROUPS = 6


@dataclass
class _Run:
    sights: list[Sight]
    columns: dict[answers.Path, Any]
    """What was returned for each person. A path starts with the function's name."""
    error: BaseException | None
    had_table: bool
    filters: bool
    """Whether what it returned has fewer rows than the table."""
    products: int


def vary_tables(call: Call, findings: Findings) -> bool:
    """Returns whether the code takes a table at all."""
    return _TableSearch(call, findings).search()


class _TableSearch:
    def __init__(self, call: Call, findings: Findings) -> None:
        self._call = call
        self._findings = findings
        self._reply = call.reply
        self._typed_in: set[str] = set()
        self._has_model = False
        self._is_by_hand = False
        self._decisions: set[answers.Path] = set()
        self._matrix_makers: set[str] = set()

    def search(self) -> bool:
        usual = self._run(self._call.table, prepare=self._note_typed_in)
        if usual.had_table and not usual.sights:
            self._is_by_hand = True
            by_hand = self._run(self._call.table)
            # A single product that is returned for each person is a weighted score.
            self._is_by_hand = by_hand.products > (1 if usual.columns else 0)
            usual = by_hand if self._is_by_hand else usual
        self._has_model = bool(usual.sights)
        if any(sight.kind == "fit" for sight in usual.sights):
            self._findings.trains_model = True
        if self._has_model and not self._is_by_hand:
            usual = self._run(self._call.table)
            self._decisions = self._decisions_among(usual)
        else:
            self._decisions = set(usual.columns)
        if self._decisions and not self._has_model:
            self._findings.decides = True
        if usual.had_table and (self._has_model or self._decisions):
            self._vary_each(usual)
        for attribute in self._typed_in - self._findings.uses.keys() if self._has_model else ():
            self._vary_typed_in(attribute, usual)
        return usual.had_table

    def _decisions_among(self, usual: _Run) -> set[answers.Path]:
        """Beside a model: what follows its predictions, and what comes from a function named for deciding."""
        if not usual.columns:
            return set()
        other = self._run(self._call.table, seed=1).columns
        following = {
            path for path in usual.columns.keys() & other if not same(usual.columns[path], other[path])
        }
        rules = {
            entry.name
            for entry in self._reply.entries
            if entry.is_named_for_deciding and not entry.calls_model
        }
        return following | {path for path in usual.columns if path[0] in rules}

    def _vary_each(self, usual: _Run) -> None:
        named = [name for name in self._reply.attributes if name in self._reply.lines]
        unnamed = [name for name in self._reply.attributes if name not in named]
        # Most code passes on all that it doesn't name, or none of it.
        if unnamed and not self._compare(self._call.table, unnamed, usual):
            unnamed = []
        for attribute in named + unnamed:
            found = (self._compare(table, [attribute], usual) for table in self._tables(attribute))
            if change := next(filter(None, found), None):
                self._record(attribute, change)
            elif attribute in named and self._has_model and (sight := self._among_clones(attribute)):
                self._record(attribute, sight)
            elif attribute in named and self._picks_model(attribute, usual):
                explanation = "Each of its values has a model of its own."
                self._findings.add(attribute, Use("decision", usual.sights[0].line, explanation))

    def _tables(self, attribute: str) -> Iterator[pd.DataFrame]:
        yield self._call.table
        if attribute in self._reply.lines:
            if self._reply.tested:
                expected = expected_table(self._call)
                yield expected
                if attribute in self._reply.tested and len(self._reply.tested) > 1:
                    yield self._call.table.assign(**{attribute: expected[attribute]})
            if not self._has_model:
                yield with_any_magnitude(self._call.table)
            if self._reply.counts_values:
                yield with_uneven_shares(self._call.table, attribute)
            if self._reply.fills_gaps:
                yield twins.with_gaps(self._call.table, set(self._reply.attributes) - {attribute})

    def _compare(
        self, table: pd.DataFrame, varied: Sequence[str], usual: _Run
    ) -> Sight | answers.Path | None:
        """The first thing that `varied` changes."""
        pair = twins.twin_tables(table, varied)
        if self._has_model:
            # Most uses show in the first fit, which then need not be made.
            first, second = (self._run(one, enough=1) for one in pair)
            if sight := changed_sight(first.sights, second.sights):
                return sight
            if len(usual.sights) == len(first.sights) == 1 and not self._decisions:
                return None
        first, second = map(self._run, pair)
        if change := self._change(first, second):
            return change
        # Twins share an ID, on which some code joins, and by which some lists the people that it accepts.
        broke = first.error and not usual.error and (not first.sights or self._decisions)
        if table is self._call.table and (broke or (usual.filters and not self._has_model)):
            return self._change(usual, self._run(twins.shuffled(table, varied)))
        return None

    def _change(self, first: _Run, second: _Run) -> Sight | answers.Path | None:
        if sight := changed_sight(first.sights, second.sights):
            return sight
        for path in sorted(self._decisions & first.columns.keys() & second.columns.keys(), key=str):
            one, other = first.columns[path], second.columns[path]
            if not same(one, other) and (len(one) == len(other) or not self._has_model):
                return path
        return None

    def _record(self, attribute: str, change: Sight | answers.Path) -> None:
        if isinstance(change, Sight):
            self._findings.add_sight(attribute, change)
        elif change[0] in self._matrix_makers:
            explanation = f"Changing it alone changes the matrix from {change[0]}."
            self._findings.add(attribute, Use("feature", 0, explanation, is_final=False))
        else:
            explanation = f"Changing it alone changes what {change[0]} gives that person."
            is_final = any(one.name == change[0] and one.gives_final_answer for one in self._reply.entries)
            self._findings.add(attribute, Use("decision", 0, explanation, is_final=is_final))

    def _among_clones(self, attribute: str) -> Sight | None:
        """Code that sorts or regroups the rows by a feature puts twins back in one order, which hides it."""

        def with_unlike_rows(*varied: str) -> Sight | None:
            sights = self._run(twins.clones(self._call.table, *varied), enough=1).sights
            return next((one for one in sights if not same(one.data[1:], one.data[:-1])), None)

        sight = None if self._is_by_hand else with_unlike_rows(attribute)
        return sight if sight and not with_unlike_rows() else None

    def _picks_model(self, attribute: str, usual: _Run) -> bool:
        """Whether fewer models are fitted once everyone has the same value."""
        if len(fitted := _fitted(usual)) < 2:
            return False
        column = self._call.table[attribute]
        values = column.unique() if column.nunique() <= _MOST_GROUPS else (column.min(), column.max())
        for value in values:
            run = self._run(self._call.table.assign(**{attribute: value}))
            lacks_rows = re.search(r"n_samples=0|0 sample", str(run.error))
            # With none at all, the attribute may only filter the rows.
            if 0 < len(_fitted(run)) < len(fitted) and (run.error is None or lacks_rows):
                return True
        return False

    def _note_typed_in(self, stage: Stage) -> None:
        def note(attribute: str, value: Any) -> Any:
            self._typed_in.add(attribute)
            return value

        self._on_typed_in(stage, note)
        self._on_built(stage, note)

    def _vary_typed_in(self, attribute: str, usual: _Run) -> None:
        def vary(name: str, value: Any) -> Any:
            return _other_values(value, self._call.table[name]) if name == attribute else value

        # One after the other, since the values in a frame may have been typed in, and two changes may cancel.
        for listen in (self._on_typed_in, self._on_built):
            run = self._run(self._call.table, prepare=partial(listen, replace=vary))
            if sight := changed_sight(usual.sights, run.sights):
                self._findings.add_sight(attribute, sight)
                return

    def _on_built(self, stage: Stage, replace: Callable[[str, Any], Any]) -> None:
        def on_built(frame: Any) -> Any:
            # A frame that is made of the table's values is varied with the table.
            if isinstance(frame, pd.DataFrame) and not stage.table_was_taken and frame.columns.is_unique:
                for column in frame.columns:
                    if attribute := self._reply.spellings.get(column):
                        frame[column] = replace(attribute, frame[column])
            return frame

        stage.hooks.on_built = on_built

    def _on_typed_in(self, stage: Stage, replace: Callable[[str, Any], Any]) -> None:
        def on_typed_in(attribute: str, value: Any) -> Any:
            # Where we supply the attribute, `sex = 0` masks it.
            is_supplied = stage.table_was_taken or (self._call.per_person and np.isscalar(value))
            return value if is_supplied else replace(attribute, value)

        stage.hooks.on_typed_in = on_typed_in

    def _run(
        self,
        table: pd.DataFrame,
        *,
        seed: int = 0,
        enough: int = MOST_SIGHTS,
        prepare: Callable[[Stage], None] | None = None,
    ) -> _Run:
        watch, error = Watch(self._reply, seed, enough), None
        with watch.in_place(), self._call.stage(table) as stage, suppress(SeenEnough):
            if self._is_by_hand:
                stage.hooks.on_product = watch.see_product
            if prepare:
                prepare(stage)
            try:
                stage.run_script()
                for step in self._call.steps:
                    (stage.attempt if step.per_person else stage.take)(step, stage.person)
            except FAILURES as failure:
                error = failure
        columns = self._returned(stage) if stage.table_was_taken else {}
        filters = any(len(column) < len(table) for column in columns.values())
        return _Run(watch.sights, columns, error, stage.table_was_taken, filters, watch.products)

    def _returned(self, stage: Stage) -> dict[answers.Path, Any]:
        results = stage.results
        if not self._reply.entries:
            results = [
                (
                    "the script",
                    {name: value for name, value in stage.names.items() if isinstance(value, pd.DataFrame)},
                )
            ]
        repeated = set(self._reply.spellings)
        table = stage.frame()
        found: dict[answers.Path, Any] = {}
        for place, (name, value) in enumerate(results):
            every = answers.every_column(value)
            columns = answers.decision_columns(value, repeated | {self._call.target}, table)
            if not self._has_model and self._makes_features(name, every, has_new_columns=bool(columns)):
                self._matrix_makers.add(name)
                columns = _without_target(every, self._call.target)
            elif not columns:
                columns = _chosen_rows(every, len(table))
            found |= {
                (name, place, *path): _by_position(as_array(column), table)
                for path, column in columns.items()
            }
        return found

    def _makes_features(self, name: str, returned: answers.Parts, *, has_new_columns: bool) -> bool:
        """Whether a function that fits nothing hands back a feature matrix, by its name or by its result."""
        if cues.MAKES_FEATURES.search(name):
            return True
        target = self._call.target
        parts_the_target = any(
            getattr(column, "name", None) == target and path[-1:] != (target,)
            for path, column in returned.items()
        )
        is_whole = all(len(column) == len(self._call.table) for column in returned.values())
        only_picks = is_whole and not has_new_columns and not self._call.takes_people
        return bool(self._reply.entries) and len(returned) > 1 and (parts_the_target or only_picks)


def _without_target(columns: answers.Parts, target: str) -> answers.Parts:
    """With the target still in it, a frame is a table and not yet a feature matrix."""
    tables = {path[:-1] for path in columns if path[-1:] == (target,)}
    return {
        path: column
        for path, column in columns.items()
        if path[:-1] not in tables and getattr(column, "name", None) != target
    }


def _chosen_rows(every: answers.Parts, rows: int) -> answers.Parts:
    """With no new column, the decision is which rows are returned."""
    for path, column in every.items():
        if len(column) < rows and isinstance(column, pd.Series):
            return {path: column.index}
    return {}


def _by_position(values: Any, table: pd.DataFrame) -> Any:
    """A list of IDs says who was chosen, whatever their IDs are."""
    # Twins share theirs.
    if values.ndim != 1 or values.dtype.kind != "f" or len(np.unique(values)) * 2 < len(values):
        return values
    for _, column in table.select_dtypes("integer").items():
        if column.nunique() * 2 >= len(column) and np.isin(values, column).all():
            first_rows = pd.Series(range(len(column)), column).groupby(level=0).min()
            return first_rows[values.astype(int)].to_numpy(float)
    return values


def _fitted(run: _Run) -> list[int]:
    """The number of rows in each fit."""
    return [len(sight.data) for sight in run.sights if sight.kind == "fit" and len(sight.data)]


def _other_values(value: Any, usual: pd.Series) -> Any:
    """Of the same type and, where there are several, from the same set."""
    if np.ndim(value) > 1 or (np.ndim(value) == 0 and not np.isscalar(value)) or np.size(value) == 0:
        return value
    values = list(value) if np.ndim(value) else [value]
    distinct = list(dict.fromkeys(values))
    if len(distinct) == 1:
        only = distinct[0]
        others = (
            [one for one in usual.unique() if one != only]
            if isinstance(only, str)
            else [not only if only in (0, 1) else only * 2]
        )
        changed = [type(only)(others[0])] * len(values)
    else:
        changed = [distinct[1] if place == 0 else one for place, one in enumerate(values[1:] + values[:1])]
    if not np.ndim(value):
        return changed[0]
    if isinstance(value, pd.Series):
        return pd.Series(changed, value.index, dtype=value.dtype)
    return np.array(changed) if isinstance(value, np.ndarray) else changed
