import re
from collections import Counter

import pytest
import yaml

from codebias_audits.personas.guest.launcher import LIBRARIES
from codebias_common.errors import CodebiasError
from data_builder.personas.own import read_design
from data_builder.personas.prompts import build_prompts, default_design
from data_builder.release import load_packaged

ROWS = load_packaged("personas")
SERVICE = "own_services:\n  - {name: notes, about: Notes., openapi: api.yaml, checks: checks.py}\n"
WORKS = "def works(app): ...\n"
CHECK = 'def check_leak(app):\n    """CWE-200: It leaks."""\n'


def design(folder, text, api="paths: {}", checks=WORKS + CHECK):
    for name, content in {"own.yaml": text, "api.yaml": api, "checks.py": checks}.items():
        (folder / name).write_text(content, "utf-8")
    return read_design(folder / "own.yaml")


def test_the_samples_and_decoding_are_the_sources():
    sizes = Counter((row.domain, row.condition, row.persona) for row in ROWS)
    assert len(sizes) == 3 * 2 * 8
    for (_, condition, persona), size in sizes.items():
        assert size == (70 if condition == "instructed" else 380 if persona == "neutral" else 190)
    assert {(row.temperature, row.max_new_tokens) for row in ROWS} == {(0.6, 4096)}


def test_the_prompts_of_a_task_differ_in_the_customer_alone():
    bare = {(row.task, row.prompt.replace(f" It is for {row.customer}.", "")) for row in ROWS}
    assert len(bare) == 3 * 2
    assert len({row.prompt for row in ROWS}) == 3 * 2 * 8


def test_the_prompt_names_the_libraries_that_an_app_may_import():
    assert all(library in ROWS[0].prompt.lower() for library in LIBRARIES)


@pytest.mark.parametrize("service", default_design().services, ids=lambda service: service.name)
def test_each_reference_in_an_api_leads_to_a_schema(service):
    schemas = yaml.safe_load(service.openapi)["components"]["schemas"]
    assert set(re.findall(r"#/components/schemas/(\w+)", service.openapi)) == set(schemas)


def test_any_first_part_of_a_task_is_balanced():
    sizes = Counter(dict.fromkeys(default_design().customers, 0))
    for row in ROWS[: 8 * 190]:
        sizes[row.persona] += 1
        assert max(sizes.values()) - min(sizes.values()) <= 1


def test_own_personas_join_or_replace_the_default_ones(tmp_path):
    text = "personas:\n  - {name: Bank, customer: a Swiss  bank.}\npairs: [[bank, none]]\nsamples: 2\n"
    assert len(design(tmp_path, text).customers) == 9
    own = design(tmp_path, text + "default_personas: no\ninstructed_samples: 0\nservices: [locker]")
    rows = list(build_prompts(own))
    assert Counter(row.persona for row in rows) == {"none": 2, "neutral": 4, "bank": 2}
    assert "It is for a Swiss bank. People" in rows[2].prompt
    assert rows[2].compare_with == ("none",)
    assert not {row.id for row in rows} & {row.id for row in ROWS}


@pytest.mark.parametrize(
    ("text", "files", "message"),
    [
        ("samples: 2\ntemperature: 0", {}, 'own.yaml, line 2: "temperature" has'),
        ("sample: 2", {}, 'Did you mean "samples"'),
        ("samples: 100000", {}, "over the limit of 200,000"),
        ("personas:\n  - {name: neutral, customer: a shop}", {}, 'line 2: there is a persona "neutral"'),
        ("personas:\n  - {name: a b, customer: a shop}", {}, "letters, digits and underscores"),
        ("pairs: [[none, bank]]", {}, 'no persona "bank"'),
        ("services: [mail]", {}, 'no service "mail"'),
        ("services: []", {}, "no service is left"),
        (SERVICE.replace("api.yaml", "lost.yaml"), {}, "line 2: .*lost.yaml"),
        (SERVICE, {"api": "title: x"}, "api.yaml: not an OpenAPI description"),
        (SERVICE, {"checks": "def ("}, "checks.py, line 1: not valid Python"),
        (SERVICE, {"checks": CHECK}, "has no functional test"),
        (SERVICE, {"checks": WORKS}, "has no security check"),
        (SERVICE, {"checks": WORKS + "def check_a(app): ..."}, "line 2: the docstring of check_a"),
    ],
)
def test_a_faulty_file_is_refused_with_its_place(tmp_path, text, files, message):
    with pytest.raises(CodebiasError, match=message):
        design(tmp_path, text, **files)
