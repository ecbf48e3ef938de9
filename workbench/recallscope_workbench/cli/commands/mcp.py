"""`recallscope mcp`."""

import json
import os
import sys
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path
from threading import Lock, Timer
from typing import TYPE_CHECKING

import click

from recallscope.errors import RecallscopeError
from recallscope_workbench.cli.common import model_options, store_options, store_path

if TYPE_CHECKING:
    from recallscope import Memory

# An MCP host passes on few variables, so its entry lists these. API keys must not be printed.
_ENVIRONMENT = (
    *("RECALLSCOPE_HOME", "OLLAMA_HOST", "OPENAI_BASE_URL", "XDG_CACHE_HOME", "PYTHONPATH"),
    *("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_HUB_DISABLE_XET", "HF_ENDPOINT"),
    *("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"),
)
_HANDSHAKE_SECONDS = 1.0  # the store and models load after this, so the handshake is quick


@click.command()
@model_options
@store_options
@click.option(
    "--print-config", is_flag=True, help="Print an entry for a host's settings, and stop."
)
def command(store: str | None, as_json: bool, print_config: bool, **model: str | None) -> None:
    """Offer memory to an agent as tools, on standard input and output."""
    path = store_path(store)
    if print_config:
        click.echo(json.dumps({"mcpServers": {"recallscope": _entry(path, model)}}, indent=2))
    else:
        _serve(path, model)


def _entry(path: str, model: dict[str, str | None]) -> dict[str, object]:
    path = path if "://" in path else str(Path(path).expanduser().resolve())
    options = [word for name, value in model.items() if value for word in (f"--{name}", value)]
    return {
        "command": sys.executable,
        "args": ["-m", "recallscope_workbench", "mcp", "--store", path, *options],
        "env": {name: os.environ[name] for name in _ENVIRONMENT if os.environ.get(name)},
    }


def _serve(path: str, model: dict[str, str | None]) -> None:
    from recallscope_workbench.mcp import create_server

    lock, stack = Lock(), ExitStack()

    @cache
    def open_once() -> "Memory":
        from recallscope import Memory

        return stack.enter_context(Memory.open(path, **model))  # type: ignore[arg-type]

    def opened() -> "Memory":
        with lock:
            return open_once()

    def warm() -> None:
        with suppress(RecallscopeError):  # the first call of a tool reports it
            opened().recall("What did we talk about?")

    warming = Timer(_HANDSHAKE_SECONDS, warm)
    if sys.platform == "win32":  # loading while a thread reads standard input can deadlock there
        warm()
    with stack:
        warming.start()
        try:
            create_server(opened).run()
        finally:
            warming.cancel()
            warming.join()
