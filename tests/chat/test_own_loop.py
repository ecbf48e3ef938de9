from concurrent.futures import ThreadPoolExecutor

import pytest

from recallscope.api.base import snapshot_of
from recallscope.errors import InputError, NotFoundError
from tests.support.proxy import assistant, system, threads, user
from tests.support.stores import add_pairs


@pytest.fixture
def parked(quick):
    add_pairs(quick, [("I parked the car on level 3.", "Noted.")], left=True)
    return quick


def test_a_draft_is_the_prompt_that_chat_sends_and_is_recorded_once(parked, model):
    position = snapshot_of(parked).position
    draft = parked.prepare("Where did I park the car?", conversation="car", seed=1)
    assert (snapshot_of(parked).position, model.requests) == (position, [])
    assert "level 3" in draft.memory_text and draft.memory_text in draft.messages[-1]["content"]
    assert parked.settings.persona not in draft.memory_text
    with ThreadPoolExecutor(4) as pool:
        turns = list(pool.map(lambda _: parked.record(draft, "On level 3."), range(4)))
    assert {turn.trace.id for turn in turns} == {draft.id}
    assert (len(parked.turns()), len(parked.pairs()), list(parked.retrievals().values())) == (
        1,
        2,
        [1],
    )
    assert parked.replay().exact and parked.why_not(fact="level 3").verdict == "recalled"
    parked.regenerate(conversation="car", seed=1)
    assert [m.content for m in model.requests[-1].messages] == [
        m["content"] for m in draft.messages
    ]


@pytest.mark.parametrize("conversation", [None, "own"])
def test_a_callers_history_and_system_prompt_are_used_and_stay_one_thread(quick, conversation):
    history = [system("Be a pirate.")]
    for text in ("Ferns.", "Fronds.", "Spores."):
        draft = quick.prepare(text, history=history, conversation=conversation)
        assert draft.messages[0]["content"].startswith("Be a pirate.")
        assert draft.messages[1:] == [*history[1:], user(text)]
        history += [user(text), assistant(quick.record(draft, f"Arr, {text}").reply)]
    assert threads(quick) == [["Ferns.", "Fronds.", "Spores."]] and quick.replay().exact
    assert quick.prepare("Hi", system="Be brief.").messages[0]["content"].startswith("Be brief.")


def test_a_draft_does_not_bring_back_what_was_forgotten_since(parked):
    draft = parked.prepare("Where did I park the car?")
    parked.forget(ids=parked.pairs()[0].id)
    with pytest.raises(InputError, match="forgotten meanwhile"):
        parked.record(draft, "You parked on level 3.")


def test_a_lookup_leaves_a_trace_and_no_memory(parked):
    stated = [entry.text for entry in parked.profile()]
    trace = parked.record_lookup(parked.prepare("I'm vegan. Where did I park the car?"))
    assert [turn.id for turn in parked.turns()] == [trace.id] and parked.replay().exact
    assert [entry.text for entry in parked.profile()] == stated
    assert (len(parked.pairs()), parked.check().ok) == (1, True)
    parked.forget("vegan")
    assert parked.get(trace.id).text == ""


def test_bad_drafts_histories_and_replies_are_refused(parked, reopen):
    draft = parked.prepare("Hello.")
    for act, cause in [
        (lambda: parked.record(draft, " "), "empty"),
        (lambda: parked.record(draft, None), "must be text"),
        (lambda: parked.record("Hello.", "Hi."), "result of `prepare`"),
        (lambda: reopen("other").record(draft, "Hi."), "another store"),
        (lambda: parked.prepare("Hi", history=[{"role": "pirate"}]), "0.role"),
    ]:
        with pytest.raises(InputError, match=cause):
            act()


def test_a_reply_that_cannot_be_stored_is_refused_with_the_cause(parked):
    parked.record_lookup(draft := parked.prepare("Where is the car?"))
    with pytest.raises(InputError, match="look-up"):
        parked.record(draft, "On level 3.")
    parked.record(draft := parked.prepare("My code is quince."), "Noted.")
    parked.forget("quince")
    with pytest.raises(NotFoundError, match="since been forgotten"):
        parked.record(draft, "Noted.")
