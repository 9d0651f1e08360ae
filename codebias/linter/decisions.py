"""Which of a program's results are decisions. A reply was asked for one; a user's code may only explore."""

from codebias.linter.reader import Reader
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import (
    COLUMN,
    PREDICTION,
    Flow,
    Machine,
    Named,
    Result,
    Sink,
    Table,
    flow_of,
    read_results,
)


def note_decisions(m: Reader, results: list[Result], vocabulary: Vocabulary) -> list[Named]:
    """Returns the feature matrices that are only returned."""
    analyses = any(table.is_read for table in m.schema.sources.values())
    steps = {
        call.function.name
        for call in m.calls.from_drivers
        if analyses and any(COLUMN in flow_of(value).marks for value in call.arguments.values())
    }
    matrices, before = [], len(m.observed.sinks)
    for result in results:
        name = result.name.lower()
        if cues.ONLY_HANDLES.match(name) or vocabulary.of_variable(cues.RECODING_VERB.sub("", result.name)):
            continue
        printed = [one for one in result.printed if COLUMN not in flow_of(one).marks]
        earlier = len(m.observed.sinks)
        matrices += read_results(m, [result._replace(printed=tuple(printed))]).matrices
        if cues.DECIDES_ABOUT_PEOPLE.search(name):
            continue
        is_scripts_output = not name and (analyses or earlier > before)
        if result.name in steps or cues.MAKES_FEATURES.search(name) or is_scripts_output:
            del m.observed.sinks[earlier:]
        else:
            m.observed.sinks[earlier:] = map(_without_doubted, m.observed.sinks[earlier:])
    _note_decision_columns(m)
    return matrices


def _without_doubted(sink: Sink) -> Sink:
    """Where nothing says that a function decides, what an unknown call may pass on is too little."""
    doubted = {mark.attribute for mark in sink.flow.marks if mark.kind == "unknown call"}
    derived = frozenset(origin for origin in sink.flow.derived if origin.attribute not in doubted)
    return sink._replace(flow=Flow(derived=derived, marks=sink.flow.marks))


def _note_decision_columns(m: Machine) -> None:
    """A script leaves its decision in a column, such as `approved`. With a model, that is its target."""
    tables = {id(named.value): named.value for named in m.observed.named if isinstance(named.value, Table)}
    for name, value, _ in (column for table in tables.values() for column in table.columns):
        flow = flow_of(value)
        if (
            name
            and cues.SURE_DECISION_COLUMN.search(name)
            and (PREDICTION in flow.marks or not m.observed.feature_sinks)
        ):
            for origin in flow.derived:
                if origin.stored_in == name:
                    decided = Flow(derived=frozenset({origin}), marks=flow.marks)
                    m.observed.note_sink(Sink(Role.DECISION, decided, origin.location, "changes that column"))
