"""Other accounts on the machine get nothing from the workbench or the proxy without the token."""

import os
import re
import socket
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import httpx
import ollama
import openai
import pytest

from recallscope.paths import proxy_token_file
from recallscope_workbench import peer
from recallscope_workbench.guard import Guard
from recallscope_workbench.launch import server
from tests.support.browser import workbench
from tests.support.proxy import running_proxy, user
from tests.support.stores import wait_until

linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux names a socket's owner")
as_root = pytest.mark.skipif(
    sys.platform != "linux" or os.geteuid() != 0, reason="only root can become another account"
)
REQUEST = """
import os, socket, sys
os.setuid(int(sys.argv[1]))
with socket.socket() as connection:
    connection.connect((b"127.0.0.1", int(sys.argv[2])))
    connection.sendall(sys.argv[3].encode())
    print(connection.makefile().readline().split()[1])
"""
WEBSOCKET = (
    "Connection: Upgrade",
    "Upgrade: websocket",
    "Sec-WebSocket-Version: 13",
    "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==",
)
OWNER, OTHER = 0, 65534


def status(uid, url, path, *headers):
    """What a process of that account gets from the test's own server."""
    address = urlsplit(url)
    text = "\r\n".join([f"GET {path} HTTP/1.1", f"Host: {address.netloc}", *headers, "", ""])
    command = [sys.executable, "-S", "-c", REQUEST, str(uid), str(address.port), text]
    return int(subprocess.check_output(command, timeout=90))


@as_root
def test_the_proxy_serves_another_account_only_with_the_token(quick):
    with running_proxy(quick, guard := Guard()) as proxy:
        assert status(OWNER, proxy.url, "/v1/models") == 200
        assert status(OTHER, proxy.url, "/v1/models") == 401
        assert status(OTHER, proxy.url, "/token/wrong/api/tags") == 401
        assert status(OTHER, proxy.url, f"/token/{guard.secret}/api/tags") == 200
        assert status(OTHER, proxy.url, "/", f"Authorization: Bearer {guard.secret}") == 200
        with socket.create_connection(("127.0.0.1", urlsplit(proxy.url).port)) as owners:
            relayed = f"X-Forwarded-For: 127.0.0.1:{owners.getsockname()[1]}"
            assert status(OTHER, proxy.url, "/", relayed) == 401


@as_root
def test_the_workbench_serves_another_account_only_with_the_token(quick):
    with workbench(quick.path) as app:
        assert status(OWNER, app.url, "/") == 200
        assert status(OWNER, app.url, "/_stcore/stream", *WEBSOCKET) == 101
        assert status(OTHER, app.url, "/") == status(OTHER, app.url, "/_stcore/health") == 401
        assert status(OTHER, app.url, "/_stcore/stream", *WEBSOCKET) == 403
        printed = re.search(r"http://\S+\?token=\w+", app.log.read_text())[0]
        cookie = httpx.get(printed, trust_env=False).headers["set-cookie"].partition(";")[0]
        assert status(OTHER, app.url, "/_stcore/stream", f"Cookie: {cookie}", *WEBSOCKET) == 101


@linux
@pytest.mark.parametrize(
    ("listens", "calls"),
    [("127.0.0.1", "127.0.0.1"), ("::1", "::1"), ("127.0.0.1", "::ffff:127.0.0.1")],
)
def test_a_connection_is_the_owners_only_while_its_process_holds_it(listens, calls):
    if ":" in calls and not peer.TABLES[1].exists():
        pytest.skip("this machine has no IPv6")
    with server.listen(listens, 0) as listener:
        assert peer.can_tell_accounts(listener)
        own = listener.getsockname()[:2]
        with socket.create_connection((calls, own[1])):
            accepted, (host, port, *_) = listener.accept()
            assert peer.is_own_socket((host, port), own)
            assert not peer.is_own_socket((host, port), (host, 1))
        with accepted:
            assert not peer.is_own_socket((host, port), own)


@pytest.fixture
def _accounts_unknown(monkeypatch):
    monkeypatch.setattr(peer, "TABLES", ())


@pytest.mark.usefixtures("_accounts_unknown")
def test_elsewhere_the_proxy_prints_addresses_with_a_lasting_token(cli, quick, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("uvicorn.Server.run", lambda *arguments: None)
        runs = [cli("serve", "--port", 0, "--store", quick.path, "--json").json for _ in "ab"]
    token = runs[0]["token"]
    assert token == runs[1]["token"] == proxy_token_file().read_text()
    assert sys.platform == "win32" or not proxy_token_file().stat().st_mode & 0o077
    with running_proxy(quick, Guard(generated=token)) as proxy:
        assert proxy.http.get("/api/tags").status_code == 401
        first, second = (proxy.url + urlsplit(runs[0][name]).path for name in ("openai", "ollama"))
        with openai.OpenAI(base_url=first, api_key="none") as client:
            assert client.chat.completions.create(
                model="m", messages=[user("I keep bees.")]
            ).choices
        with ollama.Client(second, trust_env=False) as client:
            assert client.chat("m", [user("I row on Sundays.")]).done
    assert len(quick.pairs()) == 2


@pytest.mark.usefixtures("_accounts_unknown")
def test_elsewhere_the_browser_gets_the_token_through_a_private_file(cli, quick, monkeypatch):
    opened, seen = [], {}

    def run(served, sockets):
        wait_until(lambda: opened)
        page = Path(url2pathname(urlsplit(opened[0]).path))
        seen.update(page=page.read_text(), mode=page.stat().st_mode)

    monkeypatch.setattr("uvicorn.Server.run", run)
    monkeypatch.setattr("streamlit.web.bootstrap.load_config_options", lambda options: None)
    monkeypatch.setattr(server.webbrowser, "open", opened.append)
    monkeypatch.setattr(server.workspace, "use", lambda space: None)
    printed = re.search(r"is at (\S+\?token=(\w+)) ", cli("--port", 0, "--store", quick.path).out)
    assert printed[1] in seen["page"] and printed[2] not in opened[0]
    assert sys.platform == "win32" or not seen["mode"] & 0o077
