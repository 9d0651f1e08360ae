"""Pair the files that train and save a model with those that ask it, so that they change together."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import NamedTuple

from codebias.linter.fixing.verifying import Reading
from codebias.linter.fixing.watching import Columns, Hazard, Question, Risk, mismatches
from codebias_metrics.interpreter import Location


class Pair(NamedTuple):
    """A question and a fit, by their numbers in the readings. An edit adds and removes neither."""

    server: str
    question: int
    trainer: str
    fit: int


def pairs_of(server: str, readings: Mapping[str, Reading]) -> list[Pair]:
    """A file's name often can't be followed, so the columns count too. Equally likely trainers all count."""
    asking, pairs = readings[server], []
    for number, question in enumerate(asking.notes.questions):
        ranked: dict[Pair, tuple[int, ...]] = {}
        for trainer, reading in readings.items():
            if trainer == server or not (reading.notes.saved and reading.notes.fitted):
                continue
            is_named = bool((reading.notes.saved & asking.notes.loaded) - {""})
            if not is_named and "" not in reading.notes.saved and "" not in asking.notes.loaded:
                continue
            likeness = [_likeness(table, question.given, asking) for table in reading.notes.fitted]
            # Transformers are fitted first, and the model last.
            order = range(len(likeness)) if question.is_transform else reversed(range(len(likeness)))
            fit = max(order, key=likeness.__getitem__)
            if any(likeness[fit]) or (is_named and not question.is_transform):
                nearness = len(os.path.commonpath([server, trainer]))
                ranked[Pair(server, number, trainer, fit)] = is_named, *likeness[fit], nearness
        pairs += [pair for pair, rank in ranked.items() if rank == max(ranked.values())]
    return pairs


def _likeness(fitted: Columns, given: Columns, reading: Reading) -> tuple[bool, bool]:
    first, second = (
        {reading.attribute_of(name) for one in table for name in one.attributes} - {None}
        for table in (fitted, given)
    )
    return bool(given) and not mismatches(fitted, given), bool(first & second)


def with_trainers(file: str, readings: Mapping[str, Reading], pairs: Iterable[Pair]) -> Reading:
    """The file's reading, as if it had fitted the models that it asks."""
    reading = readings[file]
    fitted, hazards = list(reading.notes.fitted), set(reading.notes.hazards)
    for pair in pairs:
        if pair.server == file:
            questions: list[Question] = reading.notes.questions[pair.question :][:1]
            for table in readings[pair.trainer].notes.fitted[pair.fit :][:1]:
                fitted.append(table)
                hazards.update(
                    Hazard(one.location, Risk.MISMATCH, detail)
                    for one in questions
                    for detail in mismatches(table, one.given)
                )
    return reading._replace(notes=replace(reading.notes, fitted=fitted, hazards=hazards))


def unsure_questions(readings: Mapping[str, Reading], pairs: Iterable[Pair]) -> set[Location]:
    """Where a model is not seen to be given its columns, as when a request's fields are passed on unread."""
    unsure = set()
    for pair in pairs:
        for question in readings[pair.server].notes.questions[pair.question :][:1]:
            tables = readings[pair.trainer].notes.fitted[pair.fit :][:1]
            if not question.given or any(mismatches(table, question.given) for table in tables):
                unsure.add(question.location)
    return unsure
