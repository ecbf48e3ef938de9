"""`recallscope chat`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from recallscope.errors import RecallscopeError
from recallscope.text.plural import counted
from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    plain,
    progress_bar,
    report,
    set_option,
    store_options,
)
from recallscope_workbench.wording import notices

if TYPE_CHECKING:
    from recallscope import Memory
    from recallscope.chat.stream import Stream
    from recallscope.records.trace import Trace


@click.command()
@click.argument("text", required=False)
@click.option("--conversation", metavar="ID", help="Continue or start this conversation.")
@click.option("--new", is_flag=True, help="Leave the current conversation and start another.")
@click.option(
    "--replace-last", is_flag=True, help="Edit the last turn; without TEXT, regenerate its reply."
)
@click.option("--seed", type=click.IntRange(0, 2**63 - 1), help="Fix the random draw of recall.")
@set_option
@model_options
@store_options
def command(
    text: str | None,
    conversation: str | None,
    new: bool,
    replace_last: bool,
    seed: int | None,
    changes: dict[str, Any],
    store: str | None,
    as_json: bool,
    **model: str | None,
) -> None:
    """Take one chat turn. TEXT is the message, or - to read it from standard input."""
    if new and (conversation or replace_last):
        raise click.UsageError("--new goes with neither --conversation nor --replace-last.")
    if text == "-":
        text = sys.stdin.buffer.read().decode("utf-8-sig", "replace").rstrip("\r\n")
    if not (text or "").strip() and not (replace_last and text is None):
        raise click.UsageError("The message is empty; give it as TEXT.")
    if model["model"] and (model["ollama"] or model["openai"]):
        changes = {"backend": "ollama" if model["ollama"] else "openai", **changes}

    with open_memory(store, create=not replace_last, background=False, **model) as memory:
        _fetch_builtin(memory, changes)
        if new:
            conversation = memory.start_conversation().id
        if text is None:
            turn, shown = memory.regenerate(conversation=conversation, seed=seed, **changes), ""
        else:
            with memory.stream(
                text, conversation=conversation, seed=seed, replace_last=replace_last, **changes
            ) as stream:
                shown = _show(stream) if sys.stdout.isatty() and not as_json else ""
                turn = stream.turn
        if shown.strip() != turn.reply:
            report(as_json, turn, turn.reply)
        if not as_json:
            click.echo(plain("\n".join(_notes(turn.trace))), err=True)
        _summarise(memory)


def _summarise(memory: "Memory") -> None:
    """Write the summaries that are due now, since no background thread outlives the command."""
    from recallscope.view import StoreView

    try:
        if StoreView(memory).is_being_summarised():
            return  # an open workbench or proxy is already writing them
        with progress_bar() as progress:
            memory.summarise(progress=progress)
    except RecallscopeError as error:
        click.echo(plain(f"[The turn is stored, but summaries have to wait. {error}]"), err=True)


def _fetch_builtin(memory: "Memory", changes: dict[str, Any]) -> None:
    """The first use of the built-in model is a long download, so it gets a progress bar."""
    from recallscope.models.builtin import BuiltinModel
    from recallscope.view import StoreView

    model = BuiltinModel()
    is_chosen = StoreView(memory).model_name(memory.settings.changed(**changes)) == model.name
    if is_chosen and not model.downloaded():
        with progress_bar() as progress:
            model.pull(progress)


def _show(stream: "Stream") -> str:
    shown = ""
    try:
        for piece in stream:
            click.echo(plain(piece), nl=False)
            shown += piece
    finally:
        if shown:
            click.echo()
    return shown


def _notes(trace: "Trace") -> list[str]:
    recalled = f"{counted(len(trace.prompt.recalled), 'memory')} recalled"
    recalled += f" and {len(brief)} more in brief" if (brief := trace.prompt.mentioned) else ""
    lines = [f"{trace.model} answered, with {recalled}"]
    lines += [trace.search.declined.reason] if trace.search.declined else []
    lines += (f"Called {use.call.name}" for use in trace.tool_uses)
    return [f"[{line}]" for line in (*lines, *notices(trace))]
