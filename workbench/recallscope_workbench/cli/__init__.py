"""The `recallscope` command. Each file in `commands/` is a subcommand of its name."""

import pkgutil
import sys
from importlib import import_module

import click

from recallscope.errors import RecallscopeError
from recallscope_workbench.cli import commands
from recallscope_workbench.cli.common import plain
from recallscope_workbench.cli.root import root


def build() -> click.Group:
    """The command with all its subcommands."""
    for module in pkgutil.iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{module.name}").command
        root.add_command(command, module.name.strip("_").replace("_", "-"))
    return root


def main(arguments: list[str] | None = None) -> None:
    """Run a command. A failure is one sentence on standard error and a non-zero exit."""
    for stream in (sys.stdout, sys.stderr):
        if reconfigure := getattr(stream, "reconfigure", None):
            reconfigure(errors="backslashreplace")
    try:
        status = build().main(arguments, prog_name="recallscope", standalone_mode=False)
    except click.ClickException as error:
        message, status = error.format_message(), error.exit_code
    except click.Abort:
        message, status = "Stopped.", 130
    except RecallscopeError as error:
        message, status = str(error), 1
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        message, status = f"{place}{error.strerror or error}.", 1
    else:
        sys.exit(status if isinstance(status, int) else 0)
    click.echo(plain(message), err=True)
    sys.exit(status)
