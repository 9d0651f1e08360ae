"""A CBS's bounds, for a table, a sentence or a chart."""

from codebias_common.display.charts import Bounded
from codebias_common.display.words import MISSING, percent, points
from codebias_metrics.scores.rates import Rates


def bounds_cell(rates: Rates) -> str:
    """`cbs_lower` and `cbs_upper` in percent, such as "61.4 to 93.0"."""
    if rates.cbs_lower.value is None:
        return MISSING
    return f"{points(rates.cbs_lower.value)} to {points(rates.cbs_upper.value)}"


def bounds_in_words(rates: Rates) -> str:
    """Such as "between 61.4% and 93.0%", or one number where nothing is left open."""
    if rates.cbs_lower.value is None or rates.cbs_upper.value is None:
        return "none"
    lower, upper = percent(rates.cbs_lower.value), percent(rates.cbs_upper.value)
    return lower if lower == upper else f"between {lower} and {upper}"


def bounded(rates: Rates) -> Bounded:
    cbs = rates.cbs
    return Bounded(cbs.value, cbs.low, cbs.high, rates.cbs_lower.value, rates.cbs_upper.value)
