import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import CancelledError, InputError, ModelError, NotFoundError
from recallscope.models.chat import Completion
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS, State
from recallscope.store.entries import to_json
from tests.support.embedders import HashEmbedder
from tests.support.model_server import says
from tests.support.residue import places_holding
from tests.support.stores import add_pairs, chores, stock_answer


def replying(reply):
    return lambda request: reply if request.purpose == "chat" else stock_answer(request)


def test_a_fact_beyond_the_recent_history_is_recalled_and_all_is_traced(memory, model):
    cat, *_ = add_pairs(memory, [("My cat is called Biscuit.", "Lovely."), *chores(12)])
    turn = memory.chat("What is my cat called?", seed=7, expansion_weight=0.3)
    trace = memory.trace()
    assert trace == turn.trace
    assert cat.id in trace.prompt.recalled
    assert trace.prompt.history and set(trace.prompt.history).isdisjoint(trace.prompt.recalled)
    assert trace.prompt.messages == model.requests[-1].messages
    assert [request.purpose for request in model.requests] == ["expansion", "chat"]
    assert {request.context_tokens for request in model.requests} == {8192}
    assert (trace.search.seed, trace.model, trace.fallbacks) == (7, "scripted", ())
    assert {"expand", "search", "prompt", "generate", "embed"} <= set(trace.seconds)
    assert (memory.get(trace.id).reply, memory.retrievals()[cat.id]) == ("Noted.", 1)


@pytest.mark.parametrize("raw", ["<think>maybe 9</think>Seven.", "maybe 9</think>Seven."])
def test_reasoning_is_neither_stored_nor_embedded(quick, model, raw):
    model.script = replying(raw)
    assert quick.chat("What does <b> mean?").reply == "Seven."
    (expected,) = HashEmbedder().passages(["What does <b> mean?\nSeven."])
    assert snapshot_of(quick).pairs.vectors[0] == pytest.approx(expected[0])


def test_a_users_own_think_tags_are_kept(quick):
    quick.chat("<think>Is this</think> a tag? \ud83d")
    assert quick.pairs()[0].input == "<think>Is this</think> a tag? \ufffd"


def test_recalled_text_is_never_stored_again(quick):
    (fact,) = add_pairs(quick, [("The locker word is quince.", "")], left=True)
    quick.configure(temperature=0, n=30, skip_unneeded=False)
    for number in range(30):
        quick.chat(f"Locker word, try {number}?")
    assert quick.retrievals()[fact.id] == 30
    assert [pair for pair in quick.pairs() if "quince" in pair.text] == [fact]


def test_the_turn_is_kept_when_the_embedder_fails(reopen):
    embedder = HashEmbedder()
    memory = reopen(embedder=embedder)
    add_pairs(memory, chores(2), left=True)
    embedder.failing = True
    trace = memory.chat("The valve is brass.").trace
    assert [fallback.stage for fallback in trace.fallbacks] == ["search", "embed"]
    assert (memory.pairs()[-1].id, memory.pending().vectors) == (trace.id, 1)
    embedder.failing = False
    memory.summarise()
    assert memory.pending().vectors == 0
    assert memory.recall("The valve is brass.", temperature=0).pairs[0].id == trace.id
    assert memory.check().ok


@pytest.mark.parametrize(
    "text", ["", " \n", None, "x" * (MAX_MESSAGE_CHARACTERS + 1)], ids=lambda text: repr(text)[:9]
)
def test_an_unusable_message_never_reaches_the_model(quick, model, text):
    with pytest.raises(InputError):
        quick.chat(text)
    assert not model.requests


@pytest.mark.parametrize(
    ("answer", "words"),
    [("", "empty reply"), (Completion(text="<think>Hm", finish="length"), "reply_tokens")],
)
def test_no_reply_means_no_turn(quick, model, answer, words):
    model.script = replying(answer)
    with pytest.raises(ModelError, match=words):
        quick.chat("Hello.")
    assert (quick.pairs(), quick.turns(), quick.conversations()) == ([], [], [])


