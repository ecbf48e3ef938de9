import pytest
from starlette.applications import Starlette
from starlette.responses import PlainTextResponse
from starlette.routing import Route, WebSocketRoute
from starlette.testclient import TestClient
from starlette.websockets import WebSocketDisconnect

from recallscope_workbench.guard import Guard
from recallscope_workbench.launch.sign_in import SignIn

TOKEN = "a long sécret"


async def _greet(socket):
    await socket.accept()
    await socket.send_text("inside")
    await socket.close()


@pytest.fixture(autouse=True)
def _as_the_owner(monkeypatch):
    """The test client has no socket to look up. `test_accounts.py` uses real ones."""
    monkeypatch.setattr("recallscope_workbench.guard.is_own_socket", lambda *ends: True)


def client(token=None, host="localhost:8501"):
    """Talks to a guarded stand-in within this process; `host` is only a header."""
    routes = [
        Route("/{rest:path}", lambda request: PlainTextResponse("inside")),
        WebSocketRoute("/stream", _greet),
    ]
    guard = SignIn(Starlette(routes=routes), Guard("127.0.0.1", token), 8501)
    return TestClient(guard, headers={"host": host})


def stream_opens(visitor, **headers):
    try:
        with visitor.websocket_connect("/stream", headers=headers) as socket:
            return socket.receive_text() == "inside"
    except WebSocketDisconnect:
        return False


@pytest.mark.parametrize("host", ["localhost:8501", "127.0.0.1:9", "[::1]:8501", "LOCALHOST"])
def test_this_machines_names_are_served(host):
    assert client(host=host).get("/").text == "inside"
    assert stream_opens(client(host=host), origin=f"http://{host}")


@pytest.mark.parametrize("host", ["rebound.test:8501", "localhost.rebound.test", "[", ""])
def test_other_names_are_refused(host):
    assert client(host=host).get("/").status_code == 403
    assert not stream_opens(client(host=host))


@pytest.mark.parametrize("origin", ["http://other.test", "http://localhost:3000", "null"])
def test_pages_of_other_origins_are_refused(origin):
    assert client().get("/", headers={"origin": origin}).status_code == 403
    assert not stream_opens(client(), origin=origin)


def test_pages_may_load_nothing_from_elsewhere():
    policy = client().get("/").headers["content-security-policy"]
    assert policy.startswith("default-src 'self' data: blob:")
    assert "http" not in policy and "*" not in policy


@pytest.mark.parametrize("query", [{}, {"token": ""}, {"token": "wrong"}])
def test_with_a_token_nothing_is_served_without_it(query):
    visitor = client(TOKEN)
    assert visitor.get("/media/export.jsonl", params=query).status_code == 401
    assert not stream_opens(visitor)


def test_the_token_is_given_once_and_leaves_the_address():
    visitor = client(TOKEN, host="desk.test:8501")
    response = visitor.get("/recall", params={"token": TOKEN, "turn": "7"})
    assert response.text == "inside"
    assert (response.url.path, response.url.query) == ("/recall", b"turn=7")
    assert "httponly" in response.history[0].headers["set-cookie"].lower()
    assert stream_opens(visitor)


def test_signing_in_never_leads_to_another_site():
    response = client(TOKEN).get(
        "http://testserver//other.test/", params={"token": TOKEN}, follow_redirects=False
    )
    assert response.headers["location"] == "/other.test/"
