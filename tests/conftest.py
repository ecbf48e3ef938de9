"""Every test gets a temporary home, and no default server address that leads anywhere."""

import json
import os
import socket
from contextlib import ExitStack
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from hypothesis import settings

from recallscope import Memory
from recallscope.models.embedder import DEFAULT_EMBEDDER, SentenceEmbedder
from recallscope.models.reranker import Reranker
from recallscope.models.scripted import ScriptedModel
from recallscope_workbench.cli import main
from tests.support.embedders import HashEmbedder
from tests.support.everyday import everyday  # noqa: F401
from tests.support.stores import Clock, stock_answer

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Downloaded models are shared by all tests, so their folder is fixed before the home moves.
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
os.environ.setdefault("HF_HOME", str(_CACHE / "huggingface"))


def _move_home(patch, folder):
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        patch.setenv(name, str(folder))
    for name in ("XDG_DATA_HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "RECALLSCOPE_HOME"):
        patch.setenv(name, str(folder / name.lower()))


@pytest.fixture(scope="session")
def dead_url():
    """A loopback port that this run holds and never listens on."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(scope="session", autouse=True)
def _isolated_run(tmp_path_factory, dead_url):
    with pytest.MonkeyPatch.context() as patch:
        _move_home(patch, tmp_path_factory.mktemp("home"))
        patch.setenv("OLLAMA_HOST", dead_url)
        patch.setenv("OPENAI_BASE_URL", f"{dead_url}/v1")
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        for name in ("RECALLSCOPE_STORE", "RECALLSCOPE_TOKEN", "OPENAI_API_KEY"):
            patch.delenv(name, raising=False)
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_text_embedded_once():
    """The default embedder's real vectors are reused, since many tests embed the same texts."""
    known, encode = {}, SentenceEmbedder._encode

    def once(embedder, groups, prefix):
        if embedder.name != DEFAULT_EMBEDDER:
            return encode(embedder, groups, prefix)
        keys = [(prefix, *group) for group in groups]
        new = [key for key in dict.fromkeys(keys) if key not in known]
        known.update(zip(new, encode(embedder, [key[1:] for key in new], prefix), strict=True))
        return [known[key].copy() for key in keys]

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(SentenceEmbedder, "_encode", once)
        yield


@pytest.fixture(scope="session", autouse=True)
def _each_passage_rated_once():
    """Likewise the cross-encoder's real scores."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Reranker, "logits", cache(Reranker.logits))
        yield


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    _move_home(monkeypatch, folder)
    return folder


@pytest.fixture
def model():
    """Set `model.script` for other answers; read `model.requests`."""
    return ScriptedModel(stock_answer)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def memory(tmp_path, model, clock):
    """Real LanceDB and the real embedder, the scripted model, and no background thread."""
    with Memory.open(tmp_path / "store", model=model, clock=clock, background=False) as opened:
        yield opened


@pytest.fixture
def reopen(tmp_path, model, clock):
    """Opens one store again and again, with hashed words for vectors; closes each at the end."""
    with ExitStack() as stack:

        def open_store(name="quick", **options):
            usual = {
                "embedder": HashEmbedder(),
                "model": model,
                "clock": clock,
                "background": False,
            }
            return stack.enter_context(Memory.open(tmp_path / name, **{**usual, **options}))

        yield open_store


@pytest.fixture
def quick(reopen):
    """As `memory`, for tests in which the vectors do not matter."""
    return reopen()


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Runs `recallscope` with the given words, in this process."""

    def run(*words):
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(word) for word in words])
        return Outcome(stop.value.code, *capsys.readouterr())

    return run
