"""Take terms out of a formula such as `y ~ income + C(sex)`, which may be written as several strings."""

import re
from collections.abc import Callable, Sequence

from codebias.linter.fixing.edits import Edit


def without_terms(
    text: str, parts: Sequence[tuple[int, int]], is_unwanted: Callable[[str], bool]
) -> list[Edit]:
    """`parts` are the spans of the strings' contents. Of `income * sex`, `income` stays."""
    offsets = [offset for start, end in parts for offset in range(start, end)]
    formula = "".join(text[offset] for offset in offsets)

    def is_gone(span: tuple[int, int]) -> bool:
        return any(map(is_unwanted, re.findall(r"[\w.]+", formula[span[0] : span[1]])))

    terms = _split(formula, formula.find("~") + 1, len(formula), "+")
    deleted: set[int] = set()
    whole = []
    for term in terms:
        factors = _split(formula, *term, "*")
        gone = list(map(is_gone, factors))
        whole.append(bool(gone) and all(gone))
        deleted |= _deleted(factors, gone)
    deleted |= _deleted(terms, whole)
    return [Edit(offsets[index], offsets[index] + 1) for index in sorted(deleted)]


def _split(formula: str, start: int, end: int, sign: str) -> list[tuple[int, int]]:
    """The spans between the signs that are in no bracket, without the white space around them."""
    cuts, depth = [start - 1], 0
    for index in range(start, end):
        depth += (formula[index] in "([{") - (formula[index] in ")]}")
        if formula[index] == sign and depth == 0:
            cuts.append(index)
    pattern = re.compile(r"\S(?:.*\S)?", re.DOTALL)
    found = (
        pattern.search(formula, left + 1, right) for left, right in zip(cuts, [*cuts[1:], end], strict=True)
    )
    # An empty span stands for what another expression adds, as in `"y ~ age + " + others`.
    return [one.span() if one else (cut + 1, cut + 1) for one, cut in zip(found, cuts, strict=True)]


def _deleted(spans: Sequence[tuple[int, int]], gone: Sequence[bool]) -> set[int]:
    """Each goes with the sign before it, unless nothing before it stays. One must stay."""
    if all(gone):
        return set()
    deleted: set[int] = set()
    for index, (start, end) in enumerate(spans):
        if gone[index]:
            is_leading = all(gone[:index])
            deleted.update(
                range(start, spans[index + 1][0]) if is_leading else range(spans[index - 1][1], end)
            )
    return deleted
