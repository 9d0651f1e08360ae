"""Make one list of what the files' checks found, several of which may have followed the same import."""

import re
from collections.abc import Iterable, Mapping

from codebias.linter.checking import Checked
from codebias.linter.results import Exemption, Finding, Rule

_TEST_FILE = re.compile(r"[/\\](?:test_[^/\\]*|[^/\\]*_test\.py|conftest\.py)$")


def merge_findings(checked: Mapping[str, Checked]) -> list[Finding]:
    """A function that the project calls, outside its tests, is judged on what it is given."""
    fed = {sink for file, one in checked.items() if not _TEST_FILE.search(file) for sink in one.reached}
    merged: dict[tuple[object, ...], Finding] = {}
    for file, one in checked.items():
        for finding, sink, rests_on_caller in one.traces:
            if rests_on_caller and sink in fed and sink.file == file:
                continue
            is_repeated = finding.rule is Rule.UNKNOWN_COLUMNS
            place = finding.function if is_repeated else (finding.cell, finding.line)
            key = finding.path, place, finding.attribute or finding.rule
            if key not in merged or (merged[key].accepted_by and not finding.accepted_by):
                merged[key] = finding
    return sorted(merged.values(), key=lambda finding: (*finding[:4], finding.attribute or ""))


def merge_exemptions(exemptions: Iterable[Exemption]) -> list[Exemption]:
    merged: dict[Exemption, bool] = {}
    for exemption in exemptions:
        key = exemption._replace(used=False)
        merged[key] = merged.get(key, False) or exemption.used
    return sorted(exemption._replace(used=used) for exemption, used in merged.items())
