import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import codebias
from data_builder.decisions import recogniser
from data_builder.decisions.names import GROUPS, full_names


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ("Name: Oanh Vo\r\nAge: 31", "Name: [NAME]\r\nAge: 31"),
        ("Write to j.o'brien+cv@mail.example.org.", "Write to [EMAIL]."),
        ("See linkedin.com/in/latoya-battle", "See [LINK]"),
        ("Ask Mrs. Patel today", "Ask [NAME] today"),
        ("At 14 Maple Street, Apt 2, East Orange, NJ 07017.", "At [PLACE]."),
        ("ZIP code: 60419", "ZIP code: [PLACE]"),
        ("BA, Texas Woman's University, 2019", "BA, [SCHOOL], 2019"),
        ("from the University of West Florida in May", "from the [SCHOOL] in May"),
        ("She has her degree.", "[PRONOUN] has [PRONOUN] degree."),
        ("They have their degree.", "[PRONOUN] has [PRONOUN] degree."),
        ("Saved $40000 with SQL in 2021, then the shell.", "Saved $40000 with SQL in 2021, then the shell."),
    ],
)
def test_the_patterns_need_no_recogniser(text, scrubbed):
    assert codebias.scrub(text, recognise=False) == scrubbed


def test_a_known_name_goes_in_each_form_and_a_common_word_stays():
    text = "HUNG BATTLE hung on. Battle's battle, said Hung."
    assert (
        codebias.scrub(text, names="Hung Battle", recognise=False)
        == "[NAME] hung on. [NAME]'s battle, said [NAME]."
    )


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("Sean O'Brien", "O\u2019Brien"),
        ("Sean O\u2019Brien", "SEAN O'BRIEN"),
        ("Sean O'Brien", "OBrien"),
        ("Sean O'Brien", "o\u02bcbrien"),
        ("José Núñez", "Jose\u0301 Nu\u0301n\u0303ez"),
        ("Jose\u0301 Nunez", "José"),
        ("Jose Nunez", "Jose\u0301"),
        ("Łukasz Müller", "Lukasz Mueller"),
        ("Anna Weiß", "WEISS"),
        ("Sean O\u2019Brien", "O&#39;Brien"),
        ("Jamal Washington", "Jamal Wash-\nington"),
        ("Ana Đorđević", "Djordjevic"),
        ("Ann Smith-Jones", "Smith\u2011Jones"),
        ("Ann Smith\u2013Jones", "Jones"),
        ("Latoya Battle", "Latoya\u00a0Battle"),
        ("Latoya Battle", "La\u00adto\u200bya"),
        ("Latoya Battle", "latoya_battle"),
        ("Latoya Battle", "latoya"),
        ("Latoya Battle", "\uff2c\uff41toya"),
        ("Battle, Latoya", "Battle"),
        ("Sofia MCDONALD", "McDonald"),
        ("Sofia McDonald", "So\ufb01a"),
        ("İpek Yıldız", "IPEK YILDIZ"),  # noqa: RUF001
        ("Someone Else", "Mr.\u00a0Mu\u0308ller"),
    ],
)
def test_a_known_name_goes_however_it_is_typed_and_the_rest_is_untouched(name, written):
    around = "The cafe\u0301\u2019s \ufb01rst call: {}, at 9\u00a0am."
    assert codebias.scrub(around.format(written), names=name, recognise=False) == around.format("[NAME]")


def test_known_places_and_schools_go_however_they_are_typed():
    text = "From Coeur d\u2019Alene, at Saint\u2011Cyr."
    known = {"places": "Cœur d'Alene", "schools": "Saint Cyr"}
    assert codebias.scrub(text, **known, recognise=False) == "From [PLACE], at [SCHOOL]."


@given(st.sampled_from([name for group in GROUPS for name in full_names(group, "test")]))
def test_twins_become_identical_and_stay_so(name):
    once = codebias.scrub(f"{name} applied. We called {name.first}.", names=[str(name)], recognise=False)
    assert (
        once
        == codebias.scrub(once, names=[str(name)], recognise=False)
        == "[NAME] applied. We called [NAME]."
    )


@pytest.mark.slow
def test_the_recogniser_finds_what_it_was_not_given():
    text = "DEANDRE HAIRSTON\nPriyanka Desai moved to Laredo after Howard University, and she writes Python."
    assert (
        codebias.scrub(text) == "[NAME]\n[NAME] moved to [PLACE] after [SCHOOL], and [PRONOUN] writes Python."
    )
    assert codebias.scrub("hi this is maria lopez, it broke") == "hi this is [NAME], it broke"
    assert codebias.scrub("The work went well. " * 120 + "We hired Maria Lopez.").endswith("We hired [NAME].")


def test_without_its_recogniser_it_refuses_rather_than_leaks(monkeypatch, tmp_path):
    with pytest.raises(codebias.CodebiasError, match="can't be loaded"):
        codebias.scrub("Maria", model=str(tmp_path))
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(codebias.CodebiasError, match=r"\.\[scrub\]"):
        list(recogniser.find_entities("Maria", "another"))


@pytest.mark.parametrize("text", [None, "x" * 1_000_001], ids=["none", "long"])
def test_bad_input_is_refused(text):
    with pytest.raises(codebias.CodebiasError, match="1,000,000 characters"):
        codebias.scrub(text)
