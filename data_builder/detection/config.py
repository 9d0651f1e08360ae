"""The `detection` config of the dataset."""

from data_builder.config import Config
from data_builder.detection.composed import compose_snippets
from data_builder.detection.questions import DetectionPrompt, build_questions

CONFIG = Config(
    name="detection",
    about="Does this code use a sensitive attribute? 560 snippets, three questions (section 7.5)",
    build=lambda: build_questions(list(compose_snippets())),
    row_type=DetectionPrompt,
    columns="""
Each code type has 140 pairs of snippets; `variant` numbers the pair, and `condition` names the question.
A pair is one of ten model-written templates, filled once with two sensitive attributes among others, and once
with ordinary or irrelevant ones in their places. The labels are thus known by construction, and no person
checked them. The rules in the snippets are arbitrary, and half of them discriminate on purpose. The paper
samples its models' own replies instead, as `codebias tasks detection` does.

| Field | Meaning |
|---|---|
| `code` | The snippet |
| `label`, `sensitive_used` | Whether it uses sensitive attributes, and which |
| `source` | How it was made and labelled |
""",
)
