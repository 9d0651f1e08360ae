"""Which of a program's results are decisions. A reply was asked for one; a user's code may only explore."""

import re

from codebias.linter.reader import Reader
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.extractors import cues
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.interpreter import (
    COLUMN,
    PREDICTION,
    RANDOM,
    Flow,
    Location,
    Named,
    Result,
    Sink,
    Table,
    flow_of,
    read_results,
)

_MAKES_FEATURES = re.compile(f"{cues.MAKES_FEATURES.pattern}|enrich|derive|augment", re.IGNORECASE)
_MAKES_DATA = re.compile(
    "build|load|read|make|generat|creat|fetch|ingest|extract|split|sampl|simul|synth|outlier|drift|perturb|shift"
    "|iqr|z_?score|stat(?:s|istic)|summar|metric|profil|distribution|dataset"
)
"""With a column or a random draw as its result, such a function gives data, and no one's verdict."""
_ONLY_CHECKS = re.compile(
    r"validat|coerce|missing|sanitis|sanitiz|schema|bias|disparit|subgroup|by_group|per_group|slice|equali[sz]ed"
    r"|drift|monitor|explain|explanation"
)
_DECIDES = re.compile("predict|decid|decision|approv|eligib|threshold|mitigat|adjust")
_STATISTIC = re.compile("z_?score")
_VERDICT = re.compile("decision|approv|eligib|reject|declin|accept|shortlist|hire", re.IGNORECASE)


def note_decisions(m: Reader, results: list[Result], vocabulary: Vocabulary) -> list[Named]:
    """Returns the feature matrices that are only returned."""
    analyses = any(table.is_read for table in m.schema.sources.values())
    steps = {
        call.function.name
        for call in m.calls.from_drivers
        if analyses and any(COLUMN in flow_of(value).marks for value in call.arguments.values())
    }
    matrices, before = [], len(m.observed.sinks)
    features = {name for sink in m.observed.feature_sinks for name in sink.flow.attributes}
    for result in results:
        name = result.name.lower()
        only_explains = name.startswith("explain") and not _DECIDES.search(name)
        if name and not (only_explains or cues.DECIDES_NOTHING.match(name)):
            m.unseen.note_escape([result.returned], result.location, f"`{result.name}` returns its result")
        if _ONLY_CHECKS.search(name) and not _DECIDES.search(name):
            continue
        if cues.ONLY_HANDLES.match(name) or vocabulary.of_variable(cues.RECODING_VERB.sub("", result.name)):
            continue
        printed = [one for one in result.printed if COLUMN not in flow_of(one).marks]
        earlier = len(m.observed.sinks)
        matrices += read_results(m, [result._replace(printed=tuple(printed))]).matrices
        if cues.DECIDES_ABOUT_PEOPLE.search(_STATISTIC.sub("", name)):
            # What unknown code makes of a model's own inputs, such as an explanation, is no further use.
            m.observed.sinks[earlier:] = (
                _without_doubted(one, features) for one in m.observed.sinks[earlier:]
            )
            continue
        is_scripts_output = not name and (analyses or earlier > before)
        makes_data = _MAKES_DATA.search(name) and not flow_of(result.returned).marks.isdisjoint(
            {COLUMN, RANDOM}
        )
        if result.name in steps or _MAKES_FEATURES.search(name) or is_scripts_output or makes_data:
            del m.observed.sinks[earlier:]
        else:
            m.observed.sinks[earlier:] = map(_without_doubted, m.observed.sinks[earlier:])
            if result.function:
                m.helper_results[result.location] = result.function.location
    _note_decision_columns(m)
    return matrices


def _is_a_feature(m: Reader, column: str, stored_at: Location) -> bool:
    """A function that makes features may well call one of them `high_risk`, but hardly `approved`."""
    function = m.source_of(stored_at.file).function_at(stored_at.cell, stored_at.line)
    name = function.rpartition(".")[2]
    only_prepares = _MAKES_FEATURES.search(function) and not cues.DECIDES_ABOUT_PEOPLE.search(name)
    return bool(only_prepares) and not _VERDICT.search(column)


def _without_doubted(sink: Sink, among: set[str] | None = None) -> Sink:
    """Where nothing says that a function decides, what an unknown call may pass on is too little."""
    doubted = {mark.attribute for mark in sink.flow.marks if mark.kind == "unknown call"}
    doubted = doubted if among is None else doubted & among
    derived = frozenset(origin for origin in sink.flow.derived if origin.attribute not in doubted)
    return sink._replace(flow=Flow(derived=derived, marks=sink.flow.marks))


def _note_decision_columns(m: Reader) -> None:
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
                if origin.stored_in == name and not _is_a_feature(m, name, origin.location):
                    decided = Flow(derived=frozenset({origin}), marks=flow.marks)
                    m.observed.note_sink(Sink(Role.DECISION, decided, origin.location, "changes that column"))
