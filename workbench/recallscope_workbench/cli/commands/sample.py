"""`recallscope sample`"""

import click

from recallscope.paths import default_store
from recallscope_workbench.cli.common import (
    open_memory,
    progress_bar,
    report,
    store_options,
    store_path,
)


@click.command()
@store_options
def command(store: str | None, as_json: bool) -> None:
    """Load a fictional, scripted history to explore.

    It needs no chat model. Unless --store names an empty store, it goes into a store of its own,
    called "sample", beside the default one.
    """
    from recallscope_workbench.sample import load_sample
    from recallscope_workbench.workspace import SAMPLE, place_of

    if store is None and store_path(store) == str(default_store()):
        store = place_of(SAMPLE)
    with open_memory(store, create=True) as memory, progress_bar() as progress:
        added = load_sample(memory, progress)
    done = f"Added {added} scripted pairs." if added else "The sample is already there."
    text = f'{done} To look at it, run: recallscope --store "{memory.path}"'
    report(as_json, {"added": added, "store": memory.path}, text)
