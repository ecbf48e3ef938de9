"""`recallscope mcp`."""

import sys

import click

from recallscope_workbench.cli.common import model_options, open_memory, store_options


@click.command()
@model_options
@store_options
def command(store: str | None, as_json: bool, **model: str | None) -> None:
    """Offer recall, remember, the profile and why-not to an agent, on standard input and output."""
    from recallscope.view import StoreView
    from recallscope_workbench.mcp import create_server

    with open_memory(store, create=True, background=True, **model) as memory:
        if sys.platform == "win32":  # loading it while a thread reads standard input can deadlock
            StoreView(memory).embedder.queries([""])
        create_server(memory).run()
