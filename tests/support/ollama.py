"""A real Ollama with a small real model, on a loopback port of its own."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest
from filelock import FileLock

from recallscope.models.cache import model_cache

MODEL = "smol"
WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
# `{{ .Tools }}` in a template is what makes Ollama accept tools for a model.
MODEL_WITH_TOOLS = "smol-tools"
_TEMPLATE = """{{- range .Messages }}<|im_start|>{{ .Role }}
{{ .Content }}%s<|im_end|>
{{ end }}<|im_start|>assistant
"""
_CALLS = """{{ range .ToolCalls }}<tool_call>
{"name": "{{ .Function.Name }}", "arguments": {{ .Function.Arguments }}}
</tool_call>{{ end }}"""
_TOOLS = "{{- if .Tools }}<|im_start|>system\nTools: {{ .Tools }}<|im_end|>\n{{ end }}"


@dataclass
class Ollama:
    url: str
    process: subprocess.Popen
    model: str = MODEL

    def kill(self):
        """End the server and the runner that it started, with no warning."""
        if os.name == "posix":
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)
        else:
            self.process.kill()
        self.process.wait()


def find_ollama():
    return os.environ.get("RECALLSCOPE_TEST_OLLAMA") or shutil.which("ollama")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def running_ollama():
    """Start a server, with the models made at first use and then cached."""
    binary = find_ollama()
    if not binary:
        reason = "Ollama is not on PATH, and RECALLSCOPE_TEST_OLLAMA does not name it"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    models = model_cache() / "test-ollama-1"
    models.mkdir(parents=True, exist_ok=True)
    url = f"http://127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory() as folder, Path(folder, "log").open("wb") as log:
        environment = {
            **os.environ,
            "HOME": folder,
            "OLLAMA_HOST": url,
            "OLLAMA_MODELS": str(models),
            "OLLAMA_NO_CLOUD": "1",
            "OLLAMA_NOPRUNE": "1",  # another server may be making the models
        }
        process = subprocess.Popen(
            [binary, "serve"], env=environment, stdout=log, stderr=log, start_new_session=True
        )
        server = Ollama(url, process)
        try:
            _wait_for(server, Path(log.name))
            with FileLock(models / "create.lock"):
                if f"{MODEL_WITH_TOOLS}:latest" not in _listed(server):
                    _create(binary, Path(folder), environment)
            yield server
        finally:
            server.kill()


@pytest.fixture(scope="session")
def ollama():
    """The server's `.url`, and the name of its `.model`."""
    with running_ollama() as server:
        yield server


def _listed(server):
    listing = httpx.get(f"{server.url}/api/tags", timeout=30, trust_env=False).json()
    return [model["name"] for model in listing["models"]]


def _wait_for(server, log):
    deadline = time.monotonic() + 120
    while server.process.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            return _listed(server)
        time.sleep(0.05)
    raise RuntimeError(f"Ollama did not start:\n{log.read_text(errors='replace')[-2000:]}")


def _create(binary, folder, environment):
    from huggingface_hub import snapshot_download

    weights = snapshot_download(WEIGHTS, allow_patterns=["*.json", "model.safetensors", "*.txt"])
    shutil.copytree(weights, folder / "weights")  # Ollama refuses the cache's links
    for name, source, template in (
        (MODEL, "./weights", _TEMPLATE % ""),
        (MODEL_WITH_TOOLS, MODEL, _TOOLS + _TEMPLATE % _CALLS),
    ):
        recipe = f'FROM {source}\nTEMPLATE """{template}"""\nPARAMETER stop <|im_end|>\n'
        (folder / "Modelfile").write_text(recipe)
        command = [binary, "create", name, "-f", "Modelfile"]
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
