"""The manual is the promise to users: its examples and commands run, and what it names exists."""

import ast
import inspect
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from pkgutil import resolve_name
from zipfile import ZipFile

import click
import pytest

from recallscope import Memory, Settings
from recallscope.models.scripted import ScriptedModel
from recallscope.models.servers import Servers
from recallscope.settings import described
from recallscope_workbench import notebook
from recallscope_workbench.cli import build
from scripts import reference
from tests.support.exports import gpt_chat
from tests.support.model_server import running_model_server, says
from tests.support.proxy import running_proxy, user
from tests.support.stores import add_pairs, chores, stock_answer

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These wait for the user or download a model, so they are only parsed. None is the workbench.
NOT_RUN = (None, "serve", "mcp", "notebook", "reembed")
# A block that opens with such a comment is a file to add to the source.
NEW_FILE = re.compile(r"# (core/\S+\.py)\n")


def written(page):
    """A page without the reference that `scripts/reference.py` generates."""
    return page.read_text(encoding="utf-8").partition("<!-- The rest is written by")[0]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", written(page), re.S | re.M)


def prose(page):
    return re.sub(r"^```.*?^```", "", written(page), flags=re.S | re.M)


def spans(page):
    return [" ".join(span.split()) for span in re.findall(r"`([^`]+)`", prose(page))]


def command_lines():
    """Each `recallscope ...` of a code block or a sentence, less the variables before it."""
    for page in PAGES:
        shell = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
        for line in (*shell, *re.findall(r"^    (.*)", prose(page), re.M), *spans(page)):
            if found := re.match(r'(?:[A-Z_]+=(?:"[^"]*"|\S+) )*recallscope( .*|$)', line):
                yield shlex.join(shlex.split(found[1], comments=True))


def check_output(code, printed):
    """A comment `# prints: text` on a `print` line is what it prints, and `…` matches anything."""
    shown = re.findall(r"^ *print\(.*?(?:  # prints: (.*))?$", code, re.M)
    assert sum(map(bool, shown)) == code.count("# prints:"), "each belongs on a print line"
    if any(shown):
        lines = (".*".join(map(re.escape, (text or "…").split("…"))) for text in shown)
        assert re.fullmatch(r"\s*".join(lines), printed.strip(), re.S), f"{code}\n{printed}"


def run_example(code, page, names, capsys):
    capsys.readouterr()
    exec(compile(code, page.name, "exec"), names)
    check_output(code, capsys.readouterr().out)


def adds_files(page):
    return any(map(NEW_FILE.match, blocks(page, "python")))


def anchors(page):
    """The ids that GitHub gives to a page's headings."""
    text = re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.S | re.M)
    headings = re.findall(r"^#+ (.*)", text, re.M)
    return {re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings}


def each_page(test):
    return pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)(test)


@pytest.fixture(autouse=True)
def _in_a_folder_with_the_scripted_model(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Servers, "model", lambda servers, settings: model)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    """A folder with a store of twelve turns, and the files that the manual's commands name."""
    folder = tmp_path_factory.mktemp("manual")
    with Memory.open(folder / "store", model=ScriptedModel(stock_answer), background=False) as new:
        said = ("My cat is called Miso.", "We planted walnut trees behind the old greenhouse.")
        add_pairs(new, [*((words, "Noted.") for words in said), *chores(5)], left=True)
        for number in range(12):
            turn = new.chat("What is my cat called?", conversation=f"chat {number}")
        new.add_check("What is my cat called?", fact="Miso")
        new.backup(folder / "backup.parquet")
    (folder / "checks.csv").write_text("question,fact\nWhat is my cat called?,Miso\n")
    with ZipFile(folder / "export.zip", "w") as archive:
        archive.writestr("conversations.json", json.dumps([gpt_chat("Do ferns like sun?", "No.")]))
    return folder, turn.trace


@pytest.fixture
def store(original, tmp_path):
    """A copy of that folder is the working directory. This is the path of its store."""
    return shutil.copytree(original[0], tmp_path, dirs_exist_ok=True) / "store"


@pytest.mark.parametrize("printed", ["Miso\n3 of 4\n", "Miso\n", "Miso!\n2 of 4\n", ""])
def test_an_example_that_prints_something_else_fails(printed):
    code = "print(name)  # prints: Miso\nprint(rank)  # prints: 2 of …\n"
    check_output(code, "Miso\n2 of 4\n")
    with pytest.raises(AssertionError):
        check_output(code, printed)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and not adds_files(p)], ids=lambda p: p.name
)
def test_the_examples_run(page, capsys):
    names = {"__name__": "example"}
    for code in blocks(page, "python"):
        run_example(code, page, names, capsys)


