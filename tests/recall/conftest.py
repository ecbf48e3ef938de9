"""A small history on six topics, with its tree, for the tests that only read."""

from datetime import timedelta

import pytest

from recallscope import Memory
from tests.support.stores import START, Clock, add_pairs

TOPICS = {
    "pets": [
        ("My cat is called Pebble.", "That is a good name for a cat."),
        ("I also keep two turtles.", "How long have you had them?"),
        ("Three years now.", "They must know you well."),
        ("Pebble turned seven this spring.", "Many happy returns to the cat."),
    ],
    "boat": [
        ("The boat is moored at the north pier.", "A sheltered spot."),
        ("Its sail has a tear near the mast.", "Sail tape will hold for a season."),
        ("The anchor chain is rusty.", "Have it galvanised."),
    ],
    "bread": [
        ("My sourdough starter smells of vinegar.", "Feed it more often."),
        ("I cooked lentil soup to go with it.", "That sounds warming."),
        ("The loaf came out flat.", "It may have proved too long."),
    ],
    "family": [
        ("My sister Zoë runs a café in Besançon.", "That must keep her busy."),
        ("My brother is forty and lives in Leeds.", "Do you see him often?"),
    ],
    "keys": [("蓝色钥匙放在第二个抽屉里。", "好的。"), ("我每天早上喝绿茶。", "很健康。")],
    "supper": [("I cooked mushroom risotto.", "That sounds warming.")],
}


@pytest.fixture(scope="package")
def history(tmp_path_factory):
    """A topic a week from Monday 2 March 2026; today is Wednesday 8 April."""
    clock = Clock(START + timedelta(days=37))
    with Memory.open(tmp_path_factory.mktemp("history"), clock=clock, background=False) as memory:
        memory.configure(window_size=4, window_overlap=0)
        for week, (name, exchanges) in enumerate(TOPICS.items()):
            start = START + timedelta(weeks=week, days=week == 5)
            add_pairs(memory, exchanges, conversation=name, start=start, left=True)
        memory.summarise(extractive=True)
        yield memory
