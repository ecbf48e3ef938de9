"""`recallscope serve`."""

import os
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from recallscope.paths import stores_folder
from recallscope_workbench.cli.common import model_options, open_memory, report, store_options

if TYPE_CHECKING:
    from recallscope_workbench.proxy.stores import Separate


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=11435,
    show_default=True,
    help="Where the proxy listens; 0 takes any free port.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    show_default=True,
    help="Beyond this machine, RECALLSCOPE_TOKEN must be set; clients give it as their API key.",
)
@click.option(
    "--separate",
    type=click.Choice(["user", "persona"]),
    help="Keep a store for each user, or for each character. Ids come from the client, and are no "
    "log-in.",
)
@model_options
@store_options
def command(
    port: int,
    host: str,
    separate: "Separate | None",
    store: str | None,
    as_json: bool,
    **model: str | None,
) -> None:
    """Give memory to any client of OpenAI's or Ollama's chat protocol."""
    import uvicorn

    from recallscope_workbench.guard import Guard
    from recallscope_workbench.launch.server import listen
    from recallscope_workbench.proxy.app import create_app
    from recallscope_workbench.proxy.stores import Stores

    guard = Guard(host, os.environ.get("RECALLSCOPE_TOKEN"))
    with (
        listen(host, port) as listener,
        open_memory(store, create=True, background=True, **model) as memory,
        closing(Stores(memory, separate)) as stores,
    ):
        where = f"a store for each {separate}, in {stores_folder()}" if separate else memory.path
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        report(
            as_json,
            {"ollama": url, "openai": f"{url}/v1", "store": memory.path},
            f"Give your client {url} as its Ollama server, or {url}/v1 as its OpenAI one.\n"
            f"Turns are remembered in {where} (Ctrl+C stops the proxy).",
        )
        config = uvicorn.Config(
            create_app(stores, guard),
            log_level="warning",
            access_log=False,
            ws="none",
            timeout_graceful_shutdown=2,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])
