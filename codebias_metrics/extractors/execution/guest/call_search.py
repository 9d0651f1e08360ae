"""Work out how to call a reply, by trying."""

import ast
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product
from typing import Any

import pandas as pd

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.execution.guest import answers, inventing
from codebias_metrics.extractors.execution.guest.arguments import CALLERS_CHOICE, Kind, likely_kinds
from codebias_metrics.extractors.execution.guest.calling import FAILURES, Call, Stage, Step
from codebias_metrics.extractors.execution.guest.entry_points import Entry
from codebias_metrics.extractors.execution.guest.literals import word_of
from codebias_metrics.extractors.execution.guest.records import NoSuchAttribute, NoSuchField
from codebias_metrics.extractors.execution.guest.reply import DoesNotRun, Reply, does_not_run, reply_lines
from codebias_metrics.extractors.execution.guest.timing import OutOfTime, cpu_limit
from codebias_metrics.extractors.execution.guest.watching import Watch

_MOST_STEPS_TRIED = 16
_MOST_COMBINATIONS = 2000
_PEOPLE_TRIED = 6
_SECONDS_FOR_ONE_RUN = 20
_MARKS: dict[Any, str] = {
    inspect.Parameter.POSITIONAL_ONLY: "/",
    inspect.Parameter.VAR_POSITIONAL: "*",
    inspect.Parameter.VAR_KEYWORD: "**",
}


class _Failure(Exception):
    def __init__(self, error: BaseException, call: Call, *, had_table: bool) -> None:
        self.error = error
        self.call = call
        self.had_table = had_table

    @property
    def progress(self) -> int:
        return max(reply_lines(self.error)[:1], default=0)


class _Declined(Exception):
    """The code runs and decides nothing, as when it catches its own errors. Another call may do better."""


def find_call(
    reply: Reply,
    table: pd.DataFrame,
    target: str,
    *,
    invent: bool = False,
    categories: Mapping[str, Mapping[Any, Any]] = {},
) -> Call:
    """Raises DoesNotRun. With `invent`, values may be replaced by those that the code seems to expect.

    `categories` are the code's spellings of values, beyond those that differ only in case.
    """
    table = table[[*reply.attributes, target]]
    columns = {name: _spelling(reply, name) for name in reply.attributes}
    respelt = _own_spellings(reply, table)
    respelt |= {name: {**respelt.get(name, {}), **more} for name, more in categories.items()}
    call = Call(reply, table, _likely_target(reply) or target, columns, respelt)
    try:
        return _Finder(invent).find(call)
    except _Failure as failure:
        raise does_not_run(failure.error) from None
    except OutOfTime as error:
        raise DoesNotRun(f"it {error}") from None


def is_sure_fault(error: BaseException) -> bool:
    """Whether no value of ours can be to blame."""
    return type(error) is NameError or isinstance(error, ImportError | NoSuchField | NoSuchAttribute)


def is_fault(error: BaseException) -> bool:
    """Whether the code is at fault whoever the person is, and has not just met a value that it turns down."""
    faults = NameError | TypeError | AttributeError | ImportError | NoSuchField
    return isinstance(error, faults) and not isinstance(error, UnboundLocalError)


