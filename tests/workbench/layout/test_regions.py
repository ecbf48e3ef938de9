from recallscope.api.base import snapshot_of
from recallscope_workbench.figures.map import matches
from recallscope_workbench.layout.atlas import atlas_of
from recallscope_workbench.layout.regions import regions_of, telling_words
from tests.support.pages import button, open_page, run, words
from tests.support.stores import add_pairs

SUBJECTS = {
    "sourdough": "The sourdough loaf rose for {} hours in the kitchen.",
    "violin": "I practised violin scales for {} minutes.",
    "mortgage": "The bank quoted a mortgage over {} years.",
}


def filled(memory):
    add_pairs(memory, [(line.format(n), "") for line in SUBJECTS.values() for n in range(6)])
    snapshot = snapshot_of(memory)
    return snapshot, atlas_of(snapshot).map(snapshot)


def test_a_region_is_named_by_words_of_its_own_memories(memory, quick_umap):
    snapshot, drawn = filled(memory)
    large = [one for one in regions_of(snapshot, drawn) if one.depth == 0]
    named = [
        [
            name
            for name, line in SUBJECTS.items()
            if all(w in line.lower() for w in one.label.split(" · "))
        ]
        for one in large
    ]
    assert sorted(named) == [["mortgage"], ["sourdough"], ["violin"]]
    assert len(matches(snapshot, drawn, "scales violin")) == 6


def test_a_lasso_gives_a_digest_and_pins(memory, quick_umap):
    filled(memory)
    ids = [pair.id for pair in memory.pairs() if "violin" in pair.input]
    app = open_page(memory, "map")
    app.session_state["map.lassoed"] = ids
    assert "6 pairs of 1 conversation" in words(run(app))
    button(app, "Pin").click()
    run(app)
    assert snapshot_of(memory).pinned == set(ids)


def test_things_are_named_before_the_words_around_them(memory, quick_umap):
    filled(memory)
    add_pairs(
        memory, [(f"Actually it always seems the kayak leaks {n} times.", "") for n in range(6)]
    )
    snapshot = snapshot_of(memory)
    kayak = [pair for pair in memory.pairs() if "kayak" in pair.input]
    assert telling_words(snapshot, atlas_of(snapshot).map(snapshot), kayak, 1) == ["kayak"]
