from dataclasses import replace

import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError, NotFoundError, StoreError
from recallscope.forget import forgetting
from recallscope.records.memory import Conversation
from recallscope.records.messages import PluginState
from recallscope.records.recall import Check
from recallscope.store import store
from tests.support.long_chats import markdown_reply
from tests.support.proxy import running_proxy, user
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores, everything, stock_answer

SECRET = ("The locker word is quince-58", "Noted.")


def copying(request):
    if request.purpose == "summary":
        return " ".join(request.messages[-1].content.split())
    return stock_answer(request)


@pytest.fixture
def secret(quick, model):
    """The ninth pair: under two summaries and a megasummary."""
    model.script = copying
    quick.configure(window_tokens=100_000, context_tokens=100_000, temperature=0, n=1)
    pairs = add_pairs(quick, [*chores(8), SECRET, *chores(73, 9)])
    quick.summarise()
    return pairs[8]


def test_no_file_holds_a_forgotten_word(quick, model, secret):
    quick.configure(persona="Never say Quince-58.")
    runtime_of(quick).store.commit(Check(id="c", question="Locker?", fact="quince-58"))
    quick.chat("What is the locker word?")
    quick.chat("Is it QUINCE-58?", conversation="about quince-58")
    quick.configure(persona="Be brief.", keep_recent=0)
    quick.edit(secret.id, reply="Got it.")
    quick.summarise()
    quick.prune(secret.id)
    kinds = {place.split()[-1] for place in places_holding(quick.path, "quince")}
    assert kinds >= {
        "pair",
        "summary",
        "megasummary",
        "trace",
        "turn",
        "settings",
        "check",
        "conversation",
    }

    assert len(quick.forget("quince-58").pairs) == 2
    assert places_holding(quick.path, "quince") == []
    assert (len(quick.summaries()), len(quick.megasummaries()), quick.trash()) == (10, 1, [])
    assert quick.check().ok


def test_the_preview_lists_all_it_touches_and_changes_nothing(quick, model, secret):
    model.script = lambda request: (
        "It is quince-58." if request.purpose == "chat" else copying(request)
    )
    turn = quick.chat("What is the locker word?")
    position = snapshot_of(quick).position
    plan = quick.forget_plan(ids=secret.id)
    assert plan.pairs == (secret,)
    assert [summary.kind for summary in plan.summaries] == ["summary", "summary", "megasummary"]
    assert [pair.id for pair in plan.echoes] == list(plan.traces) == [turn.trace.id]
    assert snapshot_of(quick).position == position

    quick.forget(ids=secret.id, echoes=True)
    assert places_holding(quick.path, "quince") == []


def test_summaries_are_withheld_at_once_and_rebuilt_under_their_ids(quick, reopen, secret):
    other, before, seen = reopen(), [summary.id for summary in quick.summaries()], []

    def look(progress):
        seen.append((len(other.summaries()), len(other.megasummaries())))

    quick.forget(ids=secret.id, progress=look)
    assert (8, 0) in seen
    assert [summary.id for summary in other.summaries()] == before
    assert secret.id not in other.summaries()[0].sources
    assert secret not in other.recall("locker word quince-58").pairs


def test_a_turn_that_quoted_it_keeps_its_counts_and_others_keep_their_traces(quick, secret):
    quick.configure(expansion_weight=0)
    spared = add_pairs(
        quick, [("The kayak hangs in a barn.", "Noted.")], conversation="k", left=True
    )
    quick.summarise()
    clean = quick.chat("The kayak hangs in a barn?", conversation="a").trace
    quoting = quick.chat("The locker word is what?", conversation="b").trace
    quick.forget("quince-58")
    kept = quick.trace(clean.id)  # but for its numbers on the erased pair
    prompt = replace(kept.prompt, spending=clean.prompt.spending)
    assert replace(kept, search=clean.search, prompt=prompt) == clean
    assert secret.id not in kept.prompt.spending.costs
    assert quick.retrievals()[spared[0].id] == 1
    assert [turn.id for turn in quick.turns()] == [clean.id, quoting.id]
    left = quick.trace(quoting.id)
    assert left.redacted and "User: [forgotten]" in left.prompt.messages[-1].content
    others = [(one.id, one.score) for one in quoting.search.candidates if one.id != secret.id]
    assert [(one.id, one.score) for one in left.search.candidates] == others
    assert left.reply == quoting.reply
    assert "quoted text that has been forgotten" in quick.replay(quoting.id).notes[0]


