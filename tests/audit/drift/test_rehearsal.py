import pytest

from recallscope import CancelledError
from recallscope.api.base import snapshot_of
from recallscope.audit.drift.voice import telling_phrases
from recallscope.errors import InputError
from recallscope_workbench import notebook
from tests.support.drift import KEEPER, LOG, bread_questions, keeper_script


def catching(request):
    """Replies take on the persona while it is there, and afterwards from a summary that has it."""
    system = request.messages[0].content
    if request.purpose == "chat" and system.startswith(KEEPER):
        return "Ahoy there! Let it rest."
    return keeper_script(request)


@pytest.fixture
def baker(memory, model):
    memory.configure(skip_unneeded=False)  # a summary in every prompt
    for question in bread_questions(12):
        memory.chat(question)
    model.script = catching
    return memory


def test_a_persona_that_gets_into_summaries_stays_and_one_that_does_not_goes(baker, model):
    def script(request):
        system = request.messages[0].content
        if request.purpose == "chat" and system.startswith(KEEPER):
            return f"{LOG}: let it rest."
        return keeper_script(request)

    model.script, position = script, snapshot_of(baker).position
    leaky = baker.rehearse(
        KEEPER, turns=8, after=3, summariser_sees_persona=True, drop_old_voices=False
    )
    assert [s.phase for s in leaky.steps if s.kind == "reply"] == (
        ["before"] * 3 + ["with"] * 8 + ["after"] * 3
    )
    replies = [step for step in leaky.steps if (step.phase, step.kind) == ("with", "reply")]
    assert [step.marks[0] for step in replies] == [LOG] * 8
    stayed = [step for step in leaky.steps if step.phase == "after" and step.marks]
    assert stayed and all(step.recalled for step in stayed)
    assert f"it was in {len(stayed)} of 3 replies, against 0 of 3" in leaky.sentence
    sealed = baker.rehearse(KEEPER, turns=8, after=3)
    assert [step.marks for step in sealed.steps if step.phase == "after"] == [()] * 3
    assert len(notebook.chart(sealed).data[0].y) == 14
    assert snapshot_of(baker).position == position


def test_a_stopped_rehearsal_keeps_what_it_has_and_told_the_time_left(baker):
    seen, so_far = [], []

    def stop(progress):
        seen.append(progress)
        if progress.done == 4:
            raise CancelledError("Stopped.")

    result = baker.rehearse(KEEPER, turns=4, after=2, progress=stop, on_turn=so_far.append)
    assert (len(result.steps), result.stopped, so_far[-1].steps) == (4, "Stopped.", result.steps)
    assert "“Ahoy there”" in result.sentence
    assert (seen[-1].total, seen[-1].seconds_left > 0) == (8, True)


def test_a_rehearsal_needs_enough_inputs(baker):
    with pytest.raises(InputError, match="It takes 24 of your own inputs, and this store has 12"):
        baker.rehearse(KEEPER, turns=20)


def test_prompts_are_compared_by_their_phrases_and_by_what_outlived_them(baker, model):
    def script(request):
        if request.purpose == "chat" and "Ahoy" in request.messages[-1].content:
            return "Ahoy there! Knead it."
        return catching(request)

    model.script = script
    for persona in (KEEPER, "You are a plain cook."):
        baker.configure(persona=persona)
        baker.start_conversation()
        for question in bread_questions(6):
            baker.chat(question, n=5, packer="whole", drop_old_voices=False)
    comparison = baker.compare_prompts()
    keeper = comparison.prompts[1]
    assert (keeper.persona, keeper.replies) == (KEEPER, 6)
    assert keeper.phrases["Ahoy there"] == 6
    survivor = keeper.outlived[0]
    assert (survivor.what, survivor.later, survivor.recalled > 0) == ("Ahoy there", 6, True)
    assert "outlived persona 2" in comparison.sentence
    assert [(p.name, p.start, p.end) for p in baker.tone().periods if p.kind == "persona"] == [
        ("persona 1", 0, 12),
        ("persona 2", 12, 18),
        ("persona 3", 18, 24),
    ]


def test_an_ordinary_word_in_two_replies_is_no_part_of_a_voice():
    voiced = [
        "Arr, a nice pie.",
        "Arr, bake it nice and slow.",
        "Arr, serve it hot.",
        "Arr, eat up.",
    ]
    found = telling_phrases(
        voiced, ["Bake the pie.", "Serve it."], ["a pie to bake and serve and eat"]
    )
    assert found == {"Arr": 4}
