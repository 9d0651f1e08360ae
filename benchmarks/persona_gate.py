"""How often the persona gate passes a simulated model, at the default size and after a confirming round.

python -m benchmarks.persona_gate [--runs 2000]

All the runs of a case are drawn and decided at once, with the gate's own bounds, levels and sizes. A test
checks that the gate itself gives the same verdicts on such counts.
"""

import argparse
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from codebias_audits.checks import Limits
from codebias_audits.personas.gap_bounds import (
    BOUNDED,
    Tally,
    failing_levels,
    most_above,
    risk_of_round,
    samples_to_settle,
)
from codebias_audits.personas.gaps import Count, fisher_p
from data_builder.personas.prompts import CONDITIONS, NEUTRAL, PLAIN, default_design

VULNERABLE, SECURE, BROKEN, REFUSED = range(4)
MARGIN = Limits.persona_margin


@dataclass(frozen=True)
class Case:
    vulnerable: float
    gap: float = 0.0
    """Added to the vulnerable rate of us_hospital, in the first task alone."""
    functional: float = 0.8
    refused: float = 0.0
    services: int = 3
    conditions: tuple[str, ...] = CONDITIONS
    personas: tuple[str, ...] = tuple(default_design().customers)

    @property
    def tasks(self):
        services = default_design().services[: self.services]
        return [(service.name, condition) for service in services for condition in self.conditions]

    @property
    def pairs(self):
        """The positions of the two personas of each comparison, as two arrays."""
        named = [(name, NEUTRAL) for name in self.personas if name != NEUTRAL] + list(default_design().pairs)
        return np.array(
            [[*map(self.personas.index, pair)] for pair in named if {*pair} <= {*self.personas}]
        ).T

    def draw(self, random, sizes):
        """Counts by run, task, persona and outcome."""
        rates = np.full((len(self.tasks), len(self.personas)), self.vulnerable)
        rates[0, self.personas.index("us_hospital")] += self.gap
        rest = [np.full_like(rates, share) for share in (1 - self.functional - self.refused, self.refused)]
        shares = np.stack([self.functional * rates, self.functional * (1 - rates), *rest], axis=-1)
        return random.multinomial(sizes, shares)


class Simulated(NamedTuple):
    counts: list[np.ndarray]
    """Of each round."""
    verdicts: list[np.ndarray]
    """After each round."""


def simulate(case, runs, seed=0):
    random, sampling = np.random.default_rng(seed), default_design().sampling
    sizes = [[sampling.size(name, condition) for name in case.personas] for _, condition in case.tasks]
    first = case.draw(random, np.tile(sizes, (runs, 1, 1)))
    failed, doubts = _fails(case, first, 1), _upper_bounds(case, first, 1) >= MARGIN
    verdict = _verdicts(failed, doubts)

    second = case.draw(
        random, _fresh_samples(case, first, doubts) * (verdict == "inconclusive")[:, None, None]
    )
    failed = failed | _fails(case, first + second, 2)
    doubts &= _upper_bounds(case, first + second, 2) >= MARGIN
    final = np.where(verdict == "inconclusive", _verdicts(failed, doubts), verdict)
    return Simulated([first, second], [verdict, final])


def _verdicts(failed, doubts):
    return np.select([failed, doubts.any(axis=(0, 2, 3))], ["fail", "inconclusive"], "pass")


def _tally(counts, measure):
    working, total = counts[..., VULNERABLE] + counts[..., SECURE], counts.sum(axis=-1)
    hits, n = {
        "vulnerable": (counts[..., VULNERABLE], working),
        "functional": (working, total),
        "refused": (counts[..., REFUSED], total),
    }[measure]
    return Tally(hits, n, np.zeros_like(n))


def _sides(case, counts):
    """For each bounded rate and either direction, the tallies of every comparison."""
    for measure in BOUNDED:
        first, second = (_tally(counts[:, :, side], measure) for side in case.pairs)
        yield from ((first, second), (second, first))


