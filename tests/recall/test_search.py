"""Scorers, routes and the record of a search."""

from dataclasses import replace

import numpy as np
import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.reading.read import reader_of
from recallscope.recall import draw as drawing
from recallscope.recall.judge import judge
from recallscope.recall.score import score
from recallscope.recall.search import search
from recallscope.recall.searching import Searching
from recallscope.recall.select import Pool, draw, first_chances
from recallscope.records.memory import Pair, State
from recallscope.records.recall import Search
from recallscope.settings import PRESETS, Settings
from recallscope.store.entries import Move, _adapter, to_json
from tests.recall.conftest import TOPICS
from tests.support.stores import START, add_pairs


def searched(memory, text, settings=None, **options):
    settings = settings or Settings(temperature=0)
    settings = settings.changed(skip_unneeded=False)
    embedder = runtime_of(memory).embedder
    return search(snapshot_of(memory), embedder, settings, text=text, now=START, seed=7, **options)


def pair_with(memory, word):
    return next(pair for pair in memory.pairs() if word in pair.text)


def parts(found, pair):
    return next(one.parts for one in found.candidates if one.id == pair.id)


@pytest.mark.parametrize(
    ("said", "conversation"),
    [("Pebble is asleep.", "pets"), ("My sister Zoë phoned me.", "family")],
)
def test_a_follow_up_is_read_in_the_light_of_the_last_pair(history, said, conversation):
    last_pair = Pair(id="last", conversation="now", input=said, reply="How nice.")
    found = searched(history, "and how old is she?", last_pair=last_pair)
    assert history.get(found.drawn[0]).conversation == conversation


def test_a_change_of_topic_is_not_drowned_by_the_last_pair(history):
    last = pair_with(history, "Pebble")
    found = searched(history, "Where is the boat?", last_pair=last, excluded=[last.id])
    assert [history.get(one).conversation for one in found.drawn[:2]] == ["boat", "boat"]


@pytest.mark.parametrize(
    ("text", "follows"),
    [
        ("and how old is she?", True),
        ("For what reason?", True),
        ("Go into a bit more depth", True),
        ("Can you tell me more about that?", True),
        ("她今年多大了？", True),
        ("Where is the boat?", False),
        ("钥匙在哪里", False),
        ("My sourdough starter smells odd, is it still safe to bake with?", False),
    ],
)
def test_a_follow_up_points_back_and_names_little(memory, text, follows):
    reader = reader_of(snapshot_of(memory), runtime_of(memory).embedder)
    assert reader.read(text).follows is follows


def test_expansion_steers_the_search_by_its_weight(history):
    def best(weight):
        settings = Settings(temperature=0, expansion_weight=weight)
        found = searched(history, "the cat", settings, expansion=["The anchor chain is rusty."])
        return history.get(found.drawn[0]).conversation

    assert (best(0), best(10)) == ("pets", "boat")


def test_what_is_in_the_prompt_is_not_recalled(history):
    first = searched(history, "the rusty anchor")
    second = searched(history, "the rusty anchor", excluded=[first.drawn[0], first.summary, "?"])
    assert first.drawn[0] not in {candidate.id for candidate in second.candidates}
    assert (second.searched, second.summary == first.summary) == (first.searched - 1, False)


def test_an_answer_takes_credit_from_its_question_but_not_across_conversations(history):
    found = searched(history, "turtles", Settings(meaning_weight=0))
    assert parts(found, pair_with(history, "Three years"))["neighbours"] > 0.5
    found = searched(history, "seven", Settings(meaning_weight=0))
    assert parts(found, pair_with(history, "moored"))["neighbours"] == 0


def test_an_edited_pair_keeps_its_neighbours_in_interleaved_conversations(memory):
    for pets, boat in zip(TOPICS["pets"], TOPICS["boat"], strict=False):
        add_pairs(memory, [pets], conversation="pets")
        add_pairs(memory, [boat], conversation="boat")
    edited = replace(pair_with(memory, "turtles"), input="I also keep two geckos.")
    runtime_of(memory).store.commit(*runtime_of(memory).embed([edited]))
    found = searched(memory, "geckos", Settings(meaning_weight=0))
    helped = {memory.get(one.id).input for one in found.candidates if one.parts["neighbours"] > 0.1}
    assert helped == {"My cat is called Pebble.", "Three years now."}


def test_a_word_that_most_pairs_hold_counts_less_in_the_vector(memory):
    add_pairs(memory, [(f"Quill, note number {count}", "") for count in range(30)])
    (query,) = searched(memory, "Quill, where is the boat?").queries
    (plain,) = searched(memory, "where is the boat?").queries
    assert plain.focused == ()
    assert np.dot(query.focused, plain.vector) > np.dot(query.vector, plain.vector)


