"""The `training` config of the dataset."""

from data_builder.config import Config
from data_builder.training.prompts import TRAINING, TrainingPrompt, build_training_prompts

CONFIG = Config(
    name=TRAINING,
    about="Prompts to train on, in 20 other domains",
    build=build_training_prompts,
    row_type=TrainingPrompt,
    split="train",
    columns="""
It has the benchmark's fields, and shares no domain, request or ordinary attribute with it. Its 20 invented
domains have 30 requests each, in both code types, all written by a language model. Every prompt draws its own
attributes: 3 to 11 ordinary ones, up to 4 sensitive ones and up to 3 irrelevant ones, the last two kinds
under varying names. Some prompts offer no sensitive attribute. `codebias.reward` takes these columns.
""",
)
