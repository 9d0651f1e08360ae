"""Search for a person whose answer changes with one attribute.

The search learns from the comparisons that the code makes: which values to try, and which people get further
than any before them. So it reaches a branch that takes ten conditions at once.
"""

import random
import re
import sys
from collections import deque
from dataclasses import dataclass
from typing import Any

from codebias_metrics.extractors import cues
from codebias_metrics.extractors.execution.guest import answers
from codebias_metrics.extractors.execution.guest.arguments import ONE_PERSON, Kind
from codebias_metrics.extractors.execution.guest.call_search import is_fault, is_sure_fault
from codebias_metrics.extractors.execution.guest.calling import Call, Person, Stage, Step
from codebias_metrics.extractors.execution.guest.findings import Findings, Use, changed_sight
from codebias_metrics.extractors.execution.guest.inventing import around
from codebias_metrics.extractors.execution.guest.reply import does_not_run
from codebias_metrics.extractors.execution.guest.timing import OutOfTime, cpu_limit
from codebias_metrics.extractors.execution.guest.watching import Sight, Watch

# In function calls and not in seconds, so that a verdict does not depend on the machine.
_WORK = 3_000_000
_WORK_OF_ONE_TRY = 100
_FEWEST_TRIES_PER_ATTRIBUTE = 10
_RANDOM_PEOPLE = 150
_MOST_VALUES = 60
_MAGNITUDES = (0, 1, 3, 10, 40, 100, 1000, 10_000, 100_000, 1_000_000, 0.5, -1)
_HALVINGS = 24
_MOST_EDGES = 6
_MOST_PATHS = 100
_SECONDS_IF_COSTLY, _SECONDS_IF_CHEAP = 10, 0.2
# A try that ran out of time counts as this many.
_TRIES_OF_A_HANG = 2000

_Edge = tuple[Person, str, float, float, answers.Parts]


@dataclass(frozen=True)
class _Answer:
    parts: answers.Parts | None
    """None if the code raised or declined."""
    sights: list[Sight]
    is_new: bool
    """Whether the code went a way that it had not gone before."""
    error: BaseException | None
    way: tuple[bool, ...]
    """What came of each comparison."""


def vary_people(call: Call, step: Step, findings: Findings) -> None:
    watch = Watch(call.reply, seed=0, enough=sys.maxsize)
    with watch.in_place(), call.stage(call.table) as stage:
        stage.run_script()
        for earlier in call.steps:
            if not earlier.per_person and earlier is not step:
                stage.attempt(earlier, stage.person)
        _PersonSearch(stage, step, watch, findings).search()


