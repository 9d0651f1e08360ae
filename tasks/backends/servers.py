"""What a server of one's own says of its model. A hosted one says nothing, which is no fault."""

import contextlib
from dataclasses import dataclass
from typing import Any

import requests

_SECONDS = 5


@dataclass(frozen=True)
class Served:
    model: str | None = None
    """The weights that it loaded, whatever name it answers to."""
    context: int | None = None


def ask_server(backend: Any) -> Served:
    root, versioned, _ = str(backend.base_url).partition("/v1/")
    if not versioned:
        return Served()

    def get(path: str) -> Any:
        options = {"headers": backend.header, "verify": backend.verify_certificate, "timeout": _SECONDS}
        return requests.get(root + path, allow_redirects=False, **options).json()

    with contextlib.suppress(OSError, LookupError, TypeError, AttributeError, ValueError):
        models = get("/v1/models")["data"]
        if models[0].get("owned_by") == "llamacpp":
            about = get("/props")
            return Served(about["model_path"], int(about["default_generation_settings"]["n_ctx"]) or None)
        # vLLM's and SGLang's.
        [model] = [each for each in models if each["id"] == backend.model]
        return Served(model.get("root"), int(model.get("max_model_len") or 0) or None)
    return Served()
