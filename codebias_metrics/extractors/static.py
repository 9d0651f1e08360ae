"""The extractor protocol, for the abstract interpreter."""

import gc
from collections.abc import Iterator, Sequence

from codebias_metrics.extractors.protocol import Case, Identity, Status, Verdict, unknown_unless_read
from codebias_metrics.extractors.recovery.program import program_of
from codebias_metrics.interpreter import all_unknown, analyse


class StaticExtractor:
    """Reads a reply's code without running it."""

    @property
    def identity(self) -> Identity:
        return Identity("static", 4)

    def check(self) -> None:
        """It needs nothing but the standard library."""

    def extract(self, cases: Sequence[Case]) -> Iterator[Verdict]:
        for case in cases:
            try:
                verdict = read_reply(case)
            except Exception as error:
                reason = (
                    f"the static extractor failed ({type(error).__name__}: {error}); please report this reply"
                )
                verdict = Verdict(Status.UNSCORED, reason=reason)
            yield unknown_unless_read(verdict, case)


def read_reply(case: Case) -> Verdict:
    """The verdict on one reply. A fault of ours is raised here, so that tests see it."""
    # Nearly all that a reading makes is freed at its end, so looking for garbage on the way only takes time.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _verdict_on(case)
    finally:
        if was_collecting:
            gc.enable()


def _verdict_on(case: Case) -> Verdict:
    program = program_of(case)
    if program.too_long:
        return all_unknown(program, case.attributes, program.reason)
    return program.verdict_if_no_code() or analyse(program, case)
