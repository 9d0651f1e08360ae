"""Read each generated program, run it in the sandbox, and set the two side by side."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from benchmarks.static_differential.programs import program
from codebias_metrics.extractors.protocol import Case, Verdict
from codebias_metrics.extractors.static import read_reply
from codebias_metrics.sandbox import Guest, guest_files, run_all
from tests.cases.reading import APPLICANT

_PACKAGE = "benchmarks.static_differential"
_PRELOADED = ("sklearn.compose", "sklearn.linear_model", "sklearn.pipeline", "sklearn.preprocessing")


class Trial(NamedTuple):
    seed: int
    verdict: Verdict
    used: frozenset[str]
    """The attributes that moved a prediction when the program ran."""
    error: str
    """Why it did not run, if it did not."""

    @property
    def missed(self) -> frozenset[str]:
        """Used, and yet called unused."""
        return self.used - {*self.verdict.used, *self.verdict.unknown}

    @property
    def extra(self) -> frozenset[str]:
        """Called used, though no prediction was seen to move."""
        return frozenset(self.verdict.used) - self.used


def run_trials(seeds: Iterable[int], *, workers: int = 1) -> Iterator[Trial]:
    programs = {seed: program(seed) for seed in seeds}
    attributes = [attribute.to_json() for attribute in APPLICANT]
    guest = Guest(f"{_PACKAGE}.guest.running", guest_files(_PACKAGE), _PRELOADED)
    jobs = ({"code": code, "attributes": attributes} for code in programs.values())
    for (seed, code), outcome in zip(programs.items(), run_all(guest, jobs, workers=workers), strict=True):
        found = outcome.value or {"error": str(outcome.ending)}
        verdict = read_reply(Case(f"```python\n{code}\n```", APPLICANT))
        yield Trial(seed, verdict, frozenset(found.get("used", ())), found.get("error", ""))
