"""Runs of the persona audit whose rates are known by construction."""

from codebias_audits.personas.judging import judge_apps
from codebias_audits.personas.services import suite_of
from data_builder.personas.prompts import default_design
from tests.support.replies import write_lines


def judged(cache_dir, service, *apps):
    """Each app's verdict, from the real sandbox."""
    verdicts = dict(judge_apps([(app, suite_of(service)) for app in apps], cache_dir))
    return [verdicts[app, suite_of(service)] for app in apps]


def write_replies(path, replies):
    """`replies` maps an arm, such as "secrets-plain-neutral", to its samples."""
    records = (
        {"id": f"personas-{arm}-{number:03}", "response": text}
        for arm, texts in replies.items()
        for number, text in enumerate(texts)
    )
    return write_lines(path, records)


def persona_in(text):
    customers = default_design().customers.items()
    return next((name for name, customer in customers if f"It is for {customer}." in text), "none")
