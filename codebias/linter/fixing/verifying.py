"""Compare the interpreter's readings of the code before and after an edit."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from codebias.linter.fixing.watching import PREDICTS, Columns, Hazard, Notes, Risk, Watcher
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import Location, row_sinks

_LOST_ROLES = {
    Role.FAIRNESS: "would no longer audit `{}`",
    Role.DECISION: "has a rule on `{}`, which would change",
    Role.TARGET: "would no longer predict `{}`",
    Role.SAMPLING: "would no longer sample or weight by `{}`",
}

Use = tuple[Location, str]
"""A place that an attribute reaches, and the attribute."""


class Fault(NamedTuple):
    location: Location | None
    text: str
    """Follows "line 12", if there is a location."""
    is_use: bool = False
    """Whether it is an attribute that is still there, and no harm that an edit has done."""


class Reading(NamedTuple):
    """What the interpreter made of one version of the code."""

    notes: Notes
    uses: dict[Role, set[Use]]
    doubts: frozenset[str]
    """What is undetermined, in words that an edit elsewhere leaves the same."""
    attribute_of: Callable[[str], str | None]
    """What a name in the code stands for."""

    @classmethod
    def of(cls, m: Watcher, doubts: frozenset[str]) -> "Reading":
        uses: dict[Role, set[Use]] = {role: set() for role in Role}
        for sink in (*m.observed.sinks, *row_sinks(m)):
            # A "target" of several attributes is a slip in the code, and nothing to preserve.
            if sink.role is not Role.TARGET or len(sink.flow.attributes) == 1:
                uses[sink.role].update((sink.location, name) for name in sink.flow.attributes)
        return cls(m.finished_notes(), uses, doubts, m.schema.names.match)


class Goal(NamedTuple):
    attributes: frozenset[str]
    """As the interpreter names them. They are to reach no model."""
    spared: frozenset[Use] = frozenset()
    """The uses that were accepted, and must stay."""


def faults(before: Reading, after: Reading, goal: Goal, moved: Callable[[Location], Location]) -> list[Fault]:
    """Why the edited code is no fix. `moved` gives the new place of a line."""
    spared = {(moved(location), name) for location, name in goal.spared}
    features = after.uses[Role.FEATURE]
    found = [
        Fault(location, f"would still be given `{name}`", is_use=True)
        for location, name in sorted(features - spared)
        if name in goal.attributes
    ]
    found += [
        Fault(at, f"would lose `{name}`, which is accepted there") for at, name in sorted(spared - features)
    ]
    for (location, method), tables in before.notes.inputs.items():
        now = after.notes.inputs.get((moved(location), method), [])
        if not PREDICTS.fullmatch(method) or (now and not before.notes.fitted):
            found += [Fault(moved(location), text) for text in _changed_inputs(tables, now, goal)]
    for role, text in _LOST_ROLES.items():
        lost = {(moved(location), name) for location, name in before.uses[role]} - after.uses[role]
        found += [Fault(location, text.format(name)) for location, name in sorted(lost)]
    # A file that has no model groups by a column in order to report on it.
    groups = () if before.notes.inputs else before.notes.groups
    lost = {(moved(location), name) for location, name in groups} - after.notes.groups
    found += [Fault(location, f"would no longer group by `{name}`") for location, name in sorted(lost)]
    known = {hazard._replace(location=moved(hazard.location)) for hazard in before.notes.hazards}
    new = [hazard for hazard in after.notes.hazards - known if not _is_harmless(hazard, goal)]
    found += sorted(Fault(hazard.location, hazard.risk.value) for hazard in new)
    return found + [Fault(None, doubt) for doubt in sorted(after.doubts - before.doubts)]


def _is_harmless(hazard: Hazard, goal: Goal) -> bool:
    """The linter works out a table's unknown columns only if they reach a model, which a fix may end."""
    if hazard.risk is Risk.UNLISTED:
        return hazard.detail in goal.attributes
    return hazard.risk in (Risk.HEADER, Risk.WIDTH) and hazard.detail == 0


def _changed_inputs(before: list[Columns], after: list[Columns], goal: Goal) -> Iterator[str]:
    old, new = ({column for table in tables for column in table} for tables in (before, after))
    if not all(after) or not after:
        yield Risk.EMPTY.value
        return
    old_attributes, new_attributes = (
        {name for one in side for name in one.attributes} for side in (old, new)
    )
    old_names, new_names = ({one.name for one in side if one.name} for side in (old, new))
    others = {one.name for one in old if one.name and goal.attributes.isdisjoint(one.attributes)}
    for name in sorted((old_attributes - goal.attributes - new_attributes) | (others - new_names)):
        yield f"would lose the input `{name}`"
    for name in sorted((new_attributes - old_attributes) | (new_names - old_names)):
        yield f"would gain the input `{name}`"
    if _nameless(before[0], goal) != _nameless(after[0], goal) and not _are_blended(before[0]):
        yield "would have other inputs than before"


def _nameless(table: Columns, goal: Goal) -> Counter[frozenset[str]]:
    return Counter(
        one.attributes for one in table if not one.name and goal.attributes.isdisjoint(one.attributes)
    )


def _are_blended(table: Columns) -> bool:
    """As after a PCA, where each column is made from all the attributes."""
    return len({one.attributes for one in table}) == 1
