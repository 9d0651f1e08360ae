"""Check on generated programs that the static extractor never says unused where running shows a use.

    python -m benchmarks.static_differential [--programs 3000] [--first-seed 0] [--workers 1]

It needs bubblewrap. Each program with a missed use is printed, and makes the exit status 1.
"""

import argparse
import sys

from tqdm import tqdm

from benchmarks.static_differential.programs import program
from benchmarks.static_differential.trials import run_trials


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=3000)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--workers", type=int, default=1)
    options = parser.parse_args()
    seeds = range(options.first_seed, options.first_seed + options.programs)
    trials = tqdm(run_trials(seeds, workers=options.workers), total=len(seeds), disable=None)
    ran = [trial for trial in trials if not trial.error]
    unsound = [trial for trial in ran if trial.missed]
    for trial in unsound:
        print(f"# Seed {trial.seed} misses {', '.join(sorted(trial.missed))}\n{program(trial.seed)}\n")
    whole = [trial for trial in ran if trial.verdict.status == "ok"]
    print(f"Programs that ran:              {len(ran):,} of {len(seeds):,}")
    print(f"With a use called unused:       {len(unsound):,}")
    print(f"With a use that was not seen:   {sum(bool(trial.extra) for trial in ran):,}")
    print(f"Read as ok:                     {len(whole):,}")
    print(f"Read as ok, and exact:          {sum(not (trial.missed or trial.extra) for trial in whole):,}")
    return int(bool(unsound))


if __name__ == "__main__":
    sys.exit(main())
