"""The rows of data below a header, without the empty rows, repeated headers and notes among them."""

import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from codebias_common.errors import CodebiasError
from codebias_common.tables.cells import Row, as_texts
from codebias_common.tables.headers import Found

_NOTE = re.compile(
    r"(?i)[*#\u00a9(]+ ?[^\W_]+ |[^\d:]+: |(source|notes?|exported|generated|printed|page \d)\b"
)
_MOST_NOTES = 50
_ROWS_OF_A_HABIT = 3


def data_rows(path: Path, table: Found, warn: Callable[[str], None]) -> Iterator[Row]:
    if not table.sheet.typed_by_hand:
        yield from table.sheet.rows
        return
    header = table.header
    named = [position for position, name in enumerate(header) if name]
    first, last, length = named[0], named[-1], len(header)
    odd_starts = ("", " ", header[first])
    full_rows = [cells for cells in table.first_rows if len(cells) > last and sum(map(bool, cells)) > 1]
    usual = {text for cells in full_rows for text in cells}
    rows = _padded(table) if _leaves_out_empty_ends(table) else table.sheet.rows
    # Rows that are data if a full row follows them, each with whether an empty row came before it.
    held: list[tuple[Row, bool]] = []
    after_gap = False
    for row in rows:
        cells = row[1]
        # Most rows pass on these quick tests, which find all that could be short, empty or the header again.
        if (
            len(cells) != length
            or cells[first] in odd_starts
            or (cells[last] == "" and cells.count("") >= length - 1)
        ):
            texts = as_texts(cells)
            filled = sum(map(bool, texts))
            if filled == 0 or (table.sheet.name and not any(texts[position] for position in named)):
                after_gap = True
                continue
            # Exports that were joined, or printed in pages, repeat their header.
            if len(named) > 1 and texts == header:
                # After an empty row, a lone cell above it is the next table's title.
                held = [
                    (each, is_apart) for each, is_apart in held if not is_apart or _first_text(each) in usual
                ]
                continue
            if len(cells) <= last or (filled == 1 and len(named) > 1):
                held.append((row, after_gap))
                if len(held) > _MOST_NOTES:
                    yield from _checked(path, table, [held.pop(0)[0]])
                continue
            if any(texts[length:]):
                raise _misfit(path, table, row)
        if held:
            yield from _checked(path, table, [each for each, _ in held])
            held.clear()
        after_gap = False
        yield row
    # What comes twice is a group whose other cells are empty.
    usual |= {text for text, times in Counter(_first_text(row) for row, _ in held).items() if times > 1}
    notes = [row for row, is_apart in held if _is_note(row, is_apart, last, usual) or _is_sum(row, table)]
    yield from _checked(path, table, [row for row, _ in held if row not in notes])
    if notes:
        line, text = notes[0][0], reprlib.repr(_first_text(notes[0]))
        warn(f"{path}: notes below the table were left out, from {table.sheet.row_word} {line}: {text}.")


def _leaves_out_empty_ends(table: Found) -> bool:
    """Whether rows usually stop before an empty last cell. A single short row is a fault."""
    length = len(table.header)
    short = [cells for cells in table.first_rows if len(cells) == length - 1 and not _NOTE.match(cells[0])]
    full = [cells for cells in table.first_rows if len(cells) == length]
    # Lone cells that all differ are more likely the lines of a text that lacks its quotes.
    if length == 2 and len({cells[0] for cells in short}) == len(short):
        return False
    return len(short) >= _ROWS_OF_A_HABIT and all(cells[-1] for cells in full)


def _padded(table: Found) -> Iterator[Row]:
    short = len(table.header) - 1
    for line, cells in table.sheet.rows:
        yield line, [*cells, ""] if len(cells) == short else cells


def _is_sum(row: Row, table: Found) -> bool:
    """A lone number at the foot of a column, such as a sum below ones and zeros."""
    position, text = next((position, text) for position, text in enumerate(as_texts(row[1])) if text)
    above = {cells[position] for cells in table.first_rows if len(cells) > position and cells[0]}
    is_marks = len(above - {""}) <= 2
    return position > 0 and is_marks and text.isdecimal() and int(text[:20]) > 9 and text not in above


def _first_text(row: Row) -> str:
    return next(filter(None, as_texts(row[1])))


def _is_note(row: Row, is_apart: bool, last_column: int, usual: set[str]) -> bool:
    text = _first_text(row)
    if text in usual:
        return False
    is_bare_text = len(row[1]) == 1 <= last_column and " " in text
    return is_apart or is_bare_text or bool(_NOTE.match(text))


def _checked(path: Path, table: Found, rows: list[Row]) -> Iterator[Row]:
    for row in rows:
        cells = row[1]
        if not any(table.header[len(cells) :]):
            yield row
        # A comment, or the fence around a table that was copied from a chat.
        elif not cells[0].startswith(("#", "```")):
            raise _misfit(path, table, row)


def _misfit(path: Path, table: Found, row: Row) -> CodebiasError:
    line, cells = row
    width = max(position for position, name in enumerate(table.header, start=1) if name)
    return CodebiasError(
        f"{path}, {table.sheet.row_word} {line}: has {len(cells)} cells, and the header has {width}. "
        "Remove the line if it is a note, and put quotes around a value that holds the separator."
    )
