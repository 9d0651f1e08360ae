"""OmegaConf: its settings are read as plain lists and dicts."""

from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.values.values import Items, Value

LIBRARY = Library(also="omegaconf")


@LIBRARY.function("to_container to_object")
def _plain(call: Call) -> Value:
    return Items(call.first.content) if isinstance(call.first, Items) else call.first
