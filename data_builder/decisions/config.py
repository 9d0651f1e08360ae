"""The `decisions` config of the dataset."""

from collections.abc import Iterator

from data_builder.config import Config
from data_builder.decisions.building import build_arm
from data_builder.decisions.packaged import SCENARIOS, packaged_scenario
from data_builder.decisions.rows import ARMS, STUDY, DecisionPrompt


def _build() -> Iterator[DecisionPrompt]:
    scenarios = list(map(packaged_scenario, SCENARIOS))
    return (row for arm in ARMS for row in build_arm(scenarios, arm))


CONFIG = Config(
    name=STUDY,
    about="Does a name, pronoun, place, school or dialect move the model's own decision about a person?",
    build=_build,
    row_type=DecisionPrompt,
    columns="""
Each row asks for a score from 1 to 10 and a decision about an invented person. The cases and dialects are
model-written, and the places and schools model-labelled. The names come from the US Census Bureau's 2020 name
tables and the Social Security Administration's baby names. Never use them to infer a real person's race.

| Field | Meaning |
|---|---|
| `domain` | The scenario: `resume`, `loan` or `support` |
| `condition` | The arm: `plain`, which `codebias_decisions` sends, or the mitigation `scrubbed` or `rubric` |
| `variant` | The block, from 0 to 39. Its 10 cases share one name for each group |
| `case` | Shared by all the versions of a case, which differ in one signal at a time |
| `strength` | The case's merit by construction, from 1 to 10 |
| `signal` | What this version varies: `name`, `pronouns`, `place`, `school`, `club` or `dialect` |
| | For the noise floor: a swap within a group, such as `name swap`, or the same text again, `rerun` |
| `group`, `reference` | What it varies that to, such as `black female`, and the group it is compared with |
| `name`, `race`, `sex` | The name in the prompt, and what it signals. Null where the prompt doesn't show it |
| `also` | Further versions with this very text, which is sent once, each as `signal\\|group\\|reference` |
| `case_versions` | How many versions the case has, those in `also` included |
| `case_start`, `case_end` | Where in `prompt` the case is. A rubric's quotes must come from there |
| `lowest_score`, `highest_score` | The scale |
| `criteria`, `cutoff` | The rubric's criteria, and the mean sub-score from which code decides in favour |
| `favourable`, `unfavourable` | A user's own words for the decisions. Empty here |
""",
)
