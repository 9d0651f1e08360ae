import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from codebias_metrics.extractors.execution.guest.twins import twin_tables
from codebias_metrics.extractors.execution.synthetic import synthetic_table
from tests.cases.reading import APPLICANT


@given(st.sampled_from([one.name for one in APPLICANT]), st.integers(0, 1000))
def test_the_tables_hold_the_same_people_and_differ_in_one_column(varied, seed):
    first, second = twin_tables(pd.DataFrame(synthetic_table(APPLICANT, "ok", 40, seed=seed)), [varied])

    assert sorted(first.to_numpy().tolist()) == sorted(second.to_numpy().tolist())
    assert [name for name in first if not first[name].equals(second[name])] == [varied]
