import subprocess
from dataclasses import replace

import numpy as np
import pytest

from recallscope.api.base import snapshot_of
from recallscope.paths import cache_folder
from recallscope_workbench.figures.map import COLOURINGS, map_figure
from recallscope_workbench.layout import atlas, fitting
from recallscope_workbench.layout.atlas import atlas_of, locate, sample_of
from recallscope_workbench.layout.geometry import neighbours, principal_plane, turned_to_match
from recallscope_workbench.layout.overlay import overlay_of
from tests.support.maps import restart
from tests.support.pages import button, open_page, run, words
from tests.support.stores import add_pairs


def finished(memory):
    snapshot = snapshot_of(memory)
    atlas_of(snapshot).map(snapshot)
    atlas_of(snapshot).wait()
    return atlas_of(snapshot).map(snapshot)


def places(drawn):
    return dict(zip((item.id for item in drawn.sample.items), drawn.points.tolist(), strict=True))


def test_real_umap_keeps_more_neighbours_than_the_placeholder(sample, sample_layout):
    drawn = finished(sample)
    true = neighbours(drawn.sample.vectors, 11)[0]

    def kept(points):
        near = np.linalg.norm(points[:, None] - points, axis=2).argsort(axis=1)[:, :11]
        return np.mean([len(set(a) & set(b)) - 1 for a, b in zip(true, near, strict=True)])

    assert drawn.method == "UMAP"
    assert kept(drawn.points) > 1.5 * kept(principal_plane(drawn.sample.vectors))


def test_a_labelled_placeholder_is_shown_while_umap_works(sample, quick_umap, tmp_path):
    go = tmp_path / "go"
    quick_umap(f"while not os.path.exists({str(go)!r}): time.sleep(0.02)")
    app = open_page(sample, "map")
    assert "laid out by PCA" in words(app) and "rough placeholder" in words(app)
    go.touch()
    finished(sample)
    assert "laid out by UMAP" in words(run(app)) and "rough placeholder" not in words(app)


def test_points_stay_as_turns_arrive_and_after_a_restart(sample, quick_umap):
    before = places(finished(sample))
    quick_umap("sys.exit('UMAP must not run again')")
    twin = sample.pairs()[40]
    (new,) = add_pairs(sample, [(twin.input, twin.reply)])
    restart()
    after = places(finished(sample))
    distance = np.linalg.norm(np.subtract(after.pop(new.id), before[twin.id]))
    assert 0 < distance < 0.02 * np.ptp(list(before.values()), axis=0).max()
    assert after == before and not atlas_of(snapshot_of(sample)).failure


def test_an_edited_memory_moves_and_a_forgotten_one_goes(sample, quick_umap):
    before, (edited, forgotten, other) = places(finished(sample)), sample.pairs()[-3:]
    sample.edit(edited.id, input="Salmon paste worked!!", reply="Keep it for pills alone.")
    sample.forget(ids=forgotten.id)
    after = places(finished(sample))
    assert after[edited.id] != before[edited.id] and after[other.id] == before[other.id]
    assert forgotten.id not in after


def test_umap_runs_again_once_most_points_are_new(memory, quick_umap):
    add_pairs(memory, [(f"Fact {number}", "") for number in range(12)])
    assert len(finished(memory).fitted) == 12
    add_pairs(memory, [(f"More {number}", "") for number in range(12)])
    assert len(finished(memory).fitted) == 12
    add_pairs(memory, [("One more", "")])
    assert len(finished(memory).fitted) == 25


def test_the_cache_holds_ids_and_points_and_may_be_damaged(sample, quick_umap):
    drawn = finished(sample)
    (path,) = (cache_folder() / "maps").iterdir()
    with np.load(path) as saved:
        assert {name: saved[name].shape for name in saved} == {"keys": (227,), "points": (227, 2)}
        assert set("".join(saved["keys"])) <= set("0123456789abcdef@")
    assert fitting.load_layout(replace(snapshot_of(sample).header, embedder="other")) is None
    path.write_bytes(path.read_bytes()[:100])
    restart()
    assert finished(sample).method == drawn.method == "UMAP"


@pytest.mark.parametrize(
    ("statement", "reason"),
    [
        ("raise MemoryError('no room')", "MemoryError: no room"),
        ("points *= np.nan", "not numbers"),
        ("os._exit(9)", "code 9"),
    ],
)
def test_a_failure_shows_and_is_tried_again_only_when_asked(sample, quick_umap, statement, reason):
    quick_umap(statement)
    assert finished(sample).method == "PCA"
    quick_umap()
    app = open_page(sample, "map")
    assert reason in words(app)
    button(app, "Lay out again").click()
    run(app)
    assert finished(sample).method == "UMAP"


