"""The real Open WebUI and SillyTavern, each on a loopback port and pointed only at our own."""

import json
import os
import subprocess
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import pytest

from tests.support.browser import stop
from tests.support.ollama import free_port


def _named(variable):
    if not (path := os.environ.get(variable)):
        pytest.fail(f"{variable} does not name the client; see docs/architecture.md")
    return Path(path)


@contextmanager
def _serving(command, port, path, log, **options):
    url = f"http://127.0.0.1:{port}"
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **options)
    try:
        deadline = time.monotonic() + 420
        while True:
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()[-3000:]
            with suppress(httpx.TransportError):
                if httpx.get(url + path, trust_env=False, timeout=60).is_success:
                    break
            time.sleep(1)
        yield url
    finally:
        stop(process)


def open_webui(folder, proxy, embedder):
    """It sees the proxy on both protocols. `embedder` is a stand-in for its document search."""
    program, port = _named("RECALLSCOPE_TEST_OPEN_WEBUI"), free_port()
    off = "ANONYMIZED_TELEMETRY WEBUI_AUTH ENABLE_PERSISTENT_CONFIG ENABLE_COMMUNITY_SHARING"
    environment = {
        **os.environ,
        **dict.fromkeys(off.split(), "False"),
        **dict.fromkeys(("OFFLINE_MODE", "DO_NOT_TRACK", "SCARF_NO_ANALYTICS"), "true"),
        "DATA_DIR": str(folder),
        "WEBUI_SECRET_KEY": "only-for-this-test",
        "OLLAMA_BASE_URL": proxy,
        "OPENAI_API_BASE_URL": f"{proxy}/v1",
        "OPENAI_API_KEY": "unused",
        "RAG_EMBEDDING_ENGINE": "ollama",
        "RAG_EMBEDDING_MODEL": "stand-in",
        "RAG_OLLAMA_BASE_URL": embedder,
    }
    command = [program, "serve", "--host", "127.0.0.1", "--port", str(port)]
    return _serving(command, port, "/health", folder / "log", cwd=folder, env=environment)


def sillytavern(folder, proxy):
    """Its first page would call a public service, so the connection is set beforehand."""
    package, port = _named("RECALLSCOPE_TEST_SILLYTAVERN"), free_port()
    settings = json.loads((package / "default/content/settings.json").read_text(encoding="utf-8"))
    settings["main_api"] = "openai"
    settings["oai_settings"] |= {
        "chat_completion_source": "custom",
        "custom_url": f"{proxy}/v1",
        "custom_model": "scripted",
    }
    (folder / "default-user").mkdir()
    (folder / "default-user/settings.json").write_text(json.dumps(settings), encoding="utf-8")
    off = """EXTENSIONS_AUTOUPDATE EXTENSIONS_MODELS_AUTODOWNLOAD ENABLEDOWNLOADABLETOKENIZERS
        ENABLESERVERPLUGINSAUTOUPDATE WHITELISTDOCKERHOSTS"""
    environment = {**os.environ, **{f"SILLYTAVERN_{name}": "false" for name in off.split()}}
    command = ["node", "server.js", "--port", str(port), "--listen", "false"]
    command += ["--browserLaunchEnabled", "false", "--dataRoot", str(folder)]
    command += ["--configPath", str(folder / "config.yaml")]
    return _serving(command, port, "/", folder / "log", cwd=package, env=environment)
