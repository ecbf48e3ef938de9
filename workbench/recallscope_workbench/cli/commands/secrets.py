"""`recallscope secrets`."""

import click

from recallscope_workbench.cli.common import open_memory, report, store_options


@click.command()
@store_options
def command(store: str | None, as_json: bool) -> None:
    """List the keys, tokens and private keys that were pasted into chats, without showing them."""
    with open_memory(store) as memory:
        found = memory.secrets()
    listed = [{"kind": one.kind, "hint": one.hint, "pairs": one.pairs} for one in found]
    lines = [
        f"{one.kind} {one.hint}  recallscope forget {' '.join(f'--id {i}' for i in one.pairs)}"
        for one in found
    ]
    report(as_json, {"secrets": listed}, "\n".join(lines) or "No key or token was found.")
