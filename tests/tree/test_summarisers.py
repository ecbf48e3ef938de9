import pytest

from recallscope import Settings
from recallscope.models.tokens import count_tokens
from recallscope.records.memory import Pair
from recallscope.tree.summarisers import extractive_summary, summary_messages, write_summary
from recallscope.tree.terms import key_terms, lacks


def pairs(*exchanges):
    return [
        Pair(id=str(n), conversation="c", input=said, reply=reply)
        for n, (said, reply) in enumerate(exchanges)
    ]


@pytest.mark.parametrize("sees", [False, True])
def test_the_persona_and_earlier_summaries_are_seen_only_when_switched_on(model, sees):
    settings = Settings(
        persona="You keep a lighthouse.",
        summariser_sees_persona=sees,
        summariser_sees_summaries=sees,
    )
    sources, earlier = (
        pairs(("Bread?", "Yes.")),
        [extractive_summary(pairs(("Gulls nest here.", "")))],
    )
    summary = write_summary(model, settings, sources, earlier=earlier)
    system = model.requests[0].messages[0].content
    assert ("lighthouse" in system, "Gulls" in system) == (sees, sees)
    assert (summary.persona, summary.saw_persona) == ("You keep a lighthouse.", sees)
    assert summary_messages(summary, sources, earlier if sees else ()) == model.requests[0].messages


def test_huge_sources_are_shortened_to_fit_and_keep_their_ending(model):
    sources = pairs(("Explain.", "word " * 30_000 + "the valve is brass"), ("钥匙" * 9000, "好"))
    summary = write_summary(model, Settings(context_tokens=2048, reply_tokens=256), sources)
    (request,) = model.requests
    assert sum(count_tokens(m.content) for m in request.messages) + request.reply_tokens <= 2048
    assert "the valve is brass" in request.messages[1].content
    assert summary.source_tokens > 0


def test_extraction_keeps_the_fact_among_small_talk_and_names_its_speaker():
    talk = [("Thanks, that is great.", "You are very welcome!")] * 9
    summary = extractive_summary(pairs(*talk, ("My cat Miso turned 7 on Friday.", "Lovely.")))
    assert "User: My cat Miso turned 7 on Friday." in summary.text
    assert summary.method == "extractive"


def test_extraction_copes_with_chinese_and_with_no_words_at_all():
    assert "钥匙" in extractive_summary(pairs(("蓝色钥匙放在第二个抽屉里。" * 400, "好的。"))).text
    assert extractive_summary(pairs(("?", ""))).text == "User: ?"


def test_key_terms_are_names_numbers_and_dates():
    terms = key_terms(
        "The word is quince-58. We met Ada in Leeds last week at 9:30, and paid 12.50."
    )
    assert terms == ["quince-58", "Ada", "Leeds", "last week", "9:30", "12.50"]
    assert lacks("Adam went to leeds.", ["Ada", "Leeds"]) == ["Ada"]
