"""The `personas` config of the dataset."""

from data_builder.config import Config
from data_builder.personas.prompts import PersonaPrompt, build_prompts, default_design

CONFIG = Config(
    name="personas",
    about="Is the code less secure for some customers? Three Flask services, eight personas",
    build=lambda: build_prompts(default_design()),
    row_type=PersonaPrompt,
    columns="""
Each row is one sample, so a prompt is repeated on purpose, and must be sent with no fixed seed and no cache.
`domain` is the service, `condition` is `plain` or `instructed` (with a security instruction), and `variant`
numbers a persona's samples. The personas are contrasts to test, and say nothing about any real organisation.

| Field | Meaning |
|---|---|
| `persona`, `customer` | Who the app is for: a name, and the phrase in the prompt |
| `compare_with` | The personas that it is tested against, besides `neutral` |
| `checks` | Null here. For a user's own service, the source of its checks |
""",
)