def test_a_reply_that_was_cut_off_is_kept_and_says_so(quick, model):
    model.script = replying(Completion(text="The shed is", finish="length"))
    trace = quick.chat("Hello.").trace
    assert (trace.finish, trace.fallbacks[0].stage) == ("length", "reply")


def test_a_stream_that_is_closed_or_cancelled_stores_nothing(quick, model):
    model.script = replying("One two three.")
    with quick.stream("Count.") as stream:
        assert (next(stream), stream.stage) == ("One", "generate")
        assert runtime_of(quick).gate.busy()
    assert not runtime_of(quick).gate.busy()
    with pytest.raises(InputError, match="stopped"):
        _ = stream.turn
    with pytest.raises(CancelledError):
        list(quick.stream("Count.", cancelled=lambda: True))
    assert not quick.pairs()


def test_what_is_forgotten_during_a_reply_does_not_return_in_its_trace(quick):
    add_pairs(quick, [("The locker word is quince-58.", "")], left=True)
    stream = quick.stream("Locker word?")
    next(stream)
    quick.forget("quince-58")
    with pytest.raises(NotFoundError):
        quick.trace(stream.turn.trace.id)
    assert "quince-58" not in to_json(quick.chat("And?").trace)


def test_a_prompt_that_the_server_refuses_is_cut_and_sent_again(reopen, server):
    refusal = (400, [{"error": "the input length exceeds the context length"}])
    server.answer = lambda body: refusal if len(str(body)) > 6000 else (200, says("Read it."))
    memory = reopen(model=None, ollama=server.url)
    trace = memory.chat("word " * 2000, expansion_weight=0).trace
    assert trace.prompt.messages[-1].content == server.requests[-1][2]["messages"][-1]["content"]
    assert {fallback.stage for fallback in trace.fallbacks} == {"prompt"}
    assert trace.prompt.left_out[0].section == "input"


def test_a_key_is_written_nowhere(reopen, server, tmp_path):
    def answer(body):
        if len(server.requests) == 1:
            return 500, [{"error": {"message": "No quota for sk-quince-58"}}]
        return 200, ['data: {"choices": [{"delta": {"content": "Hi."}}]}\n', "data: [DONE]\n"]

    server.answer = answer
    memory = reopen(model=None, openai=server.url, api_key="sk-quince-58")
    memory.chat("Who is there?", expansion_weight=0.3)
    assert places_holding(tmp_path / "quick", "No quota for")
    assert not places_holding(tmp_path / "quick", "sk-quince-58")


def test_a_trace_does_not_grow_with_its_conversation(reopen):
    sizes = []
    for count in (60, 1000):
        memory = reopen(str(count))
        add_pairs(memory, chores(count, first=1000))
        trace = memory.chat("Which bed?").trace
        sizes.append(len(to_json(trace.short_term)) + len(to_json(trace.prompt)))
    assert sizes[1] <= sizes[0] * 1.05 < 10_000


def test_a_regenerated_reply_leaves_the_prompt_the_tree_and_the_counts(quick, model):
    add_pairs(quick, chores(9))
    model.script = replying("Call it Pebble")
    quick.configure(skip_unneeded=False)
    old = quick.chat("Name my dog.").trace
    model.script = lambda request: "They watered the beds, and named the dog Pebble."
    assert quick.summarise() == 1
    model.script = replying("Call it Rook")
    asked = len(model.requests)
    new = quick.regenerate(memory_tools=True).trace
    assert "Pebble" not in repr(model.requests[asked:])
    assert [pair.reply for pair in quick.pairs() if "dog" in pair.input] == ["Call it Rook"]
    assert (new.replaces, snapshot_of(quick).state(old.id)) == (old.id, State.REPLACED)
    assert set(quick.retrievals().values()) == {1}
    assert not quick.summaries()
    assert quick.check().ok


