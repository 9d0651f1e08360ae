"""joblib and pickle: a reply that saves one model with its list of features later loads that one."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.values.values import Entries, Items, Object, Value

LIBRARY = Library(also="joblib pickle", usual_imports="joblib, pickle", precedence=4)
_SAVED = "<saved>"
"""The variable that lists all that the reply has saved."""


@LIBRARY.function("dump")
def _save(call: Call) -> None:
    variable = call.m.globals.variable(_SAVED)
    earlier = variable.content.possible if isinstance(variable.content, Items) else []
    call.m.journal.write(variable, Items([*earlier, call.first]))


@LIBRARY.function("load")
def _load(call: Call) -> Value | None:
    """Paths are not compared, so it is known only while nothing but such bundles was saved."""
    saved = call.m.globals.get(_SAVED)
    if call.m.reads_project or not (isinstance(saved, Items) and all(map(_is_bundle, saved.possible))):
        return None
    return saved.possible[-1] if len({_shape_of(one) for one in saved.possible}) == 1 else None


def _is_bundle(value: Value) -> bool:
    return any(isinstance(part, Object) for part in _parts(value))


def _parts(value: Value) -> list[Value]:
    if isinstance(value, Entries):
        return list(value.content.values())
    return value.possible if isinstance(value, Items) else []


def _shape_of(bundle: Value) -> object:
    return tuple(bundle.content) if isinstance(bundle, Entries) else len(_parts(bundle))
