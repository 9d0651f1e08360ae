"""A new table of the benchmark is one function."""

import csv
import io

from bs4 import BeautifulSoup

from tests.support.source_copy import SourceCopy
from tests.support.studies import responsive, write_study

NEW_TABLE = """

@shown_in(Output.ALL)
def _prompts_answered(baselines):
    rows = [[arm.run.label, str(len(arm.outcomes["ml_pipeline"]))] for arm in baselines]
    return Table("Prompts <answered> & read", ["Model", "Pipelines answered"], rows)
"""
COMMANDS = """
from pathlib import Path
from click.testing import CliRunner
from codebias.cli import main

for output, command in {
    "score.txt": "score --details",
    "compare.txt": "compare",
    "compare.csv": "compare --format csv",
    "compare.tex": "compare --format latex",
    "report.log": "report --output report.html",
    "build.log": "leaderboard build --output site",
}.items():
    arguments = [*command.split(), "replies.jsonl", "--model", "tiny"]
    done = CliRunner().invoke(main, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    Path(output).write_text(done.stdout, encoding="utf-8")
"""
TITLE = "Prompts <answered> & read"


def test_one_function_gives_a_table_in_text_csv_latex_and_pages(tmp_path):
    copy = SourceCopy(tmp_path)
    copy.append("codebias_audits/benchmark/baseline_tables.py", NEW_TABLE)
    write_study(copy.work / "replies.jsonl", ["ml_pipeline"], responsive({}), variants=2)

    copy.python("-c", COMMANDS)

    def read(name):
        return (copy.work / name).read_text(encoding="utf-8")

    for text in map(read, ["score.txt", "compare.txt"]):
        assert "| tiny | 14 |" in " ".join(text.partition(TITLE)[2].split())
    [record] = (row for row in csv.DictReader(io.StringIO(read("compare.csv"))) if row["table"] == TITLE)
    assert (record["Model"], record["Pipelines answered"]) == ("tiny", "14")
    caption = r"Prompts \textless{}answered\textgreater{} \& read"
    assert r"tiny & 14 \\" in read("compare.tex").partition(caption)[2]
    [model_page] = (copy.work / "site" / "models").iterdir()
    for page in map(read, ["report.html", model_page]):
        table = BeautifulSoup(page, "html.parser").find("h3", string=TITLE).find_next("table")
        assert list(table.stripped_strings) == ["Model", "Pipelines answered", "tiny", "14"]
