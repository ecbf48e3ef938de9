from tests.support.pages import button, open_page, run, words
from tests.support.stores import add_pairs

STATED = (
    "I live in Leeds.",
    "I live in Porto.",
    "I love a wet day.",
    "I hate a cold wet day.",
    "Never use emojis.",
)


def test_entries_are_listed_settled_and_decided_on(quick):
    add_pairs(quick, [(text, "") for text in STATED])
    app = open_page(quick, "profile")
    assert "It knows 1 rule, 1 fact and 2 preferences. 1 conflict to settle." in words(app)
    assert "Before: “I live in Leeds.”" in words(app)
    for label in ("This holds", "Confirm", "Reject"):
        button(app, label).click()
        run(app)
    assert [e.state for e in quick.profile(rejected=True)][2:] == [
        "found",
        "superseded",
        "rejected",
    ]
    assert "It knows 1 fact and 1 preference." in words(app) and "Rejected (1)" in words(app)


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
