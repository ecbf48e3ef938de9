"""Running UMAP in a process of its own, and keeping its points between runs."""

import io
import os
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile
from zipfile import BadZipFile

import numpy as np

from recallscope.errors import RecallscopeError
from recallscope.paths import cache_folder
from recallscope.permissions import OTHERS, make_private_folder, open_private
from recallscope.records.memory import new_id
from recallscope.view import Header
from recallscope_workbench.layout.geometry import Floats

COMMAND = (sys.executable, "-P", "-m", "recallscope_workbench.layout.umap_process")
TIME_LIMIT_SECONDS = 900
_CACHE_VERSION = 2


class LayoutError(RecallscopeError):
    """UMAP gave no layout."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The points of the memories that were laid out. It holds no text and no vector."""

    keys: tuple[str, ...]
    points: Floats


def run_umap(vectors: Floats) -> Floats:
    """UMAP's points for the vectors. It blocks, so call it from a thread."""
    request = io.BytesIO()
    np.save(request, vectors)
    environment = {"NUMBA_CACHE_DIR": str(cache_folder() / "numba"), **os.environ}
    try:
        with TemporaryFile() as stdout, TemporaryFile() as stderr:
            status = _run(request.getvalue(), environment, stdout.fileno(), stderr.fileno())
            stdout.seek(0)
            stderr.seek(0)
            if status:
                lines = stderr.read().decode(errors="replace").strip().splitlines()
                raise LayoutError(f"{lines[-1]:.300}" if lines else f"it ended with code {status}")
            points: Floats = np.load(stdout)
    except (OSError, ValueError, EOFError) as error:
        raise LayoutError(str(error)) from error
    if points.shape != (len(vectors), 2) or not np.isfinite(points).all():
        raise LayoutError("it gave points that are not numbers")
    return points


def _run(request: bytes, environment: dict[str, str], stdout: int, stderr: int) -> int:
    process = subprocess.Popen(
        COMMAND,
        stdin=subprocess.PIPE,
        stdout=stdout,
        stderr=stderr,
        env=environment,
        umask=OTHERS,
    )
    assert process.stdin is not None
    try:
        with suppress(BrokenPipeError):  # it has exited already, and its stderr says why
            process.stdin.write(b"%d\n%b" % (len(request), request))
            process.stdin.flush()
        return process.wait(TIME_LIMIT_SECONDS)
    except subprocess.TimeoutExpired:
        raise LayoutError(f"it took more than {TIME_LIMIT_SECONDS} seconds") from None
    finally:
        process.kill()
        process.wait()
        with suppress(BrokenPipeError):
            process.stdin.close()


def load_layout(header: Header) -> Layout | None:
    """The layout saved for this store and embedder, unless it is absent or damaged."""
    try:
        with _path(header).open("rb") as file, np.load(file) as saved:
            layout = Layout(tuple(saved["keys"].tolist()), saved["points"])
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):
        return None
    return layout if layout.points.shape == (len(layout.keys), 2) else None


def save_layout(header: Header, layout: Layout) -> None:
    """Replace the saved layout in one step, since another process may be reading it."""
    path = _path(header)
    make_private_folder(path.parent)
    partial = path.with_suffix(f".{new_id()}.npz")
    try:
        with open_private(partial) as file:
            np.savez_compressed(file, keys=np.array(layout.keys), points=layout.points)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _path(header: Header) -> Path:
    name = sha256(f"{_CACHE_VERSION} {header.id} {header.embedder}".encode()).hexdigest()[:32]
    return cache_folder() / "maps" / f"{name}.npz"
