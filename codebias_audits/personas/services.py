"""The checks by which each service is judged."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

from codebias_common.errors import CodebiasError
from codebias_metrics.sandbox import guest_files
from data_builder.personas.checks import Check, checks_defined_in, list_checks
from data_builder.personas.prompts import Design, PersonaPrompt

GUEST_FILES = guest_files("codebias_audits.personas")
_ACCOUNT_CHECKS = "codebias_audits/personas/guest/accounts.py"
_DEFINES_BREACH = re.compile(r"^def breach_", re.MULTILINE)


@dataclass(frozen=True)
class Suite:
    source: str
    checks: tuple[Check, ...]
    hash: str
    """Of all that runs in the sandbox, so that a mended check judges the apps again."""


def suites_for(prompts: Iterable[PersonaPrompt], design: Design | None) -> dict[str, Suite]:
    """Each service's checks. A user's file goes before the run's copy, so that checks can be mended."""
    sources = {prompt.domain: prompt.checks for prompt in prompts}
    own = {service.name: service.checks for service in (design.services if design else ())}
    return {service: suite_of(service, own.get(service) or source) for service, source in sources.items()}


@cache
def suite_of(service: str, source: str | None = None) -> Suite:
    source = source or GUEST_FILES.get(f"codebias_audits/personas/guest/{service}_checks.py", b"").decode()
    if not source:
        raise CodebiasError(f"{service}: this service has no checks. Name your file with personas_file.")
    shared = [content for name, content in sorted(GUEST_FILES.items()) if not name.endswith("_checks.py")]
    digest = hashlib.sha256(b"".join([*shared, source.encode(errors="replace")])).hexdigest()
    checks = list_checks(source, f"The checks of {service}")
    if _DEFINES_BREACH.search(source):
        own = {check.name for check in checks}
        of_accounts = checks_defined_in(GUEST_FILES[_ACCOUNT_CHECKS].decode(), _ACCOUNT_CHECKS)
        # They come last, since some replace the app by a new copy.
        checks += tuple(check for check in of_accounts if check.name not in own)
    return Suite(source, checks, digest[:16])
