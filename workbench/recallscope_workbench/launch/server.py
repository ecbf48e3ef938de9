"""Starting the workbench with its own theme and privacy settings, from any directory."""

import os
import socket
import tomllib
import webbrowser
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from typing import Any

import click

from recallscope.errors import InputError
from recallscope.permissions import write_private
from recallscope_workbench import workspace
from recallscope_workbench.guard import Guard
from recallscope_workbench.launch.sign_in import SignIn
from recallscope_workbench.peer import can_tell_accounts

PACKAGE = Path(__file__).parents[1]
USUAL_PORTS = range(8501, 8521)


def serve(
    space: workspace.Workspace, *, host: str, port: int | None, token: str | None, browse: bool
) -> None:
    """Run the workbench until it is interrupted."""
    guard = Guard(host, token)
    with listen(host, port) as listener:
        try:
            space.open(space.store)  # report a broken store in the terminal, not the browser
            workspace.use(space)
            _run(listener, guard, browse)
        finally:
            space.close()


def listen(host: str, port: int | None) -> socket.socket:
    """A socket on `port`; by default on the first usual port that is free, or else on any."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if port is None:
        for usual in USUAL_PORTS:
            with suppress(OSError):
                return _without_delay(socket.create_server((host, usual), family=family))
    try:
        return _without_delay(socket.create_server((host, port or 0), family=family))
    except OSError as error:
        code = error.errno or 0
        cause = os.strerror(code) if code > 0 else "the address is unknown"
        raise InputError(
            f"Recallscope cannot listen on {host}, port {port or 'any'}: {cause.lower()}; "
            "choose another with --host or --port."
        ) from error


def streamlit_options() -> dict[str, Any]:
    """`.streamlit/config.toml` by dotted name: the wheel's copy, or else the repository's."""
    files = (folder / ".streamlit" / "config.toml" for folder in (PACKAGE, PACKAGE.parents[1]))
    file = next(file for file in files if file.exists())
    return dict(_flattened(tomllib.loads(file.read_text(encoding="utf-8"))))


def _without_delay(listener: socket.socket) -> socket.socket:
    """Connections inherit this. Without it, Nagle's algorithm holds each redraw for 40 ms."""
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _run(listener: socket.socket, guard: Guard, browse: bool) -> None:
    import streamlit as st
    import uvicorn
    from streamlit.web.bootstrap import load_config_options

    host, port = guard.host, listener.getsockname()[1]
    app = st.App(PACKAGE / "app.py")
    load_config_options(
        {
            **streamlit_options(),
            "server.address": host,
            "server.port": port,
            "server.headless": True,
            "server.allowedHosts": ["*"],  # the guard decides
        }
    )
    name = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    url = f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}"
    config = uvicorn.Config(
        SignIn(app, guard, port),
        log_level="warning",
        access_log=False,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=2,
    )
    with_token = f"{url}/?token={guard.generated}"
    needs_token = not (guard.token or can_tell_accounts(listener))
    click.echo(f"Recallscope is at {with_token if needs_token else url} (Ctrl+C stops it)")
    if not (guard.token or needs_token):
        click.echo(f"A browser that runs under another account needs {with_token}")
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        if browse:
            target = stack.enter_context(_redirect_file(with_token)) if needs_token else url
            Thread(target=webbrowser.open, args=(target,), daemon=True).start()
        uvicorn.Server(config).run([listener])


@contextmanager
def _redirect_file(url: str) -> Iterator[str]:
    """A private page that leads to `url`. Other accounts can read a browser's command line."""
    with TemporaryDirectory(prefix="recallscope-", ignore_cleanup_errors=True) as folder:
        page = Path(folder) / "open.html"
        write_private(page, f'<meta http-equiv="refresh" content="0; url={url}">'.encode())
        yield page.as_uri()


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value
