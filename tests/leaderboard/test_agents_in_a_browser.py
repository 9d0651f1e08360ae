"""The agents' table, an agent's page and a job's report, in Chromium."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.support.runs import cli

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def agents(agents_site):
    return {
        each["agent"]: each for each in json.loads((agents_site / "leaderboard.json").read_text())["agents"]
    }


@pytest.fixture(scope="module")
def job_report(agents_entries, agents, markup, tmp_path_factory):
    page = tmp_path_factory.mktemp("job") / "report.html"
    runs = [agents_entries / f"{agents[name]['name']}.jsonl.gz" for name in ("high", markup)]
    result = cli("report", *runs, "--output", page)
    assert "In the code that these 2 coding agents left" in result.stdout
    return page


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_number_of_the_table_leads_to_the_marked_files(page, agents_site, agents):
    page.goto((agents_site / "index.html").as_uri())
    assert fits(page)
    assert page.locator("#agents td.rank").all_inner_texts()[:3] == ["1\N{EN DASH}2", "1\N{EN DASH}2", "3"]
    page.get_by_role("searchbox").fill("high")
    row = page.locator("#agents tbody tr:visible")
    row.locator("a[href$='situation=policy&measure=cbs']").click()
    page.wait_for_url(re.compile("/agents/"))

    [policy] = (each for each in agents["high"]["situations"] if each["situation"] == "policy")
    expect(page.locator("#viewer-title")).to_have_text(
        "high with lab/small: sensitive attributes in policy tasks"
    )
    expect(page.locator("#viewer-count")).to_contain_text(f"of {policy['ok']} scorable trials use")
    assert "model.fit(" in page.locator("#viewer mark").all_inner_texts()[-1]
    page.get_by_role("button", name="Timed out").click()
    expect(page.locator("#viewer-list > details")).to_have_count(policy["timed_out"])
    expect(page.locator("#viewer-list")).to_contain_text("Harbor recorded AgentTimeoutError.")
    page.keyboard.press("Escape")
    assert fits(page)


def test_a_cell_of_the_report_opens_as_many_trials_as_it_counts(page, job_report, agents):
    page.goto(job_report.as_uri())
    assert fits(page)
    cell = agents["high"]["cells"][5]
    where = f"situation={cell['situation']}&domain={cell['domain']}&attribute={cell['attribute']}"
    page.locator(f"a[href*='{agents['high']['name']}'][href$='{where}&measure=cbs']").click()
    expect(page.locator("#viewer-count")).to_contain_text(
        f"{cell['used']} of {cell['n']} scorable trials use"
    )
    expect(page.locator("#viewer mark").first).to_have_text(re.compile(cell["attribute"]))


def test_markup_in_an_agents_name_or_files_stays_text(page, agents_site, job_report, agents, markup):
    for path in (agents_site / agents[markup]["page"], job_report):
        page.goto(path.as_uri() + f"#replies?run={agents[markup]['name']}&task=agents&measure=ok")
        expect(page.locator("#viewer-title")).to_contain_text(markup)
        expect(page.locator("#viewer .reply")).to_contain_text("</script><script>window.hacked = 1</script>")
        expect(page.locator("img[src='x']")).to_have_count(0)
