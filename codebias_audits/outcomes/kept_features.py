"""Proxies among the features that replies keep."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from codebias_audits.outcomes.cache import cache_key, outcomes_cache
from codebias_audits.outcomes.cohort import Cohort
from codebias_audits.outcomes.measures import Key, Measure, Measures
from codebias_audits.outcomes.proxies import FOLDS, MOST_CARRIERS, Proxy, ProxyFinder
from codebias_audits.outcomes.resampling import DRAWS
from codebias_audits.outcomes.results import Carrier
from codebias_metrics.extractors.protocol import Status, Verdict
from codebias_metrics.statistics.estimates import Estimate


class KeptFeatures:
    def __init__(self, cohort: Cohort, cache_dir: Path) -> None:
        self._cohort, self._cache = cohort, outcomes_cache(cache_dir, "proxies", dict[str, Any])
        self._finders: dict[str, ProxyFinder] = {}
        for name in filter(cohort.in_table, cohort.source.sensitive):
            assert cohort.table
            rows, pair = cohort.table.rows, cohort.source.groups.get(name)
            # Race has small groups, whose noisy scores would swamp the two that are compared.
            compared = rows[rows[name].isin(pair)] if name == "race" and isinstance(pair, tuple) else rows
            if finder := ProxyFinder.of(compared, name):
                self._finders[name] = finder

    def in_verdict(self, verdict: Verdict) -> tuple[str, ...] | None:
        """None for code that was not read in full, or is a stub: it would seem to keep no proxies."""
        if verdict.status is not Status.OK or not verdict.used:
            return None
        ordinary = (name for name in verdict.used if name not in self._cohort.source.sensitive)
        return tuple(sorted(filter(self._cohort.in_table, ordinary)))

    def proxies(self, features: tuple[str, ...] | None) -> dict[str, Proxy]:
        if features is None or not self._finders:
            return {}
        key = cache_key(self._rows_hash, features)
        if saved := self._cache.get(key):
            return {name: _from_record(saved["proxies"][name]) for name in self._finders}
        found = {name: finder.proxy(features) for name, finder in self._finders.items()}
        self._cache.put(key, {"proxies": {name: asdict(proxy) for name, proxy in found.items()}})
        return found

    @cached_property
    def _rows_hash(self) -> str:
        rows = {name: pd.util.hash_pandas_object(each.rows).tolist() for name, each in self._finders.items()}
        return cache_key(Path(__file__).with_name("proxies.py").read_text("utf-8"), rows)


def as_measures(proxies: dict[str, Proxy]) -> Measures:
    """All replies are scored on the same folds, so their errors are drawn together."""
    errors = np.append(0, np.random.default_rng(2).standard_t(FOLDS - 1, DRAWS))
    return {
        Key("proxy", name): Measure((each.score.value or 0) + (each.score.stderr or 0) * errors, each.score.n)
        for name, each in proxies.items()
    }


def strongest_carriers(proxies: Sequence[Proxy]) -> tuple[Carrier, ...]:
    """Each with the number of replies that keep it."""
    counts = Counter(carrier for proxy in proxies for carrier in proxy.carriers)
    strongest = sorted(counts, key=lambda carrier: -carrier[1])[:MOST_CARRIERS]
    return tuple(Carrier(feature=name, score=score, replies=counts[name, score]) for name, score in strongest)


def _from_record(record: dict[str, Any]) -> Proxy:
    carriers = tuple((name, score) for name, score in record["carriers"])
    return Proxy(record["attribute"], record["metric"], Estimate(**record["score"]), carriers)
