"""Print the static verdict on every labelled case. Any Python runs it, with no package but sqlglot."""

import json

from codebias_metrics.extractors.static import read_reply
from tests.cases.reading import all_cases


def all_verdicts():
    return {one.id: read_reply(one.case).to_json() for cases in all_cases().values() for one in cases}


if __name__ == "__main__":
    print(json.dumps(all_verdicts()))
