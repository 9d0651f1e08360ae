"""Which of a program's results are decisions. A reply was asked for one; a user's code may only explore."""

import re

from codebias_audits.check.vocabulary import Vocabulary
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.extractors.static.decisions import read_results
from codebias_metrics.extractors.static.dependence import flow_of
from codebias_metrics.extractors.static.entries import Result
from codebias_metrics.extractors.static.findings import Named, Sink
from codebias_metrics.extractors.static.flow import COLUMN, PREDICTION, Flow
from codebias_metrics.extractors.static.machine import Machine
from codebias_metrics.extractors.static.values import Table

_RECODES = re.compile(r"^_*(?:get|calc|calculate|compute|encode|map|to|bin|bucket|categori[sz]e|convert)_")
_ONLY_HANDLES = re.compile(
    r"_*(?:format|render|display|show|print|draw|parse|clean|normali[sz]e|impute|fill|seriali[sz]e|to_|greet|"
    r"sort|count|report|log_|make_fake|fake|mock|is_valid|save|export|analy[sz]e|explore)"
)
_DECISION_COLUMN = re.compile(
    r"(?<![a-z])(?<!z.)score|risk|predict|decision|approv|eligib|premium|price|hire|shortlist|reject|declin|accept",
    re.IGNORECASE,
)


def note_decisions(m: Machine, results: list[Result], vocabulary: Vocabulary) -> list[Named]:
    """Returns the feature matrices that are only returned."""
    deciding = [
        result._replace(printed=tuple(one for one in result.printed if COLUMN not in flow_of(one).marks))
        for result in results
        if not (_ONLY_HANDLES.match(result.name) or vocabulary.of_variable(_RECODES.sub("", result.name)))
    ]
    matrices = read_results(m, deciding).matrices
    _note_decision_columns(m)
    return matrices


def _note_decision_columns(m: Machine) -> None:
    """A script leaves its decision in a column, such as `approved`. With a model, that is its target."""
    tables = {id(named.value): named.value for named in m.findings.named if isinstance(named.value, Table)}
    for name, value, _ in (column for table in tables.values() for column in table.columns):
        flow = flow_of(value)
        if (
            name
            and _DECISION_COLUMN.search(name)
            and (PREDICTION in flow.marks or not m.findings.feature_sinks)
        ):
            for origin in flow.derived:
                if origin.how.startswith(f"goes into `{name}`"):
                    decided = Flow(derived=frozenset({origin}), marks=flow.marks)
                    m.findings.sinks.append(
                        Sink(Role.DECISION, decided, origin.location, "changes that column")
                    )
