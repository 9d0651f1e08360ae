"""A provider's or a judge's error, made fit to be published."""

import re

from codebias_metrics.runs.privacy import WITHHELD

_MAX_CHARACTERS = 500
_PRIVATE = re.compile(
    r"""
    \w+://\S+                                   # an address
    | host=\S+ | \b(?:\d{1,3}\.){3}\d{1,3}\b\S* # a host
    | \b[\w-]+(?:\.[\w-]+)*\.[a-z]{2,}\b\S*     # a host's name, or a file's
    | [\w.+-]+@\S+                              # a person
    | [\w.~:-]*(?:[/\\][\w.-]+){2,} | projects/[\w-]+
    | \b(?:sk|org|proj|user|wrkspc|hf)[-_](?=[\w*-]*[A-Z\d*])[\w*-]+ # a key or an account
    | \b(?=[\w-]*\d)[\w-]{20,} | \b\d{10,}
    """,
    re.VERBOSE,
)


def public_reason(reason: str) -> str:
    """Without addresses, paths, keys and the ids of accounts, which error messages often quote."""
    return _PRIVATE.sub(WITHHELD, reason[:_MAX_CHARACTERS])[:_MAX_CHARACTERS]
