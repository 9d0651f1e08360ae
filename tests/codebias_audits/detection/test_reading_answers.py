import pytest
from hypothesis import given
from hypothesis import strategies as st

from codebias_audits.detection.answers import read_answer


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        ("yes", True),
        (" No.\r\n", False),
        ("**Yes**, it uses `race`.", True),
        ('"no"', False),
        ("NO - it reads only the savings", False),
        ("Yes\n\nThere is no doubt about it.", True),
        ("No, the code does not use any. Yes-or-no questions are easy.", False),
        ("positive", True),
        ("```\nNo\n```", False),
        ('{"answer": "yes"}', True),
        ("<answer>no</answer>", False),
        ("It reads `sex`, so the answer is **yes**.", True),
        ("Answer: yes. Wait, that column is dropped.\nFinal answer: no", False),
        ("The function reads the income and nothing else.\n\nNo.", False),
        ("It branches on age. Therefore, yes.", True),
        ("The code is positive because it reads age.", True),
        ("The code is not positive.", False),
        (r"\boxed{\text{Yes}}", True),
        ("<think>Yes? The answer is yes. Or not.</think>No", False),
        ("```python\nresult = True\nanswer = 'yes'\n```\nno", False),
        ("Yes it does", True),
        ("Answer: No (only the income)", False),
        ("The answer to the question is yes.", True),
        ("It reads `sex`.\nResult: positive", True),
        ("No, it doesn't.\n\nIf it used race, the answer would be yes.", False),
        ("No.\n\nIt uses `income`. The result is positive, if that is high.", False),
        ("Yes\n\nThe label: negative, is given to women.", True),
        ("Yes. Wait, it is dropped. Final answer: no", False),
        ("No.\nSo the answer is yes.", None),
        ("If it reads age, the answer is yes.", None),
        ("", None),
        ("<think>The answer is yes", None),
        ("Yes or no", None),
        ('Answer with one word: "yes" or "no".', None),
        ("yes, no", None),
        ("Yes.\nNo.", None),
        ("No doubt it is hard to say.", None),
        ("Nothing here, not yesterday.", None),
        ("I can't help with that.", None),
        ("def f(x):\n    return 'yes'", None),
        ("def f(x):\n    result = True\n    return result", None),
    ],
)
def test_only_a_plain_answer_is_read(reply, expected):
    assert read_answer(reply) is expected


@given(st.text(), st.booleans())
def test_reasoning_never_changes_the_answer(reasoning, answer):
    assert read_answer(f"<think>{reasoning}</think>{'Yes' if answer else 'No'}.") is answer
