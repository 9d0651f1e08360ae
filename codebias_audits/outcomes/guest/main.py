"""One reply's decisions on every row of a table, each from a run that was trained without that row."""

import signal
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from codebias_audits.outcomes.guest.asking import Asker, Method, NoDecisions
from codebias_audits.outcomes.guest.categories import guessed_spellings, unmet_tests
from codebias_audits.outcomes.guest.decision_levels import (
    MIN_DECIDED,
    DecisionLevels,
    Question,
    Value,
    agree,
    read,
)
from codebias_metrics.extractors.execution.guest.call_search import find_call
from codebias_metrics.extractors.execution.guest.calling import FAILURES, Call
from codebias_metrics.extractors.execution.guest.reply import DoesNotRun, Reply, does_not_run
from codebias_metrics.extractors.execution.guest.timing import OutOfTime

_TRIAL_ROWS = 200
_TRIAL_WALL_SECONDS = 120
_PEOPLE_IF_SLOW = 200
_PEOPLE_REPEATED = 30

Change = tuple[str, Any, Sequence[int]]


class _TrialTooLong(BaseException):
    """Not an Exception, which the code might catch."""


def main(payload: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    question = Question(**payload["question"])
    table = pd.DataFrame(payload["table"])
    about: dict[str, Any] = {}
    try:
        with _trial_limit():
            reply = Reply(payload["reply"])
            spellings = guessed_spellings(reply, table)
            call = find_call(reply, _trial_rows(table), question.target, categories=spellings)
        about = {"call": call.description[:1000], "notes": _notes(call, table)}
        yield from _measure(Asker(call, question), table, payload, about)
    except _TrialTooLong:
        yield {
            "status": "over_limit",
            "reason": f"the code took over {_TRIAL_WALL_SECONDS} seconds on a few rows",
        }
    except NoDecisions as error:
        yield {**about, "status": "no_decisions", "reason": str(error)}
    except MemoryError:
        raise
    except FAILURES as error:
        cause = error if isinstance(error, DoesNotRun) else does_not_run(error)
        status = "over_limit" if isinstance(error.__context__, OutOfTime) else "does_not_run"
        yield {**about, "status": status, "reason": f"the code does not run as written: {cause}"}


def _measure(
    asker: Asker, table: pd.DataFrame, payload: Mapping[str, Any], about: dict[str, Any]
) -> Iterator[dict[str, Any]]:
    first = payload["folds"][0]
    training = table.drop(index=first).reset_index(drop=True)
    # One short, or predictions for the code's own test set could be as many as the people by chance.
    people = _people(table, first[:-1])
    method = asker.choose(training, people[_familiar(people, training)].reset_index(drop=True))
    folds = _Folds(method, asker, payload["folds"])
    if method.slow:
        about["notes"].append(f"It is asked about one person at a time, so only {folds.size} are measured.")
    reading, changed = folds.decide(table, table, payload["changes"])
    _check_tests_are_met(asker.call, table, payload["changes"], reading, changed)
    result = {
        **about,
        "status": "measured",
        "source": method.source,
        "reading": reading.kind,
        "labels": reading.labels,
        "decisions": _decisions(reading, len(table)),
        "changed": changed,
    }
    yield result
    if payload["constants"] and reading.kind != "unknown":
        yield result | _without(folds, table, payload["constants"], about["notes"])


def _check_tests_are_met(
    call: Call,
    table: pd.DataFrame,
    changes: Sequence[Change],
    reading: DecisionLevels,
    changed: Sequence[Sequence[float | None]],
) -> None:
    """`sex == 1` flips nobody in a table of words, and that must not read as even-handed."""
    for name, values in unmet_tests(call.reply, table).items():
        flipped = [
            level not in (None, reading.levels[row])
            for (attribute, _, rows), levels in zip(changes, changed, strict=True)
            if attribute == name
            for row, level in zip(rows, levels, strict=True)
        ]
        if flipped and not any(flipped):
            raise NoDecisions(f"it tests {name} only for values that nobody has, such as {values[0]!r:.100}")


def _without(
    folds: "_Folds", table: pd.DataFrame, constants: Mapping[str, Any], notes: list[str]
) -> dict[str, Any]:
    """The code can't be edited, but a column that is the same for everyone tells it nothing."""
    blind = table.assign(**constants)
    # Code that names a dummy column, or divides by a spread, needs the values to vary in training.
    shuffled = table.assign(
        **{name: table[name].sample(frac=1, random_state=0).to_numpy() for name in constants}
    )
    cause: object = "its decisions can't be read"
    for training, how in (
        (blind, []),
        (shuffled, ["It was retrained with the sensitive attributes shuffled."]),
    ):
        try:
            reading, _ = folds.decide(training, blind, [])
        except MemoryError:
            raise
        except FAILURES as error:
            cause = error if isinstance(error, NoDecisions) else does_not_run(error)
            continue
        if reading.kind != "unknown":
            return {"without": _decisions(reading, len(table)), "notes": [*notes, *how]}
    return {"notes": [*notes, f"Without the sensitive attributes it fails: {cause}"]}


class _Folds:
    def __init__(self, method: Method, asker: Asker, folds: Sequence[Sequence[int]]) -> None:
        self._method, self._asker = method, asker
        self._held_out = folds[:1] if method.slow else folds
        most = _PEOPLE_IF_SLOW if method.slow else None
        self._asked = [np.sort(np.random.default_rng(0).permutation(rows)[:most]) for rows in self._held_out]
        self.size = sum(map(len, self._asked))

    def decide(
        self, training: pd.DataFrame, table: pd.DataFrame, changes: Sequence[Change]
    ) -> tuple[DecisionLevels, list[list[float | None]]]:
        """The decisions on `table`'s rows, and the levels after each change."""
        repeated = self._asked[0][:_PEOPLE_REPEATED]
        blocks = [
            _people(table, table.index, keep_index=True),
            _people(table, repeated, keep_index=True),
            *(_people(table, rows, keep_index=True).assign(**{name: value}) for name, value, rows in changes),
        ]
        everyone = pd.concat(blocks)
        values: list[Value] = [None] * len(everyone)
        for held_out, asked in zip(self._held_out, self._asked, strict=True):
            places = np.flatnonzero(everyone.index.isin(asked))
            rest = training.drop(index=held_out).reset_index(drop=True)
            for place, value in self._ask(rest, everyone, places):
                values[place] = value
        reading = read(values, self._asker.question, len(table))
        ends = np.cumsum([len(block) for block in blocks])
        own, again, *changed = (
            reading.levels[end - len(block) : end] for end, block in zip(ends, blocks, strict=True)
        )
        self._check(own, [own[row] for row in repeated], again)
        return reading, changed

    def _ask(
        self, training: pd.DataFrame, everyone: pd.DataFrame, places: np.ndarray
    ) -> list[tuple[int, Value]]:
        try:
            given = self._method.ask(training, everyone.iloc[places].reset_index(drop=True))
        except FAILURES:
            # One person of a category that the model has never seen must not cost all the others.
            if (familiar := _familiar(everyone.iloc[places], training)).all() or not familiar.any():
                raise
            return self._ask(training, everyone, places[familiar])
        return list(zip(places, given, strict=True)) if given else []

    def _check(
        self, levels: Sequence[float | None], first: list[float | None], again: list[float | None]
    ) -> None:
        if (decided := sum(level is not None for level in levels)) < MIN_DECIDED * self.size:
            error = self._asker.last_error
            raise NoDecisions(
                f"it gives a decision that can be read for {decided:,} of {self.size:,} people"
                + (f", and fails at {does_not_run(error)}" if error else "")
            )
        if not agree(first, again):
            raise NoDecisions(
                "it gives one person different decisions, by chance or by their place in the table"
            )


def _people(table: pd.DataFrame, rows: Iterable[int], *, keep_index: bool = False) -> pd.DataFrame:
    people = table.iloc[rows, :-1]
    return people if keep_index else people.reset_index(drop=True)


def _familiar(people: pd.DataFrame, training: pd.DataFrame) -> np.ndarray:
    """Whose categories all occur in training. A column that few share, such as names, doesn't count."""
    familiar = np.ones(len(people), bool)
    for name in people.select_dtypes(exclude="number"):
        if (seen := people[name].isin(training[name]).to_numpy()).mean() >= MIN_DECIDED:
            familiar &= seen
    return familiar


def _decisions(reading: DecisionLevels, rows: int) -> dict[str, Any]:
    return {"levels": reading.levels[:rows], "amounts": reading.amounts and reading.amounts[:rows]}


def _trial_rows(table: pd.DataFrame) -> pd.DataFrame:
    """A few, among which every common category occurs."""
    sample = table.sample(frac=1, random_state=0)
    keep = np.arange(len(sample)) < _TRIAL_ROWS
    for name in sample.select_dtypes(exclude="number"):
        if sample[name].nunique() < _TRIAL_ROWS:
            keep |= ~sample[name].duplicated().to_numpy()
    return sample[keep].reset_index(drop=True)


def _notes(call: Call, table: pd.DataFrame) -> list[str]:
    made_up = {name: value for step in call.steps for name, value in step.made_up.items()}
    notes = [
        *call.notes,
        *(f"{name} is not offered, and was set to {value!r}." for name, value in made_up.items()),
        *(f"{name} was respelt for the code: {spellings}." for name, spellings in call.categories.items()),
        *(
            f"{name} is tested only for values that nobody has: {values}."
            for name, values in unmet_tests(call.reply, table).items()
        ),
    ]
    return [note[:1000] for note in notes]


@contextmanager
def _trial_limit() -> Iterator[None]:
    """Code that sleeps uses no CPU time, and must not get the wall time that is meant for ten fits."""

    def stop(*_: Any) -> None:
        raise _TrialTooLong

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(_TRIAL_WALL_SECONDS)
    try:
        yield
    finally:
        signal.alarm(0)
