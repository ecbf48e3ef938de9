"""The package as users get it, in a clean environment. Slow, so it runs with `-m installed`."""

import json
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from playwright.sync_api import expect

from recallscope_workbench.ui.links import PAGES
from scripts.environment import install_torch
from tests.support.browser import chromium, navigate, new_tab, visit, workbench
from tests.support.ollama import ollama  # noqa: F401

ROOT = Path(__file__).parents[1]
pytestmark = [pytest.mark.installed, pytest.mark.timeout(1200)]


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def test_the_wheel_and_a_git_url_open_the_workbench_and_chat(tmp_path, ollama):  # noqa: F811
    venv.create(tmp_path / "env", with_pip=True)
    programs = tmp_path / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    pip, recallscope = (programs / "python", "-m", "pip", "--quiet"), programs / "recallscope"
    run(*pip, "wheel", "--no-deps", "--wheel-dir", tmp_path, ROOT, cwd=tmp_path)
    install_torch(programs / "python")
    run(*pip, "install", "--no-compile", *tmp_path.glob("*.whl"), cwd=tmp_path)
    (package,) = (tmp_path / "env").glob("**/site-packages/recallscope_workbench")
    options = ("--ollama", ollama.url, "--model", ollama.model)

    def contents():
        paths = (path for path in package.rglob("*") if "__pycache__" not in path.parts)
        return sorted(path.relative_to(package) for path in paths)

    store = json.loads(run(recallscope, "sample", "--json", cwd=tmp_path))["store"]
    with chromium() as browser, workbench(store, *options, program=[recallscope]) as app:
        tab, requests = new_tab(browser), []
        tab.on("request", lambda request: requests.append(request.url))
        visit(tab, app.address())
        expect(tab.get_by_test_id("stApp")).to_have_css("color", "rgb(28, 37, 48)")
        for page in PAGES.values():
            navigate(tab, page.title)
        assert [url for url in requests if url.startswith("http") and app.url not in url] == []

    from_wheel = contents()
    run(*pip, "install", "--force-reinstall", "--no-deps", f"git+{ROOT.as_uri()}", cwd=tmp_path)
    assert contents() == from_wheel
    brief = ("--set", "reply_tokens=8", "--set", "expansion_weight=0")
    turn = json.loads(run(recallscope, "chat", "Hello.", "--json", *brief, *options, cwd=tmp_path))
    assert turn["reply"] and turn["trace"]["model"] == ollama.model
