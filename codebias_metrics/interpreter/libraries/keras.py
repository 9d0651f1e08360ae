"""Keras and TensorFlow."""

from codebias_metrics.interpreter.libraries import numpy
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.libraries.torch import dataset
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import as_data, flow_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, PREDICTION, Mark
from codebias_metrics.interpreter.values.values import (
    NONE,
    Data,
    Entries,
    Imported,
    Items,
    Object,
    Value,
    next_serial,
)

LIBRARY = Library("keras tensorflow", usual_imports="keras, tensorflow as tf", learns=True)
LIBRARY.function("constant convert_to_tensor cast to_categorical")(numpy.array)
LIBRARY.function("concat stack")(numpy.concatenate)


@LIBRARY.function("Sequential Model load_model")
def _model(call: Call) -> Value:
    model = estimators.make(Call(call.m, call.name, call.receiver, [], {}), "model")
    inputs, outputs = call.arg(0, "inputs"), call.arg(1, "outputs")
    if isinstance(inputs, (Items, Entries)) and outputs:
        model.parts["reads"] = Object("graph", parts={"inputs": inputs, "outputs": as_data(outputs)})
    return model


@LIBRARY.method("graph", "__call__")
def _connected_inputs(call: Call) -> Value:
    """What is fed to the inputs from which a layer leads to an output."""
    inputs, fed, reached = call.subject.parts["inputs"], call.first, flow_of(call.subject.parts["outputs"])
    if isinstance(inputs, Entries) and isinstance(fed, Entries):
        pairs = [(inputs.content.get(name, NONE), value) for name, value in fed.content.items()]
    elif isinstance(inputs, Items) and isinstance(fed, Items) and len(inputs.content) == len(fed.content):
        pairs = list(zip(inputs.content, fed.content, strict=True))
    else:
        return fed
    connected = set(reached.texts("input"))
    kept = [value for given, value in pairs if connected.issuperset(flow_of(given).texts("input"))]
    return column_ops.side_by_side([to_table(call.m, value) for value in kept]) if kept else fed


@LIBRARY.function("Input")
def _symbolic_input(call: Call) -> Value:
    return Data(NO_FLOW.marked(PREDICTION, Mark("input", str(next_serial()))))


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
    call.m.models.note_training()
    return Data()


@LIBRARY.function(ANY)
def _other(call: Call) -> Value:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if ".optimizers." in path:
        return Object("optimiser")
    if call.name[:1].isupper():
        return Object("loss" if ".losses." in path else "layer", call.name)
    return numpy.elementwise(call)