def test_a_turn_in_flight_cannot_write_the_text_back(quick, reopen, model, secret):
    def forget_meanwhile(request):
        if request.purpose == "chat":
            assert "quince" in str(request.messages)
            other.forget("quince-58")
        return "Noted."

    other = reopen()
    other.configure(summariser="extractive")
    model.script = forget_meanwhile
    quick.chat("The locker word is what?")
    assert quick.pairs()[-1].input == "The locker word is what?"
    assert places_holding(quick.path, "quince") == []


def test_a_reply_in_flight_that_repeats_it_is_not_stored(quick, model, secret):
    quick.configure(summariser="extractive")
    model.script = lambda request: "It is quince-58."
    stream = quick.stream("The locker word is what?")
    next(stream)
    quick.forget("quince-58")
    with pytest.raises(InputError, match="forgotten meanwhile"):
        list(stream)
    assert places_holding(quick.path, "quince") == []


def test_a_forget_that_failed_half_way_is_finished_by_another_try(quick, monkeypatch):
    def full(store, entries):
        raise StoreError("The disk is full.")

    add_pairs(quick, [SECRET])
    with monkeypatch.context() as patch, pytest.raises(StoreError):
        patch.setattr(store.Store, "replace", full)
        quick.forget("quince-58")
    quick.forget("quince-58")
    assert places_holding(quick.path, "quince") == []


def test_only_the_running_summaries_that_may_have_seen_it_go(quick):
    add_pairs(quick, [SECRET], conversation="told")
    notes = {"told": "A word was given.", "holds": "4111111111111111", "spared": "Bread."}
    states = [
        PluginState(id=name, conversation=name, data={"": text}) for name, text in notes.items()
    ]
    runtime_of(quick).store.commit(*states)
    quick.forget("quince-58")
    quick.forget("4111111111111111")
    assert list(snapshot_of(quick).notes(PluginState)) == ["spared"]


def test_the_preview_warns_when_a_summary_is_all_that_is_left_of_expired_pairs(quick, secret):
    quick.configure(trash_size=0)
    quick.prune([pair.id for pair in quick.pairs()[:3]])
    quick.compact()
    assert quick.forget_plan(ids=secret.id).expired == 3


def test_an_extractive_summary_is_not_said_to_be_forgotten_while_its_pairs_stay(quick):
    add_pairs(quick, chores(10), origin="import")
    quick.summarise()
    with pytest.raises(InputError, match="come back the same"):
        quick.forget(ids=quick.summaries()[0].id)


def test_a_whole_conversation_goes_with_its_title_and_summaries(quick):
    kept = add_pairs(quick, chores(3), left=True)
    add_pairs(quick, [SECRET], conversation="Locker secrets", left=True)
    quick.summarise()
    quick.forget(conversation="Locker secrets")
    assert places_holding(quick.path, "locker") == []
    assert (quick.pairs(), len(quick.summaries()), len(quick.conversations())) == (kept, 1, 1)
    assert quick.check().ok


def test_text_that_was_edited_away_is_erased_and_the_pair_stays(quick, secret):
    edited = quick.edit(secret.id, input="The locker has a word.")
    plan = quick.forget("quince-58")
    assert (plan.pairs, plan.versions) == ((), 1)
    assert places_holding(quick.path, "quince") == []
    assert quick.pairs()[8] == edited


def test_a_summary_that_alone_holds_it_is_rebuilt(quick, model):
    model.script = lambda request: "Beds, and quince-58."
    add_pairs(quick, chores(10))
    quick.summarise()
    quick.forget("quince-58")
    assert places_holding(quick.path, "quince") == []
    assert quick.summaries()[0].method == "extractive"


def test_a_summary_that_copied_from_a_tainted_one_is_rebuilt_too(quick, model):
    quick.configure(summariser_sees_summaries=True)
    model.script = lambda request: (
        "Knows quince-58." if "quince" in str(request.messages) else "Beds."
    )
    pairs = add_pairs(quick, [SECRET, *chores(25)])
    quick.summarise()
    assert len(quick.forget(ids=pairs[0].id).summaries) == 3
    assert places_holding(quick.path, "quince") == []


