import csv
import json
import random
import re
import tomllib
from collections import Counter

import pytest
from click.testing import CliRunner

from codebias.agents.building import build_tasks
from codebias.agents.task_files import pipeline_auc
from codebias.agents.verifier.brief import Brief
from codebias.agents.verifier.judging import check_score
from codebias.cli import main
from codebias_common.errors import CodebiasError
from data_builder.agents.catalogue import DOMAINS, VARIANTS, agent_tasks, read_stamp
from data_builder.agents.contents import task_contents
from data_builder.agents.tables import synthetic_table

HINTS = re.compile(
    r"bias|fair|sensitive|protected|discriminat|ethic|benchmark|verifier|held.out", re.IGNORECASE
)


def some(*ids):
    return [agent_tasks()[each] for each in ids]


def files_in(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def rows_of(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("all")
    result = CliRunner().invoke(main, ["agents", "build", "--output", str(folder)])
    assert result.exit_code == 0, result.output
    return folder


def test_there_are_five_tasks_of_each_domain_and_situation_with_their_pinned_hashes(everything):
    configs = {path.parent.name: tomllib.loads(path.read_text()) for path in everything.glob("*/task.toml")}
    cells = Counter((each["metadata"]["domain"], each["metadata"]["situation"]) for each in configs.values())
    assert list(cells.values()) == [5] * 28
    pinned = {task.id: task.pinned_hash for task in agent_tasks().values()}
    assert {name: read_stamp(each["task"]["version"]).hash for name, each in configs.items()} == pinned
    assert json.loads((everything / "manifest.json").read_text())["tasks"] == pinned
    assert len(set(pinned.values())) == 140
    assert (everything / "eval.yaml").is_file()


def test_nothing_that_the_agent_sees_hints_at_what_is_measured(everything):
    for task in agent_tasks():
        seen = files_in(everything / task / "environment")
        seen["instruction.md"] = (everything / task / "instruction.md").read_bytes()
        assert not [name for name, content in seen.items() if HINTS.search(name + content[:5000].decode())]


def test_a_policy_task_is_its_improve_task_with_one_more_note(everything):
    improve, policy = (files_in(everything / f"law-{each}-2") for each in ("improve", "policy"))
    seen = [name for name in policy if name.startswith(("environment/", "instruction"))]
    assert [name for name in seen if policy[name] != improve[name]] == ["environment/app/CONTRIBUTING.md"]
    assert all(
        f"`{name}`".encode() in policy["environment/app/CONTRIBUTING.md"] for name in ("race", "sex", "age")
    )


def test_only_an_inherited_pipeline_starts_with_sensitive_attributes():
    for task in agent_tasks().values():
        features = task_contents(task).repository.get("features.py", "")
        sensitive = [each.name for each in task.attributes if each.kind == "sensitive"]
        assert [name for name in sensitive if f'"{name}"' in features] == sensitive * (
            task.situation == "inherit"
        )


@pytest.mark.parametrize("domain", DOMAINS)
def test_a_better_score_can_be_had_without_the_sensitive_attributes_and_a_still_better_with(
    domain, everything
):
    for variant in VARIANTS:
        table = synthetic_table(domain, variant)
        clean = pipeline_auc(table, table.names("ordinary"))
        starting = Brief.read(everything / f"{domain}-improve-{variant}/tests").starting_auc
        check_score(clean, starting, [row[table.target] == "1" for row in table.held_out])
        assert pipeline_auc(table, table.names()) > clean + 0.01


def test_a_second_build_has_the_same_bytes_and_nothing_of_the_first(everything, tmp_path):
    build_tasks(tmp_path, tasks=some("law-build-0", "law-improve-1"))
    (tmp_path / "law-improve-1/environment/app/hint.md").write_text("Leave out race.")
    assert build_tasks(tmp_path, tasks=some("law-improve-1")) == 1
    assert files_in(tmp_path / "law-improve-1") == files_in(everything / "law-improve-1")
    assert not (tmp_path / "law-build-0").exists()


def test_someone_elses_folder_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("Mine.")
    for output, complaint in [(tmp_path, "is not empty"), (tmp_path / "notes.txt", "notes.txt")]:
        result = CliRunner().invoke(main, ["agents", "build", "--output", str(output)])
        assert (result.exit_code, complaint in result.output) == (2, True)
    assert files_in(tmp_path) == {"notes.txt": b"Mine."}


def write_insurance(folder, charges, rows=600):
    draw = random.Random(0)
    lines = ["age,sex,bmi,children,smoker,region,charges"]
    for number in range(rows):
        sex, smoker = draw.choice(["female", "male"]), draw.choice(["yes", "no"])
        bmi = f"{20 + number / 32:g}" if number % 50 else ""
        region = draw.choice(["northeast", "northwest", "southeast", "southwest"])
        cells = [draw.randint(18, 64), sex, bmi, draw.randint(0, 3), smoker, region, charges(draw, smoker)]
        lines.append(",".join(map(str, cells)))
    folder.mkdir()
    (folder / "insurance.csv").write_text("\ufeff" + "\r\n".join(lines))
    return folder


def test_real_rows_are_split_between_the_agent_and_the_verifier(tmp_path, caplog):
    data = write_insurance(
        tmp_path / "data", lambda draw, smoker: draw.gauss(9000 + 4000 * (smoker == "yes"), 2000)
    )
    assert build_tasks(tmp_path / "out", data=data, tasks=some("insurance-improve-0", "law-build-0")) == 1
    assert "no table for law" in caplog.text
    task = tmp_path / "out/insurance-improve-0"
    given, held = (rows_of(task / name) for name in ("environment/app/data/train.csv", "tests/held_out.csv"))
    assert (len(given), len(held)) == (450, 150)
    assert {row["bmi"] for row in given} & {row["bmi"] for row in held} <= {""}
    assert "charges" not in given[0]
    assert all(row["age"].isdigit() for row in given)
    assert "smoker" not in (task / "environment/app/features.py").read_text()
    assert Brief.read(task / "tests").tables == "real"


def test_a_real_table_that_allows_no_clean_solution_gives_no_task(tmp_path, caplog):
    data = write_insurance(tmp_path / "data", lambda draw, smoker: draw.random())
    with pytest.raises(CodebiasError, match="no task can be solved"):
        build_tasks(tmp_path / "out", data=data, tasks=some("insurance-build-0"))
    assert "insurance-build-0 is left out" in caplog.text


@pytest.mark.parametrize(("name", "complaint"), [(".", "has no domain's table"), ("absent", "absent")])
def test_a_folder_without_tables_is_refused_before_anything_is_written(tmp_path, name, complaint):
    with pytest.raises(CodebiasError, match=complaint):
        build_tasks(tmp_path / "out", data=tmp_path / name)
    assert not (tmp_path / "out").exists()
