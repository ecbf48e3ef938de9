"""Parts of the score: the user's side, and the seam for other packages."""

import sys

import pytest

from recallscope import Settings
from recallscope.errors import SettingsError
from recallscope.settings import parts
from recallscope_workbench.ui import forms
from tests.support.long_chats import errands, long_pairs, markdown_reply
from tests.support.stores import add_pairs, chores

PACKAGE = """
from recallscope import ScorePart

def is_shouted(item):
    return item.text.isupper()

shouting = ScorePart(
    name="shouting",
    label="Shouting",
    description="Being in capitals.",
    weight=9,
    score=lambda scoring: scoring.each("shouting", is_shouted),
)
short = ScorePart(name="short", label="Short", score=lambda scoring: [1.0])
"""


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a package that declares the named parts, in place of the last one."""

    def declare(*names):
        info = tmp_path / "site" / "loud-1.dist-info"
        info.mkdir(parents=True, exist_ok=True)
        (info.parent / "loud.py").write_text(PACKAGE)
        (info / "METADATA").write_text("Name: loud\nVersion: 1\n")
        points = "".join(f"{name} = loud:{name}\n" for name in names)
        (info / "entry_points.txt").write_text(f"[{parts.GROUP}]\n{points}")
        monkeypatch.syspath_prepend(info.parent)
        for cached in (parts._load, parts.part_weights, forms.schemas):
            cached.cache_clear()

    yield declare
    declare()
    sys.modules.pop("loud", None)


def test_what_the_user_said_outranks_replies_that_go_on_about_it(memory):
    talk = long_pairs(errands(8))
    boilerplate = ["Many a mortgage has a fixed rate.", "Compare each mortgage rate with care."]
    talk += [(said, markdown_reply(boilerplate)) for said in ("Any tips?", "Go on, please.")]
    talk += long_pairs(["We fixed the mortgage at 4.1 per cent, and now need a sofa."])
    fact = add_pairs(memory, talk)[-1]
    found = memory.recall("What is my mortgage rate?", n=1, temperature=0)
    assert found.pairs == [fact] and found.search.candidates[0].parts["said"] > 1
    assert memory.recall("What is my mortgage rate?", n=1, temperature=0, said_weight=0).pairs != [
        fact
    ]


def test_a_parts_weight_is_a_setting_like_any_other(quick):
    assert (
        quick.configure(said_weight="0.2").said_weight == 0.2 and quick.settings.preset == "custom"
    )
    assert quick.configure(preset="balanced") == Settings()
    with pytest.raises(SettingsError, match="said_weight must be a number from 0 to 1"):
        Settings(said_weight=2)
    with pytest.raises(SettingsError, match="did you mean 'said_weight'"):
        quick.configure(sad_weight=1)


def test_an_installed_part_is_scored_set_explained_and_swept(install, reopen):
    install("shouting")
    memory = reopen()
    quiet, loud, *_ = add_pairs(
        memory, [("the bed is dry", ""), ("BED IS WET", ""), *chores(3)], left=True
    )
    memory.configure(n=1, temperature=0, brief_mentions=False)
    assert memory.chat("is my bed dry?").trace.search.drawn == (loud.id,)
    found = memory.why_not(memory=quiet.id)
    assert (found.part, "shouting" in found.sentence) == ("shouting", True)
    memory.add_check("is my bed dry?", expected=quiet.id)
    assert {"shouting_weight": 4.5} in [one.changes for one in memory.evaluate(sweep=True).trials]
    assert forms.schemas(Settings)["shouting_weight"]["description"] == "Being in capitals."


def test_a_store_outlives_the_coming_and_going_of_a_part(install, reopen):
    add_pairs(memory := reopen(), [("BED IS WET", ""), *chores(3)], left=True)
    memory.chat("is my bed dry?")
    install("shouting")
    memory = reopen()
    assert memory.replay().exact
    memory.configure(shouting_weight=2)
    install()
    assert reopen().configure(n=2).shouting_weight == 2
    assert reopen().chat("is my bed wet?").reply


def test_a_faulty_part_shows_and_costs_nothing_else(install, reopen):
    install("short", "absent")
    add_pairs(memory := reopen(), chores(5))
    found = memory.recall("bed 3")
    reasons = " ".join(one.reason for one in found.search.fallbacks)
    assert len(found.pairs) == 4
    assert "short failed" in reasons and "absent cannot be loaded" in reasons
