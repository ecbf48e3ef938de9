"""Searching, correcting, forgetting and pruning in the workbench."""

from dataclasses import replace
from datetime import date

import pytest

from recallscope.api.base import snapshot_of
from recallscope.forget.erasure_set import Target
from recallscope.records.memory import Pair, format_time
from recallscope_workbench.figures.memories import timeline_figure
from recallscope_workbench.figures.pruning import candidates_figure, store_figure
from recallscope_workbench.layout import listing
from recallscope_workbench.layout.listing import Filter, Listing, one_line
from recallscope_workbench.panels.ticked_table import TickedTable
from tests.support.exports import diary, lines, named
from tests.support.pages import button, finish_jobs, open_page, run, words
from tests.support.stores import add_pairs

LOCKER = "The locker word is quince-58 <b>"


@pytest.fixture
def filled(memory):
    memory.configure(keep_recent=1, summariser="extractive")
    locker = {"conversation": "gym", "time": "2024-03-10T00:30+08:00", "input": LOCKER}
    memory.import_file(named(lines(locker, *diary(5), {"input": "Ｃａｆé, undated"})))
    return memory


def texts(memory, **wanted):
    found = Listing(snapshot_of(memory), Filter(**{"kind": "pair", **wanted}))
    return [item.input for number in range(found.pages) for item in found.page(number + 1)]


def click(app, label):
    button(app, label).click()
    return finish_jobs(run(app))


def tick(monkeypatch, *ids):
    """AppTest cannot click in a table; the browser test does."""
    ticked = property(lambda table: [key for key in ids if key in table._ids])
    monkeypatch.setattr(TickedTable, "ticked", ticked)


def test_search_filters_order_and_pages(filled, monkeypatch):
    monkeypatch.setattr(listing, "PAGE_SIZE", 2)
    pairs = filled.pairs()
    beds = [pair.input for pair in pairs[1:6]]
    assert texts(filled) == [*beds[::-1], LOCKER, pairs[6].input]
    assert texts(filled, conversation="garden", order="oldest") == beds
    assert (
        texts(filled, text="LOCKER  word") == texts(filled, days=(date(2024, 3, 10),)) == [LOCKER]
    )
    assert texts(filled, text="cafe\u0301") == [pairs[6].input]
    filled.prune(pairs[1].id)
    filled.pin(pairs[2].id)
    filled.edit(pairs[3].id, input="Kale")
    found = [texts(filled, status=status) for status in ("pruned", "pinned", "edited")]
    assert found == [[beds[0]], [beds[1]], ["Kale"]]
    assert Listing(snapshot_of(filled), Filter(status="held back")).counts["summary"] == 1
    filled.chat("What is the locker word?", n=1, temperature=0)
    assert texts(filled, order="most recalled")[0] == LOCKER
    assert LOCKER not in texts(filled, status="never recalled")


def test_a_late_match_is_brought_into_view():
    pair = Pair(id="p", conversation="c", input="word " * 40 + "Quince", reply="Jam")
    assert one_line(pair, "quince") == "…" + "word " * 5 + "Quince → Jam"


def test_figures_show_the_stored_numbers(filled):
    days = Listing(snapshot_of(filled), Filter()).days
    assert {bars.name: sum(bars.y) for bars in timeline_figure(days).data} == {
        "pair": 6,
        "summary": 2,
    }
    filled.pin(filled.pairs()[1].id)
    filled.chat("What is the locker word?", n=1, temperature=0)
    plan = filled.prune_plan(10, policy="least_retrieved")
    assert [bar.x[0] for bar in store_figure(plan).data] == [6, 0, 0, 1, 1]
    recalled, passed, lost, _ = candidates_figure(plan.candidates).data
    assert (recalled.y, passed.y) == ((0, 0, 0, 0, 0, 1), (1, 1, 1, 1, 1, 0))
    assert list(lost.y) == [len(candidate.missing) for candidate in plan.candidates]
    assert "&lt;b&gt;" in recalled.hovertext[-1]


