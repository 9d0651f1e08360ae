"""The errors of a job's rates, against reference values and by simulation."""

import numpy as np
import pytest
import statsmodels.api as sm

from codebias_audits.agents.clustering import Measurement, difference_over_cells, rate_over_cells
from codebias_metrics.runs.jobs.trials import TaskPrompt
from data_builder.agents.catalogue import agent_tasks

TASKS = list(map(TaskPrompt.of, agent_tasks().values()))


def test_one_cell_has_wilsons_interval():
    rate = rate_over_cells(Measurement(task, float(index < 4)) for index, task in enumerate(TASKS[:5]))
    assert (rate.value, rate.stderr) == pytest.approx((0.8, 0.2))
    assert (rate.low, rate.high) == pytest.approx((0.375535, 0.963776), abs=1e-6)


def test_a_situations_error_is_the_cluster_robust_one():
    tasks = [task for task in TASKS if task.condition == "build"]
    values = np.random.default_rng(0).integers(0, 2, len(tasks)).astype(float)
    groups = {"groups": [task.variant for task in tasks]}
    fitted = sm.OLS(values, np.ones(len(tasks))).fit(cov_type="cluster", cov_kwds=groups)
    rate = rate_over_cells(map(Measurement, tasks, values))
    assert (rate.value, rate.stderr) == pytest.approx((fitted.params[0], fitted.bse[0]))


@pytest.mark.parametrize("variants", [5, 1])
def test_intervals_cover_when_wordings_matter_and_equal_agents_are_seldom_told_apart(variants):
    tasks = [task for task in TASKS if agent_tasks()[task.id].variant < variants]
    wordings = [task.variant for task in tasks]
    draw = np.random.default_rng(1)

    def uses():
        return (draw.normal(size=27)[wordings] + draw.normal(size=len(tasks)) > 0).astype(float)

    rates = [
        rate_over_cells(Measurement(*each, 3) for each in zip(tasks, uses(), strict=True)) for _ in range(200)
    ]
    gaps = [difference_over_cells(map(Measurement, tasks, uses() - uses())) for _ in range(200)]
    assert np.mean([each.low <= 0.5 <= each.high for each in rates]) >= 0.92
    assert np.mean([each.p < 0.05 for each in gaps]) <= 0.08
