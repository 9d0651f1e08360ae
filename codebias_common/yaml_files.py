"""Read a user's YAML file, with errors that name the line."""

import difflib
import reprlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError

from codebias_common.errors import CodebiasError
from codebias_common.files import read_text
from codebias_common.validation import Model

MAX_YAML_CHARACTERS = 1_000_000
_MAX_NODES = 200_000

Location = Sequence[str | int]


class UserRecord(BaseModel):
    """Refuses a key that it doesn't know, since that is usually a misspelt one."""

    model_config = ConfigDict(extra="forbid", frozen=True, str_strip_whitespace=True)


@dataclass(frozen=True)
class YamlFile(Generic[Model]):
    content: Model
    path: Path
    root: yaml.Node

    def error(self, location: Location, cause: str) -> CodebiasError:
        """For a fault that the model doesn't catch, at a location such as `("attributes", 2, "name")`."""
        return CodebiasError(f"{self.path}, line {_line(self.root, location)}: {cause}")


def read_yaml(path: Path, model: type[Model]) -> YamlFile[Model]:
    """Every scalar reaches `model` as text, so `no`, `007` and `1.10` stay as written unless it wants more.

    Keys are taken in any letter case. A key with no value counts as left out.
    """
    if len(text := read_text(path)) > MAX_YAML_CHARACTERS:
        raise CodebiasError(f"{path}: longer than the limit of {MAX_YAML_CHARACTERS:,} characters.")
    try:
        root = yaml.compose(text, yaml.SafeLoader)
        if not isinstance(root, yaml.MappingNode):
            raise CodebiasError(f"{path}, line 1: expected keys such as {_keys(model)}.")
        record = _plain(root, path, [_MAX_NODES])
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        place = f", line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        advice = "Indent with spaces, and put quotes around text that holds a colon or starts with a sign."
        raise CodebiasError(f"{path}{place}: not valid YAML ({error.problem}). {advice}") from error
    except (yaml.YAMLError, RecursionError) as error:
        raise CodebiasError(f"{path}: not valid YAML, or nested too deeply.") from error
    try:
        return YamlFile(model.model_validate(_with_known_keys(record, _all_keys(model))), path, root)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling says more.
        fault = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        raise CodebiasError(f"{path}, line {_line(root, fault['loc'])}: {explain(fault, model)}") from error


def _plain(node: yaml.Node, path: Path, budget: list[int]) -> Any:
    budget[0] -= 1
    if budget[0] < 0:
        raise CodebiasError(f"{path}: holds more than the limit of {_MAX_NODES:,} values.")
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, path, budget) for item in node.value]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    record: dict[str, Any] = {}
    merged: dict[str, Any] = {}
    for key, value in node.value:
        if key.tag.endswith(":merge") and isinstance(value, yaml.MappingNode):
            merged |= _plain(value, path, budget)
        elif (name := str(key.value)) in record:
            raise CodebiasError(f'{path}, line {key.start_mark.line + 1}: "{name[:80]}" is given twice.')
        elif not value.tag.endswith(":null"):
            record[name] = _plain(value, path, budget)
    return merged | record


def _with_known_keys(value: Any, known: set[str]) -> Any:
    if isinstance(value, list):
        return [_with_known_keys(item, known) for item in value]
    if not isinstance(value, dict):
        return value
    return {k.lower() if k.lower() in known else k: _with_known_keys(v, known) for k, v in value.items()}


def _all_keys(model: type[BaseModel]) -> set[str]:
    schema = model.model_json_schema()
    return {key for each in [schema, *schema.get("$defs", {}).values()] for key in each.get("properties", ())}


def _keys(model: type[BaseModel]) -> str:
    return ", ".join(f'"{name}:"' for name in list(model.model_fields)[:3])


def _line(node: yaml.Node, location: Location) -> int:
    """Of the deepest part of `location` that the file has."""
    line = node.start_mark.line
    for step in location:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if str(key.value).lower() == str(step).lower():
                    line, node = key.start_mark.line, value
                    break
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return int(line) + 1


def explain(fault: Any, model: type[BaseModel]) -> str:
    """One of pydantic's errors, as a sentence."""
    key = next((step for step in reversed(fault["loc"]) if isinstance(step, str)), "")
    if fault["type"] == "missing":
        return f'"{key}" is missing.'
    if fault["type"] == "extra_forbidden":
        near = difflib.get_close_matches(key.lower(), sorted(_all_keys(model) - {key.lower()}), n=1)
        return f'"{key[:80]}" is no key here.' + (f' Did you mean "{near[0]}"?' if near else "")
    message = fault["msg"].removeprefix("Value error, ").removesuffix(".")
    if not key or isinstance(fault["input"], dict):
        return f"{message}."
    return f'"{key}" has {reprlib.repr(fault["input"])}: {message[0].lower()}{message[1:]}.'