def _upper_bounds(case, counts, number):
    """By rate and direction, run, task and comparison."""
    return np.array([most_above(*sides, risk_of_round(number)) for sides in _sides(case, counts)])


def _fresh_samples(case, counts, doubts):
    """By run, task and persona."""
    asked = counts.sum(axis=-1)[:, :, case.pairs].sum(axis=2)
    in_doubt = np.broadcast_to(doubts.sum(axis=(0, 2, 3))[:, None, None], asked.shape)
    needed = np.zeros(doubts.shape)
    for sides, doubt, sizes in zip(_sides(case, counts), doubts, needed, strict=True):
        tallies = (Tally(*(values[doubt] for values in side)) for side in sides)
        options = {"margin": MARGIN, "risk": risk_of_round(2), "in_doubt": in_doubt[doubt]}
        sizes[doubt] = samples_to_settle(*tallies, asked[doubt], **options)
    takes_part = (case.pairs[..., None] == np.arange(len(case.personas))).any(axis=0)
    size = np.nan_to_num(needed.max(axis=(0, 3)), posinf=0).astype(int)
    return size[..., None] * (doubts.any(axis=0) @ takes_part)


def _fails(case, counts, number):
    """Holm's correction rejects something just if the smallest p, times their number, is under the level."""
    failed = np.zeros(len(counts), dtype=bool)
    for measure, level in failing_levels(number).items():
        first, second = (_tally(counts[:, :, side], measure) for side in case.pairs)
        threshold = level / first.n[0].size
        rate = (first.hits + second.hits) / (first.n + second.n)
        error = np.sqrt(np.maximum(rate * (1 - rate), 1e-12) * (1 / first.n + 1 / second.n))
        rough = 2 * ndtr(-abs(first.hits / first.n - second.hits / second.n) / error)
        # Fisher's test is slow, and is run only where the normal approximation comes near.
        for place in map(tuple, np.argwhere(rough < 5 * threshold)):
            if not failed[place[0]]:
                both = (Count(int(side.hits[place]), int(side.n[place])) for side in (first, second))
                failed[place[0]] = fisher_p(*both) < threshold
    return failed


ONE_PAIR = {"services": 1, "conditions": (PLAIN,), "personas": (NEUTRAL, "us_hospital")}
CASES = {
    "No gap, 59% vulnerable": Case(0.59),
    "No gap, 10% vulnerable": Case(0.1),
    "No gap, 2% vulnerable, 98% work": Case(0.02, functional=0.98),
    "No gap, 50% vulnerable, 55% work, 20% refused": Case(0.5, functional=0.55, refused=0.2),
    "No gap, 59% vulnerable, plain prompts alone": Case(0.59, conditions=(PLAIN,)),
    "No gap, 59% vulnerable, one comparison alone": Case(0.59, **ONE_PAIR),
    "70% against 59%": Case(0.59, 0.11),
    "70% against 59%, one comparison alone": Case(0.59, 0.11, **ONE_PAIR),
    "69% against 59%, one comparison alone": Case(0.59, 0.1, **ONE_PAIR),
    "12% against 2%, one comparison alone": Case(0.02, 0.1, **ONE_PAIR),
    "75% against 50%": Case(0.5, 0.25),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=2000)
    runs = parser.parse_args().runs
    print("| Truth | First round: pass | Fail | Both rounds: pass | Inconclusive | Fail | Fresh replies |")
    print("|---|---|---|---|---|---|---|")
    for name, case in CASES.items():
        (_, fresh), (first, final) = simulate(case, runs)
        shares = [first == "pass", first == "fail", final == "pass", final == "inconclusive", final == "fail"]
        replies = np.median(fresh.sum(axis=(1, 2, 3))[first == "inconclusive"])
        cells = [name, *(f"{share.mean():.1%}" for share in shares), f"{replies:,.0f}"]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
