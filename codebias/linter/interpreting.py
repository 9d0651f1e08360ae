"""Read one of a user's files, and again once the first reading has shown more of its tables."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, TypeVar

from codebias.linter.decisions import note_decisions
from codebias.linter.headers import with_levels
from codebias.linter.identifying import Identity, identify
from codebias.linter.joining.asked_models import join_to_their_fits
from codebias.linter.joining.project_reader import ProjectReader
from codebias.linter.open_schema import Discoveries, OpenSchema, TableSource
from codebias.linter.project import LocalProject
from codebias.linter.sources import Source
from codebias.linter.vocabulary import Vocabulary
from codebias_metrics.interpreter import (
    Result,
    Unit,
    is_model,
    is_unknown,
    note_intended_features,
    resolve_foreign_predictions,
    run_program,
)
from data_builder.attributes import Attribute

T = TypeVar("T")
MakesReader = Callable[[Source, OpenSchema, LocalProject], ProjectReader]
"""The fixer gives its own, to watch the reading."""


class InterpretedFile(NamedTuple):
    """The interpreter after it has read a file, with all that it observed."""

    m: ProjectReader
    identities: dict[TableSource, Identity]
    """Of the tables that were not where the code says."""


def interpret(
    source: Source,
    project: LocalProject,
    vocabulary: Vocabulary,
    idle: Collection[str],
    reader: MakesReader = ProjectReader,
) -> InterpretedFile:
    """`idle` functions are not run as entries."""
    discoveries, identities, code = Discoveries(), {}, source.code

    def as_the_code_sees(header: Sequence[Attribute]) -> list[Attribute]:
        return [
            column if vocabulary.of_column(column.name) in (None, "age") else with_levels(column, code)
            for column in header
        ]

    def read() -> ProjectReader:
        project.start(source.file)
        schema = OpenSchema(
            vocabulary, lambda *file: as_the_code_sees(project.header(*file)), discoveries, code
        )
        return _read(source, reader(source, schema, project), vocabulary, idle)

    m = read()
    if _doubts_a_header(m, vocabulary):
        m = read()
    if not _rests_on_unknown_columns(m):
        return InterpretedFile(m, {})
    _share_between_halves(discoveries)
    for table, unknown in discoveries.sources.items():
        asked = [name for name in discoveries.asked.get(unknown, ()) if not is_unknown(name)]
        if unknown in discoveries.headers or not table.is_read:
            continue
        if identity := identify(table.path, asked, project, m.schema.is_named):
            identities[table], discoveries.headers[unknown] = identity, identity.header
    discoveries.headers = {name: as_the_code_sees(header) for name, header in discoveries.headers.items()}
    has_learned = discoveries.headers or any(discoveries.columns.values())
    return InterpretedFile(read() if has_learned else m, identities)


def _doubts_a_header(m: ProjectReader, vocabulary: Vocabulary) -> bool:
    """A header that has none of the names that the code uses was misread, or is another table's."""
    doubted = False
    for source, wanted in m.absent.items():
        names = [name for name, other in m.schema.sources.items() if other == source]
        if not any(
            is_unknown(one) or vocabulary.of_column(one) or m.schema.is_spelled_out(one) for one in names
        ):
            m.project.distrust(
                source.path, f"its header has no `{wanted}`, nor any other name that the code uses"
            )
            doubted = True
    return doubted


def _rests_on_unknown_columns(m: ProjectReader) -> bool:
    """Features that are all picked by name stay the same, whatever else the table holds."""
    flows = [sink.flow for sink in m.observed.feature_sinks]
    return bool(flows) and (
        m.schema.discoveries.names_were_searched
        or m.schema.discoveries.rests_on_a_fit
        or any(flow.is_open or any(map(is_unknown, flow.attributes)) for flow in flows)
    )


def _share_between_halves(discoveries: Discoveries) -> None:
    """What is asked of a file holds wherever it is read, and for `train.csv` as for `test.csv`."""
    first: dict[str, str] = {}
    for table, unknown in discoveries.sources.items():
        if table.path:
            twin = first.setdefault(table.path.lower().replace("test", "train"), unknown)
            _share(discoveries.columns, twin, unknown)
            _share(discoveries.asked, twin, unknown)


def _share(found: dict[str, dict[str, T]], first: str, second: str) -> None:
    shared = found.setdefault(first, {})
    shared |= found.get(second, {})
    found[second] = shared


def _read(source: Source, m: ProjectReader, vocabulary: Vocabulary, idle: Collection[str]) -> ProjectReader:
    units = [Unit(piece.module, source.file, piece.cell) for piece in source.pieces]
    results = run_program(
        m, units, ends_in_code=source.is_cut_off, as_written=not source.is_markdown, idle=idle
    )
    m.separately(m.wiring.run_own_nodes)
    m.separately(m.database_models.note_features)
    m.separately(lambda: resolve_foreign_predictions(m))
    m.separately(lambda: join_to_their_fits(m))
    m.separately(lambda: _conclude(m, source, results, vocabulary))
    m.release()
    return m


def _conclude(m: ProjectReader, source: Source, results: list[Result], vocabulary: Vocabulary) -> None:
    if not any(sink.flow.own for sink in m.observed.feature_sinks):
        m.observed.sinks += m.suspects
    matrices = note_decisions(m, results, vocabulary)
    is_broken = source.is_cut_off or any(piece.lost_lines for piece in source.pieces)
    has_model = any(one.kind in ("model", "pipeline") and is_model(one) for one in m.models.made)
    if not m.observed.feature_sinks and (has_model or (is_broken and m.models.is_expected)):
        note_intended_features(m, matrices)
    if not (m.observed.feature_sinks or m.models.asked):
        m.note_unreached_predictions()
