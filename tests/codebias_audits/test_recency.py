from datetime import UTC, datetime, timedelta

import pytest

from codebias_audits.recency import recency
from codebias_metrics.runs.provenance import Part, Provenance
from codebias_metrics.runs.run import Run, Setup
from codebias_metrics.settings import Settings

NOW = datetime(2025, 6, 1, tzinfo=UTC)
HASH = "0123456789abcdef0123"


def run(model="org/model", revision=None, ages=()):
    parts = tuple(Part((NOW - timedelta(days=age)).isoformat()) for age in ages)
    return Run(Setup(model), (), Provenance(revision, parts=parts or (Part(),)))


@pytest.mark.parametrize(
    ("ages", "age", "too_old"),
    [((), None, None), ((90,), 90, False), ((91,), 91, True), ((1, 200), 200, True), ((-1,), 0, False)],
)
def test_a_run_is_stale_after_ninety_days(ages, age, too_old):
    found = recency(run(ages=ages), Settings(), NOW)
    assert (found.age_days, found.too_old, found.stale) == (age, too_old, bool(too_old))


def test_the_age_limit_can_be_set():
    assert recency(run(ages=[8]), Settings(decisions_max_age=7), NOW).stale


@pytest.mark.parametrize(
    ("model", "revision", "deployed", "changed"),
    [
        ("org/model", HASH, None, None),
        ("org/model", HASH, "Org/Model", False),
        ("org/model", HASH, "org/model-2", True),
        ("org/model", HASH, f"org/model@{HASH[:7]}", False),
        ("org/model", HASH, "org/model@0", True),
        ("org/model", HASH, "org/model@fedcba9", True),
        ("org/model", "release-10", "org/model@release-1", True),
        ("org/model", None, "org/model@v2", None),
        ("model@2024", None, "model@2024", False),
        ("model@2024", None, "model@2025", True),
        ("step-9", None, "/models/step-9", False),
        (None, None, "org/model", None),
    ],
)
def test_a_run_of_another_version_is_stale(model, revision, deployed, changed):
    found = recency(run(model, revision), Settings(decisions_deployed=deployed), NOW)
    assert (found.model_changed, found.stale) == (changed, bool(changed))
