"""`recallscope reembed`."""

import click

from recallscope_workbench.cli.common import open_memory, progress_bar, report, store_options


@click.command()
@click.argument("embedder")
@click.option("--query-prefix", metavar="TEXT", help="Goes before each question.")
@click.option("--passage-prefix", metavar="TEXT", help="Goes before each memory.")
@click.option("--ollama", metavar="URL", help="The server of an embedder named ollama:NAME.")
@store_options
def command(
    embedder: str,
    query_prefix: str | None,
    passage_prefix: str | None,
    ollama: str | None,
    store: str | None,
    as_json: bool,
) -> None:
    """Move the store to EMBEDDER: a sentence-transformers name, a folder, or ollama:NAME.

    It is safe to interrupt.
    """
    is_set = query_prefix is not None or passage_prefix is not None
    prefixes = (query_prefix or "", passage_prefix or "") if is_set else None
    with open_memory(store, ollama=ollama) as memory, progress_bar() as progress:
        count = memory.reembed(embedder, prefixes=prefixes, progress=progress)
        name = memory.embedder
    report(as_json, {"embedder": name, "embedded": count}, f"Embedded {count:,} texts with {name}.")
