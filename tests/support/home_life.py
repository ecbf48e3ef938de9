"""A small history with one fact to each pair, and two conversations of small talk."""

import shutil
from functools import cache

import pytest

from recallscope import Memory
from recallscope.api.base import snapshot_of
from tests.support.stores import add_pairs

FACTS = {
    "cat": ("My cat is called Miso and she is three.", "Noted."),
    "peanuts": (
        "I can't eat peanuts, they make my throat swell.",
        "I'll keep them out of recipes.",
    ),
    "sister": ("My sister moved to Lisbon last spring.", "A lovely city."),
    "gate": ("The allotment gate code is 4172.", "Got it."),
    "car": ("We bought a second-hand Volvo.", "Safe cars."),
    "key": ("蓝色钥匙放在第二个抽屉里。", "好的。"),
}
_TOPICS = {
    "bread": "starter flour oven crust proofing salt rye steam shaping scoring".split(),  # noqa: SIM905
    "cycling": "chain brakes tyres saddle gears lights helmet pedals spokes pump".split(),  # noqa: SIM905
}


@cache
def _filled(base):
    folder = base / "home-life"
    with Memory.open(folder, background=False) as memory:
        add_pairs(memory, FACTS.values(), conversation="home", left=True)
        for topic, things in _TOPICS.items():
            talk = [(f"Tell me about the {x} in {topic}.", f"Mind the {x}.") for x in things]
            add_pairs(memory, talk, conversation=topic, left=True)
        memory.configure(summariser="extractive", profile=False, keep_recent=0)
        memory.summarise()
    return folder


@pytest.fixture
def home_life(tmp_path_factory, tmp_path, model, clock):
    """26 pairs in 3 conversations, each under its own summary. The profile is off."""
    copy = shutil.copytree(_filled(tmp_path_factory.getbasetemp()), tmp_path / "copy")
    with Memory.open(copy, model=model, clock=clock, background=False) as memory:
        yield memory


@pytest.fixture
def ids(home_life):
    """The id of each of `FACTS`."""
    return dict(zip(FACTS, (pair.id for pair in home_life.pairs()), strict=False))


def untouched(memory):
    """What looking must leave as it is."""
    return snapshot_of(memory).position, memory.retrievals()
