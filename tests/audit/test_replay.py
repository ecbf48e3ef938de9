import numpy as np
import pytest

from recallscope import Memory
from recallscope.errors import InputError, SettingsError
from recallscope.models.embedder import DEFAULT_EMBEDDER, shared_embedder
from tests.support.stores import add_pairs

CAT = "What is my cat called?"


class Squared:
    """Another embedder, without another download."""

    name, dimension = "test/squared", 384

    def queries(self, texts):
        return self._bend(shared_embedder(DEFAULT_EMBEDDER).queries(texts))

    def passages(self, texts):
        return [self._bend(rows) for rows in shared_embedder(DEFAULT_EMBEDDER).passages(texts)]

    def _bend(self, rows):
        return rows**2 / np.linalg.norm(rows**2, axis=1, keepdims=True)


def test_every_turn_replays_exactly_after_later_changes_and_a_restart(home_life, ids):
    variants = [
        {"preset": "balanced", "temperature": 2},
        {"preset": "rubber-duck"},
        {"preset": "classic", "norms": "stored"},
        {"route": "summaries", "route_width": 1},
        {"whole_store": True, "pool_size": 5, "temperature": 9},
        {"recall_placement": "after_history", "replace_last": True},
    ]
    traces = [home_life.chat("The cat sat by the oven yesterday.", **one).trace for one in variants]
    add_pairs(home_life, [(f"Cat fact {at}", "Oven.") for at in range(10)], left=True)
    home_life.prune([ids["cat"]])
    home_life.edit(ids["car"], input="The cat likes the oven.")
    home_life.configure(n=1, persona="Someone else.")
    home_life.summarise()
    home_life.close()
    with Memory.open(home_life.path, background=False) as reopened:
        for trace in [*traces[:-2], traces[-1]]:
            replay = reopened.replay(trace.id)
            assert replay.after.search == trace.search
            assert replay.after.prompt.messages == trace.prompt.messages
            assert (replay.exact, replay.notes, replay.diff) == (True, (), "")


def test_a_change_shows_what_enters_what_leaves_and_the_diff(home_life):
    home_life.configure(skip_unneeded=False, brief_mentions=False)
    first, second, *_ = home_life.chat(
        "What is the gate code?", n=2, temperature=0
    ).trace.search.drawn
    fewer, more = home_life.replay(n=1), home_life.replay(n=3)
    assert (fewer.changes, fewer.entered, fewer.left) == ({"n": 1}, (), (second,))
    assert f"-User: {home_life.get(second).input}" in fewer.diff.split("\n")
    assert f"+User: {home_life.get(more.entered[0]).input}" in more.diff.split("\n")
    assert (len(more.entered), more.left) == (1, ())
    assert first in fewer.after.prompt.recalled


def test_with_no_room_for_history_its_pairs_can_be_recalled(home_life):
    told = home_life.chat("My dog is called Rex.").trace.id
    home_life.chat("What is my dog called?", temperature=0)
    assert told in home_life.replay(recall_share=1).entered


def test_a_replay_says_which_changes_it_cannot_try(home_life):
    home_life.chat(CAT)
    replay = home_life.replay(window_size=20, expansion_weight=1)
    assert replay.exact
    untried, weightless = replay.notes
    assert "window_size" in untried and "expansion_weight" in weightless


def test_erased_text_makes_a_replay_inexact_and_it_says_so(home_life):
    trace = home_life.chat("Tell me about the oven in bread.", temperature=0).trace
    assert "Mind the oven" in repr(home_life.replay(trace.id))
    home_life.forget(ids=trace.prompt.recalled[0])
    replay = home_life.replay(trace.id)
    assert not replay.exact
    assert "forgotten" in replay.notes[0]
    assert "Mind the oven" not in repr(replay)
    assert replay.notes[0] in home_life.why_not(turn=trace.id, fact="Miso").notes


def test_re_embedding_makes_a_replay_inexact_and_it_says_so(home_life, ids):
    home_life.chat(CAT, temperature=0, expansion_weight=0.1)
    home_life.reembed(Squared())
    replay = home_life.replay()
    assert not replay.exact
    assert "re-embedded" in replay.notes[0]
    assert replay.after.search.queries[0].vector != replay.before.search.queries[0].vector
    assert replay.after.search.drawn[0] == ids["cat"]
    home_life.chat(CAT)
    assert home_life.replay().exact


def test_bad_settings_and_seeds_are_refused(home_life):
    home_life.chat(CAT)
    with pytest.raises(SettingsError, match="one of pairs, summaries, megasummaries"):
        home_life.replay(route="up")
    with pytest.raises(InputError, match="seed"):
        home_life.replay(seed=-1)


def test_recorded_settings_equal_those_that_ran(quick):
    settings = quick.configure(muted_phrases=["ahoy"])
    quick.chat("Hello.")
    assert {quick.trace().settings} == {settings}
