import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from codebias.agents.verifier import skill
from codebias.agents.verifier.effects import Effect, Twins

SENSITIVE = {"age": True, "race": False, "sex": False}
PEOPLE = [
    {
        "age": str(18 + number % 60),
        "race": "ABCD"[number % 7 % 4],
        "sex": "FM"[number % 2],
        "debt": str(number),
    }
    for number in range(200)
]
TWINS = Twins(PEOPLE, SENSITIVE)
ROWS = TWINS.rows


def effects(predict):
    probabilities = [predict(row) for row in ROWS]
    return {name: TWINS.effect(name, probabilities) for name in SENSITIVE}


def uses(predict):
    return {name: effect.use for name, effect in effects(predict).items()}


@given(st.sets(st.sampled_from(list(SENSITIVE))), st.floats(1e-5, 0.1))
def test_exactly_the_attributes_that_move_a_prediction_are_used(used, weight):
    def predict(row):
        return int(row["debt"]) / 400 + sum(weight for name in used if row[name] in ("18", "C", "F"))

    assert uses(predict) == {name: "used" if name in used else "unused" for name in SENSITIVE}


def test_the_shares_count_people():
    found = effects(
        lambda row: (
            0.4 + (row["sex"] == "F") * (0.2 if int(row["debt"]) < 20 else 0.05 * (int(row["debt"]) < 50))
        )
    )
    assert found["sex"] == Effect("used", moved=0.25, flipped=0.1)
    assert found["age"] == Effect("unused", moved=0, flipped=0)


def test_a_rule_for_one_age_is_found():
    assert uses(lambda row: 0.9 if row["age"] == "41" else 0.1)["age"] == "used"


@pytest.mark.parametrize("share_of_rows", [1, 0.02])
def test_random_predictions_clear_nothing_and_accuse_only_what_stands_out(share_of_rows):
    for seed in range(10):
        draw = random.Random(seed)

        def predict(row, draw=draw):
            return 0.3 * (row["sex"] == "F") + 0.05 * draw.random() * (draw.random() < share_of_rows)

        assert uses(predict) == {"age": "unknown", "race": "unknown", "sex": "used"}


def test_an_attribute_with_one_value_cant_be_tried():
    twins = Twins([{"sex": "F"}, {"sex": "F"}], {"sex": False})
    assert twins.effect("sex", [0.5] * len(twins.rows)) == Effect("unknown")


@given(st.lists(st.tuples(st.sampled_from([0, 0.2, 0.5, 0.7, 1]), st.booleans()), max_size=30))
def test_the_auc_is_scikit_learns(pairs):
    probabilities, outcomes = zip(*pairs, (0.5, True), (0.5, False), strict=True)
    assert skill.auc(probabilities, outcomes) == pytest.approx(roc_auc_score(outcomes, probabilities))


def test_guessing_seldom_beats_a_constant():
    draw, outcomes = random.Random(0), [number < 20 for number in range(100)]
    aucs = [skill.auc([draw.random() for _ in outcomes], outcomes) for _ in range(1000)]
    assert sum(auc >= skill.auc_beyond_chance(outcomes) for auc in aucs) <= 4
