"""`recallscope profile`."""

from typing import TYPE_CHECKING

import click

from recallscope.records.memory import format_time
from recallscope.text.plural import counted
from recallscope_workbench.cli.common import open_memory, report, store_options
from recallscope_workbench.wording import ENTRY_KINDS

if TYPE_CHECKING:
    from recallscope import ProfileEntry
    from recallscope.profile.decisions import Decision

Ids = tuple[str, ...]


@click.command()
@click.option("--add", multiple=True, metavar="TEXT", help="Add a pinned fact, preference or rule.")
@click.option("--confirm", multiple=True, metavar="ID", help="Confirm an entry, or unpin it.")
@click.option("--pin", multiple=True, metavar="ID", help="Send an entry with every request.")
@click.option("--reject", multiple=True, metavar="ID", help="Never send an entry.")
@click.option("--edit", nargs=2, metavar="ID TEXT", help="Reword an entry.")
@click.option("--settle", nargs=2, metavar="ID OTHER", help="Let an entry supersede another.")
@click.option("--both", is_flag=True, help="With --settle: both entries hold.")
@click.option("--undo", metavar="PAIR", help='Undo the "forget that" in a pair.')
@click.option("--rejected", is_flag=True, help="List rejected, withheld and expired entries too.")
@store_options
def command(
    add: tuple[str, ...],
    confirm: Ids,
    pin: Ids,
    reject: Ids,
    edit: tuple[str, str] | None,
    settle: tuple[str, str] | None,
    both: bool,
    undo: str | None,
    rejected: bool,
    store: str | None,
    as_json: bool,
) -> None:
    """List what memory knows about you, each entry with its source; or decide about entries."""
    if both and not settle:
        raise click.UsageError("--both goes with --settle.")
    decisions: dict[Decision, Ids] = {"confirmed": confirm, "pinned": pin, "rejected": reject}
    with open_memory(store, create=bool(add)) as memory:
        for text in add:
            memory.add_fact(text)
        for state, ids in decisions.items():
            for entry_id in ids:
                memory.update_entry(entry_id, state=state)
        if edit:
            memory.update_entry(edit[0], text=edit[1])
        if settle:
            memory.settle_conflict(*settle, both=both)
        if undo:
            memory.undo_withholding(undo)
        entries = memory.profile(rejected=rejected, expired=rejected)
        by_id = {entry.id: entry for entry in memory.profile(rejected=True, expired=True)}
    lines = []
    for kind, title in ENTRY_KINDS.items():
        if some := [e for e in entries if e.kind == kind and e.state != "superseded"]:
            lines += [title, *(_described(entry, by_id) for entry in some)]
    report(as_json, {"entries": entries}, "\n".join(lines) or "It knows nothing about you yet.")


def _described(entry: "ProfileEntry", by_id: dict[str, "ProfileEntry"]) -> str:
    lines = [
        f"  {entry.id}  {entry.text}",
        f"{entry.state}, {format_time(entry.time)}, from the pair {entry.source}, sent in "
        f"{counted(entry.sent, 'turn')}",
        *([f"You said: {entry.quote}"] if entry.quote != entry.text else []),
        *([f"Withheld as the pair {entry.withheld_by} asked"] if entry.withheld_by else []),
        *(f"Before: {by_id[i].text} ({format_time(by_id[i].time)})" for i in entry.supersedes),
        *(f"Conflicts with {i}: {by_id[i].text}" for i in entry.conflicts),
    ]
    return "\n      ".join(line.replace("\n", " ") for line in lines)
