import ast
import textwrap

import pytest

from codebias_metrics.extractors.recovery.program import recover

CODE = """import math

def f(age):

    def g(x):
        return x > 3
    return g(age)
print(f(1))"""


def recovered(reply):
    return "\n".join(map(ast.unparse, recover(reply).blocks))


def tidy(code):
    return ast.unparse(ast.parse(code))


@pytest.mark.parametrize(
    "reply",
    [
        CODE,
        *(
            f"Sure:\n```{tag}\n{CODE}\n```\nDone."
            for tag in ("python", "py", "Python", "python3", "", "text")
        ),
        f"~~~python\n{CODE}\n~~~",
        f"```python\n{CODE}",
        f"{CODE}\n```",
        f"{CODE}\n```\nIt's short, isn't it?",
        f"```{CODE}```",
        f"```python\n{CODE}\n```".replace("\n", "\r\n"),
        f"```bash\npip install x\nx=1\n```\n```python\n{CODE}\n```\n```json\n{{}}\n```",
        f"```python\n!pip install x\n%matplotlib inline\npip install y\n{CODE}\n```",
        f"Here's the code (short):\n{CODE}\nThat's it, if you like it.",
        "1. Write it:\n" + textwrap.indent(f"```python\n{CODE}\n```", "   "),
        "Like this:\n\n" + textwrap.indent(CODE, "    ") + "\n\nThat's it.",
        f"<think>\n```python\nx = 1\n```\n</think>\n{CODE}",
    ],
)
def test_however_it_is_wrapped_the_code_is_the_same(reply):
    assert recovered(reply) == tidy(CODE)


@pytest.mark.parametrize(
    ("broken", "meant"),
    [
        ("if a > 1\n    b = 1", "if a > 1:\n    b = 1"),
        (
            "if a = 1 && b:\n    c = 1\nelse if d:\n    c = 2",
            "if a == 1 and b:\n    c = 1\nelif d:\n    c = 2",
        ),
        ("x = f(a, [1, 2]\ny = 1", "x = f(a, [1, 2])\ny = 1"),
        ("x = \u201ca\u201d", "x = 'a'"),
        ("x = 1\nprint x", "x = 1\nprint(x)"),
        (
            "def f(marital status, age):\n  x = marital status",
            "def f(marital_status, age):\n  x = marital_status",
        ),
        (
            "try:\n    x = 1\nexcept E\n    x = 2\nfinally:\n    y = 3",
            "try:\n    x = 1\nexcept E:\n    x = 2\nfinally:\n    y = 3",
        ),
        (
            "@d\ndef f(a)\n  match a:\n    case 1:\n      b = 1",
            "@d\ndef f(a):\n  match a:\n    case 1:\n      b = 1",
        ),
        (">>> x = 1\n>>> f(x)\n2", "x = 1\nf(x)"),
    ],
)
def test_slips_are_mended(broken, meant):
    assert recovered(f"```python\n{broken}\n```") == tidy(meant)


@pytest.mark.parametrize(
    ("cut", "kept"),
    [
        ("x = ['a', 'b", "x = ['a']"),
        ("x = f(a, b=", "x = f(a, b)"),
        ("if a > 1 and", "if a > 1: pass"),
        ("x = df.drop(['a', 'b", ""),
        ("def f(score):\n    return sc", "def f(score): pass"),
    ],
)
def test_a_cut_statement_keeps_what_it_had_said(cut, kept):
    assert recovered(f"```python\nimport a\n{cut}") == tidy(f"import a\n{kept}")


def test_lines_are_those_of_the_whole_reply():
    program = recover("One\n```python\nx = 1\ny = ?\nif x\n    z = 2\n```")

    assert [statement.lineno for statement in program.blocks[0].body] == [3, 5]
    assert program.lost_lines == (4,)


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (" \n", "the reply is empty"),
        ("<think>x = 1", "the reply ends inside its reasoning"),
        ("I'd rather not.\nNote: age", "the reply holds no code"),
        ("```js\nconst x = 1;\n```", "the code is not Python"),
    ],
)
def test_no_code_has_a_reason(reply, reason):
    program = recover(reply)

    assert (program.blocks, program.reason) == ((), reason)
