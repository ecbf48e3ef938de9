from recallscope.api.base import snapshot_of
from recallscope.audit.attribution import borrowings
from tests.support.stores import add_pairs


def test_only_words_that_recall_gave_the_model_are_marked(memory):
    [pair] = add_pairs(
        memory, [("The spare key is under the blue flowerpot at Hanna's.", "")], left=True
    )
    draft = memory.prepare("Where is the spare key?", conversation="new")
    reply = "Look under the blue flowerpot, or ask Hanna. Zebedee has no spare key."
    found = borrowings(memory.record(draft, reply).trace, snapshot_of(memory))
    assert [(one.words, one.memory) for one in found] == [
        ("under the blue flowerpot", pair.id),
        ("Hanna", pair.id),
    ]
