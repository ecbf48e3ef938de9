"""What the tree says with no model, and the titles that a model writes."""

from datetime import timedelta

import pytest

from recallscope.api.base import snapshot_of
from recallscope.tree.rewrite import extracted, rewriting_time
from tests.support.long_chats import markdown_reply
from tests.support.stores import START, add_pairs

SUBJECTS = (
    "enzyme",
    "glacier",
    "sonnet",
    "turbine",
    "orchid",
    "tariff",
    "comet",
    "mosaic",
    "dune",
    "canoe",
)
ASPECTS = ("history", "cost", "size", "naming", "repair", "study", "future", "colour")
CLOSING = "\n\nBest regards,\n[Your Name]\n\nIt is that simple. Happy learning!"


@pytest.fixture
def lessons(memory):
    for week, subject in enumerate(SUBJECTS):
        asked = [f"I'm trying to understand the {one} of the {subject}." for one in ASPECTS]
        talk = [(text, markdown_reply(seed=at) + CLOSING) for at, text in enumerate(asked)]
        start = START + timedelta(weeks=week)
        add_pairs(memory, talk, conversation=f"week {week}", start=start, left=True)
    memory.configure(window_size=10, summariser="extractive")
    memory.summarise()
    return memory


def test_windows_that_open_alike_are_told_apart_and_covered_from_start_to_end(lessons):
    for subject, summary in zip(SUBJECTS, lessons.summaries(), strict=True):
        assert summary.title.lower().startswith(subject)
        assert all(f"{aspect} of the {subject}" in summary.text for aspect in ASPECTS)
        assert not any(junk in summary.text for junk in ("Your Name", "Happy", "It is that"))
    above = lessons.megasummaries()[0]
    assert above.title and "understand" not in above.title
    for line, source in zip(above.text.split("\n"), above.sources, strict=True):
        time = lessons.get(source).time
        assert line.startswith(f"[{time.day} {time:%B %Y}]")
        assert lessons.get(source).title.split()[0].lower() in line


@pytest.mark.parametrize(
    "opening", ["# Dune lessons\n", "**Dune lessons**\n\n", "Title: Dune lessons\n"]
)
def test_a_models_title_is_kept_apart_exported_and_forgotten(
    quick, reopen, model, opening, tmp_path
):
    add_pairs(quick, [(f"Question {n} on sand.", "Yes.") for n in range(4)], left=True)
    model.script = lambda request: opening + "They talked about sand."
    quick.summarise(extractive=True)
    assert rewriting_time(snapshot_of(quick), model.name) is None
    assert quick.rewrite_summaries() == 1 and not extracted(snapshot_of(quick))
    (summary,) = quick.summaries()
    assert (summary.title, summary.text) == ("Dune lessons", "They talked about sand.")
    quick.export(tmp_path / "all.jsonl")
    (other := reopen("other")).import_file(tmp_path / "all.jsonl")
    assert other.summaries()[0].title == "Dune lessons"
    quick.forget(text="Dune")
    assert "dune" not in repr(snapshot_of(quick).summaries.versions(summary.id)).lower()
