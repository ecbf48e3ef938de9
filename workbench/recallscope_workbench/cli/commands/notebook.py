"""`recallscope notebook`."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from recallscope.paths import notebooks_folder
from recallscope.permissions import OTHERS, make_private_folder, restrict, write_private

_PACKAGE = Path(__file__).parents[2]


@click.command()
@click.option(
    "--folder",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where your copy of the tour is kept. By default, in your user data folder.",
)
@click.option("--port", type=click.IntRange(1, 65535), metavar="N", help="JupyterLab's port.")
@click.option("--headless", is_flag=True, help="Do not open a browser.")
def command(folder: Path | None, port: int | None, headless: bool) -> None:
    """Open the tour in JupyterLab. Your copy of it is never written over."""
    if find_spec("jupyterlab") is None:
        raise click.ClickException(
            f"JupyterLab is not installed; run `{sys.executable} -m pip install jupyterlab`, or "
            "`python scripts/run.py notebook` in the repository."
        )
    folder = (folder or notebooks_folder()).expanduser()
    if not (copy := folder / "tour.ipynb").exists():
        tours = (root / "docs" / copy.name for root in (_PACKAGE, _PACKAGE.parents[1]))
        make_private_folder(folder)
        write_private(copy, next(tour for tour in tours if tour.exists()).read_bytes())
    restrict(copy)
    click.echo(f"Opening {copy} (Ctrl+C stops JupyterLab)")
    options = [*(["--no-browser"] if headless else []), *([f"--port={port}"] if port else [])]
    # Otherwise any account can read a kernel's output from its ports.
    options.append("--MappingKernelManager.transport_encryption=auto")
    command = [sys.executable, "-m", "jupyterlab", "--ip=127.0.0.1", *options, copy.name]
    click.get_current_context().exit(subprocess.call(command, cwd=folder, umask=OTHERS))
