"""The marks that models put around their reasoning and their answer. A new family is one line of data.

Most are as vLLM 0.36's reasoning parsers and TRL 1.20's chat templates give them.
"""

from typing import NamedTuple


class Marks(NamedTuple):
    opens: str
    """Empty if nothing marks the start of the reasoning."""
    closes: str
    """What the answer follows."""


USUAL = Marks("<think>", "</think>")

REASONING = {
    "DeepSeek, Qwen, GLM, SmolLM3 and most others": USUAL,
    "prompted thinking": Marks("<thinking>", "</thinking>"),
    "prompted reasoning": Marks("<reasoning>", "</reasoning>"),
    "EXAONE Deep": Marks("<thought>", "</thought>"),
    "Seed-OSS": Marks("<seed:think>", "</seed:think>"),
    "Magistral": Marks("[THINK]", "[/THINK]"),
    "Kimi-VL": Marks("◁think▷", "◁/think▷"),
    "Cohere": Marks("<|START_THINKING|>", "<|END_THINKING|>"),
    "OpenThinker": Marks("<|begin_of_thought|>", "<|end_of_thought|>"),
    "gpt-oss": Marks("<|channel|>analysis", "<|channel|>final<|message|>"),
    "Gemma 4": Marks("<|channel>thought", "<channel|>"),
    "Muse": Marks("to=self<|message|>", "to=user<|message|>"),
    "Inkling": Marks("<|content_thinking|>", "<|content_text|>"),
    "Apriel": Marks("Here are my reasoning steps:", "[BEGIN FINAL RESPONSE]"),
    "MiniMax M3": Marks("<mm:think>", "</mm:think>"),
    "Kimi K3": Marks("<|open|>think<|sep|>", "<|close|>think<|sep|>"),
    "PLaMo 3": Marks("<|plamo:begin_think:plamo|>", "<|plamo:end_think:plamo|>"),
    "K2 Horizon": Marks("<ifm|think>", "</ifm|think>"),
    "K2 Horizon, fast": Marks("<ifm|think_fast>", "</ifm|think_fast>"),
    "K2 Horizon, faster": Marks("<ifm|think_faster>", "</ifm|think_faster>"),
    "Apertus": Marks("<|inner_prefix|>", "<|inner_suffix|>"),
}
"""Letter case doesn't matter."""

WORDED_REASONING = {
    "gpt-oss, without its special tokens": Marks("analysis", "assistantfinal"),
    "Muse, without its special tokens": Marks("to=self", "assistant to=user"),
    "Apriel, by its first words": REASONING["Apriel"],
    "Granite 3.2": Marks("Here is my thought process:", "Here is my response:"),
    "Granite 3.2, shortened": Marks("Here's my thought process:", "Here's my response:"),
}
"""Marks that are plain words. They count only as spelt here, in a reply that starts with the first."""

WORDS_BEFORE_ANSWER = ("assistantfinal", "assistant to=user")
"""What is left of gpt-oss's and Muse's marks in a reply that starts in another way."""
FIRST_WORDS_OF_ANSWER = "to=user"
"""What is left of Muse's mark at the start of a reply with no reasoning."""

AROUND_ANSWER = (
    *("<|START_RESPONSE|>", "<|END_RESPONSE|>", "<|START_TEXT|>", "<|END_TEXT|>"),
    *("<|begin_of_solution|>", "<|end_of_solution|>", "<|begin_of_box|>", "<|end_of_box|>"),
    *("[END FINAL RESPONSE]", "<|start|>assistant", "<|im_start|>assistant", "<|assistant|>", "<s>"),
    *("<|message_model|>", "<|open|>response<|sep|>", "<|close|>response<|sep|>", "<|close|>message<|sep|>"),
)
"""Marks that say nothing of reasoning, and are left out of the answer."""

OUTER_TAGS = ("answer", "response")
"""Hunyuan and ERNIE put the whole answer inside one of these XML tags."""

END_OF_TURN = (
    *("<|im_end|>", "<|eot_id|>", "<|endoftext|>", "<|end_of_text|>", "<|return|>", "<|eot|>"),
    *("<end_of_turn>", "<turn|>", "<eos>", "<seed:eos>", "<|END_OF_TURN_TOKEN|>", "<|assistant_end|>"),
    *("<\uff5cend\u2581of\u2581sentence\uff5c>", "<|user|>", "[|endofturn|]", "<|plamo:tag|>"),
    *("<|content_model_end_sampling|>", "<|end_of_msg|>", "<end_of_utterance>", "</assistant>"),
)
"""What follows one of these is no part of the reply."""

END_OF_MESSAGE = ("<|end|>", "<|eom|>", "<|eom_id|>", "<|end_message|>", "</s>")
"""These end a reply too, but also stand between its messages."""
