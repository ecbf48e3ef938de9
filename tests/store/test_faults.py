import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import EmbedderError, StoreError
from recallscope.store.entries import Header
from recallscope.store.location import Location
from recallscope.store.store import Store
from tests.support.stores import add_pairs, chores

posix = pytest.mark.skipif(os.name != "posix", reason="uses POSIX limits and permissions")


def files(folder):
    return {path: path.read_bytes() for path in Path(folder).glob("*.lance/**/*") if path.is_file()}


def test_a_folder_of_other_things_is_left_alone(tmp_path, reopen):
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "thesis.txt").write_text("mine")
    with pytest.raises(StoreError, match=r"not a Recallscope store.*thesis\.txt"):
        reopen("papers")
    with pytest.raises(StoreError, match="not a folder"):
        reopen("papers/thesis.txt")
    assert os.listdir(tmp_path / "papers") == ["thesis.txt"]  # noqa: PTH208


def test_a_newer_format_is_refused_untouched(tmp_path, reopen):
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        Store(
            Location(tmp_path / "quick"),
            lambda: Header(format=99, id="i", embedder="e", dimension=2),
        )
    before = files(tmp_path / "quick")
    with pytest.raises(StoreError, match=r"format 99.*upgrade"):
        reopen()
    assert files(tmp_path / "quick") == before != {}


def flip_a_vector_bit(data, vector):
    at = data.index(vector.tobytes()[:16])
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]


@pytest.mark.parametrize(
    "damage", [flip_a_vector_bit, lambda data, _: data[: len(data) // 2], lambda data, _: b""]
)
def test_a_damaged_file_is_named_and_nothing_is_written(quick, reopen, damage):
    add_pairs(quick, [(" ".join(map(str, np.arange(n * 9))), "x") for n in range(1, 40)])
    path = max(Path(quick.path).glob("*/data/*"), key=lambda path: path.stat().st_size)
    whole = path.read_bytes()
    path.write_bytes(damage(whole, snapshot_of(quick).pairs.vectors[20]))
    before = files(quick.path)
    with pytest.raises(StoreError, match="damaged"):
        reopen()
    assert not quick.check().ok
    assert files(quick.path) == before != {}
    path.write_bytes(whole)
    assert len(reopen().pairs()) == 39


def test_a_store_without_its_versions_is_not_taken_for_a_new_one(quick, reopen):
    add_pairs(quick, chores(3))
    for path in Path(quick.path).glob("*/_versions/*"):
        path.unlink()
    with pytest.raises(StoreError, match="damaged"):
        reopen()


@posix
def test_a_full_disk_loses_nothing(quick, reopen):
    import resource

    pairs = add_pairs(quick, chores(30))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    assert signal.getsignal(signal.SIGXFSZ) == signal.SIG_IGN
    failures = []
    resource.setrlimit(resource.RLIMIT_FSIZE, (512, limits[1]))
    try:
        for write in (
            lambda: quick.chat("Hello."),
            lambda: quick.reembed(runtime_of(quick).embedder),
        ):
            try:
                write()
            except StoreError as error:
                failures.append(str(error))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert ["the disk is full" in failure for failure in failures] == [True, True]
    assert reopen().pairs() == pairs
    quick.chat("Hello.")
    assert quick.check().ok


def test_no_space_left_reads_as_a_full_disk(tmp_path):
    error = OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert "the disk is full" in str(Location(tmp_path).failure("written", RuntimeError(error)))


READ_ONLY = """
import os, sys
from recallscope import Memory, RecallscopeError
from tests.support.embedders import HashEmbedder
options = dict(embedder=HashEmbedder(), background=False)
Memory.open(sys.argv[1], **options).check()  # imports all, while the files can still be read
if os.geteuid() == 0:
    os.setuid(65534)
memory = Memory.open(sys.argv[1], **options)
print(len(memory.pairs()), memory.check().ok)
try:
    memory.add_fact("More.")
except RecallscopeError as error:
    print(error)
"""


@posix
def test_a_read_only_store_can_be_read_and_refuses_writes(quick):
    import shutil
    import tempfile

    add_pairs(quick, chores(3))
    with tempfile.TemporaryDirectory() as parent:  # one that another user can reach
        folder = Path(shutil.copytree(quick.path, Path(parent, "store")))
        Path(parent).chmod(0o755)
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o555)
        root = Path(__file__).parents[2]
        run = subprocess.run(
            [sys.executable, "-c", READ_ONLY, folder], cwd=root, capture_output=True, text=True
        )
    assert run.stdout.startswith("3 True\n"), run.stderr
    assert "read-only" in run.stdout


def test_an_embedder_that_cannot_be_loaded_leaves_no_store(tmp_path, reopen):
    (tmp_path / "broken").mkdir()
    (tmp_path / "broken" / "config.json").write_text("{")
    with pytest.raises(EmbedderError, match=r"broken cannot be downloaded or loaded"):
        reopen(embedder=str(tmp_path / "broken"))
    assert not (tmp_path / "quick").exists()
