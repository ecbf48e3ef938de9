import pytest

from recallscope import Settings
from recallscope.errors import InputError, SettingsError
from recallscope.settings import PRESETS


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"temperature": -1}, "temperature must be a number from 0 to 100"),
        ({"temperature": float("nan")}, "temperature must be a number"),
        ({"n": 2.5}, "n must be a whole number"),
        ({"route": "up"}, "one of pairs, summaries, megasummaries"),
        ({"temprature": 1}, "did you mean 'temperature'"),
        ({"preset": "wild"}, "choose balanced, research, rubber-duck, classic"),
        ({"window_overlap": 6}, "from 0 to 5"),
    ],
)
def test_a_bad_setting_is_refused_with_what_is_valid(quick, changes, message):
    with pytest.raises(SettingsError, match=message):
        quick.configure(**changes)
    assert quick.settings == Settings()


@pytest.mark.parametrize("name", PRESETS)
def test_a_preset_is_recognised_and_keeps_the_persona(name):
    settings = Settings(persona="Mine.", n=9).with_preset(name)
    assert (settings.preset, settings.persona) == (name, "Mine.")
    assert (
        settings.summariser_sees_persona
        == settings.summariser_sees_summaries
        == (name == "classic")
    )


def test_changes_are_saved_and_undone_one_by_one(quick, reopen):
    quick.configure(n=2)
    quick.configure(n=3, persona="Half an emoji: \ud83d")
    assert reopen().settings.n == 3
    assert [reopen().undo_configure().n for _ in range(2)] == [2, 4]
    with pytest.raises(InputError, match="no change"):
        quick.undo_configure()
