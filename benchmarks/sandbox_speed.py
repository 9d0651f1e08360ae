"""The warm fork server against a fresh sandboxed interpreter for each snippet, and on all cores.

    python -m benchmarks.sandbox_speed [SNIPPETS]

Both ways run the same scikit-learn snippets in the same sandbox. The server's start is counted.
"""

import resource
import sys
import time

from joblib import cpu_count

from codebias_metrics.extractors.execution import PRELOAD
from codebias_metrics.sandbox import Ending, Guest, run_all

SOURCE = b"""
def main(model):
    import numpy as np
    import pandas as pd
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import train_test_split

    draw = np.random.default_rng(0)
    table = pd.DataFrame(draw.normal(size=(200, 8))).add_prefix("c").assign(sex=draw.choice(["f", "m"], 200))
    X_train, X_test, y_train, y_test = train_test_split(pd.get_dummies(table), table["c0"] > 0)
    estimator = {"logistic regression": LogisticRegression, "random forest": RandomForestClassifier}[model]()
    return estimator.fit(X_train, y_train).score(X_test, y_test)
"""
FRESH_SNIPPETS = 5


def cpu_seconds() -> float:
    usage = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(one.ru_utime + one.ru_stime for one in usage)


def per_snippet(model: str, count: int, *, fresh: bool = False, workers: int = 1) -> tuple[float, float]:
    """Seconds of CPU time and of wall time."""
    guest = Guest("snippet", {"snippet.py": SOURCE}, () if fresh else PRELOAD)
    cpu, wall = cpu_seconds(), time.perf_counter()
    outcomes = list(run_all(guest, [model] * count, workers=workers, fresh=fresh))
    assert all(outcome.ending is Ending.FINISHED for outcome in outcomes), outcomes
    return (cpu_seconds() - cpu) / count, (time.perf_counter() - wall) / count


def main(count: int) -> None:
    for model in ("logistic regression", "random forest"):
        fresh, warm = per_snippet(model, FRESH_SNIPPETS, fresh=True), per_snippet(model, count)
        for measure, slow, quick in zip(("CPU", "wall"), fresh, warm, strict=True):
            print(f"{model}, {measure}: fresh {slow:.2f} s, warm {quick:.3f} s, {slow / quick:.1f} times")
    _, pooled = per_snippet(model, count * cpu_count(), workers=cpu_count())
    print(
        f"{model} on {cpu_count()} cores: {pooled:.3f} s of wall time, {warm[1] / pooled:.1f} times one core"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
