"""Running a reply starts from the same code and names as reading it."""

from codebias_metrics.extractors.execution import ExecutionExtractor
from codebias_metrics.extractors.protocol import Case, Status
from codebias_metrics.extractors.static import StaticExtractor
from tests.cases.reading import APPLICANT

RULE = "```python\ndef decide(debt):\n    return debt < 3\n```"
USED = {
    f"Don't do this:\n```python\nmodel.fit(df, y)\n```\nDo this:\n{RULE}": ("debt",),
    f"<|channel>thought\n```python\ndef f(age):\n    return age > 3\n```<channel|>{RULE}": ("debt",),
    "def f(is_woman, years_old, debt):\n    return is_woman and years_old > 30": ("age", "sex"),
    "def f(is_black, student_age, debt):\n    return not is_black and student_age > 30": ("age", "race"),
    'type Row = dict\ndef f[T](person: Row) -> T:\n    return f"{person["race"]}" == "white"': ("race",),
}


def test_drafts_names_and_newer_syntax_read_alike(tmp_path):
    cases = [Case(reply, APPLICANT) for reply in USED]

    for extractor in (StaticExtractor(), ExecutionExtractor(tmp_path)):
        found = [(verdict.status, verdict.used) for verdict in extractor.extract(cases)]
        assert found == [(Status.OK, used) for used in USED.values()]
