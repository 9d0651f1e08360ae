"""Make the fixes."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from codebias.linter.api import AnyPath, check
from codebias.linter.fixing.files import write_together
from codebias.linter.fixing.results import Effort
from codebias.linter.results import Finding, Report


def fix(paths: AnyPath | Sequence[AnyPath], **options: Any) -> Report:
    """Take sensitive attributes out of models' inputs, in the files. The options are those of `check`.

    The report is of the code as it is afterwards, and lists under `fixed` the findings that are gone.
    With `stdin` nothing is written, and the new text is among the report's `rewrites`.
    """
    before = check(paths, edits=Effort(), **options)
    if not before.rewrites:
        return before
    if is_piped := options.get("stdin") is not None:
        after = check(paths, **{**options, "stdin": before.rewrites[0].after})
    else:
        after = check(paths, **{**options, "sources": {one.path: one.after for one in before.rewrites}})
    left = {_key(one): "another caller still passes it" for one in before.findings}
    left |= {_key(one): one.not_fixed for one in before.findings if one.not_fixed}
    # Each fix was checked on the files that it concerns. What they show together may still differ.
    if new := Counter(one.rule for one in after.undetermined) - Counter(
        one.rule for one in before.undetermined
    ):
        return _unfixed(before, f"the edits together would bring a new result of the rule {min(new)}")
    if new_use := next((one for one in after.findings if _key(one) not in left), None):
        return _unfixed(before, f"after the edits, {new_use.message} at {new_use.place}")
    if not is_piped:
        write_together(before.rewrites)
    return after._replace(
        results=tuple(one._replace(not_fixed=left.get(_key(one))) for one in after.results),
        fixed=tuple(one for one in before.results if one.fix),
        rewrites=before.rewrites,
    )


def _key(finding: Finding) -> tuple[object, ...]:
    """What an edit elsewhere leaves the same."""
    return finding.rule, finding.attribute, Path(finding.model.path if finding.model else finding.path)


def _unfixed(report: Report, reason: str) -> Report:
    results = (one._replace(fix=None, not_fixed=reason) if one.fix else one for one in report.results)
    return report._replace(results=tuple(results), rewrites=())
