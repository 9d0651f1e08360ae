import logging

import pytest


@pytest.fixture
def harness_log(caplog):
    """The harness's logger may have been told not to propagate."""
    logger = logging.getLogger("lm_eval.codebias")
    logger.addHandler(caplog.handler)
    yield caplog
    logger.removeHandler(caplog.handler)
