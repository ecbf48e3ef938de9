"""Under the usual umask, all that Recallscope writes is for its owner alone."""

import os
import random
import stat
import sys
from pathlib import Path

import numpy as np
import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.paths import cache_folder, default_store, home_folder
from recallscope_workbench.cli.commands import notebook
from recallscope_workbench.layout.fitting import Layout, save_layout
from tests.support.embedders import HashEmbedder
from tests.support.proxy import running_proxy, user

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")


@pytest.fixture(autouse=True)
def _usual_umask():
    before = os.umask(0o022)
    yield
    assert os.umask(before) == 0o022


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def exposed(*roots):
    paths = [path for root in map(Path, roots) for path in (root, *root.rglob("*"))]
    return [path for path in paths if mode(path) & 0o077]


def expose(root):
    for path in (root, *root.rglob("*")):
        path.chmod(0o755 if path.is_dir() else 0o644)


def test_a_store_is_private_after_every_kind_of_write(quick):
    steps = 2 * [
        lambda: quick.chat("I keep bees on the roof."),
        lambda: quick.configure(n=5),
        lambda: quick.forget(quick.add_fact("The gate code is 5521.").id),
        lambda: runtime_of(quick).store.upkeep(force=True),
        quick.summarise,
    ]
    random.Random(4).shuffle(steps)
    assert not exposed(quick.path)
    for step in steps:
        step()
        assert not exposed(quick.path)


def test_copies_are_private_and_the_folder_that_holds_them_is_left_alone(quick, tmp_path):
    quick.chat("I keep bees on the roof.")
    (out := tmp_path / "out").mkdir()
    (out / "old.jsonl").write_text("an earlier export")
    for name in ("old.jsonl", "new.csv", "new.parquet", "tables/bees.lance"):
        quick.export(out / name)
    quick.backup(out / "backup")
    Memory.restore(out / "backup", out / "deep/restored")
    Memory.salvage(quick.path, out / "salvaged", embedder=HashEmbedder())
    assert len(list(out.iterdir())) == 7 and exposed(out) == [out]


def test_reports_and_the_cache_are_private(memory, cli, tmp_path):
    memory.chat("I keep bees on the roof.")
    (report := tmp_path / "drift.html").write_text("an earlier report")
    assert cli("drift", "--store", memory.path, "--html", report).status == 0
    save_layout(snapshot_of(memory).header, Layout(("a",), np.zeros((1, 2))))
    with running_proxy(memory) as proxy:
        off = {"X-Recallscope-Memory": "off"}
        proxy.http.post("/api/chat", json={"messages": [user("Hello")]}, headers=off)
    assert {"maps", "bypassed"} <= {path.name for path in cache_folder().iterdir()}
    assert not exposed(report, cache_folder())


def test_an_existing_store_home_and_cache_become_private_when_opened(reopen):
    reopen(default_store()).chat("I keep bees on the roof.")
    assert not exposed(home_folder())
    (cache_folder() / "maps").mkdir(parents=True)
    expose(home_folder())
    expose(cache_folder())
    assert len(reopen(default_store()).pairs()) == 1
    assert not exposed(home_folder(), cache_folder())


def test_what_is_not_ours_keeps_its_mode(reopen, tmp_path):
    home_folder().mkdir()
    reopen(default_store())
    theirs = [home_folder() / "a.txt", default_store() / "b.txt", tmp_path / "c.txt"]
    for file in theirs:
        file.write_text("mine")
    (default_store() / "locks/link").symlink_to(theirs[-1])
    home_folder().chmod(0o755)
    reopen(default_store()).chat("I keep bees on the roof.")
    assert [mode(path) for path in (home_folder(), *theirs)] == [0o755, 0o644, 0o644, 0o644]


def test_the_copied_tour_is_private_and_so_is_what_jupyter_saves(cli, monkeypatch):
    started = {}
    monkeypatch.setattr(notebook, "find_spec", lambda name: object())
    monkeypatch.setattr(notebook.subprocess, "call", lambda command, **how: started.update(how))
    assert cli("notebook", "--headless").status == 0
    assert (started["cwd"] / "tour.ipynb").exists() and not exposed(home_folder())
    assert started["umask"] == 0o077
