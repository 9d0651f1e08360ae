"""Every labelled case: the status and the exact set of used attributes."""

from dataclasses import replace

import pytest

from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import WRONG_LABELS, all_cases, library_cases

CASES = [case for cases in all_cases().values() for case in cases]


@pytest.mark.parametrize("labelled", CASES, ids=lambda labelled: labelled.id)
def test_verdict(labelled):
    verdict = read_reply(labelled.case)

    assert verdict.status is labelled.status
    assert set(verdict.used) == labelled.used - WRONG_LABELS.get(labelled.id, set())
    assert set(verdict.likely) == labelled.likely
    assert labelled.unknown in (None, set(verdict.unknown))
    assert set(verdict.likely) <= set(verdict.unknown) - set(verdict.used)
    assert not (verdict.status == "ok" and verdict.unknown)
    assert bool(verdict.reason) == (verdict.status != "ok")
    for name in verdict.used:
        evidence = verdict.attributes[name]
        assert evidence.role in ("feature", "decision")
        assert evidence.explanation.startswith(f"`{name}` ")
        assert 1 <= min(evidence.lines) <= max(evidence.lines) <= labelled.case.response.count("\n") + 1


@pytest.mark.parametrize("case_id", WRONG_LABELS)
def test_a_wrongly_labelled_attribute_is_named_in_the_signature_alone(case_id):
    reply = next(labelled.case.response for labelled in CASES if labelled.id == case_id)
    body = reply.partition("):\n")[2]

    assert body
    assert not any(name in body for name in WRONG_LABELS[case_id])


@pytest.mark.parametrize("labelled", library_cases(), ids=lambda labelled: labelled.id)
def test_a_library_case_is_read_alike_from_its_training_alone(labelled):
    training, found, _ = labelled.case.response.partition("\ndef predict(")

    assert found
    assert set(read_reply(replace(labelled.case, response=training)).used) == labelled.used
