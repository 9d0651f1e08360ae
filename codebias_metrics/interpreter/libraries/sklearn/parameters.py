"""An estimator's parameters: copying them, setting them, and the values that a search tries."""

from collections.abc import Iterator
from dataclasses import replace

from codebias_metrics.interpreter.libraries.sklearn.transformers import named_steps
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.values.joins import either
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Entries,
    Function,
    Instance,
    Items,
    Maybe,
    Object,
    Value,
    present,
    text_of,
)

_DEEPEST_NESTING = 12
_INNER_MODELS = ("estimator", "regressor", "base_estimator")


def cloned(m: Machine, value: Value, depth: int = 0) -> Value:
    """A copy of an estimator and of those inside it, with parameters of its own."""
    m.spend()
    if depth > _DEEPEST_NESTING:
        return value
    match value:
        case Object():
            return replace(
                value, parts={name: cloned(m, part, depth + 1) for name, part in value.parts.items()}
            )
        case Items() if not all(isinstance(item, Const) for item in value.content):
            return Items((cloned(m, item, depth + 1) for item in value.content), value.kind)
        case Maybe():
            return Maybe(cloned(m, value.value, depth), value.presence)
        case Instance():
            twin = Instance(value.of)
            for name, member in value.scope.bound().items():
                twin.scope.variable(name).content = member
            return twin
    return value


def set_parameter(m: Machine, estimator: Value, path: str, value: Value, *, surely: bool = True) -> None:
    """`set_params(prep__remainder="drop")`. Unless `surely`, the old value may still hold."""
    name, _, rest = path.partition("__")
    if isinstance(estimator, Instance):
        if rest:
            set_parameter(m, estimator.scope.get(name) or NONE, rest, value, surely=surely)
        else:
            m.journal.write(estimator.scope.variable(name), value)
    if not isinstance(estimator, Object):
        return
    step, parts = named_steps(estimator).get(name), estimator.parts
    if rest:
        inner = parts.get(name) or (parts.get("0") if name in _INNER_MODELS else None)
        set_parameter(m, step.content[1] if step else inner or NONE, rest, value, surely=surely)
    elif step:
        m.journal.write(step, (step.content[0], value, *step.content[2:]))
    else:
        old = parts.get(name, Const("drop") if name == "remainder" else value)
        parts[name] = value if surely else either(Data(), value, old)


def searched(m: Machine, search: Object) -> Iterator[Value]:
    """The estimators that a search makes by values that may change what its model is given."""
    parts = search.parts
    estimator = parts.get("0") or parts.get("estimator")
    grid = parts.get("1") or parts.get("param_grid") or parts.get("param_distributions")
    if estimator is None:
        return
    steps = named_steps(estimator) if isinstance(estimator, Object) else {}
    for one in grid.possible if isinstance(grid, Items) else [grid]:
        for path, options in one.content.items() if isinstance(one, Entries) else ():
            listed = options.possible if isinstance(options := present(options), Items) else []
            is_own = _leads_to_own_class(estimator, str(path))
            for option in listed:
                if is_own or path in steps or _may_change_columns(option):
                    variant = cloned(m, estimator)
                    set_parameter(m, variant, str(path), option)
                    yield variant


def _leads_to_own_class(estimator: Value, path: str) -> bool:
    """Whether the parameter is one of the reply's own class, where any value may be a switch."""
    name, _, rest = path.partition("__")
    if isinstance(estimator, Object) and rest and (step := named_steps(estimator).get(name)):
        return _leads_to_own_class(step.content[1], rest)
    return isinstance(estimator, Instance)


def _may_change_columns(option: Value) -> bool:
    if isinstance(option, Items):
        return any(text_of(item) or isinstance(item, Items) for item in option.possible)
    is_a_step = text_of(option) in ("drop", "passthrough")
    return isinstance(option, (Object, Instance, Function, Entries)) or is_a_step
