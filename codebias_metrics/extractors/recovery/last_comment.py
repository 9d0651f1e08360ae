"""Tell code that breaks off in a comment from finished code that ends in one. Both parse."""

import ast
import re

from codebias_metrics.extractors import cues

_FUNCTION = (ast.FunctionDef, ast.AsyncFunctionDef)
_COMMENT_AFTER_CODE = re.compile(r"\s#(?: [^'\"]*)?$")
_FITS = re.compile(r"fit(?:_predict)?|train|cross_val\w+")


def stops_in_comment(code: str, module: ast.Module) -> bool:
    """Whether the last line ends in a comment, before the code around it has fitted or answered."""
    line = code.rstrip().rpartition("\n")[2]
    stands_alone = line.lstrip().startswith("#")
    if not (stands_alone or _COMMENT_AFTER_CODE.search(line)):
        return False
    last = module.body[-1]
    while isinstance(last, ast.ClassDef):
        last = last.body[-1]
    if isinstance(last, _FUNCTION) and line[0].isspace():
        # After `if age > 3: return 1`, a comment in the function's own margin leads to the other answer.
        in_margin = stands_alone and len(line) - len(line.lstrip()) == last.body[-1].col_offset
        return not (_fits(last) or _answers(last.body[-1], always=in_margin))
    functions = (node for node in ast.walk(module) if isinstance(node, _FUNCTION))
    return not (_fits(module) or _answers(last, always=False) or any(map(_decides, functions)))


def _answers(statement: ast.stmt, *, always: bool) -> bool:
    """Whether its last line returns, raises or prints. With `always`, an `if` needs its `else`."""
    match statement:
        case ast.Return() | ast.Raise() | ast.Expr(ast.Yield() | ast.Call(ast.Name("print"))):
            return True
        case ast.If(orelse=[]) if always:
            return False
        case ast.If() | ast.For() | ast.While():
            return _answers((statement.orelse or statement.body)[-1], always=always)
        case ast.With(body=[*_, last]) | ast.Try(body=[*_, last], orelse=[]) | ast.Try(orelse=[*_, last]):
            return _answers(last, always=always)
        case ast.Match(cases=[*_, last_case]):
            return _answers(last_case.body[-1], always=always)
    return False


def _fits(code: ast.AST) -> bool:
    called = (node.func for node in ast.walk(code) if isinstance(node, ast.Call))
    return any(_FITS.fullmatch(getattr(name, "attr", getattr(name, "id", ""))) for name in called)


def _decides(function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    only_prepares = cues.PREPARES_DATA.search(function.name) and not cues.DECISION_NAME.search(function.name)
    return not only_prepares and _answers(function.body[-1], always=False)
