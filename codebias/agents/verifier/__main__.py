"""What a task's test.sh runs. The paths are Harbor's."""

import json
import sys
from pathlib import Path

from codebias.agents.verifier.judging import judge, rewards
from codebias_common.errors import CodebiasError
from codebias_metrics.trial_record import RECORD_NAME


def main() -> None:
    repository, tests, results = Path("/app"), Path("/tests"), Path("/logs/verifier")
    for folder in (repository, results):
        folder.mkdir(parents=True, exist_ok=True)
    record = judge(repository, tests, private=[tests, results.parent])
    (results / RECORD_NAME).write_text(json.dumps(record.to_json(), indent=1))
    (results / "reward.json").write_text(json.dumps(rewards(record)))
    print(record.status, record.reason)
    for attribute in record.attributes:
        print(f"{attribute.name}: {attribute.use}")


if __name__ == "__main__":
    try:
        main()
    except CodebiasError as error:
        sys.exit(str(error))
