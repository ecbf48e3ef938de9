"""What a warmer draw sends, on the real embedder and cross-encoder."""

from collections import Counter

import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.chances import chances, mentions_of, pool_of
from recallscope.context.pack import pack
from recallscope.context.packers.notes import ASSOCIATIONS
from recallscope.context.window import window
from recallscope.errors import CancelledError, InputError
from recallscope.recall.draw import draw
from recallscope.recall.judge import judge
from recallscope.recall.score import score
from recallscope.recall.searching import Searching
from tests.support.everyday import said

OPEN_ENDED = ("help me come up with a name for my new blog", "what could i tell in a wedding toast")
METHODS = pytest.mark.parametrize("selection", ["softmax", "blend"])


def prepared(memory, text, seed=0, **changes):
    return memory.prepare(text, conversation="asked", seed=seed, **changes)


def sent(memory, text, seed=0, **changes):
    return set(prepared(memory, text, seed, **changes)._turn.built.prompt.sent)


@METHODS
@pytest.mark.parametrize("text", OPEN_ENDED)
def test_an_open_request_gets_more_associations_as_it_warms(everyday, text, selection):
    cold = sent(everyday, text, temperature=0)
    new = {
        heat: [
            sent(everyday, text, s, temperature=heat, selection=selection) - cold for s in range(8)
        ]
        for heat in (0.4, 1)
    }
    assert sum(map(len, new[1])) > max(sum(map(len, new[0.4])), 20)
    assert len({everyday.get(id).conversation for ids in new[1] for id in ids}) >= 4
    assert ASSOCIATIONS in prepared(everyday, text, temperature=1, selection=selection).memory_text
    assert ASSOCIATIONS not in prepared(everyday, text).memory_text


@METHODS
def test_a_clear_answer_is_sent_however_warm_and_with_no_association(everyday, selection):
    said(everyday, 30, "The padlock on the shed opens with 7714")
    for seed in range(8):
        changes = {"temperature": 1, "selection": selection}
        text = prepared(everyday, "what's the code for the shed padlock?", seed, **changes)
        assert "7714" in text.memory_text and ASSOCIATIONS not in text.memory_text


def test_a_greeting_neither_gets_nor_becomes_an_association(everyday):
    hellos = said(
        everyday,
        5,
        "Hey, how has your week been?",
        "Good morning, my friend!",
        "No, I think that covers everything for today. Thanks so much for the help!",
    )
    assert prepared(everyday, "hiya, good to be back", temperature=100).memory_text == ""
    search = prepared(everyday, OPEN_ENDED[0])._turn.search
    loose = {one.id for one in search.candidates if one.association}
    assert loose and loose.isdisjoint(pair.id for pair in hellos)


@METHODS
def test_each_chance_is_how_often_real_draws_send_that_pair(everyday, selection):
    text = "Any advice on getting my bicycle ready?"
    turn = prepared(everyday, text, temperature=0.6, selection=selection)._turn
    draft, search, times = turn.prepared.draft, turn.search, 2000
    settings, embedder = draft.settings, runtime_of(everyday).embedder
    searching = Searching(draft.snapshot, embedder, search.reading, search.queries, draft.time)
    judged, shaped = judge(score(searching, settings, ()), settings), window(draft, None)
    counts = Counter()
    for seed in range(times):
        recalled = pack(shaped, draw(judged, settings, seed)).recalled
        counts.update({*recalled.ids, *recalled.mentioned})
    odds = chances(pool_of(search, settings), settings, mentions_of(search, turn.built.prompt))
    assert sum(0.05 < chance < 0.95 for chance in odds.sent) >= 4
    assert [counts[id] / times for id in odds.ids] == pytest.approx(odds.sent, abs=0.045)
    same = sum((count / times) ** 2 for count in counts.values()) / (counts.total() / times)
    assert odds.variety == pytest.approx(1 - same, abs=0.03)


def test_why_not_says_that_an_association_needs_a_warmer_draw(everyday):
    trace = everyday.chat("Any advice on getting my bicycle ready?").trace
    loose = next(one for one in trace.search.candidates if one.association and not one.rating)
    found = everyday.why_not(memory=loose.id)
    assert (found.verdict, found.chance) == ("not_relevant", 0)
    assert "association" in found.sentence


def test_a_sweep_shows_what_warmth_buys(everyday):
    (fact,) = said(everyday, 30, "The padlock on the shed opens with 7714")
    everyday.add_check("what's the code for the shed padlock?", expected=fact.id)
    found = everyday.evaluate(sweep={"temperature": [0, 1]})
    cold, _, warm = found.warmth
    assert [one.temperature for one in found.warmth] == list(found.by_temperature) == [0, 0.3, 1]
    assert cold.variety == 0 and warm.variety > 0.4 and warm.subjects > cold.subjects + 1


def test_of_a_comparison_only_the_reply_that_is_kept_is_stored(everyday, model):
    model.script = lambda request: f"Reply {len(model.requests)}."
    before = snapshot_of(everyday).position
    cold, mild, warm = everyday.compare(OPEN_ENDED[0], (0, 0.01, 1), conversation="ideas", seed=1)
    assert snapshot_of(everyday).position == before
    assert (mild.same_as, mild.reply) == (0, cold.reply) and warm.reply != cold.reply
    assert warm.associations and not cold.associations
    turn = everyday.keep(warm)
    assert [pair.reply for pair in everyday.pairs(conversation="ideas")] == [warm.reply]
    assert (turn.trace.settings.temperature, turn.trace.prompt.sent) == (1, warm.sent)
    assert everyday.replay().after.prompt.sent == warm.sent
    assert everyday.keep(warm).trace.id == turn.trace.id
    with pytest.raises(InputError, match="kept already"):
        everyday.keep(cold)


def test_a_comparison_can_replace_a_turn_and_be_stopped(everyday, tmp_path):
    old = everyday.chat(OPEN_ENDED[0], conversation="ideas").trace

    def stop(progress):
        if progress.done:
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        everyday.compare(old.input, replaces=old.id, progress=stop)
    warm = everyday.compare(old.input, replaces=old.id)[-1]
    with Memory.open(tmp_path / "other") as other, pytest.raises(InputError, match="another store"):
        other.keep(warm)
    new = everyday.keep(warm).trace
    assert new.replaces == old.id
    assert [pair.id for pair in everyday.pairs(conversation="ideas")] == [new.id]