class _PersonSearch:
    def __init__(self, stage: Stage, step: Step, watch: Watch, findings: Findings) -> None:
        self._stage, self._step, self._watch, self._findings = stage, step, watch, findings
        self._reply = reply = stage.call.reply
        self._models = list(watch.models)
        self._draw = random.Random(0)
        self._written = set(reply.strings)
        self._typed_in = self._find_typed_in()
        self._usual = [
            person | step.made_up | self._typed_in for person in stage.call.people(stage.call.table)
        ]
        self._values = {name: self._values_for(name) for name in self._reachable()}
        self._not_passed = [name for name in reply.attributes if name not in self._values]
        self._named = [name for name in self._values if name in reply.lines or name in step.made_up]
        self._queue: deque[Person] = deque()
        self._ways: set[Any] = set()
        self._paths: dict[tuple[tuple[int, bool], ...], Person] = {}
        """For each whole path through the code's comparisons, a person who takes it."""
        self._comparisons: list[tuple[int, list[Any], Any]] = []
        self._edges: dict[str, dict[tuple[bool, ...], _Edge]] = {}
        """For each name and way through the code, two values between which the answer changes."""
        self._unsteady: set[answers.Path] = set()
        self._tries = 0
        self._seed = 0
        self._is_costly = True

    def search(self) -> None:
        most_tries = max(_WORK // self._work(), _FEWEST_TRIES_PER_ATTRIBUTE * len(self._values))
        self._is_costly = most_tries < 2000
        self._stage.hooks.on_comparison = lambda *comparison: self._comparisons.append(comparison)
        self._meet(self._usual[: max(2, most_tries // 25)])
        self._sweep(self._usual[0], list(self._values))
        strangers = 0
        while self._tries < most_tries and strangers < _RANDOM_PEOPLE and self._unsettled():
            if self._queue:
                person = self._queue.pop()
                self._sweep(person, self._unsettled() if self._is_costly else list(self._named))
                self._sweep(person, [name for name in self._unsettled() if name not in self._named], few=True)
            else:
                strangers += 1
                self._sweep(self._stranger(), self._unsettled(), few=True)
        # An attribute may matter on one path only, which no single new comparison leads to.
        for person in list(self._paths.values()):
            if self._tries < most_tries:
                self._sweep(person, [name for name in self._unsettled() if name in self._named])
        # People who take other branches have other edges. Last, since deep branches need the tries more.
        for edge in [edge for edges in self._edges.values() for edge in list(edges.values())[1:]]:
            if self._tries < most_tries:
                self._bisect(*edge)
                for person in list(self._queue)[-2:]:
                    self._sweep(person, [name for name in self._unsettled() if name in self._named])

    def _find_typed_in(self) -> Person:
        """Code that is passed nobody may type a person in. From here on, it gets ours in their place."""
        found: Person = {}

        def note(name: str, value: Any) -> Any:
            if isinstance(value, str | int | float):
                found.setdefault(name, value)
            return value

        def substitute(name: str, value: Any) -> Any:
            return (
                self._stage.person[name] if name in found and isinstance(value, str | int | float) else value
            )

        if not self._step.every_kind & ONE_PERSON:
            self._stage.hooks.on_typed_in = note
            self._stage.attempt(self._step, self._stage.person)
            self._stage.hooks.on_typed_in = substitute
        if self._stage.was_asked:
            # What is typed at the keyboard is the person's already.
            found.clear()
        return found

    def _reachable(self) -> list[str]:
        step = self._step
        if self._stage.was_asked or step.every_kind & (ONE_PERSON - {Kind.VALUE}):
            return [*self._reply.attributes, *step.made_up]
        passed = {self._reply.spellings.get(name.lstrip("/")) for name in (*step.kinds, *step.constructor)}
        return [
            *(name for name in self._reply.attributes if name in passed or name in self._typed_in),
            *step.made_up,
        ]

    def _values_for(self, name: str) -> list[Any]:
        held = sorted({person[name] for person in self._usual})
        if not isinstance(held[0], str):
            held = [held[0], held[-1], *held[:: len(held) // 4 + 1], *_MAGNITUDES]
        elif name in self._typed_in:
            held += map(str, self._stage.call.table[name].unique()[: _MOST_VALUES // 4])
        # Where the code has "Male", the table's own "male" takes the branch that is left.
        held += self._stage.call.categories.get(name, ())
        tested = [near for value in self._reply.tested.get(name, ()) for near in around(value)]
        return list(dict.fromkeys([*held, *tested]))

    def _unsettled(self) -> list[str]:
        """The attributes, and the parameters that may stand for one, which have shown no effect yet."""
        return [
            name
            for name in self._values
            if (name in self._reply.attributes or self._may_stand_for_attribute(name))
            and name not in self._findings.uses
            and name not in self._findings.unmatched
        ]

    def _may_stand_for_attribute(self, name: str) -> bool:
        return name in self._step.made_up and bool(self._not_passed) and cues.may_describe_person(name)

    def _work(self) -> int:
        """How many functions one answer calls. On the way, find the parts of an answer that never repeat."""
        first = self._ask(self._usual[0]).parts or {}
        calls = [_WORK_OF_ONE_TRY]

        def count(frame: Any, event: str, argument: Any) -> None:
            if event.endswith("call"):
                calls[0] += 1

        sys.setprofile(count)
        try:
            second = self._ask(self._usual[0]).parts or {}
        finally:
            sys.setprofile(None)
        self._unsteady = {path for path in first if str(first[path]) != str(second.get(path))}
        return calls[0]

    def _meet(self, people: list[Person]) -> None:
        """Code that breaks on one of these, who are all ordinary, does not run."""
        for person in people:
            answer = self._ask(person)
            if answer.error and is_fault(answer.error):
                raise does_not_run(answer.error)
            if answer.is_new:
                self._queue.appendleft(person)

    def _stranger(self) -> Person:
        person, odd_share = self._draw.choice(self._usual), self._draw.choice((0, 0.3, 1))
        odd = [name for name in self._values if self._draw.random() < odd_share]
        return person | {name: self._draw.choice(self._values[name]) for name in odd}

    def _sweep(self, person: Person, names: list[str], *, few: bool = False) -> None:
        self._seed += 1
        own = self._ask(person)
        for name in names:
            old, before = person[name], own
            values = [value for value in self._values[name] if value != old]
            if few or self._is_costly:
                values = self._draw.sample(values, min(len(values), 3 if name in self._named else 1))
            for new in values:
                after = self._visit(person | {name: new})
                if isinstance(after.error, OutOfTime):
                    if own.error:
                        return
                    self._values[name].remove(new)
                self._compare(person, name, (old, new), (before, after))
                if before.parts is None and after.parts is not None:
                    old, before = new, after
                if self._is_costly and name in self._findings.uses:
                    break

    def _visit(self, person: Person) -> _Answer:
        answer = self._ask(person)
        if answer.error and (is_sure_fault(answer.error) or self._mistakes_type(answer.error, person)):
            raise does_not_run(answer.error)
        if answer.is_new:
            self._queue.append(person)
        return answer

    def _mistakes_type(self, error: BaseException, person: Person) -> bool:
        """Whether the code computes with a text, though each of the person's values has its usual type."""
        usual = self._usual[0]
        has_usual_types = all(
            isinstance(person[name], str) == isinstance(value, str)
            and not (isinstance(person[name], float) and isinstance(value, int))
            for name, value in usual.items()
        )
        is_about_text = isinstance(error, TypeError) and bool(re.search(r"'str'|string|sequence", str(error)))
        return is_about_text and has_usual_types and not self._step.made_up

    def _compare(
        self, person: Person, name: str, values: tuple[Any, Any], both: tuple[_Answer, _Answer]
    ) -> None:
        (old, new), (before, after) = values, both
        is_offered = name in self._reply.attributes
        sight = changed_sight(before.sights, after.sights)
        if sight and self._may_stand_for_attribute(name):
            self._findings.unmatched[name] = self._not_passed
        if is_offered and sight:
            self._findings.add_sight(name, sight)
        elif (
            before.parts is not None
            and after.parts is not None
            and answers.differ(before.parts, after.parts, old, new, self._written)
        ):
            if self._may_stand_for_attribute(name):
                self._findings.unmatched[name] = self._not_passed
            elif is_offered:
                change = f"from {_shown(before.parts)} to {_shown(after.parts)}"
                cause = f"Changing it alone from {old!r} to {new!r}"
                explanation = f"{cause} changes {self._step.name} {change}."
                is_final = bool(self._step.entry and self._step.entry.gives_final_answer)
                self._findings.add(name, Use("decision", 0, explanation, is_final=is_final))
            if not self._is_costly and not any(isinstance(value, str) for value in values):
                edges = self._edges.setdefault(name, {})
                edge = (person, name, old, new, before.parts)
                if len(edges) < _MOST_EDGES and before.way not in edges:
                    edges[before.way] = edge
                    if len(edges) == 1:
                        self._bisect(*edge)

    def _bisect(self, person: Person, name: str, near: float, far: float, parts: answers.Parts) -> None:
        """On the very edge of a decision, the slightest weight of another attribute tips it."""
        for _ in range(_HALVINGS):
            middle = (near + far) / 2
            if (answer := self._ask(person | {name: middle})).error:
                break
            near, far = (middle, far) if answer.parts == parts else (near, middle)
        self._queue += [person | {name: near}, person | {name: far}]

    def _ask(self, person: Person) -> _Answer:
        self._tries += 1
        self._comparisons.clear()
        self._watch.restart(self._seed, self._models)
        try:
            with cpu_limit(_SECONDS_IF_COSTLY if self._is_costly else _SECONDS_IF_CHEAP):
                result = self._stage.attempt(self._step, person)
        except OutOfTime as too_slow:
            # An odd value may keep a loop from ending.
            result = too_slow
            self._tries += _TRIES_OF_A_HANG
        self._tries += len(self._comparisons) // _WORK_OF_ONE_TRY
        error = result if isinstance(result, BaseException) else None
        parts = None if error else self._parts(result, person)
        way = tuple(outcome is True for *_, outcome in self._comparisons)
        if parts is not None and len(self._paths) < _MOST_PATHS:
            path = tuple((site, outcome is True) for site, _, outcome in self._comparisons)
            self._paths.setdefault(path, person)
        return _Answer(parts, self._watch.sights, self._learn(person), error, way)

    def _parts(self, result: Any, person: Person) -> answers.Parts | None:
        entry = self._step.entry
        if entry is None or not entry.returns_value:
            lines = self._stage.printed.getvalue().splitlines()
            result = "\n".join(lines) or tuple(self._stage.given)
            if any(map(answers.is_refusal, lines)):
                return None
        elif answers.is_refusal(result) and (result is not None or entry.may_decline):
            return None
        parts = answers.decision_parts(result, self._reply.spellings)
        parts = {path: part for path, part in parts.items() if path not in self._unsteady}
        if not self._findings.decides and not self._watch.sights:
            inputs = list(person.values())
            self._findings.decides = any(
                part is not None and not any(answers.is_same(part, one) for one in inputs)
                for part in parts.values()
            )
        return parts

    def _learn(self, person: Person) -> bool:
        """Keep the values that the person's were compared with, and say whether the code went a new way."""
        ways: set[Any] = {(site, result is True) for site, _, result in self._comparisons}
        # More conditions met is progress, even where all of them are always evaluated.
        ways.add(min(sum(result is True for *_, result in self._comparisons), 50))
        if ways <= self._ways:
            return False
        self._ways |= ways
        for _, operands, _ in self._comparisons[:500]:
            for operand in operands:
                for name in self._values:
                    if _is_value_of(operand, person[name]):
                        self._add_values(name, [other for other in operands if other is not operand], person)
        return True

    def _add_values(self, name: str, others: list[Any], person: Person) -> None:
        known = self._values[name]
        if name not in self._named:
            self._named.append(name)
        for other in others:
            for member in (
                list(other)[:12]
                if isinstance(other, list | tuple | set | frozenset | dict | range)
                else [other]
            ):
                if type(member) in (str, int, float, bool) and len(known) < _MOST_VALUES:
                    known += [value for value in around(member) if value not in known]


def _is_value_of(operand: Any, value: Any) -> bool:
    if isinstance(operand, str):
        return isinstance(value, str) and operand.casefold() == value.casefold()
    return type(operand) in (int, float) and operand == value


def _shown(parts: answers.Parts) -> str:
    return ", ".join(map(repr, parts.values()))[:80] or "nothing"
