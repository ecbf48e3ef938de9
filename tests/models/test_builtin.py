from dataclasses import replace

import huggingface_hub
import pytest

from recallscope.errors import CancelledError, ModelUnavailableError
from recallscope.models.builtin import BuiltinModel
from recallscope.models.chat import ChatRequest, PromptTooLongError, complete
from recallscope.records.messages import Message
from tests.support.ollama import WEIGHTS

ABSENT = "nobody/Unreachable-1B"
REQUEST = ChatRequest(
    messages=[Message("user", "What is the capital of France?")],
    context_tokens=512,
    reply_tokens=10,
    options={"temperature": 0},
)


@pytest.fixture(autouse=True)
def _one_model_cannot_be_downloaded(monkeypatch):
    download = huggingface_hub.snapshot_download

    def refusing(repository, **options):
        if repository == ABSENT:
            raise OSError("no route")
        return download(repository, **options)

    monkeypatch.setattr(huggingface_hub, "snapshot_download", refusing)


def test_the_stand_in_answers_under_its_own_name():
    model, seen = BuiltinModel((ABSENT, WEIGHTS)), []
    model.pull(seen.append)
    assert seen[-1].stage == f"Loading {WEIGHTS}"
    assert model.name == "SmolLM2-135M-Instruct (built-in, in place of Unreachable-1B)"
    with pytest.raises(CancelledError):
        complete(model, replace(REQUEST, cancelled=lambda: True))
    with pytest.raises(PromptTooLongError):
        complete(model, replace(REQUEST, messages=[Message("user", "word " * 600)]))
    assert "Paris" in complete(model, REQUEST).text
    cut = complete(model, replace(REQUEST, reply_tokens=2))
    assert (cut.text, cut.finish) == ("The capital", "length")


def test_with_nothing_to_download_it_says_so():
    with pytest.raises(ModelUnavailableError, match=f"cannot be downloaded.*{ABSENT}"):
        complete(BuiltinModel((ABSENT,)), REQUEST)
