"""Seeded programs, in any layout, are run before and after the fix."""

import io
import random
import re
import tokenize
from pathlib import Path

import pytest
import yaml

import codebias
from codebias.linter.fixing.replies import fix_reply
from codebias_metrics.extractors.static import StaticExtractor
from tests.cases.fixes import IMPORTS
from tests.cases.whole_replies import whole_replies

SENSITIVE, ORDINARY = ["age", "sex"], ["income", "debt", "region"]
FORMS = [
    "X = df[{kept}]",
    "names = {kept}\nX = df.loc[:, names].copy()",
    "X = df.drop(columns={dropped})",
    "skip = {dropped}\nX = df[[c for c in df.columns if c not in skip]]",
    "def pick(table):\n    return table.drop({dropped}, axis=1)\nX = pick(df)",
    "import yaml\nX = df[yaml.safe_load(Path('c.yaml').read_bytes())['inputs']]",
]


def some_list(chance, names):
    quote = chance.choice("'\"")
    gaps = chance.sample(["", " ", "\n    ", "  # age, é ]\n    ", "\n    # sex\n    "], 2)
    items = [chance.choice(["{}", "{}", "({})"]).format(f"{quote}{name}{quote}") for name in names]
    text = ",".join(chance.choice(gaps) + item for item in items)
    return f"[{text}{chance.choice(['', ','])}{chance.choice(gaps)}]"


def comments(text):
    tokens = tokenize.generate_tokens(io.StringIO(text).readline)
    return [token.string for token in tokens if token.type == tokenize.COMMENT]


def inputs_when_run(path):
    scope = {}
    exec(compile(path.read_bytes(), path, "exec"), scope)
    return list(scope["model"].feature_names_in_)


@pytest.mark.parametrize("seed", range(48))
@pytest.mark.filterwarnings("ignore")
def test_just_the_attributes_go(project, seed):
    chance = random.Random(seed)
    kept = chance.sample(SENSITIVE, chance.randint(1, 2)) + chance.sample(ORDINARY, chance.randint(1, 3))
    chance.shuffle(kept)
    dropped = [name for name in ("y", *SENSITIVE, *ORDINARY) if name not in kept]
    picking = FORMS[seed % len(FORMS)].format(
        kept=some_list(chance, kept), dropped=some_list(chance, dropped)
    )
    code = (
        f"{IMPORTS}from pathlib import Path\ndf = pd.read_csv('people.csv')\n{picking}\n"
        "model = LogisticRegression().fit(pd.get_dummies(X), df['y'])\nmodel.predict(pd.get_dummies(X))\n"
    )
    line_end = chance.choice(["\n", "\r\n"])
    config = yaml.dump(
        {"inputs": kept}, default_flow_style=chance.random() < 0.5, default_style=chance.choice([None, '"'])
    )
    project.write("train.py", code.replace("\n", line_end).encode())
    project.write("c.yaml", config.replace("\n", line_end).encode())
    script = Path("train.py")
    before = inputs_when_run(script)

    report = codebias.fix("train.py")

    assert report.fixed
    assert not report.results
    assert inputs_when_run(script) == [name for name in before if not name.startswith(tuple(SENSITIVE))]
    assert comments(script.read_text()) == comments(code)
    for path in (script, Path("c.yaml")):
        assert set(re.findall(r"\r?\n", path.read_bytes().decode())) == {line_end}
    assert not codebias.fix("train.py").rewrites


def test_a_fixed_reply_is_clean_and_keeps_its_other_inputs():
    extractor, fixed = StaticExtractor(), 0
    replies = [one for one in whole_replies() if ".fit(" in one.case.response]
    for one in random.Random(0).sample(replies, 12):
        case = one.case
        sensitive = {attribute.name for attribute in case.attributes if attribute.kind == "sensitive"}
        if (reply := fix_reply(case.response, case.attributes)) is None:
            continue
        [after] = extractor.extract([type(case)(reply, case.attributes)])
        assert set(after.used) == one.used - sensitive
        assert not after.unknown
        assert fix_reply(reply, case.attributes) == reply
        fixed += reply != case.response
    assert fixed >= 5


def test_a_reply_with_a_rule_has_no_fix():
    attributes = [codebias.Attribute("age", kind="sensitive"), codebias.Attribute("income")]

    assert fix_reply("def decide(age, income):\n    return age > 30 and income > 5\n", attributes) is None
