"""Follow what an estimator learns for each of its inputs, such as `coef_`, which a fix makes shorter."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from codebias_metrics.interpreter import Column, Const, Data, Entries, Items, Object, Table, Value

_FOR_EACH_INPUT = re.compile(r"coef_|feature_importances?_?|get_feature_importance|mean_|scale_|var_")
_HAS_A_ROW_FOR_EACH_CLASS = re.compile(r"Logistic|Classifier|SVC|Discriminant|Perceptron")
_KEEPS_THE_SHAPE = re.compile(r"abs(?:olute)?|exp|a?round|(?:as)?array|(?:to)?list|copy|astype")
_PUTS_INPUTS_FIRST = re.compile(r"T|transpose|ravel|flatten|squeeze|reshape")
_TAKES_LABELS = re.compile(r"zip|Series|DataFrame|barh?|barplot")


class _Array(NamedTuple):
    inputs: Sequence[Column]
    is_nested: bool
    """Whether the first index picks a class, and only the second an input."""


class Weights:
    """Each method that returns a value gives the one with which the interpreter should go on."""

    def __init__(self, latest_inputs: Callable[[], Sequence[Column]]) -> None:
        self._latest_inputs = latest_inputs
        self._arrays: dict[Value, _Array] = {}

    def __contains__(self, value: Value | None) -> bool:
        return isinstance(value, Data) and value in self._arrays

    def follow(self, source: Value | None, operation: str, result: Value) -> Value:
        """`operation` is an attribute or method of `source`, or a function that was given it."""
        if isinstance(source, Object) and _FOR_EACH_INPUT.fullmatch(operation):
            # A pipeline's step doesn't keep its input, which is what reached the latest model.
            table = source.parts.get("model input") or source.parts.get("fitted on")
            inputs = table.columns if isinstance(table, Table) else self._latest_inputs()
            is_nested = operation == "coef_" and bool(_HAS_A_ROW_FOR_EACH_CLASS.search(source.name))
            return self._keep(result, _Array(inputs, is_nested))
        if source is not None and source in self:
            if _KEEPS_THE_SHAPE.fullmatch(operation):
                return self._keep(result, self._arrays[source])
            if _PUTS_INPUTS_FIRST.fullmatch(operation):
                return self._keep(result, self._arrays[source]._replace(is_nested=False))
            # What is sorted, for one, is no longer in the inputs' order.
            return replace(result) if isinstance(result, Data) else result
        return result

    def item(self, weights: Value, key: Value, result: Value) -> tuple[Value, int | None]:
        """The result, and the position of the input whose weight it is. None if it may hold several."""
        array = self._arrays[weights]
        indexes = key.content if isinstance(key, Items) and key.kind == "tuple" else (key,)
        for_class, for_input = (indexes[:1], indexes[1:]) if array.is_nested else ((), indexes)
        if (position := _first_number(for_input)) is not None:
            return result, position
        if _first_number(for_class) is not None and not for_input:
            return self._keep(result, array._replace(is_nested=False)), None
        return result, None

    def inputs(self, weights: Value) -> Sequence[Column]:
        return self._arrays[weights].inputs

    def unfitting_labels(self, function: str, arguments: Mapping[object, Value]) -> Iterator[object]:
        """The arguments that list labels for some weights, and have not one for each."""
        if not _TAKES_LABELS.fullmatch(function):
            return
        given = dict(arguments)
        for columns in arguments.values():
            if isinstance(columns, Entries):
                given |= {("column", name): value for name, value in columns.content.items()}
        counts = {len(self.inputs(value)) for value in given.values() if value in self}
        for name, labels in given.items():
            if counts and isinstance(labels, Items) and len(labels.content) not in counts:
                yield name

    def _keep(self, result: Value, array: _Array) -> Value:
        if not (isinstance(result, Data) and array.inputs):
            return result
        # The interpreter may hand back the very value that it was given, which has another shape.
        own = replace(result)
        self._arrays[own] = array
        return own


def _first_number(indexes: Sequence[Value]) -> int | None:
    match indexes:
        case [Const() as index, *_] if type(index.value) is int:
            return index.value
    return None
