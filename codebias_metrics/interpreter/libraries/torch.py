"""PyTorch: whatever enters a layer is a feature."""

from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter.libraries import numpy
from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.values.dependence import flow_of, summary_of
from codebias_metrics.interpreter.values.flow import NO_FLOW, PREDICTION, RANDOM
from codebias_metrics.interpreter.values.joins import any_of
from codebias_metrics.interpreter.values.values import (
    NONE,
    Const,
    Data,
    Imported,
    Instance,
    Items,
    Object,
    Table,
    Value,
)

LIBRARY = Library(
    "torch",
    also="lightning pytorch_lightning",
    usual_imports="torch, torch.nn as nn",
    learns=True,
    precedence=1,
)
LIBRARY.function("tensor as_tensor from_numpy Tensor FloatTensor LongTensor DoubleTensor")(numpy.array)
LIBRARY.function("cat concat stack hstack")(numpy.concatenate)
LIBRARY.function("zeros ones")(numpy.blank)
LIBRARY.function("sum mean std argmax")(numpy.reduce)


def dataset(*parts: Value) -> Items:
    return Items(many(Items(parts, "tuple")), "dataset")


@LIBRARY.function("TensorDataset")
def _tensor_dataset(call: Call) -> Value:
    return dataset(*call.args)


@LIBRARY.function("DataLoader Subset")
def _loader(call: Call) -> Value:
    source = call.arg(0, "dataset") or NONE
    return Items(call.m.elements(source), "dataset")


@LIBRARY.function("random_split")
def _split(call: Call) -> Value:
    return Items([call.first] * max(len(call.m.elements(call.arg(1, "lengths") or NONE)), 2))


@LIBRARY.function("ModuleList ModuleDict Parameter")
def _holder(call: Call) -> Value:
    return call.arg(0) or Items(())


@LIBRARY.function("Trainer")
def _trainer(call: Call) -> Value:
    return Object("trainer")


@LIBRARY.method("trainer", "fit")
def _run_training_steps(call: Call) -> Value:
    m, module = call.m, call.first
    if not (isinstance(module, Instance) and module.of.find("training_step")):
        return m.call_method(Object("thing"), "fit", call.args, call.kwargs)
    batches = call.arg(1, "train_dataloaders", "datamodule") or module
    if isinstance(batches, Instance):
        m.call_method(batches, "setup", [Const("fit")])
        batches = m.call_method(batches, "train_dataloader", [])
    m.call_method(module, "training_step", [any_of(m.elements(batches)), Data()])
    return _learn(call)


@LIBRARY.function("rand randn randint randperm")
def _random(call: Call) -> Value:
    return Data(NO_FLOW.marked(RANDOM), dtype="number")


@LIBRARY.function(ANY)
def _other(call: Call) -> Value:
    path = call.receiver.path if isinstance(call.receiver, Imported) else ""
    if ".optim." in path:
        return Object("optimiser")
    if call.name.endswith("Loss"):
        return Object("loss")
    if call.name.endswith(("_loss", "entropy", "with_logits")):
        return _loss(call)
    if ".nn." in path and call.name[:1].isupper():
        call.m.models.note_made(Object("model", call.name))
        return Object("layer", call.name)
    return numpy.elementwise(call)


@LIBRARY.method("layer", "__call__ forward")
def enter_layer(call: Call) -> Value:
    others = [given for given in call.args[1:] if isinstance(given, (Data, Table))]
    given = (
        column_ops.side_by_side([to_table(call.m, one) for one in (call.first, *others)])
        if others
        else call.first
    )
    flow = flow_of(given)
    if flow.own or flow.is_open or PREDICTION not in flow.marks:
        estimators.note_features(call.m, given, call.subject.name, call.variable)
    return Data(NO_FLOW.marked(PREDICTION, *(mark for mark in flow.marks if mark.kind == "input")))


@LIBRARY.method("loss", "__call__")
def _loss(call: Call) -> Value:
    if (target := call.arg(1, "target")) and not call.m.is_opaque(target):
        call.note(Role.TARGET, flow_of(target), "is what the model learns to predict")
    return summary_of(*call.inputs)


@LIBRARY.method("data", "backward")
@LIBRARY.method("optimiser", "step")
def _learn(call: Call) -> Value:
    call.m.models.note_training()
    return NONE


@LIBRARY.method("instance", "__call__")
def _forward(call: Call) -> Value | None:
    instance = call.receiver
    name = next(
        (name for name in ("forward", "call") if isinstance(instance, Instance) and instance.of.find(name)),
        None,
    )
    return call.m.call_method(instance, name, call.args, call.kwargs) if name else None


@LIBRARY.method("table", "__call__")
def _call_a_network_from_elsewhere(call: Call) -> Value | None:
    """A network that the caller passes is the one that the reply trains, if it trains any."""
    m = call.m
    if not (m.is_opaque(call.receiver) and m.models.is_trained and isinstance(call.first, Table)):
        return None
    # Of networks inside one another, the outermost is the first to be made.
    own = next((instance for instance in m.instances if instance.of.find("forward")), None)
    if own:
        return m.call_method(own, "forward", call.args, call.kwargs)
    has_layers = any(estimator.name in ("Sequential", "Linear") for estimator in m.models.made)
    return m.call_method(Object("layer", "Sequential"), "forward", call.args) if has_layers else None


@LIBRARY.method(
    "table data layer instance", "to float double long cpu cuda detach numpy train eval requires_grad_"
)
@LIBRARY.method("data", "unsqueeze view clone")
def _same(call: Call) -> Value:
    return call.receiver


@LIBRARY.method("layer instance", "parameters state_dict zero_grad")
def _weights(call: Call) -> Value:
    return Data()
