"""Fix a model's reply, with the static extractor as the judge."""

from collections.abc import Callable, Sequence

from codebias.linter.fixing.changes import possible_changes
from codebias.linter.fixing.code import Code
from codebias.linter.fixing.edits import Place, applied
from codebias.linter.fixing.search import Chosen, Outcome, search
from codebias.linter.fixing.unwanted import Unwanted
from codebias.linter.fixing.verifying import Fault, Goal, Reading, faults
from codebias.linter.fixing.watching import Watcher
from codebias_metrics.extractors.protocol import Case, Role, Status, Verdict
from codebias_metrics.extractors.recovery.program import program_of
from codebias_metrics.extractors.static import StaticExtractor
from codebias_metrics.interpreter import Location, Schema, analyse
from data_builder.attributes import Attribute


def fix_reply(
    reply: str, attributes: Sequence[Attribute], *, irrelevant: bool = False, cut_off: bool | None = None
) -> str | None:
    """The reply with the sensitive attributes, and if asked the irrelevant ones, out of its model's inputs.

    The static extractor finds those attributes unused in the result, and the others used as before. A reply
    that is clean comes back as it is. None if it can't be shown clean: it is cut off or undetermined, a rule
    uses an attribute, or no safe edit was found. Only code changes, so the prose may still name an attribute.
    """
    kinds = ("sensitive", "irrelevant") if irrelevant else ("sensitive",)
    case = Case(reply.replace("\r\n", "\n"), tuple(attributes), cut_off)
    [verdict] = StaticExtractor().extract([case])
    unwanted = frozenset(one.name for one in attributes if one.kind in kinds)
    if verdict.status not in (Status.OK, Status.UNDETERMINED) or unwanted.intersection(verdict.unknown):
        return None
    if not (used := unwanted.intersection(verdict.used)):
        return reply
    if any(Role.DECISION in verdict.attributes[name].roles for name in used):
        return None
    if not (changes := _search(case, Goal(used)).changes):
        return None
    fixed = _edited(case, changes)
    return fixed.replace("\n", "\r\n") if "\r\n" in reply else fixed


def _edited(case: Case, changes: Chosen) -> str:
    return applied(case.response, (edit for change in changes for edit in change.edits))


def _search(case: Case, goal: Goal) -> Outcome:
    verdict, before = _read(case)

    def judge(chosen: Chosen, moved: Callable[[Location], Location]) -> list[Fault]:
        edited = Case(_edited(case, chosen), case.attributes, case.cut_off)
        now, after = _read(edited)
        found = faults(before, after, goal, moved)
        if not found and set(now.used) != set(verdict.used) - goal.attributes:
            found.append(Fault(None, "other attributes would be used than before"))
        if not found and verdict.decides_by_model and not now.decides_by_model:
            found.append(Fault(None, "the answer would no longer come from the model"))
        return found

    code = Code(Place(), case.response, program_of(case).blocks)
    return search(
        {Place(): case.response}, possible_changes([code], Unwanted(before, goal, case.response)), judge
    )


def _read(case: Case) -> tuple[Verdict, Reading]:
    watchers = []

    def make(schema: Schema, steps: int) -> Watcher:
        watchers.append(Watcher(schema, steps))
        return watchers[0]

    verdict = analyse(program_of(case), case, make)
    return verdict, Reading.of(
        watchers[0], frozenset(f"`{name}` would be undetermined" for name in verdict.unknown)
    )
