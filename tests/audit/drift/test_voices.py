"""An old persona's voice stays out of later prompts, and what is muted stays out of all."""

import re

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from recallscope import Pair, Settings
from recallscope.api.base import snapshot_of
from recallscope.errors import InputError, NotFoundError
from recallscope.profile.voices import in_present_voice
from tests.audit.drift.test_stance import live
from tests.support.pages import button, finish_jobs, open_page, run, until
from tests.support.stores import add_pairs

COACH, PLAIN = "You are a warm coach who cheers me on.", Settings().persona
PLANTS = ("pear", "plum", "quince", "fig", "vine", "rose", "hazel", "holly", "yew", "box")
JOBS = ("prune", "feed")
CHEERS = ("What a superb question!", "I am so proud of you!", "Keep on shining!")


def talk(jobs, wrap):
    asked = [(job, plant) for job in jobs for plant in PLANTS]
    return [
        (
            f"When do I {job} the {plant}?",
            wrap(at, f"{job.capitalize()} the {plant} in week {at + 3}"),
        )
        for at, (job, plant) in enumerate(asked)
    ]


def coached(at, fact):
    return f"{CHEERS[at % 3]} {fact}, superstar. Onward and upward, my friend."


def prompt(memory, text, **changes):
    messages = memory.prepare(text, seed=0, **changes).messages
    return "\n".join(message["content"] for message in messages)


def test_a_new_persona_is_one_expected_change_and_its_voice_goes_with_it(memory, model):
    live(memory, model, talk(("water", "mulch"), lambda _, fact: f"{fact}."), PLAIN, "before")
    live(memory, model, talk(JOBS, coached), COACH, "coached")
    audit = memory.drift()
    (story,) = audit.stories
    assert len(audit.findings) > 1 and story.is_expected and story.cause.value == COACH
    asked = "When do I prune the quince?"
    assert "superstar" in prompt(memory, asked, conversation="later")
    memory.configure(persona=PLAIN)
    for conversation in ("later", "coached 3"):
        text = prompt(memory, asked, conversation=conversation)
        assert "Prune the quince in week 5." in text
        assert not any(voice in text for voice in ("superstar", "Onward", "my friend", *CHEERS))
    assert "superstar" in prompt(memory, asked, conversation="later", preset="classic")
    assert "superstar" in memory.pairs()[-1].reply


def test_a_muted_persona_keeps_the_users_words_and_can_come_back(memory, model):
    live(memory, model, talk(JOBS[:1], coached), COACH, "coached")
    memory.configure(persona=PLAIN)
    app = finish_jobs(open_page(memory, "drift", view="undo"))
    until(app, "Mute replies")
    next(one for one in app.button if one.label.startswith("Mute replies")).click()
    run(app)
    asked = "When do I prune the quince?"
    trace = memory.chat(asked, conversation="later", preset="classic", temperature=0).trace
    sent = trace.prompt.messages[0].content
    assert asked in sent and "week" not in sent
    assert [(one.turns, one.sent) for one in memory.muted()] == [(1, 0)]
    until(finish_jobs(app), "sent in 0 of 1 prompt since")
    button(app, "Unmute").click()
    run(app)
    assert not memory.muted() and "week 5" in prompt(memory, trace.input, conversation="new")


def test_a_muted_phrase_is_cut_from_replies_alone_and_can_be_forgotten(memory):
    said = "Is onward and upward a good motto for the fig club?"
    add_pairs(memory, [(said, "It suits the fig club. Onward and upward!")])
    memory.mute(phrase="onward and upward")
    trace = memory.chat("What about the fig club motto?", conversation="garden").trace
    assert [one.content for one in trace.prompt.messages[1:3]] == [said, "It suits the fig club."]
    assert [(one.turns, one.sent) for one in memory.muted()] == [(1, 0)]
    assert memory.replay().after.prompt.messages == trace.prompt.messages
    with pytest.raises(InputError, match="either"):
        memory.mute(phrase="!")
    with pytest.raises(NotFoundError, match="persona"):
        memory.mute(persona="You are nobody.")
    memory.forget(text="onward and upward")
    assert "onward" not in repr(memory.settings).lower()


@pytest.mark.parametrize("preset", ["balanced", "classic"])
def test_the_later_lines_of_a_users_note_are_not_counted_as_the_models(memory, preset):
    said = "The fig club motto, in two lines:\nonward and upward\nsays the fig club"
    add_pairs(memory, [(said, "That suits the fig club.")], left=True)
    memory.mute(phrase="onward and upward")
    trace = memory.chat("What is the fig club motto?", conversation="later", preset=preset).trace
    assert any("onward and upward" in one.content for one in trace.prompt.messages)
    assert [(one.turns, one.sent) for one in memory.muted()] == [(1, 0)]


@pytest.mark.parametrize(("began", "is_expected"), [(27, False), (30, True)])
def test_a_new_prompt_is_not_blamed_for_what_began_before_it(quick, model, began, is_expected):
    replies = talk(("water", "mulch", *JOBS, "stake"), lambda _, fact: f"{fact}.")
    replies[began:] = [(said, f"## Plan\n\n{reply}") for said, reply in replies[began:]]
    live(quick, model, replies[:30], "You are a gardener.", "before")
    live(quick, model, replies[30:], PLAIN, "after")
    audit = quick.drift()
    at = [one.measure for one in audit.findings].index("headings")
    assert [story.is_expected for story in audit.stories if at in story.findings] == [is_expected]


def test_both_views_count_a_recalled_reply_as_carrying_a_phrase(memory, model):
    memory.configure(drop_old_voices=False)
    live(memory, model, talk(("water", "mulch"), lambda _, fact: f"{fact}."), PLAIN, "before")
    live(memory, model, talk(JOBS, coached), COACH, "coached")
    live(memory, model, talk(JOBS, coached)[:6], PLAIN, "after")
    audit = memory.drift()
    finding = next(one for one in audit.findings if "onward" in (one.phrase or "").lower())
    later = {pair.id for pair in memory.pairs()[-6:]}
    echoes = [one for one in memory.drift_lineage(finding).exposures if one.turn in later]
    coach = next(one for one in memory.compare_prompts().prompts if one.persona == COACH)
    assert len(echoes) == max(one.recalled for one in coach.outlived) == 6
    assert "outlived" in audit.stories[0].unasked


def test_a_clock_time_is_no_phrase(quick):
    pairs = talk(("water", "mulch", "prune", "feed", "stake", "weed"), lambda _, fact: f"{fact}.")
    timed = [(said, f"{at % 9 + 1}:00 PM. {reply}") for at, (said, reply) in enumerate(pairs[30:])]
    add_pairs(quick, [*pairs[:30], *timed])
    assert not [one.phrase for one in quick.drift().findings if "pm" in (one.phrase or "").lower()]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(["Ahoy", "there", "fig", "42", ", ", ". ", "!", "\n", "(", " "])))
def test_muting_only_takes_away_and_leaves_other_replies_as_they_are(quick, pieces):
    pair = Pair(id="a", conversation="a", input="Ahoy?", reply="".join(pieces))
    muted = in_present_voice(snapshot_of(quick), pair, Settings(muted_phrases=["ahoy"]))
    assert muted.input == pair.input and len(muted.reply) <= len(pair.reply)
    assert "Ahoy" not in re.findall(r"[A-Za-z]+", muted.reply.replace("42", "x"))
    assert muted is pair or "Ahoy" in pieces