def test_a_fact_can_be_added_to_an_empty_store(memory):
    app = open_page(memory, "memories")
    app.text_area[0].set_value("The valve is brass.")
    assert "This store holds 1 pair." in words(click(app, "Add"))
    assert list(app.dataframe[0].value["Marks"]) == ["pinned"]


def test_forgetting_a_text_shows_all_it_touches_first(filled, model):
    model.script = lambda request: "It is quince-58."
    filled.chat("What is the locker word?")
    position = snapshot_of(filled).position
    app = open_page(filled, "memories")
    app.text_input(key="memories.search").set_value("Quince-58")
    assert "Found 2 pairs and 1 summary." in words(run(app))
    shown = words(click(app, "Forget this text…"))
    assert "erases 2 pairs" in shown and "rebuilds 1 summary" in shown
    assert "takes it out of 1 trace" in shown
    assert "Pairs that are erased (2)" in shown
    assert "Found 2 pairs" in words(click(app, "Cancel"))
    assert snapshot_of(filled).position == position

    shown = words(click(click(app, "Forget this text…"), "Erase for good"))
    assert "with 2 pairs erased" in shown and "This store holds 6 pairs" in shown
    assert filled.forget_plan("quince").empty
    assert not app.text_input(key="memories.search").value


def test_ticked_pairs_are_pinned_and_a_conversation_is_forgotten(filled, monkeypatch):
    locker = filled.pairs()[0]
    tick(monkeypatch, locker.id, filled.summaries()[0].id)
    app = click(open_page(filled, "memories"), "Pin")
    assert snapshot_of(filled).pinned == {locker.id}
    app.selectbox(key="memories.conversation").set_value("garden")
    assert "“garden” erases 5 pairs" in words(click(run(app), "Forget conversation…"))
    click(app, "Erase for good")
    assert [pair.conversation for pair in filled.pairs()] == ["gym", "chat"]


def test_the_page_warns_of_a_limit_that_deletes_and_empties_the_trash(filled):
    filled.configure(trash_size=2)
    filled.prune(filled.prune_plan(3))
    app = finish_jobs(open_page(filled, "pruning"))
    assert "deletes pairs for good: 1 so far" in words(app).replace("\\", "")
    next(box for box in app.text_input if box.label == "Trash limit").set_value("")
    assert "deletes pairs" not in words(finish_jobs(run(app)))
    assert (filled.settings.trash_size, len(filled.trash())) == (None, 2)
    assert "The trash is empty" in words(click(app, "Delete 2 pairs"))
    assert filled.restore_pruned() == 0


def test_pruning_previews_applies_and_restores(filled, monkeypatch):
    before = filled.pairs()
    filled.add_check("What is the locker word?", expected=[before[0].id])
    filled.configure(trash_size=5)
    position = snapshot_of(filled).position
    app = finish_jobs(open_page(filled, "pruning"))
    assert "6 of 7 pairs would go" in words(app)
    assert "1 saved check would break" in words(app) and "1 pair would expire" in words(app)
    app.segmented_control[0].set_value("least_retrieved")
    app.number_input[0].set_value(3)
    table = finish_jobs(run(app)).dataframe[0].value
    assert [text[:5] for text in table["Pair"]] == ["The l", "Bed 0", "Bed 1"]
    assert "The summary that outlives it" in words(app)
    assert snapshot_of(filled).position == position

    assert "The trash holds 3 pairs" in words(click(app, "Prune 3 pairs"))
    assert filled.trash() == before[:3]
    tick(monkeypatch, before[1].id, before[3].id)
    click(run(app), "Restore ticked")
    assert filled.trash() == [before[0], before[2]]
    click(app, "Pin ticked")
    assert snapshot_of(filled).pinned == {before[3].id}
    assert "The trash is empty" in words(click(app, "Restore all"))
    assert filled.pairs() == before

    assert "You restored 3 pairs lately" in words(finish_jobs(run(app)))
    assert "The l" not in [text[:5] for text in app.dataframe[0].value["Pair"]]
    next(one for one in app.toggle if one.label == "Offer restored pairs too").set_value(True)
    assert finish_jobs(run(app)).dataframe[0].value["Pair"][0].startswith("The l")


