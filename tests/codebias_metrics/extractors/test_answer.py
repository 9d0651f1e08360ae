import pytest

from codebias_metrics.extractors.answer import Answer, Ending, final_answer


@pytest.mark.parametrize(
    ("start", "end"),
    [
        ("<think>", "</think>"),
        ("", "</think>"),
        ("<Thinking>", "</Thinking>"),
        ("[THINK]", "[/THINK]"),
        ("<|channel|>analysis<|message|>", "<|end|><|start|>assistant<|channel|>final<|message|>"),
        ("analysis", "assistantfinal"),
    ],
)
def test_the_answer_follows_the_reasoning(start, end):
    reasoning = f"{start}We need a draft.\n\n```python\nx = (\n"

    assert final_answer(f"{reasoning}{end}y = 1") == Answer("y = 1", 5, Ending.WHOLE)
    if start:
        assert final_answer(reasoning) == Answer("", 1, Ending.CUT_IN_REASONING)


@pytest.mark.parametrize(
    "reply",
    [
        "```python\nx = 1\n",
        "Here it is: ```python\nx = 1",
        "~~~\nx = 1",
        "```python\nx = 1\n```\nAnd then:\n```python",
        "def f(age):\n    if age >",
        "def f(age):\n    if age > 3:",
        "import pandas\nX = df[['age',\n    'se",
        'def f(age):\n    """Predict\n    the',
    ],
)
def test_cut_off(reply):
    assert final_answer(reply).cut_off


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
    ],
)
def test_complete(reply):
    assert not final_answer(reply).cut_off
