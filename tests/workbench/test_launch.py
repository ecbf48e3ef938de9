import socket
import subprocess
import sys

import httpx
import pytest
from streamlit import config

from recallscope.errors import InputError
from recallscope.paths import stores_folder
from recallscope_workbench.launch import server
from recallscope_workbench.workspace import Workspace, place_of
from tests.support.browser import workbench


def test_listening_beyond_loopback_needs_a_token(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(server, "listen", lambda *address: pytest.fail("it listened"))
    outcome = cli("--host", "0.0.0.0", "--headless", "--store", tmp_path / "store")
    assert outcome.status == 1 and "RECALLSCOPE_TOKEN" in outcome.err
    assert not (tmp_path / "store").exists()


def test_a_port_in_use_is_one_sentence(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        outcome = cli("--headless", "--port", taken.getsockname()[1])
    assert outcome.status == 1 and "--port" in outcome.err and outcome.err.count("\n") == 1


def test_a_free_port_is_found_when_the_usual_ones_are_taken(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        monkeypatch.setattr(server, "USUAL_PORTS", [taken.getsockname()[1]])
        with server.listen("127.0.0.1", None) as listener:
            assert listener.getsockname() != taken.getsockname()


def test_a_folder_that_is_no_store_is_refused_in_the_terminal(cli, tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    outcome = cli("--headless", "--port", 0, "--store", tmp_path)
    assert outcome.status == 1 and "not a Recallscope store" in outcome.err


def test_a_workbench_option_before_a_command_is_not_dropped_silently(cli):
    outcome = cli("--model", "other", "import")
    assert outcome.status == 2 and "--model" in outcome.err


def test_streamlit_knows_every_option_and_sends_no_statistics():
    options = server.streamlit_options()
    assert set(options) <= set(config.get_config_options())
    assert options["browser.gatherUsageStats"] is False


def test_help_loads_no_heavy_library():
    code = (
        "import sys; from recallscope_workbench.cli import build; build();"
        "print([m for m in ('streamlit', 'lancedb', 'torch', 'plotly') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_the_running_workbench_is_on_loopback_and_behind_its_token(memory):
    with (
        workbench(memory.path, env={"RECALLSCOPE_TOKEN": "open sesame"}) as app,
        httpx.Client(base_url=app.url, follow_redirects=True, timeout=60, trust_env=False) as web,
    ):
        assert app.url.startswith("http://127.0.0.1:")
        assert web.get("/").status_code == 401
        assert web.get("/", params={"token": "open sesame"}).status_code == 200
        assert web.get("/_stcore/health").text == "ok"
        assert "sesame" not in app.log.read_text()


@pytest.mark.parametrize("name", ["", " ", "..", ".hidden", "a\0b", "x" * 65])
def test_a_bad_store_name_is_refused(name):
    with pytest.raises(InputError):
        place_of(name)


def test_stores_of_the_same_name_are_told_apart(tmp_path):
    (stores_folder() / "work").mkdir(parents=True)
    space = Workspace(store=str(tmp_path / "work"))
    assert space.name_of(str(tmp_path / "work")) == "work"
    assert space.stores()[space.name_of(place_of("work"))] == str(stores_folder() / "work")
