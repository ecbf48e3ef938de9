from datetime import timedelta

import pytest

from recallscope.errors import InputError
from tests.support.long_chats import errands, long_pairs
from tests.support.pages import button, finish_jobs, open_page, run
from tests.support.stores import START, add_pairs

OLD, NEW = "The gallery hanging is on 4 May.", "Osric says 11 May is when the hanging happens."
ODD, FAR = "The blue tin, second shelf.", "What should I take to the regatta?"


@pytest.fixture
def house(memory):
    add_pairs(memory, long_pairs([ODD, *errands(8)]), left=True)
    return memory


def test_a_fact_that_made_no_entry_gets_one_and_the_replay_sends_it(house):
    why = house.why_not(FAR, fact="the blue tin")
    assert (why.entries, why.mend.action, why.mend.text) == ((), "add_entry", ODD)
    assert "made no entry" in why.sentence and ODD not in house.prepare(FAR).memory_text
    assert house.mend(why).worked
    assert "blue tin" in house.prepare(FAR).memory_text


def test_an_entry_that_was_not_relevant_is_pinned(house):
    entry = house.add_entry(house.pairs()[0].id, ODD)
    why = house.why_not(FAR, fact="the blue tin")
    assert why.mend.action == "pin" and house.mend(why).worked
    assert [one.state for one in house.profile() if one.id == entry.id] == ["pinned"]


def test_a_rejected_entry_is_not_brought_back(house):
    house.update_entry(house.add_entry(house.pairs()[0].id, ODD).id, state="rejected")
    why = house.why_not(FAR, memory=house.pairs()[0].id)
    with pytest.raises(InputError, match="no mend"):
        house.mend(why)


def test_an_update_that_was_not_linked_supersedes_the_old_statement(house):
    add_pairs(house, [(OLD, "Noted.")], conversation="a")
    [new] = add_pairs(house, [(NEW, "Noted.")], conversation="b", start=START + timedelta(days=3))
    house.configure(n=0)
    asked = "When is the gallery hanging?"
    why = house.why_not(asked, memory=new.id, leniency=-8)
    assert (why.mend.action, why.mend.old, why.mend.text) == ("link", OLD, NEW)
    assert house.mend(why).worked
    assert [one.state for one in house.profile() if one.quote == OLD] == ["superseded"]
    assert "11 May" in house.prepare(asked).memory_text


def test_what_was_never_said_is_saved_and_what_was_pruned_is_restored(house, cli):
    asked, fact = "Who cuts my hair?", "My barber is Tobiah."
    mended = cli("why-not", asked, "--fact", fact, "--mend", "--json", "--store", house.path).json
    assert mended["after"]["verdict"] == "recalled"
    house.configure(keep_recent=0)
    house.summarise()
    house.prune(house.pairs()[0].id)
    why = house.why_not("Which shelf is the blue tin on?", fact=ODD)
    assert why.mend.action == "restore" and house.mend(why).worked and not house.trash()


def test_luck_is_not_blamed_for_what_temperature_0_misses_too(home_life):
    changes = {"preset": "classic", "expansion_weight": 0, "n": 1, "route": "pairs"}
    asked = "Tell me about the cat."
    second = home_life.recall(asked, **changes | {"n": 2, "temperature": 0}).pairs[1]
    why = home_life.why_not(asked, memory=second.id, seed=0, temperature=0.001, **changes)
    assert why.verdict == "outranked"


def test_a_setting_that_harms_the_saved_checks_is_not_advised(house, monkeypatch):
    from recallscope.audit.remedy import Remedy

    house.configure(profile=False)
    harmful = Remedy(changes={"n": 0}, was={"n": 4}, chance=1, displaces=())
    monkeypatch.setattr("recallscope.audit.why_not.find_remedy", lambda *_: harmful)
    assert house.why_not(FAR, fact="the blue tin").remedy == harmful
    house.add_check("Which shelf is the blue tin on?", fact=ODD)
    assert house.why_not(FAR, fact="the blue tin").remedy is None


def test_the_page_mends_in_one_click(house):
    turn = house.chat(FAR, conversation="new").trace.id
    app = open_page(house, "recall", turn=turn, view="why-not", memory=house.pairs()[0].id)
    button(finish_jobs(app), "Mend it").click()
    finish_jobs(run(app))
    assert "now sends it" in app.success[0].value