@pytest.mark.parametrize("page", list(filter(adds_files, PAGES)), ids=lambda page: page.name)
def test_the_examples_that_add_files_run_on_a_copy_of_the_source(page, tmp_path):
    """Such files are found when the package is imported, so this takes a new process."""
    shutil.copytree(ROOT / "core", tmp_path / "core")
    script = ""
    for code in blocks(page, "python"):
        if named := NEW_FILE.match(code):
            (tmp_path / named[1]).write_text(code, encoding="utf-8")
        else:
            script += code
    variables = {**os.environ, "PYTHONPATH": str(tmp_path / "core"), "PYTHONUTF8": "1"}
    done = subprocess.run(
        [sys.executable, "-c", script], env=variables, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    check_output(script, done.stdout)


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "py")], ids=lambda p: p.name)
def test_the_fragments_run_on_an_open_store(page, store, original, monkeypatch, capsys):
    monkeypatch.setattr(notebook, "open_sample", lambda: Memory.open(store, background=False))
    for code in blocks(page, "py"):
        check_calls(code)
        if "://" not in code:  # one that names a server is not run
            with Memory.open(store, background=False) as memory:
                names = {"memory": memory, "turn_id": original[1].id}
                run_example(code, page, names, capsys)


@pytest.mark.parametrize("line", sorted(set(command_lines())))
def test_the_commands_run(line, cli, store, original, monkeypatch):
    root, words = build(), shlex.split(line)
    name = words[0] if words and not words[0].startswith("-") else None
    try:
        (root.commands[name] if name else root).make_context(name, words[bool(name) :])
    except click.MissingParameter:
        assert words == [name]  # a sentence may name a command without its arguments
        return
    if name in NOT_RUN:
        return
    stand_ins = {
        "ID": original[1].prompt.recalled[0],
        "OLD": store,
        "FILE": "backup.parquet" if name == "restore" else "new.parquet",
    }
    monkeypatch.setenv("RECALLSCOPE_STORE", str(store))
    with running_model_server() as server:
        server.answer = (200, [{"models": [{"model": Settings().model}], "version": "1"}])
        monkeypatch.setenv("OLLAMA_HOST", server.url)
        outcome = cli(*(server.url if "://" in one else stand_ins.get(one, one) for one in words))
    assert outcome.status == 0, outcome.out + outcome.err


def check_calls(code):
    """Each method of `memory` or `nb` in the code exists, and takes the arguments shown."""
    owners, tree = {"memory": Memory, "Memory": Memory, "nb": notebook}, ast.parse(code)
    calls = {node.func: node for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and (owner := owners.get(ast.unparse(node.value))):
            function = getattr(owner, node.attr)
            if call := calls.get(node):
                signature = inspect.signature(function)
                bound = signature.bind_partial(*call.args, **{k.arg: 0 for k in call.keywords})
                assert {*bound.arguments.get("changes", ())} <= {*described(), "preset"}, code


@cache
def source_words():
    """Every word of the source, except migrations, which name settings that are gone."""
    files = [*ROOT.glob("core/**/*.py"), *ROOT.glob("workbench/**/*.py")]
    texts = (path.read_text(encoding="utf-8") for path in files if path.stem != "migrations")
    return {path.stem for path in files} | {w for text in texts for w in re.findall(r"\w+", text)}


@each_page
def test_what_the_prose_names_exists(page):
    commands = [build(), *build().commands.values()]
    options = {name for c in commands for p in c.params for name in (*p.opts, *p.secondary_opts)}
    for span in spans(page):
        name, value = re.match(r"([\w.-]*)=?(.*)", span).groups()
        if span.endswith(".py"):
            continue
        if re.match(r"([mM]emory|nb)\.", span):
            check_calls(re.sub(r"…|(?<==)(?=[,)])", "...", span))
        elif re.match(r"recallscope(_workbench)?\.", span):
            resolve_name(name)
        elif name.startswith("--"):
            assert name in options
        elif name in described() and span == f"{name}={value}" and value:
            Settings().changed(**{name: value.strip('"')})
        elif re.fullmatch(r"[a-z]+(_[a-z]+)+", name):
            assert name in {*source_words(), *described()}


def test_the_proxy_answers_on_every_route_that_is_listed(reopen, monkeypatch):
    monkeypatch.setattr(Servers, "model", Servers._served)  # some routes go to the server itself
    routes = [span for span in spans(ROOT / "docs/proxy.md") if re.match(r"/(api|v1)/\w", span)]
    assert "/api/chat" in routes
    with (
        running_model_server() as server,
        running_proxy(reopen(model="tiny", ollama=server.url)) as proxy,
    ):
        server.answer = lambda body: (200, says("Hi.") if body.get("stream") else [{"models": []}])
        for route in routes:
            if (response := proxy.http.get(route)).status_code == 405:
                body = {"model": "tiny", "messages": [user("Hello.")]}
                response = proxy.http.post(route, json=body)
            is_served = route not in ("/v1/responses", "/v1/messages")
            assert response.is_success == is_served, (route, response.text)
            assert is_served or "/v1/chat/completions" in response.text


@pytest.mark.parametrize("page", reference.PAGES)
def test_the_reference_matches_the_code(page):
    text = (reference.DOCS / page).read_text(encoding="utf-8")
    assert text == reference.render(page), "run scripts/reference.py"


@each_page
def test_links_lead_somewhere(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.S)
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)", text):
        assert anchor in anchors(page.parent / target if target else page), f"{target}#{anchor}"
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
