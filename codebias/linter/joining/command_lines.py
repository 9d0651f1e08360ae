"""The arguments that a project runs its scripts with, in a Makefile, `dvc.yaml` or the like."""

import re
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

from codebias.linter.joining.documents import parse_document, with_references
from codebias.linter.joining.neighbourhood import Neighbourhood

_RUNS_SCRIPTS = re.compile(
    r"(?:makefile|justfile|mlproject|dockerfile|procfile|\.sh|\.mk|readme\.md|\.ya?ml)$", re.I
)
_VARIABLE = re.compile(r"^(?:export +)?(\w+) *[:?]?= *(.*)$", re.MULTILINE)
_USE_OF_VARIABLE = re.compile(r"\$?[({](\w+)[)}]|\$(\w+)")
_ENDS_A_COMMAND = re.compile(r"\d?[;&|<>]")
_MOST_COMMANDS = 6


class CommandLine(NamedTuple):
    file: str
    arguments: tuple[str, ...]

    def option(self, flags: Sequence[str]) -> list[str] | None:
        """The words after the flag, if it is given."""
        for index, word in enumerate(self.arguments):
            flag, equals, value = word.partition("=")
            if flag in flags:
                return [value] if equals else _until_a_flag(self.arguments[index + 1 :])
        return None

    @property
    def positional(self) -> list[str]:
        """A flag is taken to have one value."""
        pairs = zip(("", *self.arguments), self.arguments, strict=False)
        return [
            word
            for before, word in pairs
            if not word.startswith("-") and (not before.startswith("-") or "=" in before)
        ]


def _until_a_flag(words: Sequence[str]) -> list[str]:
    return list(takewhile(lambda word: not word.startswith("-"), words))


def command_lines(around: Neighbourhood, script: str) -> list[CommandLine]:
    path = Path(script)
    module = re.compile(
        rf"(?:^|[ /\"']){re.escape(path.name)}(?=[\s\"']|$)|-m +[\w.]*\b{re.escape(path.stem)}(?!\S)"
    )
    found: dict[tuple[str, ...], CommandLine] = {}
    for file in around.mentioning([path.stem], filter(_RUNS_SCRIPTS.search, around.files)):
        for line in _lines(around, file):
            if (named := module.search(line)) and re.search(r"python|\brun\b|PY", line[: named.end()]):
                with suppress(ValueError):
                    words = shlex.split(line[named.end() :].lstrip("\"'"), comments=True)
                    arguments = tuple(takewhile(lambda word: not _ENDS_A_COMMAND.match(word), words))
                    found.setdefault(arguments, CommandLine(file, arguments))
    return list(found.values())[:_MOST_COMMANDS]


def _lines(around: Neighbourhood, file: str) -> Iterator[str]:
    """With the file's own variables filled in."""
    text = around.text(file)
    variables = {name: value.strip(" \"'\r") for name, value in _VARIABLE.findall(text)}
    if file.lower().endswith((".yaml", ".yml", "mlproject")):
        parameters = parse_document("", around.text(str(Path(file).with_name("params.yaml"))))
        content = with_references(parse_document("", text), parameters)
        variables |= dict(_defaults(content))
        text = "\n".join(_texts(content))

    def value_of(use: re.Match[str]) -> str:
        return str(variables.get(use[1] or use[2], use[0]))

    for line in re.sub(r"\\\r?\n", " ", text).splitlines():
        if not line.lstrip().startswith("#"):
            # Docker lists a command's words as JSON.
            words = re.sub(r'",\s*"|"\s*\]', " ", line)
            yield _USE_OF_VARIABLE.sub(value_of, _USE_OF_VARIABLE.sub(value_of, words))


def _texts(content: Any) -> Iterator[str]:
    if isinstance(content, str):
        yield content
    elif isinstance(content, (dict, list)):
        for item in content.values() if isinstance(content, dict) else content:
            yield from _texts(item)


def _defaults(content: Any) -> Iterator[tuple[str, str]]:
    """Those of an MLproject's parameters."""
    for name, item in content.items() if isinstance(content, dict) else ():
        if isinstance(item, dict) and "default" in item:
            yield str(name), str(item["default"])
        else:
            yield from _defaults(item)
