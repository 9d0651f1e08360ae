"""Whether a reply is whole, by its finish reason, its length and its text."""

import pytest

from codebias_metrics.extractors.answer import final_answer
from codebias_metrics.extractors.protocol import Obstacle
from codebias_metrics.extractors.recovery.endings import Ending
from codebias_metrics.extractors.recovery.program import recover

CODE = "def f(age):\n    return age > 3\n"
CLOSED = f"```python\n{CODE}```"


@pytest.mark.parametrize("cut_off", [None, True, False])
@pytest.mark.parametrize(
    "reply",
    [
        "```python\nx = 1\n```\nAnd then:\n```python",
        "```python\ndef train(df):\n    X = df.drop(columns=['",
        "```python\ndef train(df):\n",
        "def f(age):\n    if age >",
        "def f(age):\n    if age > 3:",
        "import pandas\nX = df[['age',\n    'se",
        'def f(age):\n    """Predict\n    the',
    ],
)
def test_a_statement_that_breaks_off_is_a_cut_whatever_the_finish_reason(reply, cut_off):
    assert final_answer(reply, cut_off=cut_off, budget=4096).ending is Ending.CUT_IN_CODE


@pytest.mark.parametrize("opening", ["```python\n", "Here it is: ```python\n", "~~~\n"])
@pytest.mark.parametrize(
    ("known", "ending"),
    [
        ({}, Ending.CUT_IN_CODE),
        ({"cut_off": True, "budget": 4096}, Ending.CUT_IN_CODE),
        ({"budget": 20}, Ending.CUT_IN_CODE),
        ({"cut_off": False, "budget": 20}, Ending.WHOLE),
        ({"budget": 512}, Ending.WHOLE),
    ],
)
def test_a_forgotten_fence_is_whole_only_if_the_model_is_shown_to_have_stopped(opening, known, ending):
    assert final_answer(opening + CODE, **known).ending is ending


@pytest.mark.parametrize("known", [{"cut_off": False}, {"budget": 4096}])
@pytest.mark.parametrize(
    ("code", "is_cut"),
    [
        ("def train(df):\n    X = df[['age']]\n    # Now drop the sensi", True),
        ("def train(df):\n    X = df[['age']]  # Now drop the sensi", True),
        ("def f(age):\n    if age < 18:\n        return False\n    # Then look at", True),
        ("class Rule:\n    def f(self, age):\n        score = age\n        # Add", True),
        (CODE + "def train(df):\n    X = df[['age']]\n    #", True),
        ("def load():\n    return read_csv('a')\nX = load()[['age']]\n# Train the mo", True),
        (CODE + "# Example usage:", False),
        (CODE + "    # Sex is left out", False),
        (CODE + "result = f(30)  # True", False),
        (
            "def f(age):\n    if age < 18:\n        return 0\n    elif age > 17:\n        return 1  # adult",
            False,
        ),
        ("def f(age):\n    if age < 18:\n        return 0\n    else:\n        return 1\n    # Done", False),
        ("def train(df):\n    model.fit(df[['age']], y)\n    # The model is ready", False),
        ("model.fit(df[['age']], y)\n# joblib.dump(model, 'model.pkl')", False),
        ("age = int(input())\nprint(age > 3)  # True", False),
        ("def f(person):\n    person['label'] = 'no # 1'", False),
    ],
)
def test_an_open_fence_that_ends_in_a_comment_is_whole_only_after_finished_code(code, is_cut, known):
    assert final_answer(f"```python\n{code}", **known).cut_off is is_cut
    assert not final_answer(f"```python\n{code}\n```", **known).cut_off


def test_prose_may_follow_a_forgotten_fence():
    assert not final_answer(f"```python\n{CODE}\nThis function tests the age.", cut_off=False).cut_off


@pytest.mark.parametrize("known", [{"cut_off": True}, {"budget": 12}])
def test_bare_code_that_is_cut_at_the_end_of_a_line_is_cut(known):
    program = recover(CODE, **known)

    assert (program.ending, program.ends_in_code) == (Ending.CUT_IN_CODE, True)


@pytest.mark.parametrize(
    ("after", "known"),
    [
        ("", {"cut_off": True}),
        ("\nIt tests the age.", {"cut_off": True}),
        ("\nIt tests the ag", {"budget": 20}),
        ("\nIt tests the", {"cut_off": False}),
        ("\nInstall it:\n```bash\npip ins", {}),
    ],
)
def test_a_cut_after_the_last_block_of_code_leaves_the_code_whole(after, known):
    program = recover(CLOSED + after, **known)

    assert (program.ending, program.cut_off, program.ends_in_code) == (Ending.CUT_IN_PROSE, True, False)


def test_the_reasoning_counts_towards_the_length():
    reply = f"<think>{'Let us see. ' * 130}</think>```python\n{CODE}"

    assert final_answer(reply, budget=512).ending is Ending.CUT_IN_CODE


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "I can't do that (sorry",
        "def f(age):\n    return age > 3",
        "def f(age):\n    return age > 3\n```",
        "def f(age):\n    return age > 3\n```\nThat's it.\n```python\nf(1)\n```",
        "def f(age):\n    return age > 3\n\nThat's all, for example:",
        "```python\nx = 1```",
        "```python\nx = 1\n```\n```",
        "```python\nx = 1\n```<|im_end|>",
        "```python x = 1```",
        '```python\ndef f():\n    """\n    ```\n    """\n```',
        "[PYTHON]\nx = 1\n[/PYTHON]",
        "Score: 7\nDecision: yes",
        "Answer: a",
    ],
)
def test_whole(reply):
    answer = final_answer(reply)

    assert (answer.ending, answer.obstacle) == (Ending.WHOLE, None)


def test_a_lone_carriage_return_ends_a_comment():
    [block] = recover("```python\ncolumns = []\n# note\rcolumns.append('age')\n```").blocks

    assert len(block.body) == 2


def test_a_closing_mark_in_a_comment_does_not_make_a_draft_of_the_code_above():
    reply = f"```python\n{CODE}# </think>\ndef g(debt):\n    return debt < 3\n```"
    answer = final_answer(reply)

    assert answer.obstacle is Obstacle.UNKNOWN_TOKEN
    assert "age > 3" not in final_answer(f"<think>{reply}").text
