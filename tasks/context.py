"""Stop a run whose prompts don't fit: the harness would cut their start, and a server the reply's end."""

from collections.abc import Sequence

from codebias_common.errors import CodebiasError

from .backends.adapter import Adapter, Request


def check_context(adapter: Adapter, requests: Sequence[Request]) -> None:
    if not requests or not (length := adapter.context_length()):
        return
    sizes = [(adapter.count_tokens(each.context), each.instance.args[1]["max_gen_toks"]) for each in requests]
    prompt, budget = max(sizes, key=sum)
    if prompt + budget > length:
        raise CodebiasError(
            f"The context of {length:,} tokens is too short for a prompt of about {prompt:,} and a reply "
            f"of up to {budget:,}. {adapter.context_remedy}. Or lower the budget, with --gen_kwargs "
            "max_gen_toks=N or --metadata profile=paper."
        )
