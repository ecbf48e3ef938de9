"""The sample, played once for the whole run."""

import shutil
from functools import cache

import pytest

from recallscope import Memory
from recallscope_workbench.sample import load_sample


@cache
def _played(base):
    # Cached here, since each module that imports a session fixture gets a fixture of its own.
    with Memory.open(base / "played-sample", background=False) as memory:
        load_sample(memory)
    return base / "played-sample"


@pytest.fixture
def sample_store(tmp_path_factory, tmp_path):
    """The folder of a copy that the test may change."""
    return shutil.copytree(_played(tmp_path_factory.getbasetemp()), tmp_path / "sample")


@pytest.fixture
def sample(sample_store, model):
    """That copy, open, with the scripted model and no background thread."""
    with Memory.open(sample_store, model=model, background=False) as memory:
        yield memory