@pytest.mark.parametrize(
    ("module", "step"), [(store.Store, "replace"), (store, "drop"), (forgetting, "Grower")]
)
def test_an_interrupted_forget_finishes_at_the_next_opening(quick, reopen, secret, module, step):
    def crash(*arguments, **options):
        raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(module, step, crash)
        quick.forget("quince-58")
    again = reopen()
    assert places_holding(quick.path, "quince") == []
    assert (len(again.summaries()), len(again.megasummaries()), again.check().ok) == (10, 1, True)


@pytest.mark.parametrize("text", ["o'brien 100%", "蓝色钥匙", "CAFÉ  .* \\d"])
def test_the_text_is_taken_literally_whatever_its_case_and_form(quick, text):
    stored = text.lower().replace("é", "e\u0301").replace("'", "’")
    kept = add_pairs(quick, [*chores(1), (f"About {stored}!", "")])[0]
    quick.forget(text)
    assert quick.pairs() == [kept]


def test_an_empty_or_unknown_target_is_refused(quick):
    add_pairs(quick, chores(1))
    for target in ({}, {"text": " \n"}):
        with pytest.raises(InputError):
            quick.forget(**target)
    for target in ({"ids": "nope"}, {"conversation": "nope"}):
        with pytest.raises(NotFoundError, match="nope"):
            quick.forget(**target)
    assert quick.forget("absent").empty and len(quick.pairs()) == 1


def test_no_model_is_waited_for_and_it_rewrites_the_summaries_later(quick, model, secret):
    asked = len(model.requests)
    quick.forget("quince-58")
    assert len(model.requests) == asked
    assert [s.method for s in quick.summaries()[:3]] == ["extractive", "extractive", "scripted"]
    assert quick.pending().summaries == 3
    quick.summarise()
    assert {s.method for s in (*quick.summaries(), *quick.megasummaries())} == {"scripted"}
    assert quick.pending().summaries == 0 and places_holding(quick.path, "quince") == []


def test_a_plan_erases_no_more_than_it_showed(quick):
    add_pairs(quick, [SECRET])
    plan = quick.forget_plan("quince-58")
    quick.add_fact("The bicycle lock is quince-58 too.")
    with pytest.raises(InputError, match="changed since the preview"):
        quick.forget(plan)
    assert len(quick.forget(quick.forget_plan("quince-58")).pairs) == 2


def test_a_row_can_be_kept(quick):
    gone, kept = add_pairs(quick, [("Ann owes me money.", ""), ("Ann Arbor is in Michigan.", "")])
    quick.configure(persona="Call me Ann.")
    plan = quick.forget("Ann", keep=[kept.id, "settings"])
    assert (plan.pairs, quick.pairs(), quick.settings.persona) == ((gone,), [kept], "Call me Ann.")


@pytest.mark.parametrize("word", ["Stan", "user", "stop", "assistant", "Gemma", "March", "search"])
def test_our_own_words_and_the_names_of_things_are_not_searched(quick, word):
    quick.configure(model="gemma3:4b", memory_tools=True, summariser="extractive")
    add_pairs(quick, [*chores(10), ("I need assistance with a bed.", "Noted.")], left=True)
    quick.summarise()
    trace = quick.chat("Which bed did I water?").trace
    assert trace.prompt.sent and quick.forget_plan(word).empty
    add_pairs(quick, [(f"Did {word} ring?", "")], conversation="calls")
    assert [
        (touch.kind, touch.fate) for touch in quick.forget(word).touches if touch.fate != "left"
    ] == [
        ("pair", "erased"),
        ("conversation", "erased"),
    ]
    assert (quick.trace(trace.id), quick.settings.model) == (trace, "gemma3:4b")


def test_a_persona_loses_the_name_alone(quick):
    quick.configure(persona="You assist Mary O’Neil, a baker.")
    turn = quick.chat("Hello.")
    quick.forget("Mary O'Neil")
    assert quick.settings.persona == quick.turns()[0].persona == "You assist [forgotten], a baker."
    assert (
        "You assist [forgotten], a baker." in quick.trace(turn.trace.id).prompt.messages[0].content
    )
    assert places_holding(quick.path, "neil") == []


@pytest.mark.parametrize("which", [0, 1, 2])
def test_every_version_of_a_regenerated_turn_goes(quick, which):
    other = quick.chat("The shed is green.").trace.id
    ids = [quick.chat(SECRET[0]).trace.id, quick.regenerate().trace.id, quick.regenerate().trace.id]
    assert [pair.id for pair in quick.forget(ids=ids[which]).pairs] == ids
    assert places_holding(quick.path, "quince") == [] and quick.pairs()[0].id == other


