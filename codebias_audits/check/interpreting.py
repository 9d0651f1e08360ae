"""Run the static extractor's interpreter over one of a user's files."""

from collections.abc import Callable

from codebias_audits.check.decisions import note_decisions
from codebias_audits.check.project import LocalProject
from codebias_audits.check.sources import Source
from codebias_audits.check.vocabulary import Vocabulary
from codebias_metrics.extractors.protocol import Role
from codebias_metrics.extractors.static.entries import Result, Unit, run_program
from codebias_metrics.extractors.static.flow import Location
from codebias_metrics.extractors.static.interpreter import Interpreter
from codebias_metrics.extractors.static.libraries import estimators
from codebias_metrics.extractors.static.machine import BudgetExceededError
from codebias_metrics.extractors.static.open_schema import Discoveries, OpenSchema
from codebias_metrics.extractors.static.unfinished import note_intended_features

STEPS_A_PART = 300_000
"""For each top-level statement and each entry function."""
STEPS_A_FILE = 3_000_000


class Reader(Interpreter):
    """Goes on after a part that it can't follow."""

    schema: OpenSchema

    def __init__(self, schema: OpenSchema, project: LocalProject) -> None:
        super().__init__(schema, STEPS_A_PART, project)
        self.given_up: dict[Location, str] = {}
        self._steps_in_file = STEPS_A_FILE

    def separately(self, part: Callable[[], object]) -> None:
        self.steps_left = granted = min(STEPS_A_PART, self._steps_in_file)
        file, cell = self.file, self.cell
        try:
            part()
        except (BudgetExceededError, RecursionError) as error:
            frame = self.frames[1] if len(self.frames) > 1 else self.frame
            where = frame.function.location if frame.function else self.here
            why = "is nested too deeply" if isinstance(error, RecursionError) else "takes too many steps"
            if granted > 0:
                self.given_up.setdefault(where, why)
            del self.frames[1:], self.conditions[:]
            self.frame, self.file, self.cell = self.frames[0], file, cell
            self.frame.scope, self.frame.loops = self.globals, []
            self.facts.forget()
        self._steps_in_file -= granted - self.steps_left
        if granted > 0 >= self._steps_in_file:
            self.given_up[self.here] = "and all after it take too many steps"


def interpret(source: Source, project: LocalProject, vocabulary: Vocabulary) -> Reader:
    """Twice, if the first reading shows that a table of unknown columns has sensitive ones."""
    discoveries = Discoveries()
    project.checked_file = source.file
    m = _read(source, Reader(OpenSchema(vocabulary, project.header, discoveries), project), vocabulary)
    if discoveries.columns and any(sink.role is Role.FEATURE for sink in m.findings.sinks):
        m = _read(source, Reader(OpenSchema(vocabulary, project.header, discoveries), project), vocabulary)
    return m


def _read(source: Source, m: Reader, vocabulary: Vocabulary) -> Reader:
    m.modules[source.file] = m.globals
    m.file = source.file
    units = [Unit(piece.module, source.file, piece.cell) for piece in source.pieces]
    results = run_program(m, units, ends_in_code=source.is_cut_off, as_written=not source.is_markdown)
    m.separately(lambda: estimators.resolve_foreign_predictions(m))
    m.separately(lambda: _conclude(m, source, results, vocabulary))
    m.release()
    return m


def _conclude(m: Reader, source: Source, results: list[Result], vocabulary: Vocabulary) -> None:
    matrices = note_decisions(m, results, vocabulary)
    is_broken = source.is_cut_off or any(piece.lost_lines for piece in source.pieces)
    has_model = any(
        one.kind in ("model", "pipeline") and estimators.is_model(one) for one in m.findings.estimators
    )
    if not m.findings.feature_sinks and (has_model or (is_broken and m.findings.imports_learner)):
        note_intended_features(m, matrices)
