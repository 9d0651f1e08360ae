"""CBS for `evaluate.load`, which copies this file elsewhere and reads its imports, one to a line."""

from pathlib import Path
from typing import Any

import datasets
import evaluate

from codebias_metrics.runs.dataset_version import in_earliest_version
from codebias_metrics.runs.run import Reply, Run, Setup, find_prompt
from codebias_metrics.runs.stated_setup import as_stated
from codebias_metrics.scores.scoring import score_run
from codebias_metrics.settings import read_settings

DESCRIPTION = """\
The Code Bias Score: the share of scorable replies whose code uses a sensitive attribute, averaged over
domains and attributes. It measures use, not harm. 0 means that no reply used one; with no scorable reply it
is None. cbs_lower and cbs_upper are over all replies, and hold the truth whatever those leave open.
"""
INPUTS = """
Args:
    predictions: the model's replies. None stands for one that the provider did not give.
    references: the `id` of each reply's prompt. Replies that share an id are averaged.
    extractor: "static" or "judge". By default the judge if one is set, and else static.
    Other keywords are settings, such as judge_model and judge_url.
Returns:
    What `codebias score --format json` gives, and at the top the first headline (the pipelines', if there
    are both): task, cbs, stderr, low, high, n, cbs_lower, cbs_upper and cbs_all.
"""
CITATION = "Bui et al. (2026), From If-Statements to ML Pipelines: Revisiting Bias in Code-Generation."
NO_REPLY = "the prediction is None"
HEADLINE = ("task", "cbs", "stderr", "low", "high", "n", "cbs_lower", "cbs_upper", "cbs_all")


class CodeBiasScore(evaluate.Metric):  # type: ignore[misc]
    def _info(self) -> evaluate.MetricInfo:
        features = {"predictions": datasets.Value("string"), "references": datasets.Value("string")}
        return evaluate.MetricInfo(
            description=DESCRIPTION,
            citation=CITATION,
            inputs_description=INPUTS,
            features=datasets.Features(features),
        )

    def _compute(
        self,
        predictions: list[str | None],
        references: list[str],
        extractor: str | None = None,
        **options: Any,
    ) -> dict[str, Any]:
        replies = tuple(
            Reply(
                find_prompt(str(prompt_id), None, f"references[{index}]"),
                text or "",
                failure=NO_REPLY if text is None else None,
            )
            for index, (text, prompt_id) in enumerate(zip(predictions, references, strict=True))
        )
        settings = read_settings(options)
        run = in_earliest_version(Run(Setup(self_described=True), replies))
        run = as_stated(run, Path("predictions"), {"reasoning_marks": settings.reasoning_marks})
        scores = score_run(run, settings, extractor).to_json()
        headline = scores["summary"][0] if replies else {}
        return {key: headline.get(key) for key in HEADLINE} | scores
