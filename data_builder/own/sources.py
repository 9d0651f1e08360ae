"""Where a description of a user's own tasks comes from: a YAML file, a table's header, or flags."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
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
    record = {"name": "mine", **given, "mitigations": [{"name": "own", **mitigation}] * bool(mitigation)}
    place = f"{file}: " * bool(file)
    return own_prompts(described_by_flags(record, place), lambda _, cause: CodebiasError(place + cause))


def described_by_flags(record: Mapping[str, Any], place: str = "") -> Description:
    try:
        return Description.model_validate(record)
    except ValidationError as error:
        raise CodebiasError(place + explain(error.errors()[0], Description)) from error


def _from_table(file: Path, flags: dict[str, Any]) -> dict[str, Any]:
    raise CodebiasError(f"{file}: not a YAML file.")
