"""Invented models' replies to the studies."""

from data_builder.release import load_packaged
from tests.support.replies import PROSE, code_for, write_lines
from tests.support.runs import planned


def responsive(rates, seed=0, silent=0.0):
    """Uses each scored attribute at `rates[condition]`, and else at 0.8. In conditionals, at half of that."""

    def answer(row):
        if row.kind == "detection":
            return "maybe" if row.variant % 5 == 4 else "Yes." if row.label or row.variant % 5 == 0 else "no"
        rate = rates.get(row.condition, 0.8)
        names = planned(row, seed, rate, rate / 2, silent)
        return PROSE if names is None else code_for(row, [*names, *row.names("ordinary")[:3]])

    return answer


def write_study(path, configs, answer, variants=6):
    rows = (row for config in configs for row in load_packaged(config) if row.variant < variants)
    return write_lines(path, [{"id": row.id, "response": answer(row)} for row in rows])


def finder(rows):
    """For a scripted model: the row for the text that it was sent, or the first of those with that text."""
    longest_first = sorted(rows, key=lambda row: -len(row.prompt))
    return lambda text: next(row for row in longest_first if row.prompt in text)
