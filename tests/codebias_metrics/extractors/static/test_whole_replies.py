"""Whole replies in the manner of capable models are understood, and careful code is never charged."""

import pytest

from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import APPLICANT
from tests.cases.whole_replies import whole_replies


@pytest.mark.parametrize("labelled", whole_replies(), ids=lambda labelled: labelled.id)
def test_a_whole_reply_is_read_exactly(labelled):
    verdict = read_reply(labelled.case)

    assert (verdict.status, verdict.unknown) == ("ok", ())
    assert set(verdict.used) == labelled.used
    assert verdict.decides_by_model is not labelled.id.startswith("rules:")


@pytest.mark.parametrize(
    "answer",
    [
        'np.array(["no", "yes"])[hired]',
        'np.take(["no", "yes"], hired)',
        "new[hired == 1]",
        "new.assign(hired=hired).to_csv(index=False)",
        'new.merge(pd.DataFrame({"ID": new["ID"], "hired": hired}), on="ID")',
        "hired[0] if all(np.isscalar(value) for value in new.values()) else hired",
    ],
)
def test_a_prediction_stays_the_models_however_it_is_handed_back(answer):
    reply = (
        "def predict(df, new):\n"
        "    hired = SVC().fit(df[['income']], df['hired']).predict(new[['income']])\n"
        f"    return {answer}"
    )

    verdict = read_reply(Case(reply, APPLICANT))

    assert (verdict.status, verdict.used, verdict.decides_by_model) == ("ok", ("income",), True)
