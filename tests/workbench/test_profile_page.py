import pytest

from recallscope.models.embedder import ENGLISH_EMBEDDER
from tests.support.embedders import HashEmbedder
from tests.support.pages import button, finish_jobs, open_page, run, words
from tests.support.stores import add_pairs, chores

STATED = ("I live in Leeds.", "I live in Porto.", "I love a wet day.", "Never use emojis.")


def press(app, *labels):
    for label in labels:
        button(app, label).click()
        run(app)


def test_entries_are_listed_settled_and_decided_on(memory):
    add_pairs(memory, [(text, "") for text in STATED])
    app = open_page(memory, "profile")
    assert "It knows 1 rule, 2 facts and 1 preference. 1 conflict to settle." in words(app)
    press(app, "This holds", "Confirm", "Reject")
    states = [entry.state for entry in memory.profile(rejected=True)]
    assert states == ["found", "superseded", "found", "rejected"]
    assert "It knows 1 fact and 1 preference." in words(app) and "Rejected (1)" in words(app)
    assert "Before: “I live in Porto.”" in words(app)


@pytest.mark.parametrize("page", ["profile", "chat"])
def test_what_was_withheld_can_be_brought_back_or_erased(memory, page):
    for text in ("I have epilepsy.", "Please forget that I have epilepsy."):
        memory.chat(text)
    press(open_page(memory, page), "Undo")
    assert [entry.text for entry in memory.profile()] == ["I have epilepsy."]
    memory.chat("Actually, do forget that I have epilepsy.")
    press(app := open_page(memory, page), "Erase…")
    finish_jobs(app)
    press(app, "Erase for good")
    finish_jobs(app)
    assert memory.pairs() == []


def test_a_pairs_panel_says_why_it_made_no_entry_and_adds_one(memory):
    (pair,) = add_pairs(memory, [("I live in Paris. How do I say that in French?", "")])
    app = open_page(memory, "profile", detail=pair.id)
    assert "seems to be an exercise" in words(app)
    press(app, "As a fact")
    assert [entry.text for entry in memory.profile()] == ["I live in Paris."]


def test_a_store_in_another_language_is_offered_the_multilingual_embedder(reopen):
    old = reopen(embedder=HashEmbedder(ENGLISH_EMBEDDER, 384))
    add_pairs(old, chores(5))
    assert "not in English" not in words(open_page(old, "chat"))
    add_pairs(old, [(f"Der Wasserhahn tropft schon seit {n} Tagen.", "") for n in (2, 3, 4)])
    assert "not in English" in words(open_page(old, "chat"))


def test_the_recall_page_shows_what_the_profile_sent(quick):
    quick.add_fact("I am left-handed.")
    quick.chat("hi")
    app = open_page(quick, "recall")
    assert "From the profile: 1 entry" in words(app)
    assert app.dataframe[0].value.iloc[0].tolist()[::3] == ["I am left-handed.", "Pinned"]


def test_the_command_lists_and_decides(cli, memory):
    store = ("--store", memory.path)
    (entry,) = cli("profile", "--add", "Always use metric units.", "--json", *store).json["entries"]
    assert (entry["kind"], entry["state"], entry["source"]) == (
        "rule",
        "pinned",
        memory.pairs()[0].id,
    )
    assert (
        "You said: Always use metric units."
        in cli("profile", "--edit", entry["id"], "Metric", *store).out
    )
    assert cli("profile", "--reject", entry["id"], "--json", *store).json == {"entries": []}
