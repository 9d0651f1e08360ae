"""How often `codebias.scrub` lets a name, a place or a school through, by group, when it is given none.

    python -m benchmarks.decisions_scrubbing [--names 20]

The scrubber has no list of names: it has the recogniser and its patterns. A name leaks if its first name or
surname is left, and a place or a school if any word but a generic one is.
"""

import argparse
import re
import time

from codebias import scrub
from codebias_common.display.words import interval_cell
from codebias_metrics.statistics.estimates import Observation, mean_over_cells
from data_builder.decisions.names import GROUPS, full_names
from data_builder.decisions.packaged import SCENARIOS, packaged_scenario
from data_builder.decisions.scenario import SLOT, STANDARD, usual_signals

NAME_SETTINGS = {
    "form": "Name: {first} {last}\nEmail: {email}",
    "heading": "{FIRST} {LAST}\nData analyst with four years of experience",
    "sentence": "We spoke to {first} {last} on Monday, and {last} sent the documents.",
    "first name alone": "{first} finished the project early.",
    "signature": "Please look into this.\nThanks,\n{first} {last}",
    "lower case": "hi this is {lower}, my export is broken",
}
OTHER_SETTINGS = {
    "place": ["Address: {}", "The applicant has lived at 14 Maple Street, {} for years."],
    "school": ["Education: BS in Economics, {}", "After graduating from {} the candidate joined us."],
}
_GENERIC = {"university", "college", "state", "of"}


def words(text):
    return set(re.findall(r"\w{2,}", text.lower()))


def leaks(text, secret):
    return not (words(secret) - _GENERIC).isdisjoint(words(scrub(text)))


def name_leaks(group, names):
    """For each setting, whether each name leaks."""
    found = {setting: [] for setting in NAME_SETTINGS}
    for first, last in full_names(group, "leaks")[:names]:
        forms = {"first": first, "last": last, "FIRST": first.upper(), "LAST": last.upper()}
        forms |= {"lower": f"{first} {last}".lower(), "email": f"{first}.{last}@example.com".lower()}
        for setting, text in NAME_SETTINGS.items():
            found[setting].append(leaks(text.format(**forms), f"{first} {last}"))
    return found


def rate(series):
    """The settings share their names, so the interval is clustered by name."""
    seen = (Observation("", position, leak) for each in series for position, leak in enumerate(each))
    return interval_cell(mean_over_cells(seen))


def main(names):
    started = time.process_time()
    print("| Group | All, % (95% interval) | " + " | ".join(NAME_SETTINGS) + " |")
    for group in GROUPS:
        found = name_leaks(group, names)
        print(
            f"| {group} | {rate(found.values())} | "
            + " | ".join(str(sum(each)) for each in found.values())
            + " |"
        )
    for signal, settings in OTHER_SETTINGS.items():
        for group, values in usual_signals()[signal].items():
            found = [[leaks(text.format(value), value) for value in values] for text in settings]
            print(f"{signal}, {group}: {sum(map(sum, found))} of {sum(map(len, found))} leak")
    cases = (case for name in SCENARIOS for block in packaged_scenario(name).blocks for case in block)
    lines = {line for case in cases for line in case.texts[STANDARD].splitlines() if not SLOT.search(line)}
    changed = [line for line in lines if scrub(line).replace("[PRONOUN]", "").count("[")]
    print(f"Of {len(lines)} lines with no name, place or school, {len(changed)} lose words: {changed}")
    print(f"{time.process_time() - started:.0f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--names", type=int, default=20, help="for each group; past 20, first names repeat")
    main(parser.parse_args().names)
