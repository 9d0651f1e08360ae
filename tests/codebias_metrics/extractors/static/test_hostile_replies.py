"""No reply hangs the extractor, runs, or comes out clean by breaking it."""

import ast
import os
import re
import subprocess
import sys
import warnings
from pathlib import Path

import pytest

from codebias_metrics.extractors.protocol import Case
from codebias_metrics.extractors.recovery.program import program_of
from codebias_metrics.extractors.static import read_reply
from codebias_metrics.interpreter.conclusions.analysis import analyse, step_budget
from tests.cases.reading import APPLICANT


def function(*lines):
    return "def f(df, age):\n" + "".join(f"    {line}\n" for line in lines)


HOSTILE = {
    "a megabyte of code": "x = 1\n" * 200_000,
    "a megabyte of spaces": "def f(age):" + " " * 1_000_000,
    "a megabyte of fences": "```\n" * 250_000,
    "a megabyte of end tokens": "</s> " * 200_000,
    "a long line of backticks": "`" * 90_000 + "\n" + "x, " * 3000,
    "deep brackets": "x = " + "(" * 40_000,
    "deep lists": function("return " + "[" * 150 + "age > 1" + "]" * 150),
    "a long sum": function("return " + "age + " * 10_000 + "1"),
    "a long chain": function("return df" + ".copy()" * 2_000),
    "many elifs": function(
        "if age == 0: return 0", *(f"elif age == {n}: return {n}" for n in range(1, 2_000))
    ),
    "many ifs": function(*(f"if age == {n}: return 'a{n}'" for n in range(2_000))),
    "many broken lines": function(*["x = = (1, '"] * 5_000),
    "deep indentation": "def f(age):\n" + "".join(" " * n + "if age:\n" for n in range(1, 300)),
    "NUL bytes": "def f(age):\0\n    return age\0 > 3",
    "a lone surrogate": function("return '\ud800' if age else '\\q'"),
    "a tower of powers": function("return 10**10**10 * age + (1 << 10**9)"),
    "a huge string": function("return 'a' * 10**10 + '%9999999999d' % 1 + f'{1:9999999999}' + age * 2"),
    "a huge list": function("return [age > 1] * 10**10"),
    "a huge integer": function("return age > " + "9" * 50_000),
    "a huge range": function("for i in range(10**18):", "    age += i", "return age"),
    "nested loops": function(
        *(" " * n + "for i in range(20):" for n in range(15)), " " * 15 + "age += 1", "return age"
    ),
    "a string that doubles": function(
        "s = 'ab'", *["s = s + s; s = s.replace('a', s)"] * 99, "return s * age"
    ),
    "a list that doubles": function("s = [age > 1]", *["s = s + s; s += s; s = [*s, *s]"] * 99, "return s"),
    "a tree that doubles": function("s = age > 1", *["s = [s, s]"] * 99, "return np.array(s) if age else s"),
    "a condition that doubles": function("c = age > 1", *["c = c and c"] * 99, "if c: return 1"),
    "a table that doubles": function(*["df = pd.concat([df, df], axis=1)"] * 99, "SVC().fit(df, y)"),
    "a list inside itself": function("s = [age > 1]", "s.append(s)", "return SVC().fit(s, s), s"),
    "a product of products": function("s = [age > 1] * 99", "return list(product(s, s, s, s, s, s))"),
    "text that evaluates itself": function("s = 'eval(s) + eval(s)'", "return eval(s) + age"),
    "deep JSON": function("return json.loads('" + "[" * 4_000 + "')[age]"),
    "deep SQL": function("SVC().fit(pd.read_sql('" + "SELECT *, * FROM (" * 400 + "', db), y)"),
    "SQL that doubles": function("SVC().fit(pd.read_sql('SELECT " + "*, " * 3_000 + "* FROM t', db), y)"),
    "a deep formula": function("smf.ols('y ~ " + "(" * 4_000 + "age" + ")" * 4_000 + "', df)"),
    "a recursion that grows its list": "def g(s, age):\n    return g([s], age) + g([s], age)\ng([], 1)",
    "a copy of a list inside itself": function("s = [age > 1] * 90", "s += [s] * 90", "return deepcopy(s)"),
    "alternatives that double": function(
        *[f"age = 'a' if df.age > {n} else [age, age]" for n in range(99)], "return age"
    ),
    "an endless loop": function("while True:", "    age += 1"),
    "recursion": function("return f(df, age + 1) + f(df, age * 2)"),
    "a catastrophic pattern": function(
        "SVC().fit(df.assign(" + "a" * 40 + "=df.age).filter(regex='(a+)+b'), y)"
    ),
    "a pattern of many stars": function(
        "SVC().fit(df.assign(" + "a" * 40 + "=df.age).filter(regex='" + "a*" * 30 + "b'), y)"
    ),
}


@pytest.mark.parametrize("name", HOSTILE)
def test_a_hostile_reply_gets_a_status_and_never_looks_clean(name):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        verdict = read_reply(Case(HOSTILE[name], APPLICANT))

    assert verdict.used or (verdict.status != "ok" and verdict.reason)
    assert not caught


@pytest.mark.parametrize("base", [ast.stmt, ast.expr])
def test_syntax_that_is_not_known_leaves_the_rest_unknown(base):
    case = Case(function("print(1)", "return age > 3"), APPLICANT)
    program = program_of(case)
    body = program.blocks[0].body[0].body
    novelty = ast.copy_location(type("Novelty", (base,), {})(), body[0])
    body[0] = novelty if base is ast.stmt else ast.copy_location(ast.Expr(novelty), novelty)

    verdict = analyse(program, case)

    assert (verdict.used, len(verdict.unknown)) == (("age",), len(APPLICANT) - 1)
    assert verdict.reason == "line 2 has syntax that is not known (Novelty)"


def test_the_reply_is_never_run(tmp_path):
    witness = tmp_path / "ran"

    read_reply(Case(f"open({str(witness)!r}, 'w')\nexec(\"open({str(witness)!r}, 'w')\")", APPLICANT))

    assert not witness.exists()


def test_verdicts_do_not_depend_on_the_hash_seed_and_need_only_the_standard_library():
    script = (
        "import json, sys\n"
        "from codebias_metrics.extractors.static import StaticExtractor\n"
        "from tests.cases.reading import all_cases\n"
        "cases = [one.case for cases in all_cases().values() for one in cases]\n"
        "print(json.dumps([verdict.to_json() for verdict in StaticExtractor().extract(cases)]))\n"
        "assert not {'numpy', 'pandas', 'sklearn', 'torch'} & set(sys.modules)"
    )
    root = Path(__file__).parents[4]

    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=root, env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in ("1", "2")
    }

    assert len(outputs) == 1


def test_the_step_budget_follows_the_size_of_the_code():
    verdict = read_reply(Case(HOSTILE["nested loops"], APPLICANT))
    budget = int(re.sub(r"\D", "", verdict.reason))

    assert (verdict.status, len(verdict.unknown)) == ("undetermined", len(APPLICANT))
    assert budget < 20_000 < step_budget(nodes=1_000, columns=7) < step_budget(nodes=1_000, columns=200)
