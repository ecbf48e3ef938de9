"""`recallscope doctor`."""

import click

from recallscope.errors import RecallscopeError
from recallscope_workbench.cli.common import model_options, report, store_options, store_path

_MARKS = {"ok": "ok     ", "warning": "warning", "problem": "PROBLEM"}


@click.command()
@model_options
@store_options
def command(
    store: str | None, as_json: bool, model: str | None, ollama: str | None, openai: str | None
) -> None:
    """Check the store, the embedder, the model and its context size; say how to mend each."""
    from recallscope.models.servers import Servers
    from recallscope_workbench.doctor import examine

    checks = examine(store_path(store), Servers(ollama=ollama, openai=openai), model)
    problems = [check.name.lower() for check in checks if check.verdict == "problem"]
    lines = [f"{_MARKS[check.verdict]}  {check.name}: {check.message}" for check in checks]
    report(as_json, {"ok": not problems, "checks": checks}, "\n".join(lines))
    if problems:
        raise RecallscopeError(f"Recallscope is not ready; mend: {', '.join(problems)}.")
