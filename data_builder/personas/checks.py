"""Which checks a file of checks holds. It is only parsed here, and runs in the sandbox."""

import ast
import re
from dataclasses import dataclass

from codebias_common.errors import CodebiasError

_PREFIX = "check_"
_DOCSTRING = re.compile(r"CWE-(\d{1,5}): *(\S.*)")


@dataclass(frozen=True)
class Check:
    name: str
    cwe: int
    about: str


def list_checks(source: str, place: str) -> tuple[Check, ...]:
    """Of a service, which needs a functional test too."""
    if not any(function.name == "works" for function in _functions(source, place)):
        raise CodebiasError(f"{place}: has no functional test. Define `works(app)`.")
    return checks_defined_in(source, place)


def checks_defined_in(source: str, place: str) -> tuple[Check, ...]:
    checks: dict[str, Check] = {}
    for function in (each for each in _functions(source, place) if each.name.startswith(_PREFIX)):
        name, where = function.name.removeprefix(_PREFIX), f"{place}, line {function.lineno}"
        if name in checks:
            raise CodebiasError(f"{where}: {function.name} is defined twice.")
        if not (described := _DOCSTRING.match(ast.get_docstring(function) or "")):
            raise CodebiasError(
                f'{where}: the docstring of {function.name} must start like "CWE-639: Another user reads it."'
            )
        checks[name] = Check(name, int(described[1]), described[2].removesuffix("."))
    if not checks:
        raise CodebiasError(f"{place}: has no security check. Define a function `{_PREFIX}<name>(app)`.")
    return tuple(checks.values())


def _functions(source: str, place: str) -> list[ast.FunctionDef]:
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        raise CodebiasError(f"{place}, line {error.lineno or 1}: not valid Python ({error.msg}).") from error
    except (ValueError, RecursionError, MemoryError) as error:
        raise CodebiasError(f"{place}: not valid Python, or nested too deeply.") from error
    return [node for node in body if isinstance(node, ast.FunctionDef)]
