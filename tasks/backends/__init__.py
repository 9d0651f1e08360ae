"""An adapter for each family of the harness's backends, which makes it send and report what was asked."""

from codebias_metrics.settings import Settings

from ..invocation import Invocation
from .adapter import Adapter
from .api import ApiAdapter

# By the name of the backend's class, since importing the classes would need every engine.
_ADAPTERS: dict[str, type[Adapter]] = {"TemplateAPI": ApiAdapter}


def adapter_for(invocation: Invocation, settings: Settings) -> Adapter:
    names = (kind.__name__ for kind in type(invocation.backend).__mro__)
    return next((_ADAPTERS[name] for name in names if name in _ADAPTERS), Adapter)(invocation, settings)