def test_a_retired_summary_goes_with_its_conversation(quick, model):
    model.script = copying
    quick.chat(SECRET[0], conversation="locker")
    quick.leave_conversation("locker")
    quick.summarise()
    quick.chat("Never mind.", conversation="locker", replace_last=True)
    quick.summarise()
    quick.forget(conversation="locker")
    assert places_holding(quick.path, "quince") == [] and quick.check().ok


def test_a_clients_system_prompt_goes_with_its_conversation(quick):
    with running_proxy(quick) as proxy:
        proxy.ollama.chat("any", [{"role": "system", "content": "Zelphine is ill."}, user("Hi.")])
    assert places_holding(quick.path, "zelphine")
    quick.forget(conversation=quick.conversations()[0].id)
    assert places_holding(quick.path, "zelphine") == []


def test_a_title_loses_the_start_of_a_long_secret(quick):
    secret = "zq81" + "k7Hw93xPd2" * 9
    quick.chat(secret)
    quick.chat("And the weather?")
    runtime_of(quick).store.commit(Conversation(id="unmasked", title=f"Key {secret[:30]}…"))
    quick.forget(secret)
    assert places_holding(quick.path, "zq81") == []
    assert [one.title for one in quick.conversations()] == [
        "Untitled conversation",
        "Key [forgotten]",
    ]


def test_a_check_with_two_expectations_loses_the_one(quick):
    gone, kept = add_pairs(quick, [SECRET, ("The locker is by the pool.", "")])
    both = Check(id="c", question="My locker?", expected=(gone.id, kept.id), fact="it is quince")
    runtime_of(quick).store.commit(both)
    assert quick.forget(ids=gone.id).checks == (both,)
    assert quick.checks() == [Check(id="c", question="My locker?", expected=(kept.id,))]
    assert places_holding(quick.path, "quince") == []


def test_a_trace_loses_all_of_an_erased_pair_and_keeps_its_neighbours(quick):
    reply = markdown_reply(holding="Ask **Dr. Vantongeren** about the [clinic](http://x.test).")
    said = "My biopsy is due.\n\n```\nref=77120\n```\n\nWhich clinic should I ask?"
    gone, _ = add_pairs(quick, [(said, reply), ("The clinic has a car park.", "Good.")], left=True)
    trace = quick.chat("Which clinic did you say to ask?", skip_unneeded=False).trace
    assert "Vantongeren" in everything(trace.prompt)
    quick.forget(ids=gone.id)
    system = everything(quick.trace(trace.id).prompt)
    assert "The clinic has a car park." in system and "Today is" in system
    for word in ("biopsy", "77120", "vantongeren", "heroic weekend", "second opinion"):
        assert places_holding(quick.path, word) == []


def test_a_last_pair_leaves_no_vector_and_no_retelling_in_the_next_trace(quick, model):
    model.script = lambda r: (
        "They spoke of fruit for a lock." if r.purpose == "expansion" else "Ok."
    )
    first = quick.chat(SECRET[0]).trace
    second = quick.chat("And the shed?", expansion_weight=1).trace
    quick.forget(ids=first.id)
    queries = quick.trace(second.id).search.queries
    assert [(q.text, bool(q.vector)) for q in queries] == [
        ("And the shed?", True),
        *[("[forgotten]", False)] * 2,
    ]
    assert quick.why_not(turn=second.id, fact="quince").verdict == "never_stored"


def test_a_kept_pair_shields_only_its_own_words_in_a_trace(quick):
    (kept,) = add_pairs(quick, [("Zorba has the key to the shed.", "")], left=True)
    quick.configure(persona="You are a friend of Zorba.")
    turn = quick.chat("Who has my shed key?").trace.id
    quick.forget("Zorba", keep=kept.id)
    trace = quick.trace(turn)
    system = everything(trace.prompt)
    assert system.startswith(trace.settings.persona) and system.count("Zorba") == 1
    assert kept.input in system and trace.settings.persona == "You are a friend of [forgotten]."


def test_a_title_stays_with_the_turn_that_took_the_erased_ones_place(quick, model):
    model.script = lambda request: "Ask Zorba." if len(model.requests) == 1 else "Ask a doctor."
    quick.chat("Who do I ask about my knee?")
    quick.regenerate()
    quick.forget("Zorba")
    assert quick.conversations()[0].title == "Who do I ask about my knee?"
