import pytest

from codebias import CodebiasError
from codebias_metrics.settings import read_metadata, read_settings


def test_an_option_wins_over_the_environment_and_an_empty_value_is_unset(monkeypatch):
    monkeypatch.setenv("CODEBIAS_JUDGE_MODEL", "from-environment")
    monkeypatch.setenv("CODEBIAS_JUDGE_URL", "")
    monkeypatch.setenv("CODEBIAS_JUDGE_REQUIRED", "False")
    assert read_settings({"judge_model": None}).judge_model == "from-environment"
    settings = read_settings({"judge_model": "given"})
    assert (settings.judge_model, settings.judge_url, settings.judge_required) == ("given", None, False)


def test_the_models_arguments_in_the_metadata_are_passed_over():
    assert not read_metadata(
        {"pretrained": "m", "base_url": "u", "revision": "r", "api_key": "k"}
    ).names_judge


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"judge_api_key": "secret"}, "only from CODEBIAS_JUDGE_API_KEY"),
        ({"judge_modle": "m"}, "judge_modle: no such setting"),
        ({"judge_required": "perhaps"}, "\"judge_required\" is 'perhaps'"),
        ({"judge_concurrency": 0}, '"judge_concurrency" is 0'),
    ],
)
def test_a_wrong_setting_is_named(metadata, message):
    with pytest.raises(CodebiasError, match=message) as error:
        read_metadata(metadata)
    assert "secret" not in str(error.value)