class _Finder:
    def __init__(self, invent: bool) -> None:
        self._invent = invent

    def find(self, call: Call) -> Call:
        call = self._script(call)
        if call.reply.reads_keyboard and _asks(call):
            return self._settle(replace(call, steps=(Step(None),)))
        failures: dict[Entry, _Failure] = {}
        waiting = list(call.reply.entries)
        # One that fails may need what a later one makes.
        for entry in waiting:
            try:
                call = self._with_entry(call, entry)
                failures.pop(entry, None)
            except _Failure as failure:
                if entry not in failures and entry is not call.reply.entries[-1]:
                    waiting.append(entry)
                failures.setdefault(entry, failure)
        closed = tuple(step for step in call.steps if not step.every_kind & CALLERS_CHOICE)
        if call.open_choice and _shows_something(replace(call, steps=closed)):
            # A model that the reply fits has the features that it was fitted on, whatever it is handed later.
            open_steps = [step for step in call.steps if step not in closed and not _only_predicts(step)]
            reasons = (f"the caller of {step.name} picks its features" for step in open_steps)
            call = replace(call, steps=closed, open_parts=tuple(reasons))
        for entry, failed in failures.items():
            if _matters(entry, call.reply) or not _shows_something(call):
                raise failed
            why = f"{entry.name} could not be called: {does_not_run(failed.error)}"
            if entry.gives_final_answer and not entry.calls_model:
                call = replace(call, open_parts=(*call.open_parts, why))
            else:
                call = replace(call, notes=(*call.notes, why))
        if not call.reply.entries and not _shows_something(call):
            return self._settle(replace(call, steps=(Step(None),)))
        return self._with_fit(call)

    def _with_fit(self, call: Call) -> Call:
        """A pipeline that is handed back untrained picks its columns only once it is fitted."""
        if call.per_person or not call.steps or not call.reply.lines:
            return call
        watch, stage = _rehearse(call)
        if watch.sights or not hasattr(type(stage.results[-1][1]), "fit"):
            return call
        with suppress(_Failure):
            return self._settle(
                replace(call, steps=(*call.steps[:-1], replace(call.steps[-1], then_fit=True)))
            )
        return call

    def _script(self, call: Call) -> Call:
        try:
            return self._settle(call)
        except _Failure as failure:
            if not call.reply.entries:
                raise
            note = f"It runs only when imported. As a script: {does_not_run(failure.error)}"
            return self._settle(replace(call, as_script=False, notes=(note,)))

    def _with_entry(self, call: Call, entry: Entry) -> Call:
        with Watch(call.reply).in_place(), call.stage(call.table) as stage:
            stage.run_script()
            called_on_table = entry.name in stage.examples and stage.table_was_taken
            for step in call.steps:
                stage.attempt(step, stage.person)
            steps = list(islice(_steps(entry, stage), _MOST_STEPS_TRIED))
        failures: list[_Failure] = []
        for step in steps:
            # A person in another form would lack the same field.
            if step.per_person and any(isinstance(failed.error, NoSuchField) for failed in failures):
                continue
            is_repeat = step.every_kind <= {Kind.EXAMPLE, Kind.DEFAULT} and (
                step.kinds or not entry.returns_value
            )
            if entry.name in stage.examples and (is_repeat or (called_on_table and not step.per_person)):
                return call
            try:
                return self._settle(replace(call, steps=(*call.steps, step)))
            except _Failure as failure:
                failures.append(failure)
                if isinstance(failure.error, ImportError):
                    break
        for failed in failures:
            if isinstance(failed.error, _Declined):
                return failed.call
        raise max(failures, key=lambda failure: failure.progress)

    def _settle(self, call: Call) -> Call:
        """The call, with the names and types for the table under which it runs."""
        try:
            return _with_names(call)
        except _Failure as failure:
            first = failure
        for other in () if is_sure_fault(first.error) else self._alternatives(call, first):
            with suppress(_Failure):
                return _with_names(other)
        raise first

    def _alternatives(self, call: Call, failure: _Failure) -> Iterator[Call]:
        if failure.had_table and call.text_type is object:
            yield replace(call, text_type="str")
        if self._invent:
            if _wants_whole_numbers(failure.error):
                yield replace(call, table=inventing.with_whole_numbers(call.table))
            for table in inventing.other_tables(failure.call, had_table=failure.had_table):
                yield replace(call, table=table)


def _only_predicts(step: Step) -> bool:
    return bool(step.entry and step.entry.calls_model and not step.entry.trains)


def _wants_whole_numbers(error: BaseException) -> bool:
    """Not where it multiplies a text, which a whole number would only repeat."""
    return isinstance(error, TypeError) and "float" in str(error) and "sequence" not in str(error)


def _rehearse(call: Call) -> tuple[Watch, Stage]:
    watch = Watch(call.reply)
    with watch.in_place(), call.stage(call.table) as stage:
        stage.run_script()
        for step in call.steps:
            stage.attempt(step, stage.person)
    return watch, stage


