"""statsmodels, and the formulas that it shares with patsy."""

import re

from codebias_metrics.interpreter.libraries.registry import ANY, Call, Library
from codebias_metrics.interpreter.libraries.sklearn import estimators
from codebias_metrics.interpreter.state.machine import Machine
from codebias_metrics.interpreter.state.schema import UNKNOWN_COLUMNS
from codebias_metrics.interpreter.tables import column_ops
from codebias_metrics.interpreter.tables.matrices import to_table
from codebias_metrics.interpreter.tables.selection import find
from codebias_metrics.interpreter.values.dependence import as_data, flow_of, summary_of
from codebias_metrics.interpreter.values.values import (
    NONE,
    Column,
    Data,
    Items,
    Object,
    Table,
    Value,
    text_of,
    texts,
)

LIBRARY = Library(
    "statsmodels",
    also="patsy formulaic",
    usual_imports="statsmodels.api as sm, statsmodels.formula.api as smf",
    learns=True,
)
_VARIABLE = re.compile(r"""Q\(\s*['"]([^'"]+)['"]\s*\)|'[^']*'|"[^"]*"|([A-Za-z_][\w.]*)(?![\w.]|\s*[(=])""")


def _terms(text: str) -> list[tuple[str, str]]:
    """The formula's terms, each with its sign. Inside brackets a minus is arithmetic."""
    terms, depth, start, sign = [], 0, 0, "+"
    for position, character in enumerate(text + "+"):
        depth += (character in "([{") - (character in ")]}")
        if character in "+-" and depth <= 0:
            term = text[start:position].strip()
            is_group = sign == "+" and term.startswith("(") and term.find(")") == len(term) - 1
            terms += _terms(term[1:-1]) if is_group else [(sign, term)]
            start, sign = position + 1, character
    return terms


def _variables(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _VARIABLE.findall(text) if quoted or bare]


def design(m: Machine, formula: Value, data: Value) -> tuple[Value, Table]:
    """The target and the features that a formula takes from a table."""
    table, text = to_table(m, data), text_of(formula)
    if text is None:
        return NONE, column_ops.select(m, table, m.unknown_argument("the formula"))
    left, _, right = text.rpartition("~")
    target = column_ops.select(m, table, texts(_variables(left)))
    terms = _terms(right)
    removed = [term for sign, term in terms if sign == "-"]
    if ("+", ".") in terms:
        return target, column_ops.drop(m, table, texts(_variables(" + ".join([left, *removed]))))
    kept = " + ".join(term for sign, term in terms if sign == "+" and term not in removed)
    names = [*UNKNOWN_COLUMNS.findall(kept), *_variables(UNKNOWN_COLUMNS.sub("", kept))]
    outside = [column for name in names if (column := _variable_of_the_code(m, table, name))]
    return target, column_ops.select(m, table.having([*table.columns, *outside]), texts(dict.fromkeys(names)))


def _variable_of_the_code(m: Machine, table: Table, name: str) -> Column | None:
    """A formula looks among the caller's variables for a name that is no column."""
    value = None if find(m, table, name) else m.frame.scope.find(name)
    return Column(name, as_data(value)) if value and flow_of(m.scalar(value)).own else None


@LIBRARY.function(
    "ols wls gls glm logit probit mnlogit poisson negativebinomial quantreg rlm mixedlm from_formula"
)
def _from_formula(call: Call) -> Value:
    target, features = design(call.m, call.arg(0, "formula") or NONE, call.arg(1, "data") or Data())
    return _unfitted(call, target, features)


@LIBRARY.function("gee ordinal_gee nominal_gee")
def _from_formula_and_groups(call: Call) -> Value:
    """The groups come before the data, and only shape the standard errors."""
    data = call.arg(2, "data") or Data()
    return _unfitted(call, *design(call.m, call.arg(0, "formula") or NONE, data))


@LIBRARY.function("GEE MixedLM GLSAR GeneralizedPoisson")
@LIBRARY.function("OLS WLS GLS GLM Logit Probit MNLogit Poisson NegativeBinomial QuantReg RLM OrderedModel")
def _from_arrays(call: Call) -> Value:
    return _unfitted(call, call.arg(0, "endog") or NONE, call.arg(1, "exog") or Data())


def _unfitted(call: Call, target: Value, features: Value) -> Value:
    estimators.note_features(call.m, features, call.name)
    estimators.note_starting_scores(call)
    return Object("regression", call.name, {"target": target, "features": features})


@LIBRARY.method("regression", "fit fit_regularized")
def _fit(call: Call) -> Value:
    parts = call.subject.parts
    estimators.note_training(call, parts["features"], parts["target"])
    call.m.models.note_fitted(call.subject)
    return call.subject


@LIBRARY.method("regression", "predict get_prediction")
@LIBRARY.attribute("regression", "fittedvalues")
def _predict(call: Call) -> Value:
    m, given = call.m, call.arg(0, "exog")
    fitted_on = to_table(m, call.subject.parts["features"])
    estimators.note_starting_scores(call)
    if given and flow_of(fitted_on).own:
        estimators.predict(
            m, Object("model", parts={"fitted on": fitted_on}), given, call.name, call.variable
        )
    return estimators.prediction()


@LIBRARY.method("regression", ANY)
@LIBRARY.attribute("regression", ANY)
def _what_was_learned(call: Call) -> Value | None:
    if call.name in ("fit", "predict", "get_prediction"):
        return None
    return summary_of(call.subject.parts["features"], estimators.prediction())


@LIBRARY.function("add_constant")
def _add_constant(call: Call) -> Value:
    return to_table(call.m, call.first).copy()


@LIBRARY.function("dmatrices dmatrix model_matrix")
def _matrices(call: Call) -> Value:
    target, features = design(call.m, call.first, call.arg(1, "data") or Data())
    return (
        Items([target, features], "tuple") if "~" in (text_of(call.first) or "~").lstrip("~ ") else features
    )
