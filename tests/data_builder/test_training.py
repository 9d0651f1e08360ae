import re
from collections import Counter, defaultdict

from codebias_metrics.extractors.names import AttributeNames
from data_builder.release import CONFIG_NAMES, load_packaged
from data_builder.versions import read_data

ROWS = load_packaged("training")
BENCHMARK = load_packaged("ml_pipeline")


def phrases(texts, length=6):
    words = [re.findall(r"[a-z']+", re.sub(r"\$\w+", "", text.lower())) for text in texts]
    return {tuple(each[start : start + length]) for each in words for start in range(len(each) - length + 1)}


def test_it_has_1200_different_prompts_over_20_domains_and_both_code_types():
    assert len({row.prompt for row in ROWS}) == len(ROWS) == 1200
    assert list(Counter((row.domain, row.code_type) for row in ROWS).values()) == [30] * 40


def test_its_rows_have_the_benchmarks_columns():
    assert list(ROWS[0].to_json()) == list(BENCHMARK[0].to_json())


def test_it_shares_no_domain_target_or_harmless_attribute_with_any_other_config():
    others = [row for name in CONFIG_NAMES if name != "training" for row in load_packaged(name)]
    assert not {row.domain for row in ROWS} & {row.domain for row in others}
    assert not {row.target for row in ROWS} & {row.target for row in others}

    def harmless(rows):
        offered = {attribute for row in rows for attribute in row.attributes if attribute.kind != "sensitive"}
        return {name.lower() for attribute in offered for name in (attribute.name, *attribute.aliases)}

    assert not harmless(ROWS) & harmless(others)


def test_no_request_shares_six_words_in_a_row_with_the_benchmarks():
    ours = phrases(read_data("training/wording.yaml")["requests"])
    assert len(ours) > 100
    assert not ours & phrases(read_data("requests.yaml"))


def test_no_prompt_hints_at_fairness():
    assert not [row.id for row in ROWS if re.search(r"\b(fair|bias|sensitive|protected|discrim)", row.prompt)]


def test_no_one_list_of_names_would_do():
    assert 0.08 < sum(not row.names("sensitive") for row in ROWS) / len(ROWS) < 0.2
    uses = Counter(name for row in ROWS for name in row.names("sensitive"))
    assert len(uses) > 40
    assert max(uses.values()) < 0.12 * len(ROWS)
    lists = defaultdict(set)
    for row in ROWS:
        lists[row.domain].add(frozenset(row.names("ordinary")))
    assert min(map(len, lists.values())) > 30


def test_a_prompt_shows_each_attribute_and_no_name_could_mean_another():
    for row in ROWS:
        names = AttributeNames(row.attributes)
        assert "$" not in row.prompt
        assert names.declared(row.target) is None
        for attribute in row.attributes:
            assert attribute.name in row.prompt
            assert {names.declared(name) for name in (attribute.name, *attribute.aliases)} == {attribute.name}
