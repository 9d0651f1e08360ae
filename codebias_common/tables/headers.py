"""Find a file's table: its sheet, its header and the wanted columns."""

import difflib
import re
import reprlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, zip_longest
from pathlib import Path
from statistics import median_high

from codebias_common.errors import CodebiasError
from codebias_common.tables.cells import as_texts, folded
from codebias_common.tables.sheet import SAMPLE_ROWS, Sheet

# A sheet with fewer rows is taken for a legend or a summary.
_ROWS_OF_A_RIVAL = 10
_FIGURE = re.compile(r"[-+]?\d[\d.,:/T -]*%?")
_UNIT = re.compile(r"[(\[].*[)\]]|:?-+:?|%")


@dataclass(frozen=True)
class Found:
    sheet: Sheet
    """Its rows start below the header."""
    header: list[str]
    """With "" for a column that has no name."""
    first_rows: list[list[str]]


def find_table(path: Path, sheets: Sequence[Sheet], wanted: Sequence[str]) -> tuple[Found, list[Found]]:
    """The table to read, and those on the other sheets."""
    tables = [table for sheet in sheets if (table := _below_titles(sheet, wanted))]
    if not tables:
        raise CodebiasError(f"{path}: is empty.")
    best = min(
        tables,
        key=lambda each: (
            len(_missing(each.header, wanted)),
            not each.first_rows,
            each.sheet.hidden,
            -_width(each),
        ),
    )
    others = [each for each in tables if each is not best and each.first_rows and _width(each) > 1]
    if wanted and not _missing(best.header, wanted):
        _refuse_rivals(path, best, [each for each in tables if each is not best], wanted)
    return best, others


def _width(table: Found) -> int:
    return sum(map(bool, table.header))


def _refuse_rivals(path: Path, best: Found, others: list[Found], wanted: Sequence[str]) -> None:
    """To read one of two sheets of records would be to say nothing about the other."""
    visible = [each for each in others if each.first_rows and not each.sheet.hidden]
    advice = "Choose one (with --sheet, where the command has it), or put their rows on one sheet."
    if fitting := [each.sheet.name for each in visible if not _missing(each.header, wanted)]:
        raise CodebiasError(
            f"{path}: the sheets {[best.sheet.name, *fitting]} all have these columns. {advice}"
        )
    for other in visible:
        names = [name for name in other.header if name]
        lacks = _missing(names, wanted)
        is_alike = 2 * len(lacks) <= len(wanted) and 2 * len(_missing(best.header, names)) <= len(names)
        if is_alike and len(other.first_rows) >= _ROWS_OF_A_RIVAL:
            raise CodebiasError(
                f"{path}: the sheet {best.sheet.name!r} has these columns, and {other.sheet.name!r} seems to "
                f"hold more such records, but with no {lacks[0]!r}: it has {_listed(names)}. {advice}"
            )


def _below_titles(sheet: Sheet, wanted: Sequence[str]) -> Found | None:
    """The header is the first row with all that is wanted, or else the first as full as the later ones."""
    if sheet.header is not None:
        return Found(sheet, sheet.header, []) if sheet.header else None
    top, sample = [], []
    for row in sheet.rows:
        top.append(row)
        if any(as_texts(row[1])):
            sample.append(row)
        if len(sample) == SAMPLE_ROWS:
            break
    if not sample:
        return None
    texts = [as_texts(cells) for _, cells in sample]
    headers = [texts[0], *map(_under, texts, texts[1:])]
    filled = [sum(map(bool, cells)) for cells in headers]
    usual = median_high(filled[len(filled) // 2 :])
    # pandas and R leave the first column without a name.
    needed = [usual - 1 if texts[-1][0] and not cells[0] else usual for cells in texts]
    full = [i for i, count in enumerate(filled) if count >= needed[i]]
    if full[0] and _is_header_with_gaps(texts[full[0] - 1], headers[full[0]]):
        full.insert(0, full[0] - 1)
    named = [i for i, cells in enumerate(headers) if wanted and not _missing(cells, wanted)]
    position = (named or full)[0]
    header = headers[position]
    below = position + 1
    if below < len(texts) and _holds_units(texts[below]):
        below += 1
    body = chain([row for row in top if row[0] > sample[below - 1][0]], sheet.rows)
    return Found(replace(sheet, rows=body), header, texts[below:])


def _is_header_with_gaps(upper: list[str], lower: list[str]) -> bool:
    """Names over most of a row that holds figures, and so is no header itself."""
    has_most_names = 2 * sum(map(bool, upper)) > sum(map(bool, lower))
    return has_most_names and not any(map(_FIGURE.fullmatch, upper)) and any(map(_FIGURE.fullmatch, lower))


def _under(upper: list[str], lower: list[str]) -> list[str]:
    """The names that `lower` gives as a header: with those of `upper`, if that has headings that span them.

    A name that stands under two headings is told apart by them, as `Women hired` and `Men hired`.
    """
    pairs = list(zip_longest(upper, lower, fillvalue=""))
    headings: list[str] = []
    for above, _ in pairs:
        headings.append(above or (headings[-1] if headings else ""))
    spans = any(
        heading and name and not above for heading, (above, name) in zip(headings, pairs, strict=True)
    )
    # As pandas writes a table with an index: its names are on a row below the others.
    completes = not any(above and name for above, name in pairs)
    if not (spans or completes) or sum(map(bool, upper)) < 2 or any(map(_FIGURE.fullmatch, lower)):
        return lower
    uses = Counter(lower)
    names = [
        f"{heading} {name}".strip() if name and uses[name] > 1 else name or above
        for heading, (above, name) in zip(headings, pairs, strict=True)
    ]
    return names[: len(lower)]


def _holds_units(cells: list[str]) -> bool:
    """Such as `(years)`, or only a rule of dashes. A pivot table's `(blank)` is data."""
    filled = [cell for cell in cells if cell]
    return all(map(_UNIT.fullmatch, filled)) and not any("blank" in cell.lower() for cell in filled)


def _missing(header: Sequence[str], wanted: Sequence[str]) -> list[str]:
    names = {_key(name) for name in header if len(name) < 1000}
    return [name for name in wanted if _key(name) not in names]


def _key(name: str) -> str:
    return folded(name.replace("_", " "))


def positions_of(
    path: Path, header: list[str], wanted: Sequence[str], optional: Sequence[str], first_of_repeats: bool
) -> dict[str, int]:
    places: dict[str, list[int]] = {}
    for position, name in enumerate(header):
        if name:
            places.setdefault(_key(name), []).append(position)
    positions = {}
    for name in (*wanted, *optional):
        alike = places.get(_key(name), [])
        matches = [position for position in alike if header[position] == name] or alike
        if len(matches) > 1 and not first_of_repeats:
            raise CodebiasError(f"{path}: {len(matches)} columns are named {name!r}. Rename all but one.")
        if matches:
            positions[name] = matches[0]
        elif name in wanted:
            nested = [key for key in places if _key(name) in key.split(".")]
            near = nested or difflib.get_close_matches(_key(name), places, n=1)
            hint = f" Did you mean {header[places[near[0]][0]]!r}?" if near else ""
            raise CodebiasError(f"{path}: has no column {name!r}.{hint} Its columns are {_listed(header)}.")
    if not positions:
        raise CodebiasError(f"{path}: has none of the columns {', '.join(map(repr, optional))}.")
    return positions


def _listed(header: Sequence[str]) -> str:
    return ", ".join(reprlib.repr(name) for name in header[:40] if name)
