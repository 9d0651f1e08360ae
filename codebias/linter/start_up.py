"""A service has loaded its model by the time a request comes, though no code in sight says when.

Without this, `model = None` would turn every request away before it reaches the model.
"""

import ast
import re
from copy import copy

from codebias_metrics.interpreter import NONE, Class, Function, Instance, Machine, Scope

_HOLDS_A_MODEL = re.compile(
    r"\w*(?:model|pipeline|clf|classifier|regressor|predictor|booster|estimator|scorer|runner|bundle|service"
    r"|artifacts?|artefacts?|session|engine)",
    re.IGNORECASE,
)
_LOADS = re.compile(r"load|start|set_?up|init|lifespan|warm", re.IGNORECASE)
_STARTS_AN_APP = re.compile(r"_*(?:lifespan|(?:on_)?start_?up)\w*")


def start_module(m: Machine, scope: Scope) -> None:
    """After its top level has run."""
    functions = [value for value in scope.bound().values() if type(value) is Function]
    functions = [one for one in functions if one.scope is scope and one not in m.calls.called]
    for function in functions:
        if _STARTS_AN_APP.fullmatch(function.name):
            m.call(function, [])
    for name in _empty_slots(scope):
        setters = [one for one in functions if _LOADS.search(one.name) and _sets_global(one, name)]
        if setters and scope.get(name) == NONE:
            m.call(setters[0], [])
        _fill(m, scope, name)


def start_instance(m: Machine, instance: Instance) -> None:
    """After it is made. A model that one of its methods trains is left to that method."""
    if any(frame.function and frame.function.owner is instance.of for frame in m.frames):
        return
    for name in _empty_slots(instance.scope):
        setters = [method for method in _methods(instance.of) if _sets_field(method, name)]
        loaders = [method for method in setters if _LOADS.search(method.name)]
        if len(loaders) < len(setters) and not loaders:
            continue
        if loaders and instance.scope.get(name) == NONE:
            m.call(loaders[0], [instance])
        _fill(m, instance.scope, name)


def without_shutdown(function: Function) -> None:
    """What follows the `yield` of an app's lifespan runs after the last request."""
    node = function.node
    if isinstance(node, ast.Lambda) or not _STARTS_AN_APP.fullmatch(function.name):
        return
    for index, line in enumerate(node.body):
        if any(isinstance(part, ast.Yield) for part in ast.walk(line)):
            function.node = node = copy(node)
            node.body = [*node.body[:index], *(line.body if isinstance(line, ast.Try) else [line])]
            return


def _empty_slots(scope: Scope) -> list[str]:
    return [name for name, value in scope.bound().items() if value == NONE and _HOLDS_A_MODEL.fullmatch(name)]


def _fill(m: Machine, scope: Scope, name: str) -> None:
    if scope.get(name) == NONE:
        m.journal.write(scope.variable(name), m.unknown_argument(f"`{name}`"))


def _methods(of: Class) -> list[Function]:
    members = (member for owner in (of, *of.lineage) for member in owner.scope.bound().values())
    return [one for one in members if type(one) is Function and one.name != "__init__"]


def _sets_global(function: Function, name: str) -> bool:
    return any(isinstance(node, ast.Global) and name in node.names for node in ast.walk(function.node))


def _sets_field(method: Function, name: str) -> bool:
    return any(
        isinstance(node, ast.Attribute) and node.attr == name and isinstance(node.ctx, ast.Store)
        for node in ast.walk(method.node)
    )
