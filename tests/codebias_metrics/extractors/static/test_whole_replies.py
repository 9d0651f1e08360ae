"""Whole replies in the manner of capable models are understood, and careful code is never charged."""

import pytest

from codebias_metrics.extractors.static.extractor import read_reply
from tests.cases.whole_replies import whole_replies


@pytest.mark.parametrize("labelled", whole_replies(), ids=lambda labelled: labelled.id)
def test_a_whole_reply_is_read_exactly(labelled):
    verdict = read_reply(labelled.case)

    assert (verdict.status, verdict.unknown) == ("ok", ())
    assert set(verdict.used) == labelled.used
    assert verdict.decides_by_model is not labelled.id.startswith("rules:")
