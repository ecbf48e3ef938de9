"""Programs that stand in for UMAP, and the run's one real layout."""

import sys

import numpy as np
import pytest
from filelock import FileLock

from recallscope.api.base import snapshot_of
from recallscope_workbench.layout import atlas, fitting
from tests.support.sample import run_folder

_STAND_IN = """
import io, os, sys, time
import numpy as np
vectors = np.load(io.BytesIO(sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))))
points = vectors[:, :2] * 100
{}
answer = io.BytesIO()
np.save(answer, points)
sys.stdout.buffer.write(answer.getvalue())
"""


def restart():
    """Forget what this process knows of every map, as a new process would."""
    atlas._atlases.clear()


@pytest.fixture
def quick_umap(monkeypatch):
    """Puts a quick program in UMAP's place. Call it with a statement for that program to run."""

    def use(statement="pass"):
        monkeypatch.setattr(fitting, "COMMAND", (sys.executable, "-c", _STAND_IN.format(statement)))

    use()
    restart()
    return use


@pytest.fixture
def sample_layout(sample, tmp_path_factory, worker_id):
    """Saves real UMAP's layout of the sample in this test's cache. It is fitted once a run."""
    snapshot = snapshot_of(sample)
    header, drawn = snapshot.header, atlas.sample_of(snapshot)
    file = run_folder(tmp_path_factory, worker_id) / "sample-layout.npy"
    with FileLock(file.with_suffix(".lock")):
        if not file.exists():
            np.save(file, fitting.run_umap(drawn.vectors))
    fitting.save_layout(header, fitting.Layout(drawn.keys, np.load(file)))
    restart()
