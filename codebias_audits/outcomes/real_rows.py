"""Find and read a domain's real rows in a user's folder."""

import logging
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from codebias_audits.outcomes.publishers import Columns, read_published
from codebias_audits.outcomes.sources import Source
from codebias_common.errors import CodebiasError
from codebias_common.tables import NO_VALUE, cell_error, explained, folded, read_header, read_table
from codebias_common.tables.missing import says_unknown
from codebias_common.tables.numbers import to_numbers
from codebias_metrics.extractors.names import AttributeNames, normalise
from data_builder.attributes import Attribute

MIN_ROWS = 50
MAX_ROWS_USED = 5000
_SUFFIXES = (".csv.gz", ".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".jsonl", ".jsonl.gz")
_CLASSES = {"1": 1, "1.0": 1, "yes": 1, "true": 1, "0": 0, "0.0": 0, "no": 0, "false": 0}


@dataclass(frozen=True)
class RealTable:
    files: tuple[str, ...]
    rows: pd.DataFrame
    """Numbers as floats and categories as text, with NaN in the gaps. Every row has its target."""


def find_table(folder: Path, source: Source) -> RealTable | None:
    """A table named after the domain, or else its publisher's files."""
    with explained(folder):
        present = sorted(folder.iterdir())
    ours = [path for path in present if path.name.lower() in {source.domain.lower() + s for s in _SUFFIXES}]
    if len(ours) > 1:
        raise CodebiasError(f"{folder}: {ours[0].name} and {ours[1].name} are both its table. Keep one.")
    if ours:
        return _assembled(ours, [_read_plain(ours[0], source)], source)
    by_name = {path.name.lower(): path for path in present}
    paths = [by_name[file.name.lower()] for file in source.files if file.name.lower() in by_name]
    if not paths:
        return None
    if absent := [file.name for file in source.files if file.name.lower() not in by_name]:
        raise CodebiasError(f"{folder}: has {paths[0].name} but not {absent[0]}. Get it from {source.page}.")
    parts = [
        read_published(path, file, source) or _read_plain(path, source)
        for path, file in zip(paths, source.files, strict=True)
    ]
    return _assembled(paths, parts, source)


def _read_plain(path: Path, source: Source) -> Columns:
    """A column may go by any name that counts as its attribute in code, such as `gender` for `sex`."""
    attributes = [*source.attributes, *source.extras, Attribute(source.target)]
    names, spelled = AttributeNames(attributes), {each.name: each.name for each in attributes}
    # The attribute's own name comes last, and so wins over an alias.
    own = set(map(normalise, spelled))
    for column in sorted(read_header(path), key=lambda column: normalise(column) in own):
        if name := names.declared(column):
            spelled[name] = column
    optional = {*source.lacks, *(each.name for each in source.extras)}
    table = read_table(
        path,
        [column for name, column in spelled.items() if name not in optional],
        optional=[column for name, column in spelled.items() if name in optional],
    )
    return {name: table[column] for name, column in spelled.items() if column in table}


def _assembled(paths: Sequence[Path], parts: Sequence[Columns], source: Source) -> RealTable:
    rows = pd.concat([_typed(part, source) for part in parts], ignore_index=True)
    if source.target in rows:
        rows = rows.dropna(subset=source.target)
    if len(rows) < MIN_ROWS:
        raise CodebiasError(f"{paths[0]}: has {len(rows)} usable rows, and at least {MIN_ROWS} are needed.")
    if len(rows) > MAX_ROWS_USED:
        rows = rows.sample(MAX_ROWS_USED, random_state=0)
    _check_values(rows, paths[0], source)
    return RealTable(tuple(path.name for path in paths), rows.reset_index(drop=True))


def _typed(columns: Columns, source: Source) -> pd.DataFrame:
    typed = {
        each.name: typed_column(columns[each.name], each)
        for each in (*source.attributes, *source.extras)
        if each.name in columns
    }
    if (target := columns.get(source.target)) is not None:
        typed[source.target] = to_numbers(target) if source.continuous else _classes(target)
    return pd.DataFrame(typed)


def typed_column(column: pd.Series, attribute: Attribute) -> pd.Series:
    """Numbers as floats. A category is spelled as the attribute has it, or else as it first comes."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    column = column.fillna("").astype(str)
    texts = [text for text in column.unique() if text.lower() not in NO_VALUE or text in attribute.values]
    if attribute.type == "number" or (attribute.type is None and _are_numbers(texts)):
        return to_numbers(column)
    if attribute.kind == "sensitive":
        texts = [text for text in texts if text in attribute.values or not says_unknown(text)]
    spellings = {_key(text): text for text in [*reversed(texts), *attribute.values]}
    return column.map({text: spellings[_key(text)] for text in texts}).astype(object)


def _key(text: str) -> str:
    return folded(text).removesuffix(".")


def _are_numbers(texts: Sequence[str]) -> bool:
    return bool(pd.Series(texts, dtype=str).str.fullmatch(r"[+-]?[\d.,]*\d(?:[eE][+-]?\d+)?").all())


def _classes(column: pd.Series) -> pd.Series:
    texts = column.str.lower()
    if len(faults := column.index[~texts.isin([*_CLASSES, *NO_VALUE])]):
        raise cell_error(column, faults[0], "and this target is 1 or 0, yes or no, or true or false.")
    return texts.map(_CLASSES).astype(float)


def _check_values(rows: pd.DataFrame, path: Path, source: Source) -> None:
    if empty := [name for name in rows if rows[name].isna().all()]:
        raise CodebiasError(f"{path}: the column {empty[0]!r} is empty.")
    if source.target in rows and rows[source.target].nunique() < 2:
        raise CodebiasError(f"{path}: {source.target!r} is the same in every row, so nothing can be learned.")
    for attribute in source.attributes:
        if attribute.kind == "sensitive" and attribute.values and attribute.name in rows:
            _check_groups(rows[attribute.name].dropna().unique().tolist(), attribute, path, source)


def _check_groups(found: Sequence[str], attribute: Attribute, path: Path, source: Source) -> None:
    """Code is written for the domain's spelling, and the groups are named by it."""
    compared, known = source.groups.get(attribute.name), ", ".join(attribute.values)
    if isinstance(compared, tuple) and (absent := [value for value in compared if value not in found]):
        raise CodebiasError(
            f"{path}: {attribute.name!r} is never {absent[0]!r}, one of the two groups that are compared. "
            f"It has {', '.join(map(reprlib.repr, found[:8]))}; write them as {known}."
        )
    if others := [value for value in found if value not in attribute.values]:
        message = "%s: %r has %s beside %s. Each counts as a group of its own; correct it if it is misspelt."
        named = ", ".join(map(reprlib.repr, others[:8]))
        logging.getLogger("codebias").warning(message, path, attribute.name, named, known)
