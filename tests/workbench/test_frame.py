"""What all pages share: links, the detail panel, the status strip, stores and jobs."""

import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as some
from markdown_it import MarkdownIt

from recallscope.api.base import snapshot_of
from recallscope.paths import stores_folder
from recallscope_workbench import workspace
from recallscope_workbench.figures import theme
from recallscope_workbench.ui import links, text
from tests.support.maps import quick_umap  # noqa: F401
from tests.support.pages import button, finish_jobs, open_page, run, words
from tests.support.sample import sample, sample_store  # noqa: F401
from tests.support.stores import add_pairs

TEN = [(f"Bed {bed} holds leeks.", "Noted.") for bed in range(10)]
MARKUP = some.lists(
    some.sampled_from([*"![]()<>*_`#$&\\:|~ \n-1.a", "http://x", "<img>", "%{", ":smile:"])
).map("".join)


@pytest.fixture(autouse=True)
def _close_stores():
    yield
    workspace.current().close()
    workspace.use(None)


def address(app):
    return {k: v if isinstance(v, str) else v[0] for k, v in app.query_params.items()}


@given(MARKUP)
def test_escaped_text_is_read_by_markdown_as_itself(written):
    inline = [token for token in MarkdownIt().parse(text.escape(written)) if token.children]
    parts = [child for token in inline for child in token.children]
    assert {part.type for part in parts} <= {"text"}
    shown = "".join(part.content for part in parts).replace("\N{WORD JOINER}", "")
    assert shown == " ".join(written.split())


@given(MARKUP)
def test_escaped_figure_text_holds_no_tag_template_or_formula(written):
    assert not re.search(r"<|%\{|\$", theme.escape(written, limit=30, wrap=9).replace("<br>", ""))


def test_a_reply_keeps_its_lists_and_code_but_not_its_images(memory):
    reply = "1. one\n2. two\n\n```python\nprint('<b>')\n```\n\n![a](b.png) <img src=c.png>"
    add_pairs(memory, [("Show me.", reply)])
    app = open_page(memory, "chat", conversation="garden")
    html = "".join(node.proto.body for node in app.main.get("html"))
    assert "<li>two</li>" in html and "<img" not in html and "![a](b.png)" in html
    assert (app.code[0].language, app.code[0].value) == ("python", "print('<b>')")


def test_every_view_is_in_the_menu():
    scripts = links.script("chat").parent.glob("[a-z]*.py")
    assert {script.stem for script in scripts} == set(links.PAGES)


def test_looking_at_every_page_writes_nothing(sample, model, quick_umap):  # noqa: F811
    before = snapshot_of(sample).position, sample.retrievals()
    app = open_page(sample, "recall")
    for _ in range(20):
        run(app)
    for name in links.PAGES:
        finish_jobs(run(app.switch_page(f"views/{name}.py")))
        assert not app.error, words(app)
    assert (snapshot_of(sample).position, sample.retrievals()) == before
    assert before[1] and not model.requests


def test_every_page_opens_on_an_empty_store_with_a_stale_link(memory):
    app = open_page(memory, "chat")
    for name in links.PAGES:
        app.switch_page(f"views/{name}.py")
        app.query_params.update(turn="gone", memory="gone", conversation="gone")
        assert run(app).title[0].value == links.PAGES[name].title
        assert not app.error, words(app)


def test_the_menu_carries_the_chosen_turn_to_the_next_page(memory):
    first = memory.chat("First.").trace.id
    memory.chat("Second.")
    app = open_page(memory, "recall")
    button(app, "Earlier").click()
    assert address(run(app)) == {"turn": first}
    app.query_params.clear()  # as the menu does
    assert address(run(app.switch_page("views/profile.py"))) == {"turn": first}
    app.query_params.clear()
    run(app.switch_page("views/recall.py"))
    assert address(app) == {"turn": first} and app.selectbox("turns.chosen").value == first


def test_a_summarys_panel_shows_its_sources_and_the_request_that_wrote_it(memory, model):
    pairs = add_pairs(memory, TEN)
    memory.summarise()
    sent = [message.content for message in model.requests[-1].messages]
    memory.edit(pairs[0].id, input="Bed 0 holds kale.")
    app = open_page(memory, "chat", detail=snapshot_of(memory).summaries[0].id)
    assert "Sources (10)" in words(app) and "Withheld" in words(app)
    assert [code.value for code in app.code] == sent


def test_the_panel_pins_edits_and_forgets(memory):
    (pair,) = add_pairs(memory, [("The boat is red.", "Noted.")])
    app = open_page(memory, "settings", detail=pair.id)
    button(app, "Pin").click()
    assert "Unpin" in words(run(app)) and pair.id in snapshot_of(memory).pinned
    button(app, "Edit").click()
    run(app).text_area(f"drawer.{pair.id}.input").set_value("The boat is green.")
    button(app, "Save").click()
    assert "Earlier versions (1)" in words(finish_jobs(run(app)))
    assert memory.get(pair.id).input == "The boat is green."
    button(app, "Forget…").click()
    assert "erases 1 pair" in words(finish_jobs(run(app))) and memory.pairs()
    button(app, "Erase for good").click()
    shown = words(finish_jobs(run(app)))
    assert "Forgotten" in shown and "boat" not in shown and not memory.pairs()


def test_the_strip_shows_a_failed_summary_and_can_mend_it(memory, model):
    add_pairs(memory, TEN)
    model.script = lambda request: ""
    memory.summarise()
    app = open_page(memory, "chat")
    assert "1 summary pending :red-badge[1 failed]" in words(app)
    assert "came back empty" in words(app)
    button(app, "Copy key sentences instead").click()
    assert "Up to date" in words(finish_jobs(run(app))) and len(memory.summaries()) == 1


def test_a_new_store_is_made_by_name_and_stays_in_the_address(memory):
    add_pairs(memory, TEN[:2])
    app = open_page(memory, "chat", conversation="garden")
    app.text_input("strip.name").set_value("work")
    button(app, "Open or create").click()
    assert "**work** · 0 pairs" in words(run(app)) and address(app) == {"store": "work"}
    next(box for box in app.selectbox if box.label == "Store").set_value("store")
    assert "**store** · 2 pairs" in words(run(app)) and address(app) == {}


def test_a_link_cannot_make_or_reach_a_store(memory, tmp_path):
    for name in (str(tmp_path / "elsewhere"), "../elsewhere", "elsewhere"):
        assert "**store**" in words(open_page(memory, "chat", store=name))
    assert not (tmp_path / "elsewhere").exists() and not stores_folder().exists()


def test_a_folder_that_is_no_store_shows_why_and_leaves_a_way_back(memory):
    Path(stores_folder(), "photos").mkdir(parents=True)
    Path(stores_folder(), "photos", "cat.jpg").touch()
    app = open_page(memory, "chat", store="photos")
    assert "not a Recallscope store" in words(app)
    next(box for box in app.selectbox if box.label == "Store").set_value("store")
    assert run(app).chat_input


def test_the_sample_is_offered_and_opens_in_a_store_of_its_own(memory, sample_store):  # noqa: F811
    stores_folder().mkdir(parents=True)
    sample_store.rename(stores_folder() / "sample")  # already played, which saves playing it again
    app = open_page(memory, "chat")
    app.button("sample.page").click()
    assert "scripted sample" in words(finish_jobs(run(app)))
    assert address(app) == {"store": "sample"} and not memory.pairs()
