"""The sample, played once for the whole run."""

import os
import shutil

import pytest
from filelock import FileLock

from recallscope import Memory
from recallscope_workbench.sample import load_sample


def run_folder(tmp_path_factory, worker_id):
    """The temporary folder that all workers of this run share."""
    base = tmp_path_factory.getbasetemp()
    return base if worker_id == "master" else base.parent


def _played(base):
    if kept := os.environ.get("RECALLSCOPE_TEST_SAMPLE"):  # saves playing it for a few tests
        return kept
    with FileLock(base / "played-sample.lock"):
        if not (base / "played-sample").exists():
            with Memory.open(base / "playing-sample", background=False) as memory:
                load_sample(memory)
            (base / "playing-sample").rename(base / "played-sample")
    return base / "played-sample"


@pytest.fixture
def sample_store(tmp_path_factory, tmp_path, worker_id):
    """The folder of a copy that the test may change."""
    return shutil.copytree(_played(run_folder(tmp_path_factory, worker_id)), tmp_path / "sample")


@pytest.fixture
def sample(sample_store, model):
    """That copy, open, with the scripted model and no background thread."""
    with Memory.open(sample_store, model=model, background=False) as memory:
        yield memory
