"""`recallscope` with no subcommand opens the workbench."""

import click


@click.group(invoke_without_command=True, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="recallscope")
@click.option("--store", metavar="PATH", help="The store's folder or s3:// URI.")
@click.pass_context
def root(context: click.Context, store: str | None) -> None:
    """Chat with long-term memory, and see what that memory did."""
