"""The package as users get it: installed into a new environment, and run outside the checkout.

Installing torch and the rest again would take minutes, so the new environment borrows the
third-party packages of this one. A separate test checks that the wheel asks for all of them.
"""

import ast
import json
import os
import subprocess
import sys
import sysconfig
import venv
from dataclasses import dataclass
from importlib.metadata import distributions, packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from playwright.sync_api import expect

from recallscope_workbench.sample.script import read_script
from recallscope_workbench.ui.links import PAGES
from tests.support.browser import chromium, navigate, new_tab, visit, workbench
from tests.support.maps import sample_layout  # noqa: F401
from tests.support.ollama import ollama  # noqa: F401
from tests.support.sample import sample, sample_store  # noqa: F401

ROOT = Path(__file__).parents[1]
PACKAGES = ("recallscope", "recallscope_workbench")
# Imported by the source, and installed by the requirement on the right.
COMES_WITH = {
    "httpx2": "openai",
    "ipython": "ipywidgets",
    "numba": "umap-learn",
    "pydantic-core": "pydantic",
    "pylance": "lancedb",
    "torch": "sentence-transformers",
}
LOAD_HISTORY = """
from recallscope import Memory
from recallscope_workbench.sample import load_history
with Memory.open("store", background=False) as memory:
    print(load_history(memory))
"""


@dataclass
class Environment:
    python: Path
    recallscope: Path
    site_packages: Path

    def files(self):
        paths = (path for name in PACKAGES for path in (self.site_packages / name).rglob("*"))
        return {
            path.relative_to(self.site_packages).as_posix()
            for path in paths
            if path.is_file() and "__pycache__" not in path.parts
        }


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout


def install(source, folder):
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
    programs, site_packages = Path(paths["scripts"]), Path(paths["purelib"])
    python = programs / Path(sys.executable).name
    pip = (sys.executable, "-m", "pip", "--python", python)
    run(*pip, "install", "--no-deps", "--no-compile", source, cwd=folder)
    # Python does not follow the `.pth` files of a borrowed folder, so the checkout stays hidden.
    (site_packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return Environment(python, programs / "recallscope", site_packages)


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


@pytest.fixture(autouse=True)
def _no_path_to_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment with the wheel in it."""
    folder = tmp_path_factory.mktemp("wheel")
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", ROOT, cwd=folder)
    (wheel,) = folder.glob("*.whl")
    return install(wheel, folder / "env")


def test_the_package_that_runs_is_the_installed_one(installed, tmp_path):
    for name in PACKAGES:
        found = run(installed.python, "-c", f"import {name}; print({name}.__file__)", cwd=tmp_path)
        assert Path(found.strip()).samefile(installed.site_packages / name / "__init__.py")


@pytest.mark.parametrize(
    ("folder", "pattern", "destination"),
    [
        ("core", "recallscope/reading/examples/*.toml", ""),
        ("core", "recallscope/audit/**/*.toml", ""),
        ("workbench", "recallscope_workbench/ui/*.css", ""),
        ("workbench", "recallscope_workbench/ui/*.svg", ""),
        ("workbench", "recallscope_workbench/report/*.html", ""),
        ("", "sample_data/conversations/*.toml", "recallscope_workbench"),
        ("", ".streamlit/config.toml", "recallscope_workbench"),
        ("", "docs/tour.ipynb", "recallscope_workbench"),
    ],
)
def test_the_wheel_holds_the_data_files(installed, folder, pattern, destination):
    def contents(root):
        return {path.relative_to(root): path.read_bytes() for path in root.glob(pattern)}

    assert contents(installed.site_packages / destination) == contents(ROOT / folder) != {}


def test_the_wheel_requires_what_its_source_imports(installed):
    (wheel,) = distributions(name="recallscope", path=[str(installed.site_packages)])
    lines = (line for line in wheel.requires if "extra ==" not in line)
    required = {canonicalize_name(Requirement(line).name) for line in lines}
    required |= {name for name, parent in COMES_WITH.items() if parent in required}
    sources = installed.site_packages.rglob("*.py")
    modules = {module for file in sources for module in imported_modules(file)}
    modules -= {*sys.stdlib_module_names, *PACKAGES}
    providers = packages_distributions()
    undeclared = {
        module
        for module in modules
        if required.isdisjoint(map(canonicalize_name, providers.get(module, [module])))
    }
    assert "lancedb" in modules
    assert undeclared == set()


def test_a_git_url_gives_the_same_files_as_the_wheel(installed, tmp_path):
    """It installs the last commit, so a source file that is not yet committed fails this."""
    from_git = install(f"git+{ROOT.as_uri()}", tmp_path / "env")
    assert from_git.files() == installed.files()
    assert "why-not" in run(from_git.recallscope, "--help", cwd=tmp_path)


def test_the_installed_package_loads_the_samples_history(installed, tmp_path):
    added = int(run(installed.python, "-c", LOAD_HISTORY, cwd=tmp_path))
    assert added == sum(len(conversation.turns) for conversation in read_script())


@pytest.mark.browser
@pytest.mark.usefixtures("sample_layout")
def test_the_installed_workbench_opens_every_page_with_its_theme(installed, sample):  # noqa: F811
    with chromium() as browser, workbench(sample.path, program=[installed.recallscope]) as app:
        tab, requests = new_tab(browser), []
        tab.on("request", lambda request: requests.append(request.url))
        visit(tab, app.address())
        expect(tab.get_by_test_id("stApp")).to_have_css("color", "rgb(28, 37, 48)")
        for page in PAGES.values():
            navigate(tab, page.title)
    fetched = [url for url in requests if url.startswith("http")]
    assert fetched and [url for url in fetched if app.url not in url] == []


@pytest.mark.ollama
def test_the_installed_command_chats_with_a_real_model(installed, tmp_path, ollama):  # noqa: F811
    options = ("--ollama", ollama.url, "--model", ollama.model, "--set", "reply_tokens=8")
    turn = json.loads(
        run(installed.recallscope, "chat", "Hello.", "--json", *options, cwd=tmp_path)
    )
    assert turn["reply"] and turn["trace"]["model"] == ollama.model
