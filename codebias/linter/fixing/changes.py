"""Every change in Python code that might help. None is trusted: the search tries them."""

from collections.abc import Iterator, Sequence

from codebias.linter.fixing.code import Code
from codebias.linter.fixing.edits import Change
from codebias.linter.fixing.exclusions import exclusions, names_that_exclude
from codebias.linter.fixing.removals import removals
from codebias.linter.fixing.unwanted import Unwanted


def possible_changes(codes: Sequence[Code], unwanted: Unwanted) -> Iterator[Change]:
    excluding_names = {name for code in codes for name in names_that_exclude(code)}
    for code in codes:
        yield from removals(code, unwanted)
        yield from exclusions(code, unwanted, excluding_names)
