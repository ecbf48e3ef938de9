"""`recallscope serve`."""

import os
from contextlib import closing, suppress
from typing import TYPE_CHECKING

import click

from recallscope.paths import proxy_token_file, stores_folder
from recallscope.permissions import make_private_folder, write_private
from recallscope_workbench.cli.common import model_options, open_memory, report, store_options

if TYPE_CHECKING:
    from recallscope_workbench.proxy.stores import Separate

_PLACES = {
    None: "Turns are remembered in {own}. Further users get stores of their own in {folder}.",
    "user": "Turns are remembered in a store for each user, in {folder}.",
    "persona": "Turns are remembered in a store for each character and user, in {folder}.",
    "none": "All users share the store {own}.",
}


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
    type=click.Choice(["user", "persona", "none"]),
    help="By default, each user id has its own memory. `user` also refuses requests without an "
    "id, `persona` also keeps characters apart, and `none` shares one store among all.",
)
@click.option(
    "--owner",
    metavar="ID",
    help="Give the proxy's own store to this user id from now on; '' means requests without one.",
)
@model_options
@store_options
def command(
    port: int,
    host: str,
    separate: "Separate | None",
    owner: str | None,
    store: str | None,
    as_json: bool,
    **model: str | None,
) -> None:
    """Give memory to any client of OpenAI's or Ollama's chat protocol."""
    import uvicorn

    from recallscope_workbench.guard import Guard
    from recallscope_workbench.launch.server import listen
    from recallscope_workbench.peer import can_tell_accounts
    from recallscope_workbench.proxy.app import create_app
    from recallscope_workbench.proxy.owner import save_state
    from recallscope_workbench.proxy.stores import Stores

    if owner is not None and separate in ("persona", "none"):
        raise click.UsageError(f"With --separate {separate}, --owner has no effect.")
    token = os.environ.get("RECALLSCOPE_TOKEN")
    guard = Guard(host, token, token or _saved_token())
    with (
        listen(host, port) as listener,
        open_memory(store, create=True, background=True, **model) as memory,
        closing(Stores(memory, separate)) as stores,
    ):
        if owner is not None:
            save_state(memory, owner)
        url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        if not (token or can_tell_accounts(listener)):
            url += f"/token/{guard.generated}"
        generated = None if token else guard.generated
        lines = [
            f"Give your client {url} as its Ollama server, or {url}/v1 as its OpenAI one.",
            generated and f"A client that runs under another account needs the API key {generated}",
            _PLACES[separate].format(own=memory.path, folder=stores_folder()),
            "Ctrl+C stops the proxy.",
        ]
        report(
            as_json,
            {"ollama": url, "openai": f"{url}/v1", "store": memory.path, "token": generated},
            "\n".join(filter(None, lines)),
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


def _saved_token() -> str:
    """The same token at every start, since clients keep it in their settings."""
    from recallscope_workbench.guard import new_token

    file = proxy_token_file()
    with suppress(OSError, ValueError):
        if saved := file.read_text(encoding="ascii").strip():
            return saved
    token = new_token()
    try:
        make_private_folder(file.parent)
        write_private(file, token.encode())
    except OSError as error:
        click.echo(f"The token is for this run only: {file}: {error.strerror}.", err=True)
    return token
