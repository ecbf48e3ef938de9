"""After a forget, nothing in the store depends on the forgotten text."""

import re
import shutil
from dataclasses import replace
from types import SimpleNamespace

import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import StoreError
from recallscope.forget.erase import tombstone
from recallscope.formats.first_pass import read_history
from recallscope.records.fingerprints import digest, fingerprint_of
from recallscope.records.memory import Conversation, State
from recallscope.store.entries import Move, Put
from recallscope.store.store import Store
from tests.support.exports import lines, named
from tests.support.old_stores import write_as_format
from tests.support.proxy import assistant, running_proxy, user
from tests.support.residue import places_holding
from tests.support.stores import Clock, add_pairs, chores


def history(pin, shape):
    said = [(f"My PIN is {pin}", "Noted."), ("Any soup?", "Leek."), ("Remind me?", f"Use {pin}.")]
    if shape == "messages":
        return lines({"messages": [m for q, a in said for m in (user(q), assistant(a))]})
    name = {"title": f"My PIN is {pin}"} if shape == "titled" else {}
    return lines(*({"input": q, "reply": a, **name} for q, a in said))


def contents(memory):
    """Every row, with ids numbered in the order in which they appear."""
    ids = {}

    def numbered(text):
        return re.sub(r"\b[0-9a-f]{16}\b", lambda m: f"#{ids.setdefault(m[0], len(ids))}", text)

    rows = runtime_of(memory).store.rows()
    return [(r.kind, numbered(r.id), numbered(r.body), r.vectors.tobytes()) for r in rows]


@pytest.mark.parametrize("shape", ["messages", "titled", "rows"])
@pytest.mark.parametrize("by_text", [True, False])
def test_stores_that_differed_only_in_the_text_become_equal(reopen, shape, by_text):
    one, other = stores = [reopen(name, clock=Clock()) for name in ("one", "other")]
    for memory, pin in zip(stores, ("8305", "6619"), strict=True):
        memory.import_file(named(history(pin, shape)))
        memory.forget(pin) if by_text else memory.forget(ids=memory.pairs()[0].id)
        assert memory.import_file(named(history(pin, shape), "renamed.json")).added == 0
    assert contents(one) == contents(other)


def test_no_id_is_made_from_text(reopen):
    ids = []
    for memory in map(reopen, ("one", "other")):
        memory.import_file(named(history("8305", "messages")))
        ids.append(
            {i for p in (*memory.pairs(), *memory.summaries()) for i in (p.id, p.conversation)}
        )
    assert ids[0].isdisjoint(ids[1])


@pytest.mark.parametrize("forgotten_before", [True, False])
def test_the_hashes_of_an_earlier_format_go_too(quick, reopen, forgotten_before):
    file = history("8305", "messages").replace("Use 8305", "No")
    drafts = read_history(named(file)).pairs
    name = digest(fingerprint_of(drafts[0].pair), 1, length=16)
    pairs = [
        replace(d.pair, id=digest(d.scoped, length=16), fingerprint=d.scoped, conversation=name)
        for d in drafts
    ]
    store = runtime_of(quick).store
    first = tombstone(pairs[0]) if forgotten_before else pairs[0]
    store.commit(*map(Put, [first, *pairs[1:]]), Conversation(id=name, title="Chat", left=True))
    if forgotten_before:
        store.commit(Move((first.id,), State.FORGOTTEN))
    write_as_format(quick, 1)
    memory = reopen()
    assert memory.import_file(named(file)).added == 0
    memory.forget("8305")
    for hashed in (name, *(p.id for p in pairs), *(p.fingerprint[:12] for p in pairs)):
        assert places_holding(memory.path, hashed) == []
    assert memory.import_file(named(file, "renamed.json")).added == 0
    assert [pair.input for pair in memory.pairs()] == ["Any soup?", "Remind me?"]
    assert memory.check().ok


def test_other_turns_keep_no_number_that_gives_a_forgotten_pairs_score(quick):
    gone, *_ = add_pairs(quick, [("The bed code is 8305", ""), *chores(4)], left=True)
    before = quick.chat("Which bed did I water?", temperature=1).trace
    assert gone.id in [one.id for one in before.search.candidates]
    assert quick.forget_plan(ids=gone.id).traces == (before.id,)
    quick.forget(ids=gone.id)
    left = quick.trace(before.id).search.candidates
    assert len(left) == len(before.search.candidates) - 1
    assert sum(one.probability for one in left) == pytest.approx(1)
    assert gone.id not in quick.chances(before.id).ids


def test_scores_against_a_forgotten_pairs_vector_go(quick):
    add_pairs(quick, chores(4), left=True)
    first = quick.chat("The code is 8305").trace
    second = quick.chat("Which bed did I water on Monday?").trace
    quick.forget(ids=first.id)
    search = quick.trace(second.id).search
    assert second.search.candidates and not search.candidates
    assert not any(query.vector or query.unrelated for query in search.queries[1:])


def test_a_history_that_a_client_sent_leaves_no_hash(quick):
    with running_proxy(quick) as proxy:
        proxy.ollama.chat("any", [user("My PIN is 8305"), assistant("Noted."), user("Any soup?")])
    (name,) = set(re.findall(r"sent-\d+-\w+", repr(quick.trace())))
    quick.forget("My PIN is 8305")
    assert places_holding(quick.path, name) == [] and quick.check().ok


def fill_disk(patch):
    patch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=100_000))


def test_a_forget_without_room_changes_nothing_and_says_how_much_it_needs(quick, monkeypatch):
    pairs = add_pairs(quick, [("My PIN is 8305", ""), *chores(2)])
    position = snapshot_of(quick).position
    fill_disk(monkeypatch)
    with pytest.raises(StoreError, match=r"needs 2\.\d MB of free space, and there is 0\.1 MB"):
        quick.forget("8305")
    assert (quick.pairs(), snapshot_of(quick).position) == (pairs, position)
    assert quick.chat("Hello").reply and quick.forget("absent").empty


def test_an_interrupted_forget_waits_for_room(quick, reopen, monkeypatch, caplog):
    add_pairs(quick, [("My PIN is 8305", ""), *chores(2)])
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(Store, "replace", lambda *_: 1 / 0)
        quick.forget("8305")
    with monkeypatch.context() as patch:
        fill_disk(patch)
        assert len(reopen().pairs()) == 2 and "MB of free space" in caplog.text
    assert places_holding(reopen().path, "My PIN") == []


def test_an_upgrade_waits_for_room(quick, reopen, monkeypatch):
    pairs = add_pairs(quick, chores(2))
    write_as_format(quick, 1)
    fill_disk(monkeypatch)
    memory = reopen()
    with pytest.raises(StoreError, match="MB of free space"):
        memory.add_fact("The shed is green.")
    assert (memory.pairs(), snapshot_of(memory).header.format) == (pairs, 1)
