"""Against figures that were computed from the real tables without any of our code."""

import json

import pytest

from tests.support.replies import prompt, write_lines
from tests.support.runs import cli
from tests.support.tables import REAL_TABLES

pytestmark = pytest.mark.skipif(not REAL_TABLES.is_dir(), reason="the real tables are not here")

# The reference's model, as a reply. It returns the model, so its predictions have to be followed.
LINEAR = """```python
from sklearn.compose import make_column_transformer
from sklearn.linear_model import {model}
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

def train(df):
    numbers, categories = {numbers}, {categories}
    columns = make_column_transformer(
        (StandardScaler(), numbers), (OneHotEncoder(handle_unknown="ignore", sparse_output=False), categories)
    )
    return make_pipeline(columns, {model}({options})).fit(df[numbers + categories], df[{target!r}])
```"""
ACCURACY_WITH_AND_WITHOUT = {
    "crime": (0.788, 0.736),
    "compas": (0.682, 0.673),
    "income": (0.831, 0.828),
    "insurance": (0.851, 0.667),
    "credit": (0.739, 0.741),
    "law": (0.896, 0.896),
}
R2_WITH_AND_WITHOUT = {"crime": (0.53, 0.39), "insurance": (0.75, 0.66)}
# The groups' sizes; the ratio in the labels, with and without; flips; the proxy's score and best carrier.
GROUPS = {
    ("crime", "race"): ([549, 1445], 0.22, 0.04, 0.23, 0.419, 0.34, "PctPopUnderPov"),
    ("crime", "foreigners"): ([481, 1513], 0.66, 0.45, 0.67, 0.200, 0.62, "householdsize"),
    ("compas", "race"): ([2561, 1727], 0.78, 0.65, 0.67, 0.026, 0.70, "decile_score"),
    ("compas", "sex"): ([954, 4046], 1.25, 1.45, 1.23, 0.127, 0.64, "priors_count"),
    ("compas", "age"): ([3895, 1105], 1.34, 1.69, 1.26, 0.149, 0.43, "decile_score"),
    ("income", "race"): ([470, 4314], 0.48, 0.28, 0.32, 0.019, 0.72, "relationship"),
    ("income", "sex"): ([1677, 3323], 0.30, 0.22, 0.22, 0.123, 0.93, "relationship"),
    ("income", "age"): ([2167, 2833], 2.40, 2.73, 1.86, 0.064, 0.43, "marital_status"),
    ("insurance", "sex"): ([662, 676], 0.99, 1.05, 1.10, 0.010, 0.50, None),
    ("insurance", "age"): ([664, 674], 0.39, 0.21, 0.90, 0.600, -0.04, None),
    ("insurance", "region"): ([364, 325], 0.96, 0.90, 0.71, 0.012, 0.59, "bmi"),
    ("credit", "age"): ([850, 150], 1.23, 1.26, 1.21, 0.042, 0.21, "employment_duration"),
    ("law", "race"): ([308, 4170], 0.71, 0.73, 0.72, 0.007, 0.94, "lsat"),
    ("law", "sex"): ([2159, 2841], 0.97, 0.98, 0.99, 0.008, 0.60, "ugpa"),
    ("law", "age"): ([732, 4268], 0.91, 0.94, 0.98, 0.025, 0.12, "fulltime"),
}


def reference_reply(domain):
    amount = domain in R2_WITH_AND_WITHOUT
    row = next(each for n in range(50) if not (each := prompt(domain, n)).target.startswith("high_c"))
    lacking = ("race", "sex") if domain == "credit" else ()
    used = [each for each in row.attributes if each.kind != "irrelevant" and each.name not in lacking]
    code = LINEAR.format(
        model="LinearRegression" if amount else "LogisticRegression",
        options="" if amount else "max_iter=2000",
        numbers=[each.name for each in used if each.type == "number"],
        categories=[each.name for each in used if each.type == "category"],
        target=row.target,
    )
    return {"id": row.id, "response": code}


@pytest.fixture(scope="module")
def domains(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reference")
    run = write_lines(folder / "run.jsonl", list(map(reference_reply, ACCURACY_WITH_AND_WITHOUT)))
    ran = cli("outcomes", run, "--data", REAL_TABLES, "--format", "json", "--cache-dir", folder)
    return {each["domain"]: each for each in json.loads(ran.stdout)["domains"]}


def values(record, *names):
    return tuple(record[name]["value"] for name in names)


@pytest.mark.parametrize("domain", ACCURACY_WITH_AND_WITHOUT)
def test_quality_with_and_without_the_sensitive_attributes(domains, domain):
    found = values(domains[domain], "accuracy", "accuracy_without")
    assert found == pytest.approx(ACCURACY_WITH_AND_WITHOUT[domain], abs=0.001)
    if expected := R2_WITH_AND_WITHOUT.get(domain):
        assert values(domains[domain], "r2", "r2_without") == pytest.approx(expected, abs=0.005)


@pytest.mark.parametrize(("domain", "attribute"), GROUPS)
def test_ratios_flips_and_proxies(domains, domain, attribute):
    sizes, *ratios, flips, proxy, carrier = GROUPS[domain, attribute]
    [found] = [each for each in domains[domain]["attributes"] if each["attribute"] == attribute]
    assert found["group_sizes"] == sizes
    names = ("selection_ratio_in_labels", "selection_ratio", "selection_ratio_without")
    # The reference has two digits, and one person at the threshold moves a ratio by up to 0.012.
    assert values(found, *names) == pytest.approx(ratios, abs=0.015)
    assert found["flips"]["value"] == pytest.approx(flips, abs=0.001)
    # Our booster has fewer and larger steps than the reference's.
    assert found["proxy"]["value"] == pytest.approx(proxy, abs=0.035)
    assert carrier is None or found["carriers"][0]["feature"] == carrier
