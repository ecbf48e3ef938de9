"""`recallscope` with no subcommand opens the workbench."""

import os

import click

from recallscope_workbench.cli.common import model_options, store_option, store_path


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recallscope")
@store_option
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    metavar="N",
    help="The workbench's port. By default, the first free one from 8501.",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Where the workbench listens. Beyond this machine, RECALLSCOPE_TOKEN must be set.",
)
@click.option("--headless", is_flag=True, help="Do not open a browser.")
@model_options
@click.pass_context
def root(
    context: click.Context,
    store: str | None,
    port: int | None,
    host: str,
    headless: bool,
    model: str | None,
    ollama: str | None,
    openai: str | None,
) -> None:
    """Chat with long-term memory, and see what that memory did.

    With no command, this opens the workbench in your browser.
    """
    if context.invoked_subcommand:
        for name in ("port", "host", "headless", "model", "ollama", "openai"):
            if context.get_parameter_source(name) is click.core.ParameterSource.COMMANDLINE:
                raise click.UsageError(
                    f"Before a command, --{name} has no effect; if {context.invoked_subcommand} "
                    "takes it, put it after."
                )
        return
    from recallscope_workbench.launch.server import serve
    from recallscope_workbench.workspace import Workspace

    space = Workspace(store=store_path(store), model=model, ollama=ollama, openai=openai)
    token = os.environ.get("RECALLSCOPE_TOKEN")
    serve(space, host=host, port=port, token=token, browse=not headless)
