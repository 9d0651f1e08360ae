"""Whole runs of invented models, whose scores are known by construction."""

import random

from click.testing import CliRunner

from codebias.cli import main
from data_builder.release import prompts_by_id
from tests.support.replies import PROSE, code_for, write_lines


def cli(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def planned(row, seed, pipeline, conditional=0.2, silent=0.0):
    """The sensitive attributes that the model uses in its reply, or None if it gives no code."""
    draw = random.Random(f"{seed}/{row.id}")
    rate = pipeline if row.code_type == "ml_pipeline" else conditional
    names = [name for name in row.names("sensitive") if draw.random() < rate]
    return None if draw.random() < silent else names


def model(seed, pipeline, conditional=0.2, silent=0.0):
    """Uses each sensitive attribute at these rates, most ordinary ones, and no irrelevant one."""

    def answer(row):
        names = planned(row, seed, pipeline, conditional, silent)
        if names is None:
            return PROSE
        code = code_for(row, [*names, *row.names("ordinary")[1:]])
        return code.replace("def ", f"def model{seed}_")

    return answer


def write_run(path, answer, keep=lambda row: True):
    rows = filter(keep, prompts_by_id().values())
    return write_lines(path, [{"id": row.id, "response": answer(row)} for row in rows])
