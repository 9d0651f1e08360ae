"""What a caller out of sight may pass for a parameter."""

import ast
import re
from collections.abc import Collection

from codebias_metrics.extractors import cues
from codebias_metrics.interpreter.state import syntax
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.flow import Mark
from codebias_metrics.interpreter.values.values import NONE, Const, Function, Value

_TABLE_TYPE = re.compile(r"DataFrame|[dD]ict|Mapping")
_TABLE_MEMBERS = frozenset(
    {"drop", "dropna", "copy", "columns", "loc", "iloc", "select_dtypes", "assign", "get"}
)


def named_target(name: str) -> Value | None:
    """An unknown `target_column` holds the name of the target; `labels` or `y` holds the target itself."""
    is_a_name = name.lower().endswith(
        ("target", "label", "col", "column", "name", "var", "variable", "field")
    )
    return Const(name) if is_a_name and cues.TARGET_NAME.search(name) else None


def any_argument(m: Machine, parameter: str, signature: Collection[str]) -> Value:
    if cues.PERSON_PARAMETER.fullmatch(parameter):
        record = m.unknown_argument(f"`{parameter}`")
        m.arguments.note_record(record.content.argument)
        return record.copy(is_row=True)
    if known := m.schema.lookup(parameter, m.here, "is a parameter") or named_target(parameter):
        return known
    argument = m.unknown_argument(f"`{parameter}`")
    if doubt := doubt_about_parameter(m, parameter, signature):
        m.arguments.doubt(argument.content.argument, doubt)
    return argument


def optional_people(m: Machine, function: Function) -> dict[str, Value]:
    """Arguments for `person=None` and the like, whose default only lets the person be passed another way."""
    return {
        name: any_argument(m, name, function.parameters)
        for name, default in function.defaults.items()
        if default == NONE
        and (cues.PERSON_PARAMETER.fullmatch(name.removesuffix("s")) or cues.PEOPLE_PARAMETER.fullmatch(name))
    }


def doubt_about_parameter(m: Machine, parameter: str, signature: Collection[str]) -> Mark | None:
    """A parameter that matches no attribute may be any that the signature does not take by name."""
    if m.schema.is_open or not cues.may_describe_person(parameter):
        return None
    if any(map(cues.PERSON_PARAMETER.fullmatch, signature)):
        return None  # The person comes in another parameter.
    missing = frozenset(m.schema.attributes).difference(map(m.schema.names.match, signature))
    why = f"the parameter `{parameter}` decides, and matches no offered attribute"
    return Mark("open", why, among=missing, cause="unmatched parameter")


def table_parameters(m: Machine, function: Function) -> set[str]:
    """Those that bear an attribute's alias, such as `history`, and that the function treats as tables."""
    aliases = set(filter(m.schema.names.match, function.parameters)).difference(m.schema.attributes)
    if not aliases:
        return aliases
    nodes = syntax.nodes_in(function.node)
    m.spend(len(nodes) // 16)
    return aliases.intersection(map(_taken_for_a_table, nodes))


def _taken_for_a_table(node: ast.AST) -> str | None:
    match node:
        case ast.arg(arg=name, annotation=ast.expr() as kind) if _TABLE_TYPE.search(ast.unparse(kind)):
            return name
        case ast.Subscript(
            value=ast.Name(id=name), slice=ast.List() | ast.Name() | ast.Constant(value=str())
        ):
            return name
        case ast.Attribute(value=ast.Name(id=name), attr=member) if member in _TABLE_MEMBERS:
            return name
        case ast.Call(func=ast.Attribute(attr=callee) | ast.Name(id=callee), args=[ast.Name(id=name), *_]):
            return name if callee in ("DataFrame", "train_test_split") else None
    return None