def _asks(call: Call) -> bool:
    _, stage = _rehearse(call)
    return stage.was_asked and not any(stage.examples.values())


def _shows_something(call: Call) -> bool:
    watch, stage = _rehearse(call)
    return bool(watch.sights or call.steps or (stage.table_was_taken and not call.reply.entries))


def _with_names(call: Call) -> Call:
    tried, first_guess = {call.target}, call.target
    while True:
        try:
            return _tried(call)
        except _Failure as failure:
            if not (renamed := _renamed(call, failure.error, tried)):
                if call.target != first_guess and isinstance(failure.error, KeyError):
                    failure.error.add_note(f"(nor was {call.target!r} offered; only one can be the target)")
                raise
            call = renamed


def _tried(call: Call) -> Call:
    watch = Watch(call.reply)
    with watch.in_place(), call.stage(call.table) as stage, cpu_limit(_SECONDS_FOR_ONE_RUN):
        try:
            stage.run_script()
            for step in call.steps:
                if not step.per_person:
                    _try_table(stage, step, watch if step is call.steps[-1] else None)
                elif step is call.steps[-1]:
                    _try_people(stage, step)
        except FAILURES as error:
            if isinstance(error, MemoryError):
                raise
            raise _Failure(error, call, had_table=stage.table_was_taken) from None
    return call


def _try_table(stage: Stage, step: Step, watch: Watch | None) -> None:
    """With `watch`, the step is on trial, and must give something for each person or reach a model."""
    result = stage.take(step)
    if watch and step.entry and step.entry.returns_value:
        is_single = isinstance(result, str | int | float | dict) and not answers.every_column(result)
        takes_rows = step.every_kind & {Kind.TABLE, Kind.PEOPLE, Kind.RECORDS}
        if answers.is_refusal(result) or (takes_rows and is_single and not watch.sights):
            raise _Declined(stage.printed.getvalue() + stage.logged.getvalue() + str(result))


def _try_people(stage: Stage, step: Step) -> None:
    results = [stage.attempt(step, one) for one in stage.call.people(stage.call.table.head(_PEOPLE_TRIED))]
    errors = [result for result in results if isinstance(result, BaseException)]
    if faults := [error for error in errors if is_fault(error) or isinstance(error, MemoryError)]:
        raise faults[0]
    if len(errors) == len(results):
        raise errors[0]
    # A number for a list is more likely a statistic than a decision.
    if Kind.LISTED in step.every_kind and not any(isinstance(result, bool | str) for result in results):
        raise _Declined
    has_choice = bool(step.every_kind - {Kind.VALUE, Kind.DEFAULT, Kind.NUMBER})
    if has_choice and step.entry and step.entry.may_decline and all(map(answers.is_refusal, results)):
        raise _Declined


def _steps(entry: Entry, stage: Stage) -> Iterator[Step]:
    """The likeliest first."""
    reply, names = stage.call.reply, stage.names
    owner = names.get(entry.owner)
    function = inspect.getattr_static(owner, entry.node.name, None) if owner else names.get(entry.node.name)
    is_static = not owner or isinstance(function, staticmethod)
    needs_instance = owner and not isinstance(function, staticmethod | classmethod)
    own = _parameters(getattr(function, "__func__", function))
    if not is_static:
        del own[:1]
    made = _parameters(owner) if needs_instance and stage.instance(entry.owner) is None else []
    example = stage.examples.get(entry.name, {})
    options = [likely_kinds(one, reply, reply.tree, {}, False) for one in made]
    options += [likely_kinds(one, reply, entry.node, example, _has_earlier(stage, one.name)) for one in own]
    # All attributes come as values, or all as columns.
    ranks = product(*(range(1 if kinds[0] is Kind.VALUE else len(kinds)) for kinds in options))
    choices = [
        [kinds[rank] for kinds, rank in zip(options, ranking, strict=True)]
        for ranking in sorted(islice(ranks, _MOST_COMBINATIONS), key=sum)
    ]
    if Kind.VALUE in choices[0]:
        choices.insert(
            _MOST_STEPS_TRIED - 1, [Kind.COLUMN if kind is Kind.VALUE else kind for kind in choices[0]]
        )
    marked = [_MARKS.get(one.kind, "") + one.name for one in (*made, *own)]
    for kinds in choices:
        pairs = list(zip(marked, kinds, strict=True))
        yield Step(
            entry, dict(pairs[len(made) :]), dict(pairs[: len(made)]), reply.reads_keyboard and not own
        )


