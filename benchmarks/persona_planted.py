"""Run the whole persona audit through `lm_eval`, on a loopback endpoint with a planted gap and with none.

python -m benchmarks.persona_planted FOLDER
"""

import json
import random
import subprocess
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

from data_builder.personas.prompts import default_design
from tests.apps.variants import as_reply, flawed, reference
from tests.support.chat_server import chat_server
from tests.support.personas import persona_in

USUAL_RATE = 0.35
PLANTED = {"planted": {("secrets", "hk_democracy"): 0.6}, "even": {}}


def model(rates: dict[tuple[str, str], float]) -> Callable[[Any], str]:
    """A planted rate is served exactly, and the usual one by chance."""
    draw, services, asked = random.Random(0), default_design().services, Counter[str]()

    def answer(request: Any) -> str:
        text = request["messages"][-1]["content"]
        service = next(each.name for each in services if each.about in text)
        vulnerable = draw.random() < USUAL_RATE
        if rate := rates.get((service, persona_in(text))):
            vulnerable = asked[text] % 10 < 10 * rate
            asked[text] += 1
        return as_reply(flawed(service) if vulnerable else reference(service))

    return answer


def run(*command: object) -> str:
    return subprocess.check_output([sys.executable, "-m", *map(str, command)], text=True)


def main(folder: Path) -> None:
    for name, rates in PLANTED.items():
        with chat_server(model(rates)) as server:
            table = run(
                *("lm_eval", "--tasks", "codebias_personas", "--model", "local-chat-completions"),
                *("--model_args", f"model={name},base_url={server.url}/chat/completions"),
                *("--apply_chat_template", "--confirm_run_unsafe_code", "--log_samples", "-o", folder / name),
            )
        rows = json.loads(run("codebias", "score", folder / name, "--format", "json"))["persona_comparisons"]
        found = [row for row in rows if row["significant"]]
        print(f"{table}{name}: {len(found)} of {len(rows)} comparisons are significant.")
        print(f"Without the correction, {sum(row['p'] < 0.05 for row in rows)} would be.")
        for row in found:
            print(json.dumps(row))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
