import re

import pytest

from recallscope import Settings
from recallscope.records.memory import Pair
from recallscope.text.tokens import count_tokens
from recallscope.tree.summarisers import extractive_summary, summary_messages, write_summary
from tests.support.long_chats import errands, long_pairs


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


def test_huge_sources_are_shortened_to_fit_and_keep_what_was_asked(model):
    sources = pairs(
        ("Which valve?", "word " * 30_000 + ". The valve is made of solid brass"),
        ("钥匙" * 9000, "好"),
    )
    summary = write_summary(model, Settings(context_tokens=2048, reply_tokens=256), sources)
    (request,) = model.requests
    assert sum(count_tokens(m.content) for m in request.messages) + request.reply_tokens <= 2048
    assert "solid brass" in request.messages[1].content
    assert summary.source_tokens > 0


def test_extraction_keeps_the_fact_among_small_talk_and_names_its_speaker():
    talk = [("Thanks, that is great.", "You are very welcome!")] * 9
    summary = extractive_summary(pairs(*talk, ("My cat Miso turned 7 on Friday.", "Lovely.")))
    assert "User: My cat Miso turned 7 on Friday." in summary.text
    assert summary.method == "extractive"


def test_extraction_copes_with_chinese_and_with_no_words_at_all():
    assert "钥匙" in extractive_summary(pairs(("蓝色钥匙放在第二个抽屉里。" * 400, "好的。"))).text
    assert extractive_summary(pairs(("?", ""))).text == "User: ?"


def test_long_replies_are_shortened_for_the_summariser_and_inputs_are_not(model):
    sources = pairs(*long_pairs(errands(10)))
    summary = write_summary(model, Settings(), sources)
    body = model.requests[0].messages[1].content
    assert count_tokens(body) <= 3000 and all(pair.input in body for pair in sources)
    assert (body.count("Assistant: "), "**" in body, summary.source_tokens) == (10, False, 0)
    assert summary_messages(summary, sources) == model.requests[0].messages


def test_an_extract_of_long_pairs_is_clean_prose_led_by_the_user():
    inputs = ["I signed the lease for the Leeds flat on 3 May.\n```\nx = 1\n```", *errands(9)]
    text = extractive_summary(pairs(*long_pairs(inputs))).text
    assert text.startswith("User: I signed the lease for the Leeds flat on 3 May.")
    assert not re.search(r"[#*`=]|Point \d|Getting Started", text)
    assert len(text.partition("Assistant: ")[2]) < len(text) / 4
