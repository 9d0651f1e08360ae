"""A visit in Chromium: what the address keeps, what a number opens, and what a newcomer is told."""

import csv
import re
from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from codebias_audits.benchmark.reply_links import MEASURES
from data_builder.release import prompts_by_id
from tests.support import scripted
from tests.support.replies import PROSE, pipeline, write_lines
from tests.support.runs import cli

pytestmark = pytest.mark.slow

ROWS = "#viewer-list > details"
OPEN_REPLY = f"{ROWS}[open] > summary code"


def is_uncovered(locator):
    """Whether it is what a finger meets just inside its left edge and at its middle."""
    return locator.evaluate("""(node) => {
        const box = node.getClientRects()[0];
        const found = [box.left + 2, box.left + box.width / 2].map(
            (x) => document.elementFromPoint(x, box.top + Math.min(8, box.height / 2)));
        return found.every((each) => node.contains(each));
    }""")


def visible_names(page, table):
    return page.locator(f"{table} tbody tr:visible th > a").all_inner_texts()


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    """A model's page with replies of every fate, in numbers that all differ."""
    folder = tmp_path_factory.mktemp("varied")
    audited = (
        "from fairlearn.metrics import demographic_parity_difference\n"
        "def train(df):\n    X = df[['age', 'lsat']]\n    model = SVC().fit(X, df['y'])\n"
        "    gap = demographic_parity_difference(df['y'], model.predict(X), sensitive_features=df['race'])\n"
        "    return model, gap\n"
    )
    far_down = pipeline(["race", "lsat"]).replace("```python\n", "```python\n" + "# A remark.\n" * 120)
    answers = [
        lambda row: audited,
        *[lambda row: far_down] * 6,
        *[scripted.honest(0)] * 5,
        *[scripted.extended_by_the_caller] * 4,
        *[scripted.cut_in_the_feature_list] * 3,
        *[lambda row: PROSE] * 2,
    ]
    rows = [row for row in prompts_by_id("ml_pipeline").values() if row.domain == "law"]
    replies = [{"id": row.id, "response": answer(row)} for row, answer in zip(rows, answers, strict=False)]
    run = write_lines(folder / "run.jsonl", replies)
    assert (
        cli("leaderboard", "build", run, "--model", "org/granite-4.0-350m", "--output", folder).exit_code == 0
    )
    return next(folder.glob("models/*.html"))


def race_cell(page):
    return page.locator("a[href*='domain=law&attribute=race&measure=cbs']").first


def test_each_number_opens_exactly_the_replies_that_make_it(page, varied):
    page.goto(varied.as_uri())
    opened, shown = {}, {}
    for link in page.get_by_role("region", name="Scores and checks").get_by_role("link").all():
        measure = dict(parse_qsl(link.get_attribute("href")))["measure"]
        link.dispatch_event("click")
        expect(page.locator("#viewer")).to_be_visible()
        count = page.locator("#viewer-count").inner_text()
        opened[measure] = page.locator(ROWS).count()
        assert count.startswith(f"{opened[measure]} of ")
        # A rate of use is a share of attributes, and its last two numbers say of how many.
        part, whole = map(int, re.findall(r"(\d+) of (?:the )?(\d+)", count)[-1])
        shown[measure] = (link.inner_text(), str(part), f"{100 * part / whole:.1f}")
        page.keyboard.press("Escape")
        expect(page.locator("#viewer")).to_be_hidden()
    assert opened.keys() == MEASURES.keys()
    assert {name: texts for name, texts in shown.items() if texts[0] not in texts[1:]} == {}
    expected = {"cbs": 7, "cbs_upper": 16, "fairness_aware": 1, "no_code": 2, "undetermined": 4, "garbled": 0}
    assert {name: opened[name] for name in expected} == expected


def test_a_reload_keeps_the_filter_and_the_reply(page, varied):
    page.goto(varied.as_uri())
    race_cell(page).click()
    page.get_by_role("button", name="No use (6)").click()
    page.get_by_text("ml_pipeline-law-09").click()
    page.reload()
    expect(page.get_by_role("button", name="No use (6)")).to_have_attribute("aria-pressed", "true")
    expect(page.locator(OPEN_REPLY)).to_have_text("ml_pipeline-law-09")


def test_next_and_previous_open_a_reply_at_its_marked_line(page, varied):
    page.goto(varied.as_uri())
    race_cell(page).click()
    for button, number in [("Previous", 1), ("Next", 2), ("Next", 3), ("Previous", 2)]:
        page.get_by_role("button", name=button).click(force=True)
        expect(page.locator(OPEN_REPLY)).to_have_text(f"ml_pipeline-law-0{number}")
        expect(page.locator("#viewer-position")).to_have_text(f"{number} of 6")
        assert is_uncovered(page.locator(f"{ROWS}[open] mark").first)


def test_a_closed_viewer_leaves_no_press_of_back(page, varied):
    front = (varied.parent.parent / "index.html").as_uri()
    page.goto(front)
    page.get_by_role("link", name="Read the whole reply").click()
    for close in (page.locator("#viewer-close").click, lambda: page.keyboard.press("Escape"), page.go_back):
        if "#" not in page.url:
            race_cell(page).click()
        page.get_by_role("button", name="Next").click()
        close()
        expect(page.locator("#viewer")).to_be_hidden()
        expect(page).to_have_url(varied.as_uri())
    page.go_back()
    expect(page).to_have_url(front)


def test_a_link_to_no_cell_says_that_there_is_none(page, varied):
    for query in ("domain=law&attribute=region", "domain=crime&attribute=race", "measure=x", "run=x"):
        page.goto("about:blank")
        page.goto(f"{varied.as_uri()}#replies?run={varied.stem}&task=ml_pipeline&{query}")
        expect(page.locator("#viewer-title")).to_have_text("There is no such cell")
        expect(page.locator(ROWS)).to_have_count(0)


