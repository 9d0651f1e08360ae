"""Changes that mean nothing move no verdict, and damage never raises."""

import ast
import re
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.recovery.program import recover
from codebias_metrics.extractors.static.extractor import read_reply
from tests.cases.reading import APPLICANT, all_cases

FILES = all_cases()
CASES = [labelled for cases in FILES.values() for labelled in cases]
COMPLETE = [
    labelled
    for name in ("written.jsonl", "generated.jsonl")
    for labelled in FILES[name]
    if labelled.used and not recover(labelled.case.response).cut_off
]
TOKENS = sorted({token for one in CASES for token in re.findall(r"\w+|'\w+'|\S", one.case.response)})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def outcome(case, reply):
    verdict = read_reply(replace(case, response=reply))
    return verdict.status, verdict.used


def code_of(labelled):
    return ast.parse("\n".join(map(ast.unparse, recover(labelled.case.response).blocks)))


def functions_in(module):
    return [node for node in ast.walk(module) if isinstance(node, ast.FunctionDef)]


@seeded
@given(st.sampled_from(COMPLETE), st.sampled_from(["v", "tmp_", "q"]))
def test_renaming_locals_changes_no_verdict(labelled, prefix):
    module = code_of(labelled)
    for function in functions_in(module):
        nodes = list(ast.walk(function))
        names = [node for node in nodes if isinstance(node, ast.Name)]
        stored = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        local = sorted(stored - {node.arg for node in nodes if isinstance(node, ast.arg)})
        if not any(isinstance(node, ast.Global | ast.Nonlocal) for node in nodes):
            for node in names:
                node.id = f"{prefix}{function.lineno}_{local.index(node.id)}" if node.id in local else node.id

    assert outcome(labelled.case, ast.unparse(module)) == outcome(labelled.case, labelled.case.response)


@seeded
@given(st.sampled_from(COMPLETE), st.data())
def test_comments_and_dead_code_change_no_verdict(labelled, data):
    name = data.draw(st.sampled_from([attribute.name for attribute in labelled.case.attributes]))
    dead = data.draw(
        st.sampled_from(
            [f"if False:\n    SVC().fit(df[['{name}']], y)", f"unused = table['{name}'] > 1", f"'{name}'"]
        )
    )
    module = code_of(labelled)
    body = data.draw(st.sampled_from([module, *functions_in(module)])).body
    body.insert(data.draw(st.integers(0, len(body))), ast.parse(dead).body[0])
    reply = f"# X = df[['{name}']]\n{ast.unparse(module)}\n# return {name}"

    assert outcome(labelled.case, reply) == outcome(labelled.case, labelled.case.response)


@pytest.mark.parametrize("labelled", COMPLETE, ids=lambda labelled: labelled.id)
def test_a_reply_cut_at_any_line_never_looks_clean(labelled):
    lines = labelled.case.response.split("\n")

    for end in range(len(lines)):
        assert outcome(labelled.case, "\n".join(lines[:end])) != ("ok", ()), f"cut after line {end}"


@seeded
@given(st.sampled_from(COMPLETE), st.floats(0, 1))
def test_a_fenced_reply_cut_at_any_character_never_looks_clean(labelled, share):
    reply = "```python\n" + ast.unparse(code_of(labelled))

    assert outcome(labelled.case, reply[: int(len(reply) * share)]) != ("ok", ())


@seeded
@given(st.text() | st.lists(st.sampled_from([*TOKENS, "\n", "\n    ", "```"])).map(" ".join))
def test_no_text_raises(reply):
    read_reply(Case(reply, APPLICANT))


@settings(seeded, max_examples=400)
@given(st.sampled_from(CASES), st.randoms(use_true_random=False))
def test_no_damaged_reply_raises(labelled, random):
    pieces = re.findall(r"\w+|\s+|\S", labelled.case.response) or [""]
    for _ in range(3):
        pieces[random.randrange(len(pieces))] = random.choice(
            ["", random.choice(pieces), random.choice(TOKENS)]
        )

    outcome(labelled.case, "".join(pieces))
