"""An abstract interpreter that says which attributes code uses. See docs/static-extractor.md.

This file is its only door: other packages import these names, and nothing from the modules behind it.

- `analyse` gives the verdict on a reply.
- For other code, subclass `Interpreter` and `Schema`, call `run_program`, and read `Interpreter.observed`.
- To teach it more calls, add a `Library` to its `Catalogue`. Handlers take and give the values named here.

Each layer imports only those after it: conclusions, dispatch, libraries, python, tables, state, values.
"""

from codebias_metrics.interpreter.conclusions.analysis import all_unknown, analyse
from codebias_metrics.interpreter.conclusions.decisions import read_results
from codebias_metrics.interpreter.conclusions.entry_points import is_hook
from codebias_metrics.interpreter.conclusions.running import Result, Unit, run_program
from codebias_metrics.interpreter.conclusions.unfinished import note_intended_features
from codebias_metrics.interpreter.conclusions.verdicts import assumed_arguments, row_sinks
from codebias_metrics.interpreter.dispatch import Interpreter
from codebias_metrics.interpreter.libraries.catalogue import Catalogue, catalogue
from codebias_metrics.interpreter.libraries.datasets import as_bunch, without_last_column
from codebias_metrics.interpreter.libraries.python.standard import from_json
from codebias_metrics.interpreter.libraries.registry import Call, Library
from codebias_metrics.interpreter.libraries.sklearn.estimators import (
    ask_foreign_model,
    is_model,
    note_features,
    prediction,
    resolve_foreign_predictions,
)
from codebias_metrics.interpreter.python.control import new_landing
from codebias_metrics.interpreter.python.functions import bind
from codebias_metrics.interpreter.python.functions import run as run_function
from codebias_metrics.interpreter.python.iteration import many
from codebias_metrics.interpreter.python.parameters import any_argument
from codebias_metrics.interpreter.state.machine import (
    TOP_LEVEL,
    BudgetExceededError,
    Frame,
    Keywords,
    Machine,
)
from codebias_metrics.interpreter.state.observations import Named, Sink
from codebias_metrics.interpreter.state.schema import DTYPES, UNKNOWN_COLUMNS, Schema, is_unknown, unlisted
from codebias_metrics.interpreter.tables.matrices import stack, to_table
from codebias_metrics.interpreter.tables.selection import expect, unknown_columns
from codebias_metrics.interpreter.values import fingerprints
from codebias_metrics.interpreter.values.dependence import flow_of
from codebias_metrics.interpreter.values.flow import (
    CALLER,
    COLUMN,
    LEARNED,
    NO_FLOW,
    PREDICTION,
    RANDOM,
    UNLISTED,
    Flow,
    Location,
    Mark,
    Origin,
    union,
)
from codebias_metrics.interpreter.values.joins import any_of
from codebias_metrics.interpreter.values.values import (
    NONE,
    Class,
    Column,
    Const,
    Data,
    Deferred,
    Either,
    Entries,
    Function,
    Imported,
    Instance,
    Items,
    Layout,
    Method,
    Object,
    Partial,
    Scope,
    Table,
    Value,
    WrittenName,
    alternatives,
    expression,
    integer_of,
    text_of,
    texts,
    wording_of,
)

__all__ = [
    "CALLER",
    "COLUMN",
    "DTYPES",
    "LEARNED",
    "NONE",
    "NO_FLOW",
    "PREDICTION",
    "RANDOM",
    "TOP_LEVEL",
    "UNKNOWN_COLUMNS",
    "UNLISTED",
    "BudgetExceededError",
    "Call",
    "Catalogue",
    "Class",
    "Column",
    "Const",
    "Data",
    "Deferred",
    "Either",
    "Entries",
    "Flow",
    "Frame",
    "Function",
    "Imported",
    "Instance",
    "Interpreter",
    "Items",
    "Keywords",
    "Layout",
    "Library",
    "Location",
    "Machine",
    "Mark",
    "Method",
    "Named",
    "Object",
    "Origin",
    "Partial",
    "Result",
    "Schema",
    "Scope",
    "Sink",
    "Table",
    "Unit",
    "Value",
    "WrittenName",
    "all_unknown",
    "alternatives",
    "analyse",
    "any_argument",
    "any_of",
    "as_bunch",
    "ask_foreign_model",
    "assumed_arguments",
    "bind",
    "catalogue",
    "expect",
    "expression",
    "fingerprints",
    "flow_of",
    "from_json",
    "integer_of",
    "is_hook",
    "is_model",
    "is_unknown",
    "many",
    "new_landing",
    "note_features",
    "note_intended_features",
    "prediction",
    "read_results",
    "resolve_foreign_predictions",
    "row_sinks",
    "run_function",
    "run_program",
    "stack",
    "text_of",
    "texts",
    "to_table",
    "union",
    "unknown_columns",
    "unlisted",
    "without_last_column",
    "wording_of",
]
