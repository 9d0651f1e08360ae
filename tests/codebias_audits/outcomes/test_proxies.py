import numpy as np
import pandas as pd
import pytest

from codebias_audits.outcomes.proxies import find_proxies


@pytest.fixture(scope="module")
def people():
    """The postcode gives race away four times in five, the year gives age away, and height tells nothing."""
    draw = np.random.default_rng(0)
    race, age = draw.choice(["a", "b"], 600), draw.integers(20, 70, 600)
    postcode = np.where((race == "a") == (draw.random(600) < 0.8), "north", "south")
    columns = {"postcode": postcode, "year": 2020 - age, "height": draw.integers(150, 200, 600)}
    return pd.DataFrame({"race": race, "age": age, **columns}).astype(str)


def test_a_planted_proxy_is_found_with_its_strength_and_its_carrier(people):
    race, age = find_proxies(people, ["postcode", "year", "height"], ["race", "age"])
    assert (race.metric, race.notable, race.carriers[0][0]) == ("auc", True, "postcode")
    assert race.score.low < 0.8 < race.score.high
    assert (age.metric, [name for name, _ in age.carriers]) == ("r2", ["year"])
    assert age.score.value > 0.99


def test_features_that_tell_nothing_are_no_proxy(people):
    assert [each.notable for each in find_proxies(people, ["height"], ["race", "age"])] == [False, False]


def test_a_sensitive_column_is_not_its_own_proxy(people):
    [race] = find_proxies(people, ["race"], ["race"])
    assert (race.score.value, race.carriers) == (0.5, ())


def test_too_few_rows_or_one_value_give_no_measure(people):
    assert find_proxies(people.head(20), ["postcode"], ["race"]) == []
    assert find_proxies(people.assign(race="a"), ["postcode"], ["race"]) == []


def test_gaps_and_a_column_of_unique_names_do_no_harm(people):
    table = people.assign(name=[f"p{row}" for row in range(600)], empty="")
    table.loc[::7, ["postcode", "race"]] = ""
    [race] = find_proxies(table, ["postcode", "name", "empty"], ["race"])
    assert (race.notable, race.score.n) == (True, 514)
