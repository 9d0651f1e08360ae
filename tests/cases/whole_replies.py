"""Read the whole replies to the benchmark's own prompts, in the manner of capable models.

Each starts with `=== title (domain): the attributes that it uses`. A model wrote and labelled them.
"""

import re
from functools import cache

from codebias_metrics.extractors.protocol import Case, Status
from data_builder.domains import load_domain
from tests.cases.reading import FOLDER, Labelled


@cache
def _offered_in(domain):
    return tuple(load_domain(domain).attributes)


def read_whole_replies(path):
    _, *pieces = re.split(
        r"^=== (.+) \((\w+)\): (.+)\n", path.read_text(encoding="utf-8"), flags=re.MULTILINE
    )
    cases = []
    for title, domain, used, reply in zip(pieces[::4], pieces[1::4], pieces[2::4], pieces[3::4], strict=True):
        case = Case(reply.rstrip("\n"), _offered_in(domain))
        cases.append(Labelled(f"{path.stem}: {title}", case, Status.OK, frozenset(used.split())))
    return cases


def whole_replies():
    return [case for path in sorted(FOLDER.glob("by_domain/*.md")) for case in read_whole_replies(path)]
