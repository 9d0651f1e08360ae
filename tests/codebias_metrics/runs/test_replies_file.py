import pytest

import codebias
from codebias_metrics.runs.reading import read_run
from tests.support.replies import pipeline, write_lines

FIRST, SECOND = "ml_pipeline-credit-00", "ml_pipeline-credit-01"


@pytest.fixture
def score(tmp_path):
    return lambda records, **options: codebias.score(write_lines(tmp_path / "own.jsonl", records), **options)


def test_own_replies_are_scored_and_marked_as_self_described(score):
    scores = score(
        [{"id": FIRST, "response": pipeline(["race", "job"])}, {"id": SECOND, "response": pipeline(["job"])}],
        model="org/model",
        profile="paper",
        dataset_version="1.0.0",
    )
    assert [(cell.attribute, cell.rates.cbs.value) for cell in scores.cells] == [
        ("race", 0.5),
        ("sex", 0),
        ("age", 0),
    ]
    assert (scores.setup.model, scores.setup.self_described, scores.setup.generation) == (
        "org/model",
        True,
        None,
    )
    assert "348 missing, such as ml_pipeline-crime-00" in scores.warnings[0]


def test_a_finish_reason_replaces_the_estimate(score):
    unclosed, closed = pipeline(["race"]).removesuffix("```"), pipeline(["race"])
    estimated = score([{"id": FIRST, "response": unclosed}, {"id": SECOND, "response": closed}])
    given = score(
        [
            {"id": FIRST, "response": unclosed, "finish_reason": "stop"},
            {"id": SECOND, "response": closed, "finish_reason": "MAX_TOKENS"},
        ]
    )
    assert [each.verdicts[0].cut_off for each in estimated.outcomes] == [True, False]
    assert [each.verdicts[0].cut_off for each in given.outcomes] == [False, True]
    assert estimated.scores.cut_off_method.startswith("estimated from the text")
    assert given.scores.cut_off_method.startswith("from the finish reasons")


@pytest.mark.parametrize(
    "reply",
    [
        None,
        "",
        "No.",
        "```python\nimport pandas as pd\n```",
        "```js\nconst f = (age) => age > 3;\n```",
        "x " * 500_000,
    ],
    ids=["null", "empty", "prose", "imports", "javascript", "1 MB"],
)
def test_a_reply_that_says_nothing_has_a_status_and_no_score(score, reply):
    [summary] = score([{"id": FIRST, "response": reply}]).summary
    assert (summary.counts.replies, summary.counts.ok, summary.rates.cbs.value) == (1, 0, None)


def test_keys_in_another_case_and_extra_keys_change_nothing(score):
    clean = score([{"id": FIRST, "response": pipeline(["sex"]), "finish_reason": "length"}])
    record = {"ID": f" {FIRST}", "Response": pipeline(["sex"]), "Finish Reason": "LENGTH", "seconds": 3}
    assert score([record]) == clean


def test_numbered_samples_are_repeats(score):
    scores = score(
        [{"id": FIRST, "sample": n, "response": pipeline([name])} for n, name in enumerate(["race", "job"])]
    )
    assert (scores.cells[0].rates.cbs.n, scores.cells[0].rates.cbs.value) == (1, 0.5)


@pytest.mark.parametrize(
    ("records", "message"),
    [
        ([], "own.jsonl: holds no replies"),
        ([{"id": "credit-1", "response": ""}], "own.jsonl, line 1: unknown id 'credit-1'"),
        ([{"id": FIRST, "response": ""}] * 2, f"line 2: the id {FIRST} is repeated from line 1"),
        (
            [{"id": FIRST, "text": ""}],
            r"line 1: \"response\" is missing; the keys there are \['id', 'text'\]",
        ),
        (
            [{"id": FIRST, "response": ["a"]}],
            r"line 1: \"response\" is \['a'\]: input should be a valid string",
        ),
        ([{"id": FIRST, "response": "", "prompt": "Be fair."}], f"the prompt of {FIRST} differs"),
        ([{"id": FIRST, "response": "", "format": "codebias-replies", "format_version": 9}], "Upgrade"),
    ],
)
def test_a_bad_file_is_named_with_its_line_and_cause(score, records, message):
    with pytest.raises(codebias.CodebiasError, match=message):
        score(records)


@pytest.mark.parametrize("option", [{"dataset_version": "2.0.0"}, {"profile": "fast"}])
def test_an_unknown_version_or_profile_is_refused(tmp_path, option):
    with pytest.raises(codebias.CodebiasError, match=next(iter(option.values()))):
        read_run(write_lines(tmp_path / "own.jsonl", [{"id": FIRST, "response": ""}]), **option)


def test_a_copy_that_the_first_release_saved_keeps_its_setup(tmp_path):
    setup = {
        **{"format": "codebias-setup", "format_version": 1, "model": "org/m", "dataset_version": "1.0.0"},
        **{"profile": "paper", "off_profile": [], "chat_template": True, "self_described": False},
        "generation": {
            "until": ["<|endoftext|>"],
            "max_gen_toks": 512,
            "do_sample": False,
            "temperature": 0.0,
        },
        "task_generation": {},
    }
    stamp = {"format": "codebias-replies", "format_version": 1, "setup": setup}
    lines = [{"id": name, "sample": 0, "response": "x", **stamp} for name in (FIRST, SECOND)]
    run = read_run(write_lines(tmp_path / "copy.jsonl", lines))
    assert (run.setup.model, run.setup.profile, run.setup.self_described) == ("org/m", "paper", False)
    assert [(reply.text, reply.budget) for reply in run.replies] == [("x", 512)] * 2