def test_a_fit_that_hangs_is_stopped(quick_umap, monkeypatch):
    quick_umap("time.sleep(600)")
    monkeypatch.setattr(fitting, "TIME_LIMIT_SECONDS", 0.1)
    with pytest.raises(fitting.LayoutError, match="took more than"):
        fitting.run_umap(np.eye(12, dtype=np.float32))


def test_the_umap_process_ends_when_its_parent_is_gone(tmp_path):
    np.save(tmp_path / "vectors.npy", np.eye(20, dtype=np.float32))
    request = (tmp_path / "vectors.npy").read_bytes()
    # A parent's death closes the pipe, as `run` does here after writing.
    ended = subprocess.run(
        fitting.COMMAND, input=b"%d\n%b" % (len(request), request), capture_output=True, check=False
    )
    assert (ended.returncode, ended.stdout, ended.stderr) == (1, b"", b"")


@pytest.mark.parametrize("count", [0, 1, 3])
def test_it_copes_with_few_points(memory, count):
    add_pairs(memory, [("Same", "text")] * count, start=None)
    drawn = finished(memory)
    assert np.isfinite(drawn.points).all()
    for colour in COLOURINGS:
        figure = map_figure(snapshot_of(memory), drawn, colour=colour)
        assert sum(len(trace.x) for trace in figure.data) == count
    assert ("UMAP takes over" if count else "nothing to map") in words(open_page(memory, "map"))


def test_every_colouring_draws_each_memory_once(sample, quick_umap):
    snapshot, drawn = snapshot_of(sample), finished(sample)
    figures = {colour: map_figure(snapshot, drawn, colour=colour) for colour in COLOURINGS}
    for figure in figures.values():
        points = [trace for trace in figure.data if trace.type != "bar"]  # bars carry the labels
        assert sorted(each for t in points for each in t.customdata) == sorted(places(drawn))
    counted = {
        each: count
        for trace in [one for one in figures["retrievals"].data if one.type != "bar"][1:]
        for each, count in zip(trace.customdata, trace.marker.color, strict=True)
    }
    assert counted == sample.retrievals() != {}


def test_the_legend_is_solid_although_the_oldest_pair_is_pruned(sample, quick_umap):
    sample.prune(sample.pairs()[0].id)
    pairs = map_figure(snapshot_of(sample), finished(sample)).data[0]
    assert (pairs.marker.symbol[0], pairs.marker.symbol[-1]) == ("circle", "circle-open")
    assert "Hollow points are pruned" in words(open_page(sample, "map"))


def test_a_turn_is_drawn_whole_even_on_a_sampled_map(sample, quick_umap, monkeypatch):
    monkeypatch.setitem(atlas.MOST_DRAWN, "pair", 20)
    snapshot, drawn, trace = snapshot_of(sample), finished(sample), sample.trace()
    overlay = overlay_of(snapshot, drawn, trace)
    marks = {t.name: t for t in map_figure(snapshot, drawn, overlay=overlay).data}
    assert (len(marks["Pair"].x), drawn.sample.total) == (20, 227)
    assert marks["Recalled"].customdata == trace.prompt.recalled
    assert (len(marks["Input"].x), len(marks["Expansion"].x)) == (1, 3)
    assert not locate(snapshot, drawn, ["nothing"])
    foreign = overlay_of(snapshot, drawn, replace(trace, embedder="other"))
    assert not foreign.queries and "other" in foreign.note


def test_a_new_pair_joins_the_sample_and_displaces_one(sample, monkeypatch):
    monkeypatch.setitem(atlas.MOST_DRAWN, "pair", 50)
    before = set(sample_of(snapshot_of(sample)).items)
    (new,) = add_pairs(sample, [("New", "pair")])
    assert set(sample_of(snapshot_of(sample)).items) - before == {new}


def test_a_new_layout_is_turned_to_lie_like_the_last():
    points = np.random.default_rng(0).normal(size=(30, 2)).astype(np.float32)
    mirrored = points @ np.array([[0.6, 0.8], [0.8, -0.6]], np.float32)
    assert np.allclose(turned_to_match(mirrored, np.arange(10), points[:10]), points, atol=1e-5)
