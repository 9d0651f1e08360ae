"""Each group's rate beside the highest one, in the whole log and in each job and window."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import ndtri
from statsmodels.stats.proportion import proportion_confint

from codebias_audits.logs.options import Options
from codebias_audits.logs.ratios import Pairs
from codebias_audits.logs.spellings import UNKNOWN
from codebias_common.errors import CodebiasError

EXCEEDS, WITHIN, INCONCLUSIVE = "exceeds_tolerance", "within_tolerance", "inconclusive"
MAX_STANDINGS = 100_000
# The groups that are compared with each other. A job or window of "" stands for all.
FAMILY = ["job", "window", "attribute"]


def tally(counts: pd.DataFrame, options: Options) -> pd.DataFrame:
    """A row for each group of each family, and one for those whose group is UNKNOWN."""
    parts = []
    for part in _parts(counts, options):
        parts.append(part)
        if sum(map(len, parts)) > MAX_STANDINGS:
            raise CodebiasError(
                f"These groups, jobs and windows make more than the limit of {MAX_STANDINGS:,} rates. "
                "Choose a longer --window or fewer columns."
            )
    table = pd.concat(parts, ignore_index=True)
    decided = table["n"].where(table["n"] > 0)
    table["rate"] = table["favourable"] / decided
    low, high = proportion_confint(table["favourable"], decided, method="wilson")
    table["rate_low"], table["rate_high"] = low.mask(table["rate"] == 0, 0), high.mask(table["rate"] == 1, 1)
    if "score" in table:
        table["mean_score"] = table.pop("score") / decided
    return table


def _parts(counts: pd.DataFrame, options: Options) -> Iterator[pd.DataFrame]:
    sums = [name for name in ("n", "favourable", "undecided", "score") if name in counts]
    columns = range(len(options.groups))
    for chosen in (each for size in columns for each in combinations(columns, size + 1)):
        first, *others = (counts[str(index)] for index in chosen)
        known = (counts[list(map(str, chosen))] != UNKNOWN).all(axis=1)
        names = first.str.cat(others, sep=" / ") if others else first
        table = counts.assign(group=names.where(known, UNKNOWN))
        attribute = " / ".join(options.groups[index] for index in chosen)
        for by in [], ["job"], ["window"], ["job", "window"]:
            if all(key in table for key in by):
                dated = table[table["window"] != UNKNOWN] if "window" in by else table
                part = dated.groupby([*by, "group"])[sums].sum().reset_index()
                yield pd.DataFrame({"job": "", "window": "", "attribute": attribute, **part})


def compare(groups: pd.DataFrame, options: Options) -> tuple[pd.DataFrame, int]:
    """Each group with its comparison to the family's reference, and the number of tests corrected for."""
    table = groups.copy()
    table["share"] = table["n"] / table.groupby(FAMILY)["n"].transform("sum")
    table["small"] = ~(table["share"] >= options.min_share)
    # A small group's rate is often the highest by chance, so it is not the reference if another can be.
    ranked = table.assign(unfit=table["small"] | (table["favourable"] == 0)).sort_values(
        ["unfit", "rate", "n"], ascending=[True, False, False], kind="stable"
    )
    best = ranked.groupby(FAMILY)[["group", "favourable", "n"]].transform("first").loc[table.index]
    table["reference"] = best["group"]
    rated = (table["n"] > 0) & (best["favourable"] > 0)
    is_reference = table["group"] == best["group"]
    tested = rated & ~is_reference
    # The data choose the reference, so every pair of groups has in effect been looked at.
    sizes = table[rated].groupby(FAMILY).size()
    tests = int((sizes * (sizes - 1) // 2).sum())
    sides = (side.loc[tested, name].to_numpy(float) for side in (table, best) for name in ("favourable", "n"))
    table = table.join(_tests(Pairs(*sides), max(tests, 1), options.min_ratio).set_axis(table.index[tested]))
    table.loc[rated & is_reference, "impact_ratio"] = 1.0
    # Where everyone has the same outcome, or there is one group, nothing can be told about the groups.
    telling = tested & ((table["rate"] < 1) | (best["favourable"] < best["n"]))
    told = telling.groupby([table[key] for key in FAMILY]).transform("any")
    table["verdict"] = (
        table["verdict"].astype(object).where(tested & told, INCONCLUSIVE).mask(is_reference & told)
    )
    table["needed_n"] = table["needed_n"].where(told)
    table["breach"] = (table["impact_ratio"] < options.min_ratio) | (
        table["impact_ratio"] > 1 / options.min_ratio
    )
    on_ratio = table["breach"] & ~table["small"] & (options.alert_on == "ratio")
    table["alert"] = on_ratio | (table["verdict"] == EXCEEDS)
    return table.astype({"needed_n": "Int64"}), tests


def _tests(pairs: Pairs, tests: int, min_ratio: float) -> pd.DataFrame:
    low, high = pairs.interval()
    p = pairs.fisher()
    # How far inside the nearer tolerance the ratio lies, in standard errors; negative if outside.
    inside = np.minimum(pairs.z(min_ratio), -pairs.z(1 / min_ratio))
    required = np.where(inside > 0, ndtri(0.95), -ndtri(0.025 / tests))
    settled = np.abs(inside) > required
    # At the same rates, the statistic grows with the root of the sample.
    needed = np.ceil(pairs.n * (required / np.where(np.abs(inside) > 1e-6, inside, np.nan)) ** 2)
    return pd.DataFrame(
        {
            "impact_ratio": pairs.ratios(),
            "low": low,
            "high": high,
            "excludes_parity": (high < 1) | (low > 1),
            "p": p,
            "p_adjusted": np.minimum(1, p * tests),
            "verdict": np.where(settled, np.where(inside > 0, WITHIN, EXCEEDS), INCONCLUSIVE),
            "needed_n": np.where(settled, np.nan, needed),
        }
    )
