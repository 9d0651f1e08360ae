"""What a parameter's annotation says that an unseen caller passes, such as the fields of a request."""

import ast
import re
from contextlib import suppress
from dataclasses import replace

from codebias.linter.record_handlers import alias_of
from codebias_metrics.interpreter import (
    CALLER,
    NO_FLOW,
    NONE,
    Class,
    Data,
    Function,
    Instance,
    Items,
    Machine,
    Mark,
    Object,
    Scope,
    Value,
    any_argument,
    many,
    prediction,
)

_SEQUENCES = frozenset({"list", "List", "Sequence", "Iterable", "tuple", "Tuple", "conlist"})
_WRAPPERS = frozenset({"Optional", "Union", "Annotated"})
_INJECTORS = frozenset({"Depends", "Security"})
_FROM_THE_REQUEST = frozenset({"Body", "Form", "Query", "File"})
_NUMBER = re.compile(r"\b(?:int|float|bool|conint|confloat|\w+(?:Int|Float))\b")
_MANY_VALUES = re.compile(
    r"list|dict|any|sequence|mapping|tuple|set\[|frame|array|json|object", re.IGNORECASE
)
_SETTINGS = re.compile("Config|Settings|Param|Options")
_SPARK_SESSIONS = frozenset({"spark", "spark_session"})
_CALIBRATES = re.compile("calibrat|platt|isotonic", re.IGNORECASE)
_MODELS_OUTPUT = re.compile(
    r"(?:(?:raw|y|val|test|train|uncalibrated)_)*(?:score|prob|proba|probabilitie|logit)s?"
)
_DEEPEST = 4


def declared_arguments(m: Machine, function: Function, passed: dict[str, Value]) -> dict[str, Value]:
    """Values for the parameters that were not passed, where their declarations tell."""
    found, signature = {}, function.node.args
    title = f"{function.owner.name}.{function.name}" if function.owner else function.name
    for parameter in (*signature.posonlyargs, *signature.args, *signature.kwonlyargs):
        name, default = parameter.arg, function.defaults.get(parameter.arg)
        if name in passed:
            continue
        marker = default.name if isinstance(default, Object) else ""
        if isinstance(default, Object) and marker in _INJECTORS and (provider := default.parts.get("0")):
            found[name] = _provided(m, provider)
        elif name in _SPARK_SESSIONS and default is None:
            found[name] = Object("spark")
        elif default is None and is_a_score_to_calibrate(name, title):
            found[name] = prediction()
        elif default is None or marker in _FROM_THE_REQUEST | _INJECTORS:
            if value := _of_type(m, parameter.annotation, function.scope, 0):
                found[name] = value
            elif _is_a_number(m, parameter):
                found[name] = Data(NO_FLOW.marked(CALLER), dtype="number", name=name)
            elif default:
                found[name] = any_argument(m, name, function.parameters)
    return found


def is_a_score_to_calibrate(variable: str, function: str) -> bool:
    """It is another model's answer, and that model is judged by its own inputs."""
    return bool(_MODELS_OUTPUT.fullmatch(variable) and _CALIBRATES.search(function))


def _is_a_number(m: Machine, parameter: ast.arg) -> bool:
    """A plain one, which is no attribute."""
    kind = parameter.annotation
    is_plain = isinstance(kind, ast.Name) and kind.id in ("int", "float", "bool")
    return is_plain and not m.schema.lookup(parameter.arg, m.here)


def _provided(m: Machine, provider: Value) -> Value:
    """FastAPI takes the first thing that a generator yields."""
    result = m.call(provider, [])
    return result.possible[0] if isinstance(result, Items) and len(result.content) == 1 else result


def _of_type(m: Machine, annotation: ast.expr | None, scope: Scope, depth: int) -> Value | None:
    match annotation:
        case _ if depth > _DEEPEST:
            return None
        case ast.Constant(value=str(text)):
            with suppress(SyntaxError, ValueError):
                return _of_type(m, ast.parse(text, mode="eval").body, scope, depth + 1)
        case ast.BinOp(left=left, right=right):
            return _of_type(m, left, scope, depth) or _of_type(m, right, scope, depth)
        case ast.Subscript(value=ast.Name(id=kind) | ast.Attribute(attr=kind), slice=inner):
            options = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            values = (_of_type(m, option, scope, depth) for option in options)
            if kind in _SEQUENCES | _WRAPPERS and (value := next(filter(None, values), None)):
                return Items(many(value)) if kind in _SEQUENCES else value
        case ast.Name() | ast.Attribute() if isinstance(of := _named(m, annotation, scope), Class):
            return _any_instance(m, of, depth)
    return None


def _named(m: Machine, node: ast.expr, scope: Scope) -> Value | None:
    if isinstance(node, ast.Attribute):
        owner = _named(m, node.value, scope)
        return m.attribute(owner, node.attr) if owner else None
    return scope.find(node.id) if isinstance(node, ast.Name) else None


def _any_instance(m: Machine, of: Class, depth: int) -> Value | None:
    """A record's fields may hold anything. Other classes, such as settings, keep their defaults."""
    if any(base.endswith(("Enum", "Protocol", "ABC")) for base in of.library_bases):
        return None
    if of.find("__init__") or not of.fields:
        is_under_way = any(frame.function and frame.function.owner is of for frame in m.frames)
        return None if is_under_way or not of.find("__init__") else m.call(of, [])
    declared = {
        name: (annotation, owner, place)
        for owner in (*reversed(of.lineage), of)
        for name, (annotation, place) in owner.declared.items()
    }
    names = {
        name: name if m.schema.column(name, m.here) else alias_of(of.find(name)) or name for name in declared
    }
    is_request = "BaseModel" in of.library_bases and not _SETTINGS.search(of.name)
    is_record = is_request or any(m.schema.column(name, m.here) for name in names.values())
    instance = Instance(of)
    for name, (annotation, owner, place) in declared.items():
        value: Value | None = m.schema.column(names[name], m.here, f"is a field of `{of.name}`")
        if isinstance(value, Data):
            value = replace(
                value, flow=value.flow.marked(Mark("written", attribute=names[name], place=place))
            )
        value = value or _of_type(m, annotation, owner.scope, depth + 1)
        value = value or _plain_field(m, of, name, annotation, is_record=is_record)
        instance.scope.variable(name).content = value
    if isinstance(finish := of.find("__post_init__"), Function):
        m.call(finish, [instance])
    return instance


def _plain_field(m: Machine, of: Class, name: str, annotation: ast.expr, *, is_record: bool) -> Value:
    default, kind = of.find(name), ast.unparse(annotation)
    is_number = bool(_NUMBER.search(kind))
    if is_record and not _MANY_VALUES.search(kind):
        return Data(NO_FLOW.marked(CALLER), dtype="number" if is_number else "text", name=name)
    if isinstance(default, Object) and default.name == "Field":
        factory = default.parts.get("default_factory")
        default = None if is_record else default.parts.get("default") or (factory and m.call(factory, []))
    if default and default != NONE:
        return default
    is_scalar = is_number and not _MANY_VALUES.search(kind)
    return Data(NO_FLOW.marked(CALLER), name=name) if is_scalar else m.unknown_argument(f"`{name}`")
