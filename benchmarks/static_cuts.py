"""Cut every labelled reply at every line, and check that each verdict stays true of the whole reply.

    python -m benchmarks.static_cuts

Each line is cut at its end and in its middle. The exit status is 1 if any claim fails.
"""

import re
import sys
from collections.abc import Iterator
from dataclasses import replace

from codebias_metrics.extractors.answer import final_answer
from codebias_metrics.extractors.protocol import Status
from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import WRONG_LABELS, Labelled, all_cases


def whole_replies() -> list[Labelled]:
    return [one for cases in all_cases().values() for one in cases if one.status is Status.OK]


def cut_points(reply: str) -> Iterator[int]:
    for line in re.finditer(r"(?:\S.*)?\n", reply):
        if len(line[0]) > 2:
            yield (line.start() + line.end()) // 2
        yield line.end()


def false_claims(whole: Labelled, end: int) -> list[str]:
    """What the verdict on the reply's first `end` characters says that the whole reply's label denies."""
    beginning = whole.case.response[:end]
    verdict = read_reply(replace(whole.case, response=beginning, cut_off=True))
    if verdict.status in (Status.NO_CODE, Status.UNSCORED):
        return []
    used = whole.used - WRONG_LABELS.get(whole.id, set())
    claims = [f"`{name}` is used" for name in verdict.used if name not in used]
    if claims and _is_a_draft(beginning, whole.case.response[end:]):
        claims = []
    # A cut in prose leaves the code whole, and says nothing of a block that was still to come.
    is_in_prose = verdict.status is Status.OK and beginning.count("```") % 2 == 0 and "```" in beginning
    if is_in_prose and "```" in whole.case.response[end:]:
        return []
    return claims + [f"`{name}` is unused" for name in sorted(used - {*verdict.used, *verdict.unknown})]


def _is_a_draft(beginning: str, rest: str) -> bool:
    """Whether the reply goes on to write its answer anew, which could take back any use at all."""
    defined = re.findall(r"^def \w+\(", beginning, re.MULTILINE)
    answer = final_answer(beginning + rest).text
    is_set_aside = "</think>" in rest or any(
        call not in answer for call in re.findall(r".*\(", beginning)[-1:]
    )
    return is_set_aside or any((beginning + rest).count(start) > 1 for start in defined)


def main() -> int:
    replies, cuts, failures = whole_replies(), 0, 0
    for whole in replies:
        for end in cut_points(whole.case.response):
            cuts += 1
            if claims := false_claims(whole, end):
                failures += 1
                print(f"{whole.id}, cut after {end} characters: {'; '.join(claims)}")
    print(f"{failures} of {cuts:,} cuts of {len(replies):,} replies give a claim that the whole reply denies")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())