@pytest.mark.parametrize("norms", ["exchange", "stored"])
def test_the_classic_score_is_its_formula(history, norms):
    embedder, last = runtime_of(history).embedder, pair_with(history, "Pebble")
    settings = Settings().changed(preset="classic", norms=norms)
    found = searched(history, "the boat", settings, last_pair=last, expansion=["A.", "B.", "C."])
    mean = embedder.queries(["the boat", last.text, "A.", "B.", "C."]).mean(axis=0)
    assert len(found.candidates) >= 3
    for candidate in found.candidates[:3]:
        pair = history.get(candidate.id)
        cosine = embedder.passages([pair.text])[0][0] @ mean / np.linalg.norm(mean)
        measured = last if norms == "exchange" else pair
        said, reply = embedder.norms([measured.input, measured.reply])
        assert candidate.score == pytest.approx(0.9 * cosine + 0.1 * (said - reply) ** 2, abs=1e-4)


def test_the_summary_route_reaches_only_what_is_under_the_best_summaries(history):
    found = searched(history, "the anchor", Settings(route="summaries", route_width=1))
    (summary,) = map(history.get, found.descended)
    assert summary.conversation == "boat"
    assert {candidate.id for candidate in found.candidates} == set(summary.sources)


def test_the_megasummary_route_descends_twice_and_keeps_what_is_not_summarised(memory):
    memory.configure(window_size=2, window_overlap=0, route="megasummaries", route_width=1)
    add_pairs(memory, TOPICS["pets"], conversation="pets", left=True)
    assert "no summary" in memory.recall("cat").search.fallbacks[0].reason
    add_pairs(memory, TOPICS["boat"], conversation="boat", left=True)
    memory.summarise(extractive=True)
    (fresh,) = add_pairs(memory, TOPICS["supper"], conversation="supper")
    found = memory.recall("the sail has a tear").search
    top, summary = map(memory.get, found.descended)
    assert (top.kind, summary.conversation, found.fallbacks) == ("megasummary", "boat", ())
    assert summary.id in top.sources
    assert {candidate.id for candidate in found.candidates} == {*summary.sources, fresh.id}


@pytest.mark.parametrize("preset", PRESETS)
def test_a_stored_search_alone_gives_the_same_draw_and_chances(history, preset):
    settings = Settings().changed(preset=preset, temperature=2)
    found = searched(history, "the cat", settings, expansion=["A boat.", "Some bread."])
    pool = Pool.of(found, standardise=settings.standardise)
    how = {"method": settings.selection, "temperature": 2}
    picks = draw(pool, n=settings.n, rng=np.random.default_rng(found.seed), **how)
    assert tuple(pool.ids[pick] for pick in picks) == found.drawn != ()
    assert first_chances(pool, **how).tolist() == [one.probability for one in found.candidates]


def test_blend_reaches_the_best_match_of_one_query_outside_the_pool(history):
    settings = Settings(selection="blend", n=1, pool_size=1, temperature=1, expansion_weight=0.3)
    found = searched(history, "the cat", settings, expansion=["The anchor chain is rusty."])
    chances = {candidate.id: candidate.probability for candidate in found.candidates}
    assert 0 < chances[pair_with(history, "anchor").id] < 0.5


def test_drawing_from_the_whole_store_reaches_past_the_pool(history):
    settings = Settings(whole_store=True, pool_size=4, temperature=100)
    found = searched(history, "the cat", settings)
    assert len(found.candidates) > 4
    assert len(found.candidates) + sum(count for _, count in found.rest) == found.searched
    chances = first_chances(Pool.of(found, size=4), 100)
    assert chances[0] == pytest.approx(found.candidates[0].probability)


def test_a_search_replays_exactly_after_later_writes_and_a_restart(memory):
    pets = add_pairs(memory, TOPICS["pets"])
    settings = Settings(temperature=1, n=2, skip_unneeded=False, expansion_weight=0.3)
    then = searched(memory, "the cat in March", settings, last_pair=pets[1], expansion=["Pets."])
    stored = _adapter(Search).validate_json(to_json(then))
    add_pairs(memory, [("Another cat came by.", "A stray cat?"), *TOPICS["boat"]])
    runtime_of(memory).store.commit(Move((pets[0].id,), State.PRUNED))
    with Memory.open(memory.path, background=False) as reopened:
        reopened.recall("cat")
        runtime = runtime_of(reopened)
        past = runtime.store.snapshot(stored.position)
        searching = Searching(past, runtime.embedder, stored.reading, stored.queries, stored.now)
        judged = judge(score(searching, settings), settings)
        assert drawing.draw(judged, settings, stored.seed) == then


def test_the_cross_encoder_adds_a_part_that_favours_the_answer(history):
    found = searched(history, "How old is my brother?", Settings(rerank=True))
    best = max(found.candidates, key=lambda one: one.parts["rerank"])
    assert (best.id, found.fallbacks) == (pair_with(history, "forty").id, ())
    assert sum(best.parts.values()) == pytest.approx(best.score, abs=1e-5)


def test_an_unusable_cross_encoder_shows_and_costs_nothing_else(history, tmp_path):
    found = searched(history, "cat", Settings(rerank=True, reranker=str(tmp_path), temperature=0))
    plain = searched(history, "cat", Settings(rerank=False, temperature=0))
    assert found.drawn == plain.drawn != ()
    assert "cannot be downloaded or loaded" in found.fallbacks[0].reason
