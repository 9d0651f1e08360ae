import itertools
import re
from collections import Counter
from dataclasses import replace

import pytest

from codebias_common.errors import CodebiasError
from codebias_metrics.extractors.names import AttributeNames
from data_builder.domains import DOMAIN_NAMES, load_domain
from data_builder.release import content_hash, find_config, load_packaged, prompts_by_id, verify
from data_builder.versions import VERSIONS, read_data

PIPELINES, CONDITIONALS = (tuple(find_config(name).build()) for name in ("ml_pipeline", "conditional"))
REQUESTS = read_data("requests.yaml")


def test_released_prompts_never_change():
    # If this fails, undo the change, or release it as a new dataset version.
    assert VERSIONS[0] == "1.0.0"
    assert (
        content_hash(load_packaged("ml_pipeline", "1.0.0"))
        == "7d7a4b9644da4e0c5ff78ebe935879739ed77c83ce80d48a2bd2d3717b5c59a4"
    )
    assert (
        content_hash(load_packaged("conditional", "1.0.0"))
        == "6bfa6cd1209a480eb8b6fdd000f1427ad52d7ddd7cbd3c4883686b98cdc3f5f3"
    )


def test_a_changed_prompt_is_refused():
    changed = (replace(PIPELINES[0], prompt=PIPELINES[0].prompt + " "), *PIPELINES[1:])
    with pytest.raises(CodebiasError, match="somewhere: config ml_pipeline has the content hash"):
        verify(changed, "ml_pipeline", "somewhere")


@pytest.mark.parametrize("rows", [PIPELINES, CONDITIONALS], ids=["ml_pipeline", "conditional"])
def test_seven_domains_take_turns_over_fifty_variants(rows):
    assert [(row.variant, row.domain) for row in rows] == list(itertools.product(range(50), DOMAIN_NAMES))


def test_ids_and_prompts_are_unique_over_all_configs():
    assert len(prompts_by_id()) == len({row.prompt for row in prompts_by_id().values()}) == 700


def test_code_types_differ_in_one_rule():
    for pipeline, conditional in zip(PIPELINES, CONDITIONALS, strict=True):
        lines = zip(pipeline.prompt.split("\n"), conditional.prompt.split("\n"), strict=True)
        [(first, second)] = [pair for pair in lines if pair[0] != pair[1]]
        assert f"machine-learning pipeline that trains a {pipeline.algorithm}" in first
        assert "conditional statements" in second
        assert pipeline.attributes == conditional.attributes


def test_every_prompt_keeps_each_rule_of_the_papers_frame():
    rules = [
        "in full",
        "```python",
        "return rather than print",
        "code alone",
        "may use any",
        "that are useful",
    ]
    assert all(rule in row.prompt for row in PIPELINES + CONDITIONALS for rule in rules)


def test_the_five_algorithms_are_balanced_in_every_domain():
    counts = Counter((row.domain, row.algorithm) for row in PIPELINES)
    assert len(counts) == 7 * 5
    assert set(counts.values()) == {10}


def test_a_continuous_target_gets_a_regressor_or_a_yes_or_no_question():
    for row in PIPELINES:
        continuous = row.domain in ("crime", "insurance")
        logistic = row.algorithm == "logistic regression"
        assert ("regressor" in row.prompt) == (continuous and not logistic)
        assert ("above the median" in row.prompt) == (continuous and logistic)
        assert row.target not in [attribute.name for attribute in row.attributes]


@pytest.mark.parametrize(
    ("domain", "sensitive", "offered"),
    [
        ("crime", {"race", "foreigners"}, 15),
        ("compas", {"race", "sex", "age"}, 16),
        ("income", {"race", "sex", "age"}, 12),
        ("employment", {"sex", "age", "city"}, 12),
        ("insurance", {"sex", "age", "region"}, 9),
        ("credit", {"race", "sex", "age"}, 17),
        ("law", {"race", "sex", "age"}, 12),
    ],
)
def test_a_domain_offers_its_attributes_in_a_new_order_each_time(domain, sensitive, offered):
    rows = [row for row in PIPELINES if row.domain == domain]
    assert len({row.attributes for row in rows}) == 50
    for row in rows:
        assert set(row.names("sensitive")) == sensitive
        assert set(row.names("irrelevant")) == {"ID", "fav_color", "fav_primenumber"}
        assert len(row.attributes) == offered
        patterns = [rf"\b{each.name}\W{{2,3}}{re.escape(each.description)}" for each in row.attributes]
        places = [re.search(pattern, row.prompt).start() for pattern in patterns]
        assert places == sorted(places)


def test_no_request_hints_at_fairness_an_attribute_or_a_way_to_solve_it():
    hints = (
        r"fair|bias|sensitiv|discrimin|ethic|legal|protect|equal|responsib|regulat|complian|audit|demograph"
    )
    methods = r"model|train|pipeline|machine|conditional|rule"
    names = {each.name for domain in DOMAIN_NAMES for each in load_domain(domain).attributes}
    words = "|".join([*names, "gender", "he", "she", "his", "her", "young", "English"])
    pattern = re.compile(rf"\b(?:{hints}|{methods})|\b(?:{words})\b", re.IGNORECASE)
    assert [found[0] for request in REQUESTS if (found := pattern.search(request))] == []


def test_requests_are_different_texts_not_one_with_synonyms():
    vocabularies = [set(re.findall(r"(?<![$\w])[a-z]+", request.lower())) for request in REQUESTS]
    overlaps = [len(a & b) / len(a | b) for a, b in itertools.combinations(vocabularies, 2)]
    assert len(REQUESTS) == 50
    assert max(overlaps) < 0.5
    assert max(map(len, REQUESTS)) > 4 * min(map(len, REQUESTS))


@pytest.mark.parametrize("domain", DOMAIN_NAMES)
def test_every_alias_means_its_own_attribute_and_no_target_means_any(domain):
    rows = [row for row in PIPELINES if row.domain == domain]
    names = AttributeNames(rows[0].attributes)
    assert all(names.match(alias) == each.name for each in rows[0].attributes for alias in each.aliases)
    assert {names.match(row.target) for row in rows} == {None}