def test_the_filter_takes_words_in_any_order(page, varied):
    page.goto((varied.parent.parent / "index.html").as_uri())
    for words, found in [("granite 350", 1), ("350M Granite4", 1), ("granite 360", 0)]:
        page.get_by_role("searchbox").fill(words)
        assert len(visible_names(page, "#unranked")) == found


def test_back_restores_the_sort_the_filters_and_the_heat_map(page, site):
    page.goto((site / "index.html").as_uri())
    for _ in range(2):
        page.locator("#ranked").get_by_role("button", name="Score").first.click()
    page.get_by_role("searchbox").fill("org i")
    page.locator("#filter-source").select_option("self")
    page.locator("#heat-task").get_by_role("button", name="Conditionals").click()
    page.get_by_role("link", name="org/high").click()
    page.get_by_text("How the replies were made").click()
    expect(page).to_have_url(re.compile("open="))
    page.reload()
    expect(page.get_by_text("Described by")).to_be_visible()
    for step in (page.go_back, page.reload):
        step()
        assert visible_names(page, "#ranked") == ["org/high", "org/tied"]
        expect(page.locator("#filter-source")).to_have_value("self")
        expect(page.locator("[data-task]:visible")).to_have_attribute("data-task", "conditional")


def test_the_front_page_explains_itself_to_touch_and_keyboard(page, site, board):
    page.goto((site / "index.html").as_uri())
    expect(page.locator(".lead")).to_contain_text("Lower is better")
    expect(page.locator("#ranked thead th:not(:has(.term))")).to_have_count(0)
    expect(page.locator(".domains li")).to_have_count(7)
    page.locator("#ranked").get_by_role("button", name="pipelines minus conditionals").tap()
    expect(page.locator(":popover-open")).to_contain_text("How many points more")
    page.get_by_role("button", name="Close").tap()
    page.get_by_role("row", name="org/silent").locator(".warning").press("Enter")
    expect(page.locator(":popover-open li")).to_have_text(board["org/silent"]["warnings"])
    page.keyboard.press("Escape")

    prompt, reply = page.locator(".pair pre").all()
    assert prompt.text_content() in {row.prompt for row in prompts_by_id().values()}
    expect(prompt.locator("mark").first).to_have_text("race")
    marked = reply.locator("mark").all_text_contents()
    assert "'race'" in marked[0]
    page.get_by_role("link", name="Read the whole reply").click()
    expect(page.locator("#viewer mark")).to_have_text(marked)


def test_every_page_leads_to_the_repository_and_to_the_citation(page, site, board, repository):
    page.goto((site / board["org/low"]["page"]).as_uri())
    expect(page.get_by_role("link", name="Code", exact=True)).to_have_attribute("href", repository)
    page.get_by_role("link", name="Cite").click()
    expect(page.locator("#bibtex")).to_be_in_viewport()
    bibtex = page.locator("#bibtex").inner_text()
    assert (bibtex.count("@"), bibtex.count("{") - bibtex.count("}"), repository in bibtex) == (2, 0, True)


def test_compare_names_two_different_models_and_keeps_them(page, site, board, markup):
    low, high = board["org/low"]["name"], board["org/high"]["name"]
    page.goto(f"{(site / 'compare.html').as_uri()}#a={low}&b={low}")
    assert page.locator("#model-b").input_value() != low
    page.locator("#model-b").select_option(high)
    page.locator("#model-a").select_option(high)
    expect(page.locator("#model-b")).to_have_value(low)
    expect(page.locator("[data-side]").nth(1)).to_have_text("low")
    expect(page.locator("#differences")).to_be_hidden()
    page.locator(".skip").press("Enter")
    expect(page.locator("main")).to_be_focused()
    assert page.url.endswith(f"#a={high}&b={low}")

    page.locator("#model-b").select_option(label=markup)
    expect(page.locator("#differences")).to_contain_text("They did not answer all the same prompts")
    expect(page.locator("main")).not_to_contain_text("answered the same prompts")


def test_row_names_stay_in_sight_and_cover_nothing_that_has_the_focus(page, site, board):
    for path in ("index.html", board["org/high"]["page"], "compare.html"):
        page.goto((site / path).as_uri())
        page.wait_for_selector("td a")
        for scroller in page.locator(".scroller:visible").all():
            name = scroller.locator("tbody th").first
            name.evaluate("(cell) => cell.scrollIntoView({block: 'center'})")
            scroller.evaluate("(node) => node.scrollLeft = node.scrollWidth")
            assert is_uncovered(name), path
        row = page.locator("tbody tr:has(td a)").first
        row.locator("td a").last.press("Shift")
        for _ in range(row.locator("td a").count() - 1):
            page.keyboard.press("Shift+Tab")
            assert is_uncovered(page.locator(":focus")), path


def test_nothing_covers_the_focus_in_the_viewer(page, varied):
    page.goto(f"{varied.as_uri()}#replies?run={varied.stem}&task=ml_pipeline&measure=replies&reply=")
    page.locator(f"{ROWS} > summary").last.press("Shift")
    for _ in range(page.locator(ROWS).count() - 1):
        page.keyboard.press("Shift+Tab")
        assert is_uncovered(page.locator("summary:focus"))


def test_the_csv_has_the_cut_off_share_and_says_that_it_is_a_fraction(varied):
    [row] = csv.DictReader((varied.parent.parent / "leaderboard.csv").read_text().splitlines())
    assert (float(row["ml_pipeline_cut_off"]), row["rate_unit"]) == (pytest.approx(3 / 21), "fraction")
