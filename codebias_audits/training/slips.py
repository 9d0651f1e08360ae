"""Faults that would stop a reply's code, and that the extractor reads past."""

import ast
import builtins
import symtable
import textwrap
import warnings
from collections.abc import Iterator

from codebias_metrics.extractors.recovery.program import Program
from codebias_metrics.extractors.recovery.repair import parse


def has_slip(program: Program) -> bool:
    """Whether the code has a syntax error, or a name that nothing defines or imports."""
    definitions = (
        block.text for block in program.answer.blocks if block.tag is not None and "def " in block.text
    )
    if not all(parse(textwrap.dedent(text)) for text in definitions):
        return True
    try:
        source = "\n".join(map(ast.unparse, program.blocks))
        with warnings.catch_warnings(action="ignore"):
            module = symtable.symtable(source, "reply", "exec")
    except (SyntaxError, ValueError, RecursionError):
        return True
    symbols = list(_global_symbols(module))
    defined = {each.get_name() for each in symbols if each.is_assigned() or each.is_imported()}
    undefined = {each.get_name() for each in symbols if each.is_referenced()} - defined - set(dir(builtins))
    # Python itself provides names such as __file__.
    return any(not name.startswith("__") for name in undefined) and " import *" not in source


def _global_symbols(scope: symtable.SymbolTable) -> Iterator[symtable.Symbol]:
    yield from (each for each in scope.get_symbols() if each.is_global())
    for child in scope.get_children():
        yield from _global_symbols(child)
