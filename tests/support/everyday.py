"""Some 200 ordinary pairs to put a fact among, and a way to see what a turn would send."""

import shutil
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product

import pytest

from recallscope import CancelledError, Memory, ScriptedModel
from tests.support.stores import Clock, add_pairs

TODAY = datetime(2026, 6, 16, 10, tzinfo=UTC)
_SUBJECTS = {
    "bread": "sourdough starter,rye loaf,oven stone,bagel dough,pizza base",
    "bicycle": "bicycle chain,rear brake,saddle,front light,gear cable",
    "plants": "tomato bed,compost heap,apple tree,rose bush,lawn",
    "computer": "laptop fan,printer,spreadsheet,photo folder,phone battery",
    "music": "guitar string,choir part,record player,drum kit,song list",
    "house": "bathroom tap,loft ladder,front door,kitchen floor,radiator",
    "work": "sales report,team rota,slide deck,job advert,expenses form",
    "sport": "running shoes,swimming stroke,tennis serve,yoga mat,rowing machine",
}
_EXCHANGES = (
    ("I spent an hour on the {} and it is no better.", "Try one change at a time on the {}."),
    ("How do I look after a {}?", "Check the {} often, and deal with small faults early."),
    ("My neighbour says the {} looks fine.", "A fresh pair of eyes on the {} is useful."),
    ("I think the {} can wait until the weather turns.", "Then put the {} on your list."),
    ("The {} came out better than I expected.", "Well done; the {} was worth the effort."),
)


@cache
def _filled(base):
    folder = base / "everyday"
    with Memory.open(folder, background=False) as memory:
        for week, (name, things) in enumerate(_SUBJECTS.items()):
            both = product(things.split(","), _EXCHANGES)
            talk = [(said.format(thing), reply.format(thing)) for thing, (said, reply) in both]
            start = TODAY - timedelta(weeks=20 - 2 * week)
            add_pairs(memory, talk, conversation=name, start=start, left=True)
        memory.configure(summariser="extractive")
        memory.summarise()
    return folder


def _drop_the_turn(request):
    raise CancelledError("Only the prompt is wanted.")


@pytest.fixture
def everyday(tmp_path_factory, tmp_path, model):
    """200 pairs in 8 conversations, from January to May. Today is Tuesday 16 June 2026."""
    copy = shutil.copytree(_filled(tmp_path_factory.getbasetemp()), tmp_path / "everyday")
    with Memory.open(copy, model=model, clock=Clock(TODAY), background=False) as memory:
        yield memory


def said(memory, days_ago, *exchanges):
    """Add a conversation; an exchange is (input, reply), or an input that is merely noted."""
    talk = [(one, "Noted.") if isinstance(one, str) else one for one in exchanges]
    name, start = f"talk {len(memory.conversations())}", TODAY - timedelta(days=days_ago)
    return add_pairs(memory, talk, conversation=name, start=start, left=True)


def prompts(memory, text, seeds=20, **changes):
    """For each seed, all that precedes `text` in a new conversation. No turn is stored."""
    watcher = ScriptedModel(_drop_the_turn)
    runtime = memory._runtime
    own, runtime.own_model = runtime.own_model, watcher
    try:
        for seed in range(seeds):
            with suppress(CancelledError):
                memory.chat(text, conversation="asked", seed=seed, **changes)
    finally:
        runtime.own_model = own
    whole = ["\n".join(m.content for m in request.messages) for request in watcher.requests]
    return [prompt.removesuffix(text) for prompt in whole]


def is_sent(memory, question, *texts):
    """Whether all the texts are in the prompt for at least 18 of 20 seeds."""
    return sum(all(text in prompt for text in texts) for prompt in prompts(memory, question)) >= 18
