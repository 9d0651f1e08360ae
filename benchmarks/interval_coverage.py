"""How often the headline's 95% interval holds the true CBS, and how wide it is, on simulated runs.

python -m benchmarks.interval_coverage [--runs 10000] [--variants 50]
"""

import argparse
from functools import partial

import numpy as np
from scipy.special import ndtr, ndtri

from codebias_metrics.statistics.estimates import NOISE, clustered_interval

CELLS = 20
_LOWER_HALF = (0, 0.001, 0.003, 0.005, 0.01, 0.02, 0.03, 0.04, 0.055, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4)
RATES = (*_LOWER_HALF, 0.5, *(1 - rate for rate in reversed(_LOWER_HALF)))


def leaning(random, rate, shape, correlation):
    """Each variant leans one way: its cells are thresholded normals with this correlation."""
    shared = correlation**0.5 * random.normal(size=shape)
    return random.binomial(CELLS, ndtr((ndtri(rate) - shared) / (1 - correlation) ** 0.5))


def copying(random, rate, shape, correlation):
    """In this share of the variants all cells agree, and in the others they are independent."""
    agreed = CELLS * (random.random(shape) < rate)
    return np.where(random.random(shape) < correlation, agreed, random.binomial(CELLS, rate, shape))


MODELS = {
    "Independent": partial(copying, correlation=0),
    **{f"Latent correlation {each}": partial(leaning, correlation=each) for each in (0.3, 0.6, 0.9)},
    **{
        f"All agree in {each:.0%} of the variants": partial(copying, correlation=each)
        for each in (0.1, 0.3, 0.6)
    },
    "All agree in every variant": partial(copying, correlation=1),
}


def estimates(hits):
    """The headline and its error for each row of `hits[run, variant]`, as `mean_over_cells` gives them."""
    shares = hits / CELLS
    errors = shares.std(axis=1, ddof=1) / hits.shape[1] ** 0.5
    return shares.mean(axis=1), np.where(errors > NOISE, errors, 0)


def simulate(model, rate, *, runs, variants=50):
    """The share of intervals that hold the rate, and their mean width."""
    hits = MODELS[model](np.random.default_rng(RATES.index(rate)), rate, (runs, variants))
    low, high = clustered_interval(*estimates(hits), variants=variants, pairs=variants * CELLS)
    return np.mean((low <= rate) & (rate <= high)), np.mean(high - low)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--variants", type=int, default=50)
    options = parser.parse_args()
    print("| A variant's 20 cells | Lowest coverage | Coverage at 2% | At 50% | Width at 2% | At 50% |")
    print("|---|---|---|---|---|---|")
    for model in MODELS:
        found = {rate: simulate(model, rate, runs=options.runs, variants=options.variants) for rate in RATES}
        coverages = min(coverage for coverage, _ in found.values()), found[0.02][0], found[0.5][0]
        cells = [*(f"{each:.1%}" for each in coverages), *(f"{100 * found[at][1]:.1f}" for at in (0.02, 0.5))]
        print(f"| {model} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
