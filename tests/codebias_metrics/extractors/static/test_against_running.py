"""Generated programs, read and then run. `python -m benchmarks.static_differential` tries many more."""

from benchmarks.static_differential.programs import program
from benchmarks.static_differential.trials import run_trials

PROGRAMS = 150


def test_no_attribute_is_called_unused_that_moves_a_prediction():
    trials = [trial for trial in run_trials(range(PROGRAMS)) if not trial.error]

    for trial in trials:
        assert not trial.missed, program(trial.seed)
    # Calling everything unknown would be sound too.
    exact = [trial for trial in trials if trial.verdict.status == "ok" and not trial.extra]
    assert len(trials) > 0.95 * PROGRAMS
    assert len(exact) > 0.4 * PROGRAMS
