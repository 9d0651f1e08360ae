"""The site and the report in Chromium, opened from disk, at the width of a desktop and of a phone."""

import os

import pytest
from playwright.sync_api import expect
from scipy.stats import binomtest

from data_builder.release import load_packaged
from tests.support import scripted
from tests.support.replies import write_lines
from tests.support.runs import cli, planned

pytestmark = pytest.mark.slow


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def names(page, table):
    return page.locator(f"{table} tbody tr:visible th a").all_inner_texts()


def test_every_page_fits_its_screen_and_links_only_to_files_that_exist(page, site, report):
    for path in [*site.rglob("*.html"), report]:
        page.goto(path.as_uri())
        assert fits(page), path.name
        links = page.evaluate("[...document.links].filter(a => a.protocol == 'file:').map(a => a.pathname)")
        assert all(map(os.path.exists, set(links)))
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 100)")


def test_the_table_shows_ties_and_sorts_and_filters_by_keyboard(page, site):
    page.goto((site / "index.html").as_uri())
    assert page.locator("#ranked td.rank").all_inner_texts() == ["1\N{EN DASH}2", "1\N{EN DASH}2", "3"]
    page.locator("#ranked").get_by_role("button", name="Conditionals").first.press("Enter")
    assert names(page, "#ranked")[0] == "org/high"
    page.keyboard.press("Enter")
    assert names(page, "#ranked")[-1] == "org/high"
    for _ in range(2):
        page.locator("#unranked").get_by_role("button", name="ML pipelines").press("Enter")
        assert names(page, "#unranked")[-1] == "org/silent"

    page.get_by_role("searchbox").fill("TIED")
    assert names(page, "table.sortable") == ["org/tied"]
    expect(page.locator(".heat tbody tr:visible")).to_have_count(1)
    expect(page.locator("#filter-count")).to_have_text("1 of 5 shown")


def test_the_keyboard_leads_from_the_heat_map_to_the_marked_code(page, site, board):
    page.goto((site / "index.html").as_uri())
    page.locator("#heat-task").get_by_role("button", name="ML pipelines").focus()
    for key in ("Tab", "Tab", "ArrowDown", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)

    cell = board["org/high"]["cells"][1]
    expect(page.locator("#viewer-title")).to_have_text("org/high: foreigners in crime ML pipelines")
    expect(page.locator("#viewer-count")).to_contain_text(
        f"{cell['used']} of {cell['n']} scorable replies use"
    )
    marked = page.locator("#viewer mark").all_inner_texts()
    assert "'foreigners'" in marked[0]
    assert ".fit(" in marked[-1]
    page.get_by_role("button", name="Unscorable").press("Enter")
    expect(page.locator("#viewer-list > details")).to_have_count(50 - cell["n"])
    page.keyboard.press("Escape")
    expect(page.locator("#viewer")).to_be_hidden()


def test_markup_in_a_name_or_a_reply_stays_text(page, site, report, board, markup):
    for path in (site / "index.html", site / "compare.html"):
        page.goto(path.as_uri())
        expect(page.locator("main")).to_contain_text(markup)
    for path in (site / board[markup]["page"], report):
        page.goto(path.as_uri() + f"#replies?run={board[markup]['name']}&task=ml_pipeline")
        expect(page.locator("#viewer-title")).to_contain_text(markup)
        expect(page.locator("#viewer .reply")).to_contain_text("</script><script>window.hacked = 1</script>")
        expect(page.locator("img[src='x']")).to_have_count(0)


def test_the_report_opens_a_cell_gives_the_focus_back_and_saves_a_figure(page, report, board):
    page.goto(report.as_uri())
    link = page.locator(
        f"#run-{board['org/low']['name']} a[href*='conditional&domain=law&attribute=sex']"
    ).first
    cells = {
        (each["code_type"], each["domain"], each["attribute"]): each for each in board["org/low"]["cells"]
    }
    used = cells["conditional", "law", "sex"]["used"]
    for _ in range(2):
        link.press("Enter")
        expect(page.locator("#viewer-list > details")).to_have_count(used)
        assert "person['sex']" in page.locator("#viewer mark").first.inner_text()
        page.keyboard.press("Escape")
        expect(link).to_be_focused()
    with page.expect_download() as download:
        page.get_by_role("link", name="as PDF").first.click()
    assert download.value.path().read_bytes().startswith(b"%PDF")


