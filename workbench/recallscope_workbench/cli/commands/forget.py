"""`recallscope forget`."""

import sys
from typing import TYPE_CHECKING, Any

import click

from recallscope.text.plural import counted
from recallscope_workbench import forget_text
from recallscope_workbench.cli.common import (
    model_options,
    open_memory,
    plain,
    progress_bar,
    report,
    store_options,
)
from recallscope_workbench.wording import shorten

if TYPE_CHECKING:
    from recallscope import ForgetPlan, Touch

_SHOWN = 20


@click.command()
@click.argument("text", required=False)
@click.option(
    "--id", "ids", multiple=True, metavar="ID", help="A memory to forget. May be repeated."
)
@click.option("--conversation", metavar="ID", help="A whole conversation to forget.")
@click.option(
    "--echoes", is_flag=True, help="Erase whole every later pair whose reply may repeat it."
)
@click.option("--anywhere", is_flag=True, help="Also match inside other words, and common words.")
@click.option("--keep", multiple=True, metavar="ID", help="Spare this record. May be repeated.")
@click.option(
    "--drop-fingerprints", is_flag=True, help="Let a repeated import bring the pairs back."
)
@click.option("--yes", is_flag=True, help="Do not ask. Without it, a preview comes first.")
@model_options
@store_options
def command(
    text: str | None,
    conversation: str | None,
    drop_fingerprints: bool,
    yes: bool,
    store: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Erase for good all that holds the words of TEXT, whatever their case, accents or markup."""
    if text is not None and conversation is not None:
        raise click.UsageError("TEXT is erased in every conversation; give it or --conversation.")
    target = {name: options.pop(name) for name in ("ids", "echoes", "anywhere", "keep")}
    with open_memory(store, **options) as memory:
        plan = memory.forget_plan(
            text, conversation=conversation, keep_fingerprints=not drop_fingerprints, **target
        )
        if not (yes or plan.empty):
            click.echo(plain(_preview(plan)), err=True)
            if not sys.stdin.isatty():
                raise click.ClickException("Nothing was forgotten; add --yes to erase this.")
            click.confirm("Erase this for good?", abort=True, err=True)
        with progress_bar() as progress:
            plan = memory.forget(plan, progress=progress)
    left = [pair.id for pair in forget_text.echoes_left(plan)]
    value = {
        "forgotten": len(plan.pairs) + plan.versions,
        "summaries": len(plan.summaries),
        "traces": len(plan.traces),
        "checks": len(plan.checks),
        "echoes": left,
        "edited": [summary.id for summary in plan.edited],
        "inside_words": [pair.id for pair in plan.inside_words],
        "common_words": [pair.id for pair in plan.common_words],
        "redacted": [pair.id for pair in plan.redacted],
    }
    done = (
        "Nothing in the store holds that."
        if plan.empty
        else f"Forgotten: this {forget_text.effect(plan)}."
    )
    lines = [done, *forget_text.warnings(plan)]
    if plan.inside_words:
        lines.append(
            f"It stays inside other words in {counted(len(plan.inside_words), 'pair')}; to erase "
            "those too, add --anywhere."
        )
    if plan.common_words:
        lines.append(
            f"It stays as a common word in {counted(len(plan.common_words), 'pair')}; to erase "
            "one of those, give its --id."
        )
    if left:
        again = " ".join(f"--id {pair_id}" for pair_id in left)
        lines.append(
            f"Later replies that may repeat it remain; to erase them: recallscope forget {again}"
        )
    report(as_json, value, "\n".join(lines))


def _preview(plan: "ForgetPlan") -> str:
    lines = [f"This {forget_text.effect(plan)}.", *forget_text.warnings(plan)]
    for title, touches in forget_text.groups(plan).items():
        lines.append(f"{title} ({len(touches):,})")
        lines += map(_line, [one for one in touches if one.can_keep or one.fate == "left"][:_SHOWN])
    lines += (f"Your summary will read: {summary.text}" for summary in plan.edited)
    after = forget_text.afterwards(plan)
    lines += (f"A reply will read: {after[pair.id]}" for pair in plan.redacted[:_SHOWN])
    echoes = forget_text.echoes_left(plan)[:_SHOWN]
    lines += (f"May repeat it, and is left: {shorten(pair.reply, 110)}" for pair in echoes)
    return "\n".join(lines)


def _line(touch: "Touch") -> str:
    text = touch.text
    for start, end in reversed(touch.matches):
        text = f"{text[:start]}«{text[start:end]}»{text[end:]}"
    return f"  {touch.id}  {' '.join(text.split())[:320]}"
