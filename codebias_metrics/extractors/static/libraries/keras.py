"""Keras and TensorFlow."""

from codebias_metrics.extractors.static.libraries import estimators, numpy
from codebias_metrics.extractors.static.libraries.registry import ANY, Call, Library
from codebias_metrics.extractors.static.libraries.torch import dataset
from codebias_metrics.extractors.static.values import Data, Imported, Items, Object, Value

LIBRARY = Library("keras tensorflow")
LIBRARY.function("constant convert_to_tensor cast to_categorical")(numpy.array)
LIBRARY.function("concat stack")(numpy.concatenate)


@LIBRARY.function("Sequential Model load_model")
def _model(call: Call) -> Value:
    return estimators.make(Call(call.m, call.name, call.receiver, [], {}), "model")


@LIBRARY.function("Input")
def _symbolic_input(call: Call) -> Value:
    return estimators.prediction()


@LIBRARY.function("Normalization")
def _normalization(call: Call) -> Value:
    return Object("transformer", call.name)


@LIBRARY.function("from_tensor_slices")
def _slices(call: Call) -> Value:
    return dataset(
        *(call.first.possible if isinstance(call.first, Items) and call.first.kind == "tuple" else call.args)
    )


@LIBRARY.method("list", "batch shuffle prefetch repeat cache take skip")
def _same_dataset(call: Call) -> Value:
    return call.receiver


@LIBRARY.method("optimiser", "apply_gradients")
def _learn(call: Call) -> Value:
    call.m.findings.trains_model = True
    return Data()


@LIBRARY.function(ANY)
def _other(call: Call) -> Value:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if ".optimizers." in path:
        return Object("optimiser")
    if call.name[:1].isupper():
        return Object("loss" if ".losses." in path else "layer", call.name)
    return numpy.elementwise(call)
