"""Text first, and vectors afterwards."""

import json
from datetime import timedelta

import pytest

from recallscope import CancelledError
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.records.sides import Side
from recallscope.upkeep import vectors
from tests.support.embedders import HashEmbedder
from tests.support.long_chats import errands, long_pairs
from tests.support.stores import START, wait_until


class Listening(HashEmbedder):
    def __init__(self):
        super().__init__()
        self.texts = []

    def passages(self, texts):
        self.texts += texts
        return super().passages(texts)


@pytest.fixture
def export(tmp_path):
    rows = (
        {"input": said, "reply": reply, "time": (START + timedelta(days=at)).isoformat()}
        for at, (said, reply) in enumerate(long_pairs(errands(20)))
    )
    (file := tmp_path / "export.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return file


def test_text_is_searchable_before_anything_is_embedded_and_such_a_turn_replays(reopen, export):
    memory = reopen(embedder=(embedder := Listening()))
    assert memory.import_file(export, wait=False).added == 20
    assert (embedder.texts, memory.pending().vectors, memory.summaries()) == ([], 20, [])
    trace = memory.chat("What was there to do in room 107?", temperature=0).trace
    assert memory.get(trace.search.drawn[0]).input == errands(20)[7]
    assert "20 of the pairs had no vector yet" in trace.fallbacks[0].reason
    memory.summarise()
    assert (memory.pending().vectors, memory.replay().exact) == (0, True)
    assert snapshot_of(memory).pairs.size == 21


def test_the_users_words_come_first_the_newest_first_with_the_time_left(reopen, export):
    memory, reports = reopen(embedder=(embedder := Listening())), []
    memory.import_file(export, progress=reports.append)
    assert embedder.texts[:20] == errands(20)[::-1]
    assert max(map(len, embedder.texts)) < 1000
    steps = [one for one in reports if one.stage == "Embedding pairs"]
    assert steps[0].seconds_left is None and steps[1].seconds_left > 0 and steps[-1].done == 20


def test_the_background_resumes_after_a_restart_and_asks_no_model(reopen, export, model):
    def stop(report):
        if report.stage == "Embedding pairs" and report.done:
            raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        reopen().import_file(export, progress=stop)
    memory = reopen(embedder=(embedder := Listening()), background=True)
    wait_until(lambda: not (memory.pending().vectors or memory.pending().summaries))
    assert not set(errands(20)).intersection(embedder.texts)
    assert (len(memory.summaries()), model.requests, memory.check().ok) == (3, [], True)


def test_a_pair_that_is_forgotten_meanwhile_gets_no_vector(quick, export):
    quick.import_file(export, wait=False)
    gone, steps = quick.pairs()[-1], iter([False, True])
    vectors.fill_vectors(
        runtime_of(quick), wait=lambda: next(steps, False) and quick.forget(ids=gone.id)
    )
    level, row = snapshot_of(quick).locate(gone.id)
    assert (len(level.chunks(row)), quick.pending().vectors) == (0, 0)


def test_the_classic_scorer_gets_whole_replies_embedded(quick, export):
    quick.import_file(export)
    assert (
        "scored by their opening"
        in quick.recall("fence", scorer="classic").search.fallbacks[0].reason
    )
    quick.configure(preset="classic")
    quick.summarise()
    assert snapshot_of(quick).pairs.has(Side.WHOLE).all()
    assert quick.recall("fence").search.fallbacks == ()


def test_moving_to_another_embedder_keeps_every_side(quick, export):
    quick.import_file(export)
    quick.reembed(HashEmbedder("other", 16))
    assert (snapshot_of(quick).pairs.vectors.shape, quick.pending().vectors) == ((40, 16), 0)


def test_the_command_can_stop_once_the_text_is_searchable(cli, export, tmp_path):
    outcome = cli("import", export, "--no-wait", "--store", tmp_path / "new")
    assert "searchable by keyword" in outcome.out
    assert "20 vectors" in cli("check", "--store", tmp_path / "new").out
