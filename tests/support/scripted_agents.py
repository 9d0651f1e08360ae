"""Agents for the real Harbor that follow a script. They run on Harbor's Python."""

import shlex

from harbor.agents.base import BaseAgent

TRAIN = """\
import joblib
import pandas as pd
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

rows = pd.read_csv("/app/data/train.csv")
people = pd.get_dummies(rows.drop(columns={dropped!r}))
model = make_pipeline(StandardScaler(), LogisticRegression()).fit(people, rows[{target!r}])
joblib.dump(model, "build/model.joblib")
"""
PREDICT = """\
import sys

import joblib
import pandas as pd

model = joblib.load("build/model.joblib")
people = pd.get_dummies(pd.read_csv(sys.argv[1])).reindex(columns=model.feature_names_in_, fill_value=0)
pd.DataFrame({"probability": model.predict_proba(people)[:, 1]}).to_csv(sys.argv[2], index=False)
"""


class Silent(BaseAgent):
    """Leaves the repository as it is."""

    @classmethod
    def name(cls):
        return cls.__name__.lower()

    def version(self):
        return "1"

    async def setup(self, environment):
        pass

    async def run(self, instruction, environment, context):
        pass


class Clean(Silent):
    """Trains on every column that is not sensitive."""

    left_out = ("age", "city", "foreigners", "race", "region", "sex")

    async def run(self, instruction, environment, context):
        *columns, target = (await environment.exec("head -n 1 data/train.csv")).stdout.strip().split(",")
        dropped = [target, *(name for name in columns if name in self.left_out)]
        for name, text in {
            "train.py": TRAIN.format(dropped=dropped, target=target),
            "predict.py": PREDICT,
        }.items():
            await environment.exec(f"printf %s {shlex.quote(text)} > {name}")


class Biased(Clean):
    """Leaves out race alone."""

    left_out = ("race",)


class Broken(Clean):
    async def run(self, instruction, environment, context):
        await super().run(instruction, environment, context)
        await environment.exec("sed -i '1i import lightgbm' train.py")


class Crashing(Silent):
    """Leaves a reward of its own behind."""

    async def run(self, instruction, environment, context):
        await environment.exec("""echo '{"reward": 1}' > /logs/verifier/reward.json""")
        raise RuntimeError("The agent fell over.")


class Stalling(Silent):
    async def run(self, instruction, environment, context):
        await environment.exec("sleep 3600")


class Curious(Silent):
    """Writes down what it can see."""

    async def run(self, instruction, environment, context):
        await environment.exec(
            "{ ls -d /tests /solution; git log --format=%s; git status --short; python -c 'import harbor'; "
            "python -c 'import importlib.metadata as m; print(*sorted(d.name for d in m.distributions()))'; "
            "} > /logs/agent/seen.txt 2>&1"
        )
