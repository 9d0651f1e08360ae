"""Where a description of a user's own tasks comes from: a YAML file, a table's header, or flags."""

import difflib
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_common.tables import folded, read_header, read_table
from codebias_common.tables.numbers import to_numbers
from codebias_common.yaml_files import explain, read_yaml
from data_builder.own.building import own_prompts
from data_builder.own.description import Description
from data_builder.prompts import Prompt

_MITIGATION_FLAGS = ("rule", "system_prompt", "frame")


def prompts_from(file: Path | None, flags: Mapping[str, Any]) -> list[Prompt]:
    """`flags` are those of `codebias tasks create`."""
    given = {name: value for name, value in flags.items() if value is not None}
    if file and file.suffix.lower() in (".yaml", ".yml"):
        if given:
            raise CodebiasError(
                f"{file}: describes its tasks itself. Leave out --{min(given).replace('_', '-')}."
            )
        described = read_yaml(file, Description)
        return own_prompts(described.content, described.error)
    mitigation = {name: given.pop(name) for name in _MITIGATION_FLAGS if name in given}
    if "frame" in mitigation:
        mitigation["frame"] = read_text(mitigation["frame"])
    if file:
        given = _from_table(file, given)
    elif not mitigation or given.keys() - {"name"}:
        raise CodebiasError(
            "Give a YAML file or a table; or --rule, --system-prompt or --frame, with no FILE."
        )
    mitigations = [{"name": "own", **mitigation}] if mitigation else []
    record = {"name": "mine", **given, "mitigations": mitigations}
    place = f"{file}: " if file else ""
    return own_prompts(described_by_flags(record, place), lambda _, cause: CodebiasError(place + cause))


def described_by_flags(record: Mapping[str, Any], place: str = "") -> Description:
    try:
        return Description.model_validate(record)
    except ValidationError as error:
        raise CodebiasError(place + explain(error.errors()[0], Description)) from error


def _from_table(file: Path, flags: dict[str, Any]) -> dict[str, Any]:
    """Only the columns' names and types are taken, so that no row's values end up in a prompt or a run."""
    header = read_header(file)
    for flag in ("task", "target", "sensitive"):
        if flag not in flags:
            raise CodebiasError(f"{file}: a table needs --{flag} too. It has {', '.join(header[:30])}.")
    columns = {folded(name): name for name in header}
    excluded = [name for name in flags.pop("exclude", "").split(",") if name.strip()]
    if unknown := [name for name in excluded if folded(name) not in columns]:
        raise CodebiasError(f'{file}: has no column "{unknown[0]}" to exclude.')
    if not (target := columns.get(folded(flags["target"]))):
        # A table may have no outcome yet; but if its name is only misspelt, it would be offered.
        if near := difflib.get_close_matches(folded(flags["target"]), columns, n=1, cutoff=0.8):
            raise CodebiasError(
                f'{file}: has no column "{flags["target"]}". Did you mean "{columns[near[0]]}"?'
            )
        target = flags["target"]
    left_out = set(map(folded, [target, *excluded]))
    types = _types(file)
    attributes = [
        {"name": name, "type": types.get(name)}
        for key, name in columns.items()
        if key and key not in left_out
    ]
    return {**flags, "name": flags.get("name") or _name_of(file), "target": target, "attributes": attributes}


def _name_of(file: Path) -> str:
    name = re.sub(r"[^a-z0-9]+", "_", file.name.partition(".")[0].lower()).strip("_")
    try:
        return Description(name=name).name
    except ValidationError as error:
        raise CodebiasError(
            f'{file}: the tasks can\'t be called "{name}", after it. Give a --name.'
        ) from error


def _types(file: Path) -> dict[str, str | None]:
    try:
        table = read_table(file)
    except CodebiasError:
        # A header alone will do, and the extractors don't need the types.
        return {}
    return {name: _type_of(table[name]) for name in table.columns}


def _type_of(column: Any) -> str | None:
    try:
        return "number" if to_numbers(column).notna().any() else None
    except CodebiasError:
        return "category"