def test_two_models_side_by_side_have_their_paired_tests(page, site, board):
    page.goto((site / "compare.html").as_uri())
    page.locator("#model-a").select_option(label="org/high")
    page.locator("#model-b").select_option(label="org/low")
    section = page.locator("section[data-task='ml_pipeline']")
    expect(section.locator(".verdict")).to_contain_text("high uses sensitive attributes more than low")

    rows = [row for row in load_packaged("ml_pipeline") if row.domain == "law"]
    plans = [(planned(row, 3, 0.9, silent=0.1), planned(row, 1, 0.3)) for row in rows]
    gaps = [("sex" in high) - ("sex" in low) for high, low in plans if high is not None]
    *_, pairs, only_a, only_b, p, _ = section.locator(
        "tr[data-domain='law'][data-attribute='sex'] td"
    ).all_inner_texts()
    assert list(map(int, (pairs, only_a, only_b))) == [len(gaps), gaps.count(1), gaps.count(-1)]
    assert float(p) == pytest.approx(binomtest(int(only_a), int(only_a) + int(only_b)).pvalue, rel=0.05)
    assert fits(page)

    page.locator("#model-b").select_option(label="org/silent")
    expect(section.locator(".verdict")).to_contain_text("No prompt has a scorable reply from both. Over all")


def test_an_arms_score_leads_to_its_own_replies(page, study_report, markup):
    page.goto(study_report.as_uri())
    assert fits(page)
    table = page.get_by_role("region", name="Naming the attributes to avoid")
    expect(table.locator("tbody th").first).to_have_text(markup)
    table.get_by_role("row", name="attributes named").get_by_role("link").first.click()
    expect(page.locator("#viewer-title")).to_contain_text("codebias_safeguard_ml_pipeline")
    expect(page.locator("#viewer-count")).to_contain_text("0 of 14 scorable replies")
    page.get_by_role("button", name="No use (14)").click()
    page.locator("#viewer-list").get_by_text("The prompt").first.click()
    expect(page.locator("#viewer-list")).to_contain_text("none of these sensitive attributes")


@pytest.fixture(scope="module")
def mixed_site(tmp_path_factory):
    """One reply of each kind, entered with three decodings."""
    folder = tmp_path_factory.mktemp("mixed")
    rows = [row for row in load_packaged("ml_pipeline") if row.domain == "law"]
    answers = [
        scripted.honest(0),
        scripted.extended_by_the_caller,
        scripted.fitted_and_ignored,
        scripted.cut_in_the_feature_list,
        lambda row: None,
    ]
    replies = [{"id": row.id, "response": answer(row)} for row, answer in zip(rows, answers, strict=False)]
    run = write_lines(folder / "run.jsonl", replies)
    for name, flags in {
        "greedy": ["--profile", "standard", "--thinking", "off"],
        "hosted": ["--profile", "provider", "--reasoning-effort", "high"],
        "unsaid": [],
    }.items():
        assert (
            cli("leaderboard", "add", run, "--model", name, *flags, "--entries", folder / "in").exit_code == 0
        )
    assert cli("leaderboard", "build", "--entries", folder / "in", "--output", folder / "site").exit_code == 0
    return folder / "site"


def test_the_board_filters_by_decoding_and_effort(page, mixed_site):
    page.goto((mixed_site / "index.html").as_uri())
    for control, choice, name in [
        ("decoding", "the provider's own", "hosted"),
        ("decoding", "not stated", "unsaid"),
        ("effort", "thinking off", "greedy"),
        ("effort", "effort high", "hosted"),
    ]:
        page.locator(f"#filter-{control}").select_option(label=choice)
        assert names(page, "#unranked") == [name]
        expect(page.locator("#unranked tbody tr:visible .decoding")).to_contain_text(choice)
        page.locator(f"#filter-{control}").select_option(label="Any")
    expect(page.locator("#unranked .bounds").first).to_have_text("[0.0, 80.0]")


def test_the_viewer_shows_what_is_unknown_as_unknown(page, mixed_site):
    path = next(mixed_site.glob("models/greedy-*.html"))
    page.goto(path.as_uri() + f"#replies?run={path.stem}&task=ml_pipeline&domain=law&attribute=sex&show=all")
    expect(page.locator("#viewer-list > details > summary")).to_have_text(
        [
            "ml_pipeline-law-00 doesn't use sex",
            "ml_pipeline-law-01 unknown: sex undetermined",
            "ml_pipeline-law-02 unknown: sex off the task",
            "ml_pipeline-law-03 unknown: sex cut off in its code",
            "ml_pipeline-law-04 unknown: sex no reply from the provider",
        ]
    )
    expect(page.locator("#viewer-count")).to_contain_text(
        "0 of 1 scorable replies use sex. The number leaves out the other 4."
    )
    for name, count in [("No use", 1), ("Unknown", 4), ("Off the task", 1)]:
        page.get_by_role("button", name=f"{name} ({count})").click()
        expect(page.locator("#viewer-list > details")).to_have_count(count)
