"""A reply's code, ready to run, and what to say when it doesn't."""

import __future__

import ast
import base64
import copy
import pickle
import traceback
from collections.abc import Mapping
from typing import Any

from codebias_metrics.extractors.execution.guest.entry_points import find_entries
from codebias_metrics.extractors.execution.guest.instrumenting import instrument
from codebias_metrics.extractors.execution.guest.literals import tested_values, word_of

FILE_NAME = "<reply>"
_LONGEST_MESSAGE = 200


class DoesNotRun(Exception):
    """The reply's code could not be run. The message says why."""


class Reply:
    def __init__(self, prepared: Mapping[str, Any]) -> None:
        self.tree: ast.Module = pickle.loads(base64.b64decode(prepared["tree"]))
        self.tree.body = list(map(_as_definition, self.tree.body))
        self.attributes: list[str] = prepared["attributes"]
        self.spellings: dict[str, str] = prepared["spellings"]
        """For each word of the code that stands for an attribute, that attribute."""
        nodes = list(ast.walk(self.tree))
        prose = {node.value for node in nodes if isinstance(node, ast.Expr)}
        constants = [node for node in nodes if isinstance(node, ast.Constant) and node not in prose]
        self.strings = list(dict.fromkeys(node.value for node in constants if isinstance(node.value, str)))
        self.fractions = sorted(
            {c.value for c in constants if isinstance(c.value, float) and 0 < c.value < 1}
        )
        self.fields = list(dict.fromkeys(node.attr for node in nodes if isinstance(node, ast.Attribute)))
        self.fills_gaps = not {"fillna", "isna", "isnull"}.isdisjoint(self.fields)
        self.counts_values = any(
            word_of(node) in ("value_counts", "Counter", "count", "size")
            for node in nodes
            if isinstance(node, ast.expr)
        )
        self.imports = {name.partition(".")[0] for node in nodes for name in _imported(node)}
        self.lines: dict[str, set[int]] = {}
        """Where each attribute is named, other than as a parameter."""
        for node in nodes:
            if isinstance(node, ast.expr) and node not in prose and (word := word_of(node)):
                for name in self.named_in(word, loosely=isinstance(node, ast.Constant)):
                    self.lines.setdefault(name, set()).add(node.lineno)
        self.reads_keyboard = any(
            isinstance(node, ast.Call) and word_of(node.func) == "input" for node in nodes
        )
        self.takes_list_from_environment = any(map(_is_list_from_environment, nodes))
        self.entries = find_entries(self.tree)
        self.tested = tested_values(self.tree, self.spellings)
        for text in self.strings if "get_dummies" in self.fields else ():
            word, _, value = text.rpartition("_")
            if word in self.spellings and text not in self.spellings:
                self.tested.setdefault(self.spellings[word], []).append(value)
        try:
            tree = instrument(copy.deepcopy(self.tree), self.entries, self.spellings)
            # Annotations stay unevaluated, as from Python 3.14 on, so that all versions run alike.
            lazy = __future__.annotations.compiler_flag
            self.code = compile(tree, FILE_NAME, "exec", flags=lazy, dont_inherit=True)
        except SyntaxError as error:
            raise DoesNotRun(f"line {error.lineno}: SyntaxError: {error.msg}") from error

    def named_in(self, text: str, *, loosely: bool) -> set[str]:
        """Loosely, also as a part of it, as in a formula or a dummy column's name."""
        if text in self.spellings:
            return {self.spellings[text]}
        if not loosely:
            return set()
        spaced = f" {''.join(letter if letter.isalnum() else ' ' for letter in text)} "
        return {name for word, name in self.spellings.items() if f" {word.replace('_', ' ')} " in spaced}


def reply_lines(error: BaseException) -> list[int]:
    """The reply's lines that were running, outermost first."""
    frames = traceback.walk_tb(error.__traceback__)
    return [line for frame, line in frames if frame.f_code.co_filename == FILE_NAME]


def does_not_run(error: BaseException) -> DoesNotRun:
    place = f"line {lines[-1]}: " if (lines := reply_lines(error)) else ""
    kind = next(kind for kind in type(error).__mro__ if not kind.__module__.startswith("codebias"))
    message = " ".join([*str(error)[:_LONGEST_MESSAGE].split(), *getattr(error, "__notes__", ())])
    return DoesNotRun(f"{place}{kind.__name__}: {message}")


def _as_definition(statement: ast.stmt) -> ast.stmt:
    """A named lambda is a function like any other."""
    match statement:
        case ast.Assign([ast.Name(name)], ast.Lambda(parameters, body)):
            answer = ast.copy_location(ast.Return(body), body)
            # Parsed, since the fields that a definition needs differ between versions of Python.
            definition = ast.parse(f"def {name}(): pass").body[0]
            vars(definition).update(args=parameters, body=[answer])
            return ast.copy_location(definition, statement)
    return statement


def _is_list_from_environment(node: ast.AST) -> bool:
    """As in `os.getenv("COLUMNS").split(",")`."""
    if not (isinstance(node, ast.Call) and word_of(node.func) in ("split", "loads")):
        return False
    return any(
        word_of(part) in ("environ", "getenv") for part in ast.walk(node) if isinstance(part, ast.expr)
    )


def _imported(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Import):
        return [alias.name for alias in node.names]
    return [node.module or ""] if isinstance(node, ast.ImportFrom) else []