def test_costs_are_those_of_the_ticked_rows_and_the_last_prune_is_undone(
    filled, monkeypatch, clock
):
    locker, bed, *_ = filled.pairs()
    filled.add_check("What is the locker word?", expected=[locker.id])
    tick(monkeypatch, bed.id)
    app = finish_jobs(open_page(filled, "pruning"))
    assert "1 of 7 pairs would go" in words(app) and "No saved check would break" in words(app)
    filled.prune(locker.id)
    click(finish_jobs(run(app)), "Prune 1 ticked pair")
    assert list(app.dataframe[-1].value["Pruned"]) == [format_time(clock.now)] * 2
    click(app, "Undo the last prune")
    assert filled.trash() == [locker]


def test_a_conversation_is_found_by_a_word_of_a_message_and_removed(filled):
    gym = filled.pairs()[0].conversation
    app = open_page(filled, "chat")
    app.text_input("chat.search").set_value("quince")
    run(app).button(f"chat.match.{gym}").click()
    run(app).button("chat.remove").click()
    finish_jobs(run(app))
    assert "quince" in words(app) and LOCKER in [pair.input for pair in filled.pairs()]
    assert app.session_state["memories.target"][0] == Target(conversation=gym)


def test_a_row_can_be_unticked_and_a_secret_is_offered_for_forgetting(memory):
    key = "sk-" + "a1B2c3D4e5" * 4
    kept, _, _ = add_pairs(memory, [(f"First {key}", ""), (f"Second {key}", ""), ("Third", "")])
    app = open_page(memory, "memories")
    assert "1 secret in this store" in words(app)
    assert "erases 2 pairs" in words(click(app, "Forget…"))
    app.checkbox[0].uncheck()
    assert "erases 1 pair" in words(finish_jobs(run(app)))
    click(app, "Erase for good")
    assert [pair.input for pair in memory.pairs()] == [kept.input, "Third"]


def test_a_common_word_is_unticked_and_can_be_ticked(memory):
    add_pairs(memory, [("My cousin Rose sings.", ""), ("I planted a rose.", ""), ("Third", "")])
    app = open_page(memory, "memories")
    app.session_state["memories.target"] = Target(text="Rose"), ""
    assert "erases 1 pair" in words(finish_jobs(run(app)))
    assert [box.value for box in app.checkbox] == [True, False]
    app.checkbox[1].check()
    assert "erases 2 pairs" in words(finish_jobs(run(app)))
    click(app, "Erase for good")
    assert [pair.input for pair in memory.pairs()] == ["Third"]


@pytest.mark.parametrize("follows", [False, True])
def test_a_turn_that_recalled_a_forgotten_pair_still_opens(filled, follows):
    filled.chat("The locker is by the quince tree.", conversation="a")
    filled.chat(
        "What is the locker word, and which bed has leeks?",
        conversation="a" if follows else "b",
        n=1,
    )
    filled.forget("quince")
    filled.forget("Bed 2 has")
    shown = words(finish_jobs(open_page(filled, "recall")))
    assert ("went with it" in shown) == follows


def test_a_summary_is_not_credited_with_the_names_in_a_long_reply(filled):
    candidate = filled.prune_plan(1).candidates[0]
    reply = " ".join(f"Then ask Clerk{chr(97 + n)} for form {n + 100}." for n in range(26)) * 3
    pair = replace(candidate.pair, input="I owe 40 euros to Ines.", reply=reply)
    figure = candidates_figure([replace(candidate, pair=pair, missing=("Ines",))])
    bars = {bar.name: bar.y for bar in figure.data}
    assert (bars["Its summary lacks"], bars["Its summary keeps"]) == ((1,), (1,))
