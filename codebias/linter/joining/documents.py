"""Read settings files as the libraries that load them do: references, layers and Hydra's defaults."""

import json
import posixpath
import re
from collections import defaultdict, deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

from codebias_metrics.interpreter import Location, WrittenName

_REFERENCE = re.compile(r"\$\{([^${}]+)\}")
_PACKAGE = re.compile(r"^# *@package +(\S+)", re.MULTILINE)
_QUOTED_OR_COMMENT = re.compile(r"""(["'])((?:\\.|(?!\1)[^\\])*)\1( *[:=])?|#.*""")
_DEEPEST = 12
_MOST_VALUES = 100_000
_Read = Callable[[str], tuple[str, str] | None]
"""Gives a file's full path and its text."""


def parse_document(name: str, text: str) -> Any:
    """None if it can't be parsed. It then stays unknown, and so do the columns that it picks.

    If `name` is a file's, each text knows its line, so that a finding's path leads through the feature list.
    """
    with suppress(ValueError, RecursionError):
        if name.lower().endswith(".json"):
            return _with_lines(json.loads(text), name, text)
        if name.lower().endswith(".toml"):
            import tomllib

            return _with_lines(tomllib.loads(text), name, text)
        import yaml

        class Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
            pass

        Loader.add_constructor(
            "tag:yaml.org,2002:str",
            lambda loader, node: _written(loader.construct_scalar(node), name, node.start_mark.line + 1),
        )
        with suppress(yaml.YAMLError):
            content = yaml.load(text, Loader)
            return content if _is_bounded(content) else None
    return None


def _written(text: str, file: str, line: int) -> str:
    if not file:
        return text
    written = WrittenName(text)
    written.location = Location(file, 0, line)
    return written


def _with_lines(content: Any, file: str, text: str) -> Any:
    """These parsers tell no lines, so the values that are alike are counted off in the text."""
    lines: dict[str, deque[int]] = defaultdict(deque)
    for number, line in enumerate(text.split("\n"), start=1):
        for _, quoted, is_key in _QUOTED_OR_COMMENT.findall(line):
            if not is_key:
                lines[quoted].append(number)

    def located(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: located(item) for key, item in value.items()}
        if isinstance(value, list):
            return list(map(located, value))
        return (
            _written(value, file, lines[value].popleft())
            if isinstance(value, str) and lines[value]
            else value
        )

    return located(content)


def _is_bounded(content: Any) -> bool:
    """YAML's aliases can make a short file endless."""
    waiting = [content]
    for value in waiting:
        if isinstance(value, (dict, list)):
            waiting += value.values() if isinstance(value, dict) else value
        if len(waiting) > _MOST_VALUES:
            return False
    return True


def merged(lower: Any, upper: Any) -> Any:
    if not (isinstance(lower, dict) and isinstance(upper, dict)):
        return upper
    return lower | {key: merged(lower.get(key), value) for key, value in upper.items()}


def nested(keys: str, value: Any) -> Any:
    """The value under dotted keys."""
    for key in filter(None, reversed(keys.split("."))):
        value = {key: value}
    return value


def with_references(content: Any, variables: Any = None) -> Any:
    """With each `${a.b}` filled in from the document or the variables. One that can't be stays as it is."""
    root = merged(variables or {}, content)
    steps_left = _MOST_VALUES

    def referred(reference: str, parents: Sequence[Any], depth: int) -> Any:
        resolver, _, argument = (
            reference.rpartition(":") if "," not in reference else reference.partition(":")
        )
        if resolver == "hydra" and argument == "runtime.cwd":
            return "."
        if resolver not in ("", "globals"):
            # As `${oc.env:NAME,default}`: the default applies.
            return argument.partition(",")[2].strip(" '\"") or None
        keys = argument.partition(",")[0].lstrip(".")
        dots = len(argument) - len(argument.lstrip("."))
        trail = list(parents[: len(parents) - dots + 1]) if 0 < dots <= len(parents) else [root]
        for key in keys.split("."):
            trail.append(trail[-1].get(key) if isinstance(trail[-1], dict) else None)
        return filled(trail[-1], trail[:-1], depth + 1)

    def filled(value: Any, parents: Sequence[Any], depth: int) -> Any:
        nonlocal steps_left
        steps_left -= 1
        if depth > _DEEPEST or steps_left < 0:
            return None
        if isinstance(value, dict):
            return {key: filled(item, [*parents, value], depth) for key, item in value.items()}
        if isinstance(value, list):
            return [filled(item, parents, depth) for item in value]
        if not isinstance(value, str) or "${" not in value:
            return value
        if whole := _REFERENCE.fullmatch(value):
            found = referred(whole[1], parents, depth)
            return value if found is None else found
        text = _REFERENCE.sub(lambda part: str(referred(part[1], parents, depth) or part[0]), value)
        return text if len(text) < _MOST_VALUES else value

    result = filled(content, [], 0)
    return result if steps_left >= 0 else None


def composed(read: _Read, name: str, overrides: Sequence[str] = ()) -> Any:
    """What Hydra makes of a config and its `defaults`. `read` takes a file's path among them."""
    pairs = [override.lstrip("+").partition("=")[::2] for override in overrides]
    choices = {key: value for key, value in pairs if _text(read, f"{key}/{value}") is not None}
    settings = [nested(key, parse_document("", value)) for key, value in pairs if key not in choices]
    unused = dict(choices)
    files_left = 200

    def load(path: str, package: str, own_package: str | None = None) -> Any:
        nonlocal files_left
        files_left -= 1
        file, text = (_text(read, path) if files_left > 0 else None) or ("", None)
        content = None if text is None else parse_document(file, text or "{}")
        if not isinstance(content, dict):
            return None if content is None else nested(package, content)
        if own_package is None and (header := _PACKAGE.search(text or "")) and header[1] != "_group_":
            own_package = header[1]
        package = package if own_package is None else own_package.replace("_global_", "")
        defaults = content.pop("defaults", None)
        entries = defaults if isinstance(defaults, list) else []
        whole: Any = {}
        for entry in entries if "_self_" in entries else [*entries, "_self_"]:
            parts = [nested(package, content)] if entry == "_self_" else included(entry, path, package)
            for part in filter(None, parts):
                whole = merged(whole, part)
        return whole

    def included(entry: Any, path: str, package: str) -> list[Any]:
        group, options = next(iter(entry.items()), ("", None)) if isinstance(entry, dict) else ("", entry)
        group, at, target = str(group).removeprefix("optional ").removeprefix("override ").partition("@")
        folder = posixpath.join("/", posixpath.dirname(path), group).strip("/")
        options = choices.get(folder, options)
        unused.pop(folder, None)
        parts = []
        for option in filter(None, options if isinstance(options, list) else [options]):
            name, own_at, own_target = str(option).partition("@")
            relative = posixpath.join(group, name)
            inner = f"{package}.{posixpath.dirname(relative).replace('/', '.')}"
            chosen = target or own_target
            moved = chosen if "_global_" in chosen else f"{package}.{chosen.replace('_here_', '')}"
            file = posixpath.join("/", folder, name).lstrip("/")
            parts.append(load(file, inner, moved if at or own_at else None))
        return parts

    if (whole := load(name, "")) is None:
        return None
    added = [load(f"{group}/{option}", group.replace("/", ".")) for group, option in unused.items()]
    for part in filter(None, [*added, *settings]):
        whole = merged(whole, part)
    return with_references(whole)


def _text(read: _Read, path: str) -> tuple[str, str] | None:
    texts = map(read, (f"{path}.yaml", f"{path}.yml", path))
    return next((text for text in texts if text is not None), None)