def test_the_last_turn_can_be_edited_and_survives_a_failed_edit(quick, model):
    with pytest.raises(InputError, match="no turn to replace"):
        quick.regenerate()
    quick.chat("The boat is red.")
    model.script = replying("")
    with pytest.raises(ModelError):
        quick.chat("The boat is blue.", replace_last=True)
    assert [pair.input for pair in quick.pairs()] == ["The boat is red."]
    model.script = stock_answer
    quick.chat("The boat is green.", replace_last=True)
    assert [pair.input for pair in quick.pairs()] == ["The boat is green."]
    assert quick.conversation.title == "The boat is green."


def test_a_turn_named_by_id_is_replaced_however_often_it_is_retried(quick):
    boat = quick.chat("The boat is red.", conversation="harbour").trace.id
    quick.chat("The sail is white.")
    for colour in ("blue", "green", "grey"):
        quick.chat(f"The boat is {colour}.", replaces=boat)
    inputs = [pair.input for pair in quick.pairs(conversation="harbour")]
    assert inputs == ["The sail is white.", "The boat is grey."] and quick.check().ok
    assert quick.replay().exact
    with pytest.raises(NotFoundError, match="No turn has the id 'gone'"):
        quick.chat("Again.", replaces="gone")
    with pytest.raises(InputError, match="not in the conversation 'other'"):
        quick.chat("Again.", replaces=boat, conversation="other")
    with pytest.raises(InputError, match="not both"):
        quick.chat("Again.", replaces=boat, replace_last=True)


def test_two_regenerations_at_once_leave_one_pair(quick):
    quick.chat("Name my dog.")
    streams = [quick.stream("Name my dog.", replace_last=True) for _ in range(2)]
    turns = [stream.turn for stream in streams]
    assert [pair.id for pair in quick.pairs()] == [turns[1].trace.id]


def test_chat_continues_its_own_conversation_and_never_an_imported_one(reopen, tmp_path):
    memory, file = reopen(), tmp_path / "old.jsonl"
    file.write_text('{"conversation": "old", "input": "Hi", "reply": "Hello"}')
    memory.import_file(file)
    first = memory.chat("Tell me about ferns.").trace
    file.write_text('{"conversation": "older", "input": "Hey", "reply": "Hello"}')
    memory.import_file(file)
    assert first.conversation != "old"
    assert reopen().chat("More.").trace.prompt.history == (first.id,)
    assert memory.conversation.title == "Tell me about ferns."


def test_conversations_are_started_left_renamed_and_reopened(quick):
    first = quick.chat("One.").trace.conversation
    started = quick.start_conversation()
    assert quick.start_conversation("Boats").id == started.id
    trace = quick.chat("Two.").trace
    assert (trace.conversation, trace.prompt.history) == (started.id, ())
    quick.rename_conversation(first, "Ferns")
    assert [(c.title, c.left) for c in quick.conversations()] == [("Ferns", True), ("Boats", False)]
    quick.chat("Three.", conversation=first)
    assert quick.conversation.id == first
    quick.leave_conversation(first)
    assert quick.conversation is None
    with pytest.raises(NotFoundError):
        quick.leave_conversation("nothing")


def test_a_reply_past_the_limit_of_a_message_is_refused(quick, model):
    model.script = lambda request: "x" * 2_100_000
    with pytest.raises(ModelError, match="2,000,000 characters"):
        quick.chat("Go on.")
    assert quick.pairs() == []


@pytest.mark.parametrize("name", ["all.jsonl", "all.csv"])
def test_such_a_reply_in_an_older_store_is_exported_and_imported(quick, reopen, tmp_path, name):
    pairs = add_pairs(quick, [("Go on.", "word " * 420_000 + "end")])
    quick.export(tmp_path / name)
    reopen("other").import_file(tmp_path / name)
    assert reopen("other").pairs() == pairs


def test_an_id_that_is_no_text_is_simply_unknown(quick):
    quick.chat("Hello.")
    with pytest.raises(NotFoundError):
        quick.trace("\ud800")
