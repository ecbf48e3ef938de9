import base64
import inspect
import json
import random

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

from recallscope import Completion
from recallscope.models.calibration import UNSCALED, fitted
from recallscope.text import tokens
from recallscope.text.tokens import clip_middle, clip_tokens, count_tokens
from tests.support.ollama import WEIGHTS

NOISE = random.Random(1).randbytes(900)
PROSE = "I repotted the fern yesterday, and my sister thinks that it needs more light. " * 20
TEXTS = {
    "prose": PROSE,
    "chinese": "蓝色钥匙放在第二个抽屉里。" * 400,
    "japanese": "青い鍵は二番目の引き出しに入っています。" * 20,
    "korean": "파란 열쇠는 두 번째 서랍에 있습니다. " * 20,
    "russian": "Синий ключ лежит во втором ящике стола. " * 20,
    "hindi": "नीली चाबी दूसरी दराज में रखी है। " * 20,
    "digits": " ".join(str(byte * 7919) for byte in NOISE),
    "code": inspect.getsource(tokens),
    "json": json.dumps([{"id": byte, "ok": True} for byte in NOISE[:100]], indent=2),
    "hex": NOISE.hex(),
    "base64": base64.b64encode(NOISE).decode(),
    "emoji": "🌿🪴🧑‍🌾🎉" * 50,
}


@pytest.fixture(scope="module")
def real():
    tokenizer = Tokenizer.from_file(hf_hub_download(WEIGHTS, "tokenizer.json"))
    return lambda text: len(tokenizer.encode(text).ids)


@pytest.mark.parametrize("kind", TEXTS)
def test_the_estimate_is_not_below_a_real_count(real, kind):
    assert count_tokens(TEXTS[kind]) >= real(TEXTS[kind])


@pytest.mark.parametrize("kind", TEXTS)
def test_the_pieces_for_an_ollama_embedder_cover_the_text(kind):
    text = TEXTS[kind]
    assert "".join(text[start:end] for start, end in tokens.token_spans(text)) == text


def test_the_likely_count_is_close_on_prose(real):
    assert tokens.likely_tokens(PROSE) == pytest.approx(real(PROSE), rel=0.1)


def test_the_estimate_wastes_little_on_prose(real):
    assert count_tokens(PROSE) <= 1.4 * real(PROSE)


@given(st.text(st.sampled_from("abstT 1.\n钥é🌿"), max_size=200), st.integers(0, 80))
def test_clipped_text_fits(text, limit):
    start, ends = clip_tokens(text, limit), clip_middle(text, limit)
    assert text.startswith(start)
    assert max(count_tokens(start), count_tokens(ends)) <= limit
    assert (start == ends == text) == (count_tokens(text) <= limit)


def test_clipping_the_middle_keeps_both_ends():
    clipped = clip_middle(f"First. {PROSE} Last.", 50)
    assert clipped.startswith("First.")
    assert clipped.endswith("Last.")


@pytest.mark.parametrize("kind", ["prose", "chinese", "russian"])
def test_counts_follow_the_server_after_a_few_turns(quick, model, kind):
    def counted(text):  # about what a large vocabulary needs
        other = sum(not character.isascii() for character in text)
        return len(text.split()) * 5 // 4 + other * (7 if kind == "chinese" else 2) // 10

    model.script = lambda request: Completion(
        text="Noted.", prompt_tokens=sum(counted(m.content) + 4 for m in request.messages)
    )
    quick.configure(profile=False)
    for size in (150, 200, 250):
        quick.chat(TEXTS[kind][:size])
    long = (TEXTS[kind] * 10)[:3000]
    trace = quick.chat(long).trace
    assert sum(trace.prompt.tokens.values()) == pytest.approx(trace.server_tokens, rel=0.15)
    assert trace.prompt.messages[-1].content == long and trace.prompt.token_factor < 1
    assert quick.replay().exact


def test_a_count_that_cannot_be_true_calibrates_nothing():
    assert fitted([(900, 0, 10), (40, 0, 4000)]) == UNSCALED
