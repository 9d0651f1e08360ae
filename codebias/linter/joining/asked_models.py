"""A model whose fit is in sight has the inputs that it was fitted on, wherever it is asked."""

from collections.abc import Sequence
from pathlib import Path

from codebias.linter.inventory import input_names, trains
from codebias.linter.joining.neighbourhood import is_test
from codebias.linter.joining.project_reader import ProjectReader
from codebias.linter.joining.stages import is_fitted
from codebias_metrics.extractors.names import normalise
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import Flow, Sink, alternatives, assumed_arguments, is_unknown

_ASKS = ("predict", "decision_function", "score", "run", "async_run", "explain")
_LEAST_SHARE_OFFERED = 0.8
_FEWEST_OFFERED = 2
_FEWEST_BESIDE_MADE_FEATURES = 5


def join_to_their_fits(m: ProjectReader) -> None:
    """Note those fits, and lift the doubts about what a prediction is given.

    A named column still counts, unless the model is shown to be one that was fitted without it.
    """
    sinks = m.observed.sinks
    asked = [sink for sink in (*m.observed.feature_sinks, *m.models.asked) if sink.model and not trains(sink)]
    if not asked:
        return
    own, others = _fits(m), [fit for other in m.stages.chain.readers.values() for fit in _fits(other)]
    recalled: dict[int, Sink] = {}
    of_project: list[Sink] | None = None
    for sink in asked:
        models = alternatives(sink.model) if sink.model else []
        certain = _without_doubts(m, sink.flow)
        if any(map(is_fitted, models)):
            fits = [
                fit for fit in (*own, *others) if fit.model and set(models) & set(alternatives(fit.model))
            ]
            # The best of a search is no model that a call was seen to fit.
            fits = fits or own or others
        elif is_test(Path(m.checked_file).name) and sink.location.file != m.checked_file:
            continue
        elif (
            certain != sink.flow or not certain.own or m.schema.is_sensitive(certain)
        ) and sink.method.startswith(_ASKS):
            if of_project is None:
                of_project = [fit for other in m.stages.saved_models() for fit in _fits(other)]
            fits = of_project
            if not fits and all(map(m.is_opaque, models)):
                fits = [fit for other in m.stages.fitting_importers() for fit in _fits(other)]
            if certain == sink.flow and certain.own and certain == _as_fitted(m, sink, certain, fits):
                continue
        else:
            continue
        certain = _as_fitted(m, sink, certain, fits)
        if fits and (sink.flow != certain or not certain.own) and sink in sinks:
            sinks[sinks.index(sink)] = sink._replace(flow=certain, model=fits[-1].model)
        recalled |= {id(fit): fit for fit in fits}
    noted = set(map(id, sinks))
    sinks += [fit for key, fit in recalled.items() if key not in noted]


def _fits(m: ProjectReader) -> list[Sink]:
    return [sink for sink in m.observed.sinks if sink.role is Role.FEATURE and trains(sink)]


def _as_fitted(m: ProjectReader, asked: Sink, flow: Flow, fits: Sequence[Sink]) -> Flow:
    """Without the columns that no fit took, if it is offered what a fit took and more besides."""
    if not (fits and m.schema.is_sensitive(flow)):
        return flow
    if any(fit.flow != _without_doubts(m, fit.flow) or not fit.flow.own for fit in fits):
        m.schema.discoveries.rests_on_a_fit = True
        return flow
    names = (*input_names(asked), *asked.flow.attributes)
    offered = {normalise(name) for name in names if not m.schema.is_named(name)}
    taken = [{normalise(name) for name in fit.flow.attributes if not m.schema.is_named(name)} for fit in fits]
    if not any(_are_alike(offered, one) for one in taken):
        return flow
    # A request's `date_of_birth` may become the `age` that was fitted on.
    used = {m.schema.attribute_of(name) for fit in fits for name in fit.flow.attributes}
    spare = {one for one in flow.own if m.schema.attribute_of(one.attribute) not in {None, *used}}
    return Flow(flow.copied - spare, flow.derived - spare, flow.summarised, flow.marks)


def _are_alike(offered: set[str], taken: set[str]) -> bool:
    """A fit may also take features that a wrapper makes of what it is offered."""
    shared = len(offered & taken)
    has_all = shared >= max(_FEWEST_OFFERED, _LEAST_SHARE_OFFERED * len(taken))
    return has_all or shared >= max(_FEWEST_BESIDE_MADE_FEATURES, _LEAST_SHARE_OFFERED * len(offered))


def _without_doubts(m: ProjectReader, flow: Flow) -> Flow:
    assumed = assumed_arguments(m, flow)
    doubted = {one for one in flow.own if is_unknown(one.attribute) or one.argument in assumed}
    return Flow(
        flow.copied - doubted, flow.derived - doubted, flow.summarised, flow.marks - flow.open_part.marks
    )
