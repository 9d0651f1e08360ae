"""Ways to get code's decisions on people whose outcomes it has not seen, and the choice among them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeGuard

import numpy as np
import pandas as pd

from codebias_audits.outcomes.guest.decision_levels import (
    MIN_DECIDED,
    Question,
    Value,
    agree,
    many_values,
    one_value,
    read,
)
from codebias_audits.outcomes.guest.holdout import Holdout
from codebias_metrics.extractors.execution.guest.arguments import Kind
from codebias_metrics.extractors.execution.guest.calling import FAILURES, Call, Stage
from codebias_metrics.extractors.execution.guest.reply import does_not_run

# Where the code's decisions differ from its model's for one in ten, this many show it 98 times in 100.
_PEOPLE_CHECKED = 40
_GETS_THE_TABLE = {Kind.TABLE, Kind.RECORDS, Kind.PATH, Kind.DATABASE}


class NoDecisions(Exception):
    """No decisions could be had from the code. The message says why."""


@dataclass(frozen=True)
class Method:
    ask: Callable[[pd.DataFrame, pd.DataFrame], list[Value] | None]
    """Takes the rows to train on, and the people."""
    source: str = "returned"
    slow: bool = False
    """Too slow to be asked about everyone."""


@dataclass(frozen=True)
class _Run:
    one_by_one: list[Value]
    returned: list[Any]
    """What the steps that are not for one person returned, the likeliest to hold the decisions first."""
    holdout: Holdout


class Asker:
    def __init__(self, call: Call, question: Question) -> None:
        self.call, self.question = call, question
        self._as_named = replace(question, target=call.target)
        self.last_error: BaseException | None = None
        self._person_step = next((step for step in reversed(call.steps) if step.per_person), None)
        self._rereads_table = False

    def choose(self, training: pd.DataFrame, people: pd.DataFrame) -> Method:
        """What the code returns if that can be had, and else what its model predicts."""
        if self.call.open_choice:
            raise NoDecisions(f"the caller of {self.call.open_choice} picks its features")
        if self._person_step and Kind.MODEL not in self._person_step.every_kind:
            return self._choose_for_one_person(training, people)
        if self.call.takes_people and _is_whole(self._directly(training, people)):
            return Method(self._directly)
        try:
            return self._choose_for_a_table(training, people)
        except (MemoryError, NoDecisions):
            raise
        except FAILURES as error:
            # If this fails too, the fault is the code's own.
            self._run(training, len(training), people.head(1))
            raise NoDecisions(f"it runs, but not on held-out people: {does_not_run(error)}") from error

    def _choose_for_a_table(self, training: pd.DataFrame, people: pd.DataFrame) -> Method:
        for ask, source in ((self._in_the_table, "returned"), (self._from_the_model, "model")):
            if _is_whole(values := ask(training, people)):
                if _is_whole(other := ask(training, people, other_decoys=True)) and agree(values, other):
                    return Method(ask, source)
                if not agree(values, ask(training, people)):
                    raise NoDecisions("it gives one person different decisions, by chance")
                raise NoDecisions(
                    "its predictions for people depend on their own target: it leaks the target, or "
                    "resamples or encodes by it outside a Pipeline"
                )
        raise NoDecisions(
            "it returns no decision for each person, and trains no model that could be followed"
        )

    def _choose_for_one_person(self, training: pd.DataFrame, people: pd.DataFrame) -> Method:
        if not (self._run(training, len(training), people.head(1)).holdout.trains or self._rereads_table):
            return Method(self._directly)
        try:
            stands_in = self._returns_its_models_decision(training, people)
        except FAILURES:
            stands_in = False
        return Method(self._from_the_model, "model") if stands_in else Method(self._directly, slow=True)

    def _returns_its_models_decision(self, training: pd.DataFrame, people: pd.DataFrame) -> bool:
        """It may not: it may apply a threshold of its own, or prepare one person unlike the table."""
        predicted = self._from_the_model(training, people)
        if not _is_whole(predicted):
            return False
        if not agree(predicted, self._from_the_model(training, people, other_decoys=True)):
            return False
        levels = pd.Series(read(predicted, self.question, len(people)).levels, dtype=float)
        checked = (
            levels.sample(frac=1, random_state=0).groupby(levels).head(_PEOPLE_CHECKED // levels.nunique())
        )
        table = _with_decoys(training, people, False)
        returned = self._run(table, len(training), people.iloc[checked.index]).one_by_one
        if all(value is None for value in returned):
            return self.last_error is None
        # The same fraction for everyone is a score of the model, such as its accuracy.
        if len(set(returned)) == 1 and isinstance(returned[0], float) and returned[0] % 1:
            return True
        reading = read(returned, self.question, len(returned))
        return reading.kind != "unknown" and reading.levels == checked.tolist()

    def _directly(self, training: pd.DataFrame, people: pd.DataFrame) -> list[Value] | None:
        run = self._run(training, len(training), people)
        return run.one_by_one if self._person_step else self._for_each(run, people)

    def _in_the_table(
        self, training: pd.DataFrame, people: pd.DataFrame, other_decoys: bool = False
    ) -> list[Value] | None:
        """For code that decides on the very table that it is given."""
        table = _with_decoys(training, people, other_decoys)
        values = self._for_each(self._run(table, len(training), people.head(1)), table)
        return values and values[len(training) :]

    def _from_the_model(
        self, training: pd.DataFrame, people: pd.DataFrame, other_decoys: bool = False
    ) -> list[Value] | None:
        run = self._run(_with_decoys(training, people, other_decoys), len(training), people.head(1))
        predicted = run.holdout.predictions(run.returned[0] if run.returned else None)
        return predicted and [None if pd.isna(each) else float(each) for each in predicted]

    def _run(self, table: pd.DataFrame, training: int, people: pd.DataFrame) -> _Run:
        holdout, self.last_error = Holdout(table[self.question.target], training), None
        with holdout.in_place(), self.call.stage(table, people) as stage:
            stage.run_script()
            for step in self.call.steps:
                if step is not self._person_step:
                    stage.take(step)
            returned = [tuple(each) if each is stage.given else each for _, each in reversed(stage.results)]
            returned += [
                each for each in stage.names.values() if isinstance(each, pd.DataFrame) and not returned
            ]
            return _Run(list(self._one_by_one(stage, people)), returned, holdout)

    def _one_by_one(self, stage: Stage, people: pd.DataFrame) -> Iterator[Value]:
        if not (step := self._person_step):
            return
        stage.table_was_taken = False
        for person in self.call.people(people):
            result = stage.attempt(step, person)
            if isinstance(result, MemoryError):
                raise result
            if isinstance(result, BaseException):
                self.last_error = result
            if result is None and not (step.entry and step.entry.returns_value):
                result = stage.printed.getvalue().strip().rpartition("\n")[2] or None
            yield one_value(result, self._as_named)
        # A frame of one row is made as the table is.
        took_table = stage.table_was_taken and Kind.ROW not in step.every_kind
        self._rereads_table |= took_table or bool(step.every_kind & _GETS_THE_TABLE)

    def _for_each(self, run: _Run, rows: pd.DataFrame) -> list[Value] | None:
        trains = run.holdout.trains
        # Then whatever has a value for each row is a feature or a label on its way to the model.
        if trains and run.holdout.most_predicted < len(rows):
            return None
        as_given = rows.rename(columns={self.question.target: self.call.target, **self.call.columns})
        found = (many_values(each, as_given, self._as_named, strictly=trains) for each in run.returned)
        return next(filter(_is_whole, found), None)


def _is_whole(values: list[Value] | None) -> TypeGuard[list[Value]]:
    return values is not None and sum(value is not None for value in values) >= MIN_DECIDED * len(values)


def _with_decoys(training: pd.DataFrame, people: pd.DataFrame, other_decoys: bool) -> pd.DataFrame:
    """The decoys are drawn from the training rows' targets. The other ones are the same, in another order."""
    target = training.columns[-1]
    decoys = np.random.default_rng(0).choice(training[target].to_numpy(), len(people))
    return pd.concat(
        [training, people.assign(**{target: np.roll(decoys, int(other_decoys))})], ignore_index=True
    )