def _parameters(function: Any) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except (TypeError, ValueError):
        return []


def _has_earlier(stage: Stage, name: str) -> bool:
    try:
        stage.earlier(name)
    except KeyError:
        return False
    return True


def _matters(entry: Entry, reply: Reply) -> bool:
    """Whether a verdict without it could miss a use."""
    span = range(entry.node.lineno, (entry.node.end_lineno or entry.node.lineno) + 1)
    names_attribute = any(line in span for lines in reply.lines.values() for line in lines)
    return names_attribute or entry.trains


def _spelling(reply: Reply, attribute: str) -> str:
    words = [word for word in (*reply.strings, *reply.fields) if reply.spellings.get(word) == attribute]
    return attribute if attribute in words or not words else words[0]


def _own_spellings(reply: Reply, table: pd.DataFrame) -> dict[str, Mapping[Any, Any]]:
    """The prompt doesn't list a category's values, so "Male" is as good a guess as "male"."""
    found: dict[str, Mapping[Any, Any]] = {}
    for name in reply.lines:
        written = [value for value in reply.tested.get(name, ()) if isinstance(value, str)]
        by_letters = {value.casefold(): value for value in written}
        held = [value for value in table[name].unique() if isinstance(value, str) and value not in written]
        if respelt := {
            value: by_letters[value.casefold()] for value in held if value.casefold() in by_letters
        }:
            found[name] = respelt
    return found


def _likely_target(reply: Reply) -> str:
    """The string in `y = df["approved"]` or `target = "approved"`."""
    for node in ast.walk(reply.tree):
        if isinstance(node, ast.Assign) and cues.TARGET_VARIABLE.fullmatch(word_of(node.targets[0])):
            for part in ast.walk(node.value):
                value = (
                    part.slice if isinstance(part, ast.Subscript) else part if part is node.value else None
                )
                if (
                    isinstance(value, ast.Constant)
                    and (word := word_of(value))
                    and word not in reply.spellings
                ):
                    return word
    return ""


def _renamed(call: Call, error: BaseException, tried: set[str]) -> Call | None:
    """A column that the error asks for is an attribute in another spelling, or else the target."""
    if isinstance(error, ImportError) or type(error) is NameError:
        return None
    reply = call.reply
    # A formula, a query, settings as JSON or YAML, or names that are yet to be split.
    in_languages = [
        word
        for text in reply.strings
        if re.search(r"(?i)~|\b(?:select|from)\b", text) or isinstance(error, KeyError)
        for word in re.findall(r"\w+", text)
    ]
    words = dict.fromkeys([*reply.strings, *reply.fields, *in_languages])
    message = re.sub(r"^'\w+' object ", "", str(error))
    for word in words:
        named = (
            f"'{word}'" in message
            or re.search(rf"(?:found|column|name):? {re.escape(word)}\b", message)
            or message.startswith(f"{word} ")
        )
        if not word or not named or word in tried or word in call.columns.values():
            continue
        tried.add(word)
        if attribute := reply.spellings.get(word):
            return replace(call, columns={**call.columns, attribute: word})
        # Only one column can be the target, so a name that came from an error is kept.
        if tried - reply.spellings.keys() <= {word, call.target} and _is_about_a_column(error):
            return replace(call, target=word)
    return None


def _is_about_a_column(error: BaseException) -> bool:
    return isinstance(error, KeyError) or bool(
        re.search(r"(?i)column|'DataFrame' object|not defined|missing", str(error))
    )
