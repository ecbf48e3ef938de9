"""Filling stores, and the scripted model's stock answers."""

import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from recallscope.api.base import runtime_of
from recallscope.context.draft import draft_of
from recallscope.context.render import build
from recallscope.records.memory import Conversation, Pair, new_id

START = datetime(2026, 3, 2, 9, 0, tzinfo=timezone(timedelta(hours=1)))
SHARED = Path(__file__).resolve().parents[3] / "shared" / "data"


class Clock:
    """Moves on by a second each time it is read; tests may set `now`."""

    def __init__(self, now=START + timedelta(days=30)):
        self.now = now

    def __call__(self):
        self.now += timedelta(seconds=1)
        return self.now


def stock_answer(request):
    if request.purpose == "expansion":
        return "The user is talking. The talk has a topic. The talk goes on."
    if request.purpose == "summary":
        return "They discussed: " + " ".join(request.messages[-1].content.split()[:60]) + "."
    return "Noted."


def add_pairs(memory, exchanges, *, conversation="garden", start=START, left=False, origin="chat"):
    """Store (input, reply) tuples a minute apart, with real vectors and no summaries."""
    pairs = [
        Pair(
            id=new_id(),
            conversation=conversation,
            input=said,
            reply=reply,
            time=start and start + timedelta(minutes=index),
            origin=origin,
        )
        for index, (said, reply) in enumerate(exchanges)
    ]
    runtime = runtime_of(memory)
    note = Conversation(id=conversation, title=conversation, left=left)
    runtime.store.commit(*(entry for pair in pairs for entry in runtime.embed_pair(pair)), note)
    return pairs


def shared_data(name):
    """A file of outside data, which is not part of the repository."""
    if not (SHARED / name).exists():
        pytest.skip(f"the outside data file {name} is absent")
    return SHARED / name


def chores(count, first=1):
    """Distinct, dull exchanges."""
    return [(f"I watered bed {n} today.", f"Bed {n} is done.") for n in range(first, first + count)]


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)


def rebuild(trace, snapshot, *, settings=None):
    """A past turn's prompt built again from its trace, with no model call."""
    return build(draft_of(trace, snapshot, settings), trace.search).prompt


def everything(prompt):
    """The text of all of a prompt's or a request's messages."""
    return "\n".join(message.content for message in prompt.messages)
