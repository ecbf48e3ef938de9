from recallscope.api.base import snapshot_of
from recallscope_workbench.figures.tree import tree_figure
from recallscope_workbench.layout import branches
from recallscope_workbench.layout.branches import Tree
from tests.support.pages import open_page, run, words
from tests.support.stores import add_pairs


def drawn(memory, search=""):
    figure = tree_figure(Tree(snapshot_of(memory), search).page(1))
    return {trace.name: trace for trace in figure.data}


def test_overlaps_the_buffer_and_pruned_pairs_each_have_their_mark(sample):
    marks, pairs = drawn(sample), [turn.id for turn in sample.turns()]
    assert marks["Overlap"].customdata[:4] == (*pairs[8:10], *pairs[8:10])
    assert list(marks["Buffer"].customdata) == pairs[-4:]
    assert set(marks["Pruned"].customdata) == {pair.id for pair in sample.trash()} != set()
    assert list(marks["Megasummary"].customdata) == [each.id for each in sample.megasummaries()]
    shown = {each for trace in marks.values() for each in trace.customdata or ()}
    assert shown >= set(pairs)
    assert {"scripted" in text for text in marks["Summary"].hovertext} == {True}


def test_overlap_gives_a_summary_two_parents_and_the_latest_wait_for_the_next(sample):
    rows = Tree(snapshot_of(sample)).page(1)
    assert [len(row.above) for row in rows] == [1] * 8 + [2] * 2 + [1] * 8 + [0] * 6
    assert [row.buffered for row in rows] == [False] * 16 + [True] * 7 + [False]
    assert rows[-1].waiting == "Open buffer: 6 of 10 pairs"


def test_search_keeps_the_rows_that_hold_the_text(sample):
    tree = Tree(snapshot_of(sample), "  TOMAS ")
    assert tree.found == {"pair": 1, "summary": 0, "megasummary": 0}
    (row,) = tree.page(1)
    assert ["Tomas" in pair.item.text for pair in row.pairs] == [p.matches for p in row.pairs]
    assert len(Tree(snapshot_of(sample), "as first stated")) == 10  # only a megasummary says it
    assert len(Tree(snapshot_of(sample), "Fauré")) == 2  # not all ten under the megasummary
    assert len(Tree(snapshot_of(sample), "(.*")) == 0
    assert Tree(snapshot_of(sample), "potatoes clay").found["summary"] > 0  # in any order


def test_pages_hold_every_row_once_and_each_memory_is_on_its_page(sample, monkeypatch):
    tree = Tree(snapshot_of(sample))
    whole = tree.page(1)
    monkeypatch.setattr(branches, "ROWS_PER_PAGE", 5)
    assert [row for page in range(tree.pages, 0, -1) for row in tree.page(page)] == whole
    for item in [*sample.pairs()[::9], *sample.summaries(), *sample.megasummaries()]:
        rows = tree.page(tree.page_of(item.id))
        nodes = [node for row in rows for node in (row.summary, *row.pairs, *row.above) if node]
        assert item in [node.item for node in nodes]
    assert tree.page_of("nothing") is None


def test_an_edit_shows_as_withheld_summaries(sample):
    sample.edit(sample.pairs()[0].id, reply="Well done.")
    withheld = drawn(sample)["Withheld"].customdata
    assert [sample.get(each).kind for each in withheld] == ["summary", "megasummary"]


def test_markup_in_a_memory_stays_text(memory, model):
    add_pairs(memory, [("<a href='x'>link</a>", "<b>bold</b>")], left=True)
    memory.summarise(extractive=True)
    model.script = lambda request: "# <a href='x'>title</a>\nA summary."
    memory.rewrite_summaries()
    figure = tree_figure(Tree(snapshot_of(memory)).page(1))
    (title,), (hover,) = figure.layout.yaxis.ticktext, drawn(memory)["Pair"].hovertext
    for text in (title, hover):
        assert "&lt;a href" in text and "<a " not in text


def test_the_page_shows_the_chosen_summary_with_its_sources_and_prompt(sample):
    summary, position = sample.summaries()[11], snapshot_of(sample).position
    app = open_page(sample, "tree")
    assert sample.summaries()[-1].text in words(app)
    app.query_params["memory"] = summary.id
    run(app)
    for expected in ("23 summaries", summary.text, summary.prompt, "Sources (10)"):
        assert expected in words(app)
    app.text_input(key="tree.search").set_value("no such words")
    assert "No memory contains that text." in words(run(app))
    assert snapshot_of(sample).position == position


def test_an_empty_store_says_what_to_do(memory):
    assert "no tree" in words(open_page(memory, "tree"))
