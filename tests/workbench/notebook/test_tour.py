"""Notebooks in a real kernel, while this process has the same store open."""

import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from recallscope import Memory
from recallscope_workbench.workspace import SAMPLE, place_of

TOUR = Path(__file__).parents[3] / "docs" / "tour.ipynb"


def output(cell):
    return "\n".join(
        each.get("data", {}).get("text/html", each.get("text", "")) for each in cell.outputs
    )


def run(client, source):
    client.nb.cells.append(nbformat.v4.new_code_cell(source))
    return output(client.execute_cell(client.nb.cells[-1], len(client.nb.cells) - 1))


def test_the_tour_is_saved_without_outputs():
    assert not any(cell.get("outputs") for cell in nbformat.read(TOUR, 4).cells)


def test_the_tour_does_the_four_jobs_beside_an_open_app(sample_store, sample_layout, model):
    store = shutil.copytree(sample_store, place_of(SAMPLE))
    tour = nbformat.read(TOUR, 4)
    client = NotebookClient(tour, timeout=300)
    with Memory.open(store, model=model, background=False) as app, client.setup_kernel():
        before = app.pairs(), [each.text for each in app.summaries()], app.settings
        pages = {
            cell.source: output(client.execute_cell(cell, index))
            for index, cell in enumerate(tour.cells)
            if cell.cell_type == "code"
        }
        everything = "\n".join(pages.values())
        for expected in (
            "the scripted sample",
            "Verdict: not_on_route",
            "Tomas",
            "among",
            "reason",
        ):
            assert expected in everything
        found, repaired = (page for source, page in pages.items() if "memory.drift()" in source)
        assert "log” opens" in found and "log” opens" not in repaired
        assert (app.pairs(), [each.text for each in app.summaries()], app.settings) == before

        app.configure(route="pairs")
        app.chat("The locker word is quince-58.")
        assert "quince-58" in run(client, 'memory.recall("the locker word", temperature=0)')
        run(client, 'memory.forget("quince-58")')
        assert {"quince" in pair.text for pair in app.recall("the locker word").pairs} == {False}
