"""An abstract interpreter that says which attributes code uses. See docs/static-extractor.md.

This file is its only door: other packages import these names, and nothing from the modules behind it.

- `analyse` gives the verdict on a reply.
- For other code, subclass `Interpreter` and `Schema`, call `run_program`, and read `Interpreter.observed`.
- To teach it more calls, add a `Library` to its `Catalogue`. Handlers take and give the values named here.

Each layer imports only those after it: conclusions, dispatch, libraries, python, tables, state, values.
"""

from codebias_metrics.interpreter.conclusions.analysis import all_unknown, analyse
from codebias_metrics.interpreter.conclusions.decisions import read_results
from codebias_metrics.interpreter.conclusions.running import Result, Unit, run_program
from codebias_metrics.interpreter.conclusions.unfinished import note_intended_features
from codebias_metrics.interpreter.conclusions.verdicts import assumed_arguments, row_sinks
from codebias_metrics.interpreter.dispatch import Interpreter
from codebias_metrics.interpreter.libraries.catalogue import Catalogue, catalogue
from codebias_metrics.interpreter.libraries.datasets import as_bunch, without_last_column
from codebias_metrics.interpreter.libraries.python.standard import from_json
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.libraries.sklearn.estimators import is_model, resolve_foreign_predictions
from codebias_metrics.interpreter.python.control import new_landing
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.state.machine import BudgetExceededError, Frame, Keywords, Machine
from codebias_metrics.interpreter.state.observations import Named, Sink
from codebias_metrics.interpreter.state.schema import DTYPES, UNKNOWN_COLUMNS, Schema, is_unknown, unlisted
from codebias_metrics.interpreter.tables.selection import expect, unknown_columns
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    PREDICTION,
    RANDOM,
    Flow,
    Location,
    Origin,
)
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Const,
    Data,
    Deferred,
    Entries,
    Function,
    Imported,
    Items,
    Layout,
    Object,
    Scope,
    Table,
    Value,
    text_of,
    texts,
    wording_of,
)

__all__ = [
    "CALLER",
    "COLUMN",
    "DTYPES",
    "NONE",
    "PREDICTION",
    "RANDOM",
    "UNKNOWN_COLUMNS",
    "BudgetExceededError",
    "Call",
    "Catalogue",
    "Column",
    "Const",
    "Data",
    "Deferred",
    "Entries",
    "Flow",
    "Frame",
    "Function",
    "Imported",
    "Interpreter",
    "Items",
    "Keywords",
    "Layout",
    "Library",
    "Location",
    "Machine",
    "Named",
    "Object",
    "Origin",
    "Result",
    "Schema",
    "Scope",
    "Sink",
    "Table",
    "Unit",
    "Value",
    "all_unknown",
    "analyse",
    "as_bunch",
    "assumed_arguments",
    "catalogue",
    "expect",
    "fingerprints",
    "flow_of",
    "from_json",
    "is_model",
    "is_unknown",
    "many",
    "new_landing",
    "note_intended_features",
    "read_results",
    "resolve_foreign_predictions",
    "row_sinks",
    "run_program",
    "text_of",
    "texts",
    "unknown_columns",
    "unlisted",
    "without_last_column",
    "wording_of",
]
