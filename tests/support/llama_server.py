"""A real OpenAI-compatible server: llama.cpp with a very small chat model."""

import contextlib
import http.client
import os
import shutil
import socket
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOOLS = Path(__file__).resolve().parents[2] / ".tools"
WEIGHTS = TOOLS / "models" / "SmolLM2-135M-Instruct-Q8_0.gguf"
HOST = "127.0.0.1"
CONTEXT_TOKENS = 4096
START_SECONDS = 120


@dataclass(frozen=True)
class LlamaServer:
    url: str
    model: str = MODEL


@contextlib.contextmanager
def llama_server(*, api_key=None):
    """Run llama-server on loopback. The first use downloads and converts the model."""
    command = [_program(), "--model", _weights(), "--alias", MODEL, "--ctx-size", str(CONTEXT_TOKENS)]
    port = _free_port()
    command += ["--host", HOST, "--port", str(port), "--threads", "1", "--offline"]
    if api_key:
        command += ["--api-key", api_key]
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            if not _becomes_healthy(process, port):
                log.seek(0)
                raise RuntimeError(f"llama-server did not start. Its log ends:\n{log.read()[-2000:]}")
            yield LlamaServer(f"http://{HOST}:{port}/v1")
        finally:
            process.kill()


def _program():
    if chosen := os.environ.get("LLAMA_SERVER"):
        if found := shutil.which(chosen):
            return found
        raise RuntimeError(f"LLAMA_SERVER is {chosen}, which is not a program.")
    if found := shutil.which(TOOLS / "llama" / "bin" / "llama-server") or shutil.which("llama-server"):
        return found
    raise RuntimeError(
        "llama-server is missing. Install it with `micromamba create -p .tools/llama -c conda-forge "
        "llama.cpp`, or set LLAMA_SERVER to its path."
    )


def _weights():
    if not WEIGHTS.exists():
        from huggingface_hub import snapshot_download

        from tests.support.gguf_conversion import convert

        checkpoint = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
        WEIGHTS.parent.mkdir(parents=True, exist_ok=True)
        # An interrupted conversion must not pass for a finished one.
        with tempfile.TemporaryDirectory(dir=WEIGHTS.parent) as folder:
            draft = Path(folder, WEIGHTS.name)
            convert(checkpoint, draft)
            draft.replace(WEIGHTS)
    return WEIGHTS


def _free_port():
    with socket.create_server((HOST, 0)) as probe:
        return probe.getsockname()[1]


def _becomes_healthy(process, port):
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        connection = http.client.HTTPConnection(HOST, port, timeout=5)
        with contextlib.closing(connection), contextlib.suppress(OSError, http.client.HTTPException):
            connection.request("GET", "/health")
            if connection.getresponse().status == http.HTTPStatus.OK:
                return True
        time.sleep(0.1)
    return False
