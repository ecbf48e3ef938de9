import pytest

from recallscope.forget.needle import Needle
from tests.support.stores import add_pairs

COMMON = {
    "Will": [
        *("I will keep that in mind.", "Will you remind me?", "the train will leave at six"),
        *("Sure. Will it rain?", "that will do"),
    ],
    "May": ["It may rain.", "May I ask why?", "Results may vary.", "We fly on 3 May.", "in May"],
    "Mark": ["Mark the date.", "please mark it as done", "It left a mark.", "a question mark"],
    "Rose": ["I planted a rose.", "Prices rose sharply.", "The sun rose at six."],
    "Bill": ["I paid the gas bill.", "my bill is late", "Bill me later.", "They bill monthly."],
}
NAMES = {
    "Will": [
        *("Will is a plumber.", "I saw Will.", "my brother will fixed it", "ask will about it"),
        *("will's van is red", "Will, you are late.", "I will ask Will.", "will likes tea", "WILL"),
    ],
    "May": ["May rang.", "Aunt May is ill.", "had lunch with may"],
    "Mark": ["Mark called.", "mark is my boss", "I gave Mark the key.", "gave mark the key"],
    "Okafor": ["I visited okafor today.", "my dr okafor said so", "pick okafor up at six"],
}


@pytest.mark.parametrize(("texts", "place"), [(COMMON, "common"), (NAMES, "whole")])
def test_a_name_is_told_from_the_common_word(texts, place):
    assert [t for name in texts for t in texts[name] if Needle(name).where(t) != place] == []


def test_the_common_word_is_listed_apart_and_erased_only_when_asked_for(quick):
    said = [("My cousin Bill sings.", ""), ("Is it due?", "The bill is due."), ("Pay a bill.", "")]
    name, *common = add_pairs(quick, said)
    quick.configure(persona="Bill pays the bill.")
    assert len(quick.forget_plan("bill").pairs) == 3
    assert len(quick.forget_plan("Bill", anywhere=True).pairs) == 3
    assert quick.forget_plan("Bill", ids=common[0].id).pairs == (name, common[0])
    plan = quick.forget("Bill")
    assert (plan.pairs, plan.common_words) == ((name,), tuple(common))
    assert [touch.id for touch in plan.touches if touch.common_word] == [p.id for p in common]
    assert (quick.pairs(), quick.settings.persona) == (common, "[forgotten] pays the bill.")
