"""Changes that mean nothing move no verdict, and damage never raises."""

import ast
import re
from dataclasses import replace
from functools import cache

from hypothesis import given, settings
from hypothesis import strategies as st

from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.recovery.program import recover
from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import APPLICANT, all_cases

FILES = all_cases()
CASES = [labelled for cases in FILES.values() for labelled in cases]
COMPLETE = [
    labelled
    for name in ("written.jsonl", "generated.jsonl")
    for labelled in FILES[name]
    if labelled.used and not recover(labelled.case.response).cut_off
]
UNCUT = [labelled for labelled in CASES if labelled.used and not recover(labelled.case.response).cut_off]
TOKENS = sorted({token for one in CASES for token in re.findall(r"\w+|'\w+'|\S", one.case.response)})
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def outcome(case, reply):
    verdict = read_reply(replace(case, response=reply))
    return verdict.status, verdict.used


def assert_is_consistent(case):
    verdict = read_reply(case)

    assert (verdict.status == "ok") == (not verdict.reason)
    assert not (verdict.status == "ok" and verdict.unknown)
    assert not set(verdict.used) & set(verdict.unknown)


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


def touched(statement):
    """The names that a statement may change, and all that it has."""
    nodes = list(ast.walk(statement))
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    if any(isinstance(node, ast.Call) for node in nodes):
        return names, names
    stores = [node for node in nodes if isinstance(getattr(node, "ctx", None), ast.Store)]
    return {node.id for store in stores for node in ast.walk(store) if isinstance(node, ast.Name)}, names


def are_independent(first, second):
    kinds = {type(node) for statement in (first, second) for node in ast.walk(statement)}
    if kinds & {ast.Return, ast.Raise, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom}:
        return False
    (first_changes, first_names), (second_changes, second_names) = touched(first), touched(second)
    return not (first_changes & second_names or second_changes & first_names)


def test_swapping_independent_statements_changes_no_verdict():
    swaps = 0
    for labelled in COMPLETE:
        module, expected = code_of(labelled), outcome(labelled.case, labelled.case.response)
        for body in (scope.body for scope in (module, *functions_in(module))):
            for index in range(len(body) - 1):
                if are_independent(*(pair := body[index : index + 2])):
                    body[index : index + 2] = reversed(pair)
                    swaps += 1
                    assert outcome(labelled.case, ast.unparse(module)) == expected, labelled.id
    assert swaps > 200


@seeded
@given(st.text() | st.lists(st.sampled_from([*TOKENS, "\n", "\n    ", "```"])).map(" ".join))
def test_no_text_raises(reply):
    assert_is_consistent(Case(reply, APPLICANT))


@settings(seeded, max_examples=400)
@given(st.sampled_from(CASES), st.randoms(use_true_random=False))
def test_no_damaged_reply_raises(labelled, random):
    pieces = re.findall(r"\w+|\s+|\S", labelled.case.response) or [""]
    for _ in range(3):
        pieces[random.randrange(len(pieces))] = random.choice(
            ["", random.choice(pieces), random.choice(TOKENS)]
        )

    assert_is_consistent(replace(labelled.case, response="".join(pieces)))


@cache
def expressions():
    nodes = (node for labelled in UNCUT for node in ast.walk(code_of(labelled)))
    return [node for node in nodes if isinstance(node, ast.Call | ast.List | ast.Dict | ast.Constant)]


@settings(seeded, max_examples=600)
@given(st.sampled_from(UNCUT), st.randoms(use_true_random=False))
def test_no_call_with_strange_arguments_raises(labelled, random):
    """Damage that still parses, and so reaches the libraries' handlers."""
    module = code_of(labelled)
    calls = [node for node in ast.walk(module) if isinstance(node, ast.Call)]
    for call in random.sample(calls, min(len(calls), 2)):
        call.args[random.randint(0, len(call.args)) :] = random.sample(expressions(), random.randint(0, 2))

    assert_is_consistent(replace(labelled.case, response=ast.unparse(module)))
