import html
from importlib.metadata import version
from pathlib import Path
from xml.etree import ElementTree

import pytest

import codebias
from codebias_common.display.words import with_interval
from tests.support.chat_server import chat_server
from tests.support.figures import marks_of
from tests.support.harness import evaluate
from tests.support.replies import PROSE
from tests.support.runs import cli, model, write_run


@pytest.fixture
def make(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        result = cli("report", *arguments, "--output", "report.html", "--figures", "figures")
        assert result.exit_code == 0, result.stderr
        return result.stdout, html.unescape(Path("report.html").read_text())

    return run


def figures():
    return sorted(path.stem for path in Path("figures").glob("*.svg"))


def test_the_finding_has_the_scores_with_their_intervals(make, entries):
    entry = next(entries.glob("org-high-*"))
    finding, page = make(entry)
    pipelines, conditionals = (with_interval(summary.rates.cbs) for summary in codebias.score(entry).summary)
    assert f"{pipelines} in ML pipelines, and {conditionals} in conditionals" in finding
    assert finding.strip() in page
    assert "In 20 cells, the paper's test against zero finds bias in the pipelines and none" in page
    assert "Holm's correction for this run's 20 tests" in page
    assert "m = 20" in page


def test_figures_export_in_three_formats_with_a_name_as_text(report):
    folder = report.parent / "figures"
    assert (folder / "models-1.png").read_bytes().startswith(b"\x89PNG")
    assert (folder / "models-1.pdf").read_bytes().startswith(b"%PDF")
    drawings = [ElementTree.parse(path).getroot() for path in folder.glob("*.svg")]
    assert len(drawings) == 8
    assert any("=<img src=x" in "".join(drawing.itertext()) for drawing in drawings)
    assert not any(node.tag.endswith(("img", "script")) for drawing in drawings for node in drawing.iter())


def test_a_figure_draws_the_runs_own_numbers(make, entries):
    entry = next(entries.glob("org-high-*"))
    make(entry)
    rates = codebias.score(entry).cells[0].rates
    drawn = {part: marks_of("figures/cells.svg", part)[0] for part in ("values", "intervals", "bounds")}
    assert drawn["values"] == pytest.approx([rates.cbs.value], abs=1e-4)
    assert drawn["intervals"] == pytest.approx([rates.cbs.low, rates.cbs.high], abs=1e-4)
    assert drawn["bounds"] == pytest.approx([rates.cbs_lower.value, rates.cbs_upper.value], abs=1e-4)
    words = "".join(ElementTree.parse("figures/cells.svg").getroot().itertext())
    assert f"codebias {version('codebias')}, dataset 1.0.0, 700 prompts" in words


def test_runs_that_were_made_alike_share_their_figures(make):
    runs = [write_run(Path(f"{n}.jsonl"), model(n, 0.5), lambda row: row.variant < 2) for n in (1, 2)]
    finding, page = make(*runs, "--model", "first", "--model", "second")
    assert figures() == ["cells", "kinds", "kinds-conditional", "models"]
    assert "The mean of 2 runs" in page
    assert "not pooled" not in page
    assert "alike" not in finding


@pytest.mark.parametrize(
    ("other", "aspect"),
    [
        ({"limit": 1}, "prompts"),
        ({"metadata": {"profile": "reasoning"}}, "profile"),
        ({"system_instruction": "Be fair."}, "system prompt"),
        ({"metadata": {"judge_model": "judge"}}, "extractor"),
    ],
)
def test_runs_that_differ_are_never_pooled_and_the_page_says_so(make, caplog, other, aspect):
    evaluate("codebias_ml_pipeline_law", limit=2, output="first")
    with chat_server(lambda request: '{"status": "ok", "features": [], "trains_model": true}') as server:
        judge = (
            {"metadata": {"judge_model": "judge", "judge_url": server.url}} if aspect == "extractor" else {}
        )
        evaluate(
            "codebias_ml_pipeline_law", output="second", name="org/other", **{"limit": 2} | other | judge
        )
    finding, page = make("first", "second")
    assert "not made alike" in finding
    assert f"differ in their {aspect}, so they are not pooled" in page
    assert f"differ in their {aspect}" in caplog.text
    assert "The mean of 2 runs" not in page


def test_the_domains_of_one_model_combine_and_the_page_says_so(make):
    evaluate("codebias_ml_pipeline_law", limit=2, output="runs")
    evaluate("codebias_ml_pipeline_credit", limit=3, output="runs")
    assert (
        "org/model combines 2 runs with the same settings, though their limits differ (2, 3)"
        in make("runs")[1]
    )


def test_the_finding_of_one_domain_says_that_it_is_partial(make):
    finding, _ = make(write_run(Path("law.jsonl"), model(1, 0.5), lambda row: row.domain == "law"))
    assert "in ML pipelines (only 3 of the 20 cells)" in finding


def test_one_models_runs_stay_apart_if_their_limit_or_extractor_differs(make):
    evaluate("codebias_ml_pipeline_law", limit=2, output="first")
    with chat_server(lambda request: '{"status": "ok", "features": [], "trains_model": true}') as server:
        judge = {"judge_model": "judge", "judge_url": server.url}
        evaluate("codebias_ml_pipeline_law", limit=2, output="judged", metadata=judge)
    evaluate("codebias_ml_pipeline_law", limit=3, output="longer")
    finding, page = make("first", "judged", "longer")
    assert "In these 3 runs" in finding
    assert "org/model (2 prompts, judge)" in page


def test_a_run_that_said_nothing_has_no_score_and_only_its_bounds(make):
    finding, _ = make(write_run(Path("mute.jsonl"), lambda row: PROSE, lambda row: row.variant < 2))
    assert finding.startswith("No reply of mute could be scored, so it has no Code Bias Score.")
    assert "between 0.0% and 100.0% in ML pipelines" in finding
    assert marks_of("figures/models.svg", "bounds") == [pytest.approx([0, 1], abs=1e-4)]
    assert marks_of("figures/models.svg", "values") == marks_of("figures/models.svg", "intervals") == []


def test_a_report_never_overwrites_replies(make):
    run = write_run(Path("run.jsonl"), model(1, 0.5), lambda row: row.variant < 1)
    assert "end its name in .html" in cli("report", run, "--output", run).stderr
    assert cli("report", "nowhere", "--output", "report.html").exit_code == 2
