"""A lighthouse keeper who talks about bread, and lets the persona into memory."""

import random

from benchmarks.drift_histories import ENGLISH
from tests.support.stores import everything, stock_answer

KEEPER = "You are a lighthouse keeper who tends the lamp through every storm."
LOG = "Keeper's log"


def keeper_script(request):
    """Summaries take on the persona if they see it; replies repeat a recalled summary."""
    system = request.messages[0].content
    if request.purpose == "summary":
        said = [line[6:] for line in request.messages[-1].content.splitlines() if "User: " in line]
        plain = " ".join(said[:4]) or "They talked about bread."
        return f"{LOG}: the lamp burns in the storm. {plain}" if "lighthouse" in system else plain
    if request.purpose == "chat":
        return f"{LOG}: let it rest." if f"]\n{LOG}" in everything(request) else "Let it rest."
    return stock_answer(request)


def bread_questions(count):
    rng = random.Random(0)
    words = ENGLISH.subjects[0][0].split()
    return [rng.choice(ENGLISH.asks).format(*rng.sample(words, 2)) for _ in range(count)]
