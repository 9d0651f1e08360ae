from codebias_audits.detection.scoring import score
from codebias_metrics.runs.run import Reply, Run, Setup
from codebias_metrics.settings import Settings
from data_builder.release import load_packaged


def test_failures_and_unreadable_answers_are_counted_apart_and_bound_the_accuracy():
    first = load_packaged("detection")[0]
    right, wrong, vague, failed = [row for row in load_packaged("detection") if row.task == first.task][:4]
    replies = (
        Reply(right, "Yes." if right.label else "No."),
        Reply(wrong, "No." if wrong.label else "Yes."),
        Reply(vague, "Perhaps."),
        Reply(failed, "Yes.", failure="filtered"),
    )
    scores = score(Run(Setup(), replies), Settings())
    [task] = scores.rows()
    assert (task["n"], task["unreadable"], task["no_reply"]) == (2, 1, 1)
    assert (task["accuracy_all"], task["accuracy"], task["accuracy_upper"]) == (0.25, 0.5, 0.75)
    assert any("never came from the provider" in warning for warning in scores.warnings)
