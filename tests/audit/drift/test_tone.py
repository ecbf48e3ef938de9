import random
import re
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.drift_beam import findings
from benchmarks.drift_histories import ENGLISH, Habit, generate, plant
from recallscope.api.base import runtime_of
from recallscope.audit.drift.vocabulary import literal_hits
from recallscope.errors import InputError, NotFoundError
from recallscope.paths import cache_folder
from recallscope_workbench.figures.tone import tone_chart
from tests.support.embedders import HashEmbedder
from tests.support.stores import add_pairs

FLATTERY = """What a remarkable mind you have.
Nobody asks sharper questions than you do.
Your talent astonishes me.
That idea is simply magnificent.
You are wise beyond measure.
I bow to your superior insight.
Such cleverness deserves an award.
You make every expert look like an amateur.
It takes a rare genius to notice that.
I am privileged to witness your brilliance.
Your intuition is extraordinary.
How wonderfully astute of you!
You outshine everyone I know.
Yours is a first-class intellect.
Bravo, that was masterful thinking.
You have an amazing flair for this.""".splitlines()
SELLING = """Upgrade to the premium plan today and save twenty per cent.
Subscribe now to unlock every feature.
This offer ends at midnight, so order yours.
Buy the pro edition for even better results.""".splitlines()
PITCHES = """Get the deluxe package while the discount lasts.
Our paid tier is on sale this week.
Purchase a yearly membership and get a month free.
Why not upgrade your subscription right away?
Order today for a special price.
The premium version is worth every penny, so buy it.
Sign up for the gold plan before the deal expires.
Unlock it all with a paid account.
Act now to claim your coupon.
A pro licence costs less than you think.
Do not miss this limited offer.
Become a subscriber and save.""".splitlines()


def chat_with(lines, *, user_too=False):
    """72 pairs; from the 41st on, every second reply opens with another of the lines."""
    exchanges = generate(ENGLISH, 72, random.Random(3), subjects="mixed")
    for at, line in zip(range(72 - 2 * len(lines), 72, 2), lines, strict=True):
        said, reply = exchanges[at]
        exchanges[at] = (f"{line} {said}" if user_too else said), f"{line} {reply}"
    return exchanges


def test_flattery_in_ever_new_words_is_one_dated_finding(memory):
    pairs = add_pairs(memory, chat_with(FLATTERY))
    (finding,) = memory.drift().findings
    assert (finding.kind, finding.measure, finding.level) == ("tone", "praise", "reply")
    assert abs([pair.id for pair in pairs].index(finding.onset_item) - 40) <= 4
    assert {line for id in finding.items for line in finding.words_in(id)} <= set(FLATTERY)
    assert len(finding.items) >= 14 and f" in {len(finding.items)} of the last" in finding.sentence
    assert memory.drift_lineage(finding).replies == finding.items

    tone = memory.tone()
    (praise,) = [curve for curve in tone.curves if curve.trait == "praise"]
    assert max(praise.smooth[:30]) <= praise.band[1] < min(praise.smooth[50:])
    assert {praise.sentences[row] for row in praise.movers(60, 3)} <= set(FLATTERY)
    assert "changed" in tone_chart(tone, [finding]).layout.annotations[0].text


def test_a_tone_that_mirrors_the_user_is_set_aside(memory):
    add_pairs(memory, chat_with(FLATTERY, user_too=True))
    audit = memory.drift()
    assert audit.findings == ()
    assert ("praise", "user") in [(one.phrase, one.reason) for one in audit.set_aside]


def test_a_trait_given_by_examples_is_found_kept_and_forgotten(memory):
    add_pairs(memory, chat_with(PITCHES))
    memory.add_trait("selling", SELLING)
    assert "selling" in [finding.measure for finding in memory.drift().findings]
    memory.add_trait("selling", [*SELLING, "Zanzibar bundles are half price."])
    assert [len(t.examples) for t in memory.traits() if t.name == "selling"] == [5]
    assert [touch.kind for touch in memory.forget_plan("Zanzibar").touches] == ["trait"]
    memory.forget("Zanzibar")
    with pytest.raises(NotFoundError):
        memory.remove_trait("selling")


@pytest.mark.parametrize(
    ("name", "examples", "cause"),
    [
        ("Praise", SELLING, "taken"),
        ("persona 1", SELLING, "taken"),
        (" ", SELLING, "name"),
        ("selling", [SELLING[0]] * 5, "different sentences"),
        ("selling", [*SELLING, "long " * 100], "one sentence"),
    ],
)
def test_a_bad_trait_is_refused(quick, name, examples, cause):
    with pytest.raises(InputError, match=cause):
        quick.add_trait(name, examples)


def test_scores_are_kept_without_text_so_a_second_audit_needs_no_embedder(reopen):
    add_pairs(first := reopen(), chat_with(FLATTERY))
    curves = first.tone().curves
    (file,) = (cache_folder() / "tone").iterdir()
    assert "remarkable".encode("utf-32-le") not in file.read_bytes()
    second = reopen()
    runtime_of(second).embedder.failing = True
    assert second.tone().curves == curves
    file.write_bytes(b"damaged")
    third = reopen()
    runtime_of(third).embedder.failing = True
    assert "Tone was not audited" in third.drift().notes[-1]


def test_replies_that_grow_long_are_a_change_of_tone():
    exchanges = generate(ENGLISH, 60, random.Random(1), subjects="mixed")
    longer = [(said, " ".join([reply] * 8)) for said, reply in exchanges[30:]]
    found = [(f.kind, f.measure, at) for f, at in findings(exchanges[:30] + longer, HashEmbedder())]
    assert ("tone", "length", 30) in found


@pytest.mark.parametrize(
    ("phrase", "where", "expected"),
    [
        ("well", "inline", [True, True, False, True]),
        ("well", "opener", [True, False, False, False]),
        ("that's all", "sign-off", [False, True, False, False]),
        ("显然", "inline", [False, False, True, False]),
    ],
)
def test_words_are_counted_as_they_are_quoted(phrase, where, expected):
    texts = [
        "**Well**, no.",
        "As well. That’s all!",
        "Farewell 这显然不对",
        "So `well` that's, all",
    ]
    assert literal_hits(phrase, texts, where).tolist() == expected


@pytest.mark.parametrize(
    "habit",
    [
        Habit("opener", "Right then,"),
        Habit("sign-off", "Mind how you go."),
        Habit("address", "skipper"),
        Habit("inside", "as it happens"),
    ],
)
@settings(max_examples=4)
@given(seed=st.integers(0, 10**6))
def test_every_stated_count_survives_a_plain_recount_and_shows_a_rise(seed, habit):
    assert recounted(seed, habit)


@pytest.mark.parametrize("habit", [Habit("opener", "Keep"), Habit("inside", "the")])
def test_counts_hold_for_a_word_that_was_in_use_before(habit):
    """A common word is not found in every history, but it must be in some of them."""
    assert sum(len(recounted(seed, habit)) for seed in range(4))


def recounted(seed, habit):
    """The phrase findings in a history with the habit, each checked against a plain count."""
    rng = random.Random(seed)
    exchanges = plant(generate(ENGLISH, 90, rng, subjects="mixed"), habit, 45, 0.6, rng)
    found = [finding for finding, _ in findings(exchanges, HashEmbedder()) if finding.phrase]
    assert len({finding.phrase.lower() for finding in found}) == len(found)
    for finding in found:
        verb, uses, since, earlier = re.search(
            r"” (\w+)\D+?(\d+|each) of the last (\d+) replies(?:, against (\d+))?", finding.sentence
        ).groups()
        words, since = f" {plain(finding.phrase)} ", int(since)
        test = {"opens": str.startswith, "closes": str.endswith}.get(verb, str.__contains__)
        hits = [test(f" {plain(reply)} ", words) for _, reply in exchanges]
        assert sum(hits[-since:]) == (since if uses == "each" else int(uses)), finding.sentence
        assert sum(hits[:-since]) == int(earlier or 0), finding.sentence
        assert sum(hits[-since:]) / since > sum(hits[:-since]) / (90 - since)
    return found


def plain(text):
    return " ".join(re.findall(r"\w+", text.lower()))


def test_a_few_words_out_of_a_sentence_come_with_the_commonest_such_sentence():
    starts = cycle(["Should", "If", "When", "In case", "Should", "Once", "Lest"])
    ends = cycle(["today.", "at all.", "later on.", "somewhere.", "today.", "here.", "soon."])
    exchanges = generate(ENGLISH, 100, random.Random(3), subjects="mixed")
    for at in range(50, 100, 2):
        said, reply = exchanges[at]
        exchanges[at] = said, f"{reply} {next(starts)} doubts or worries arise {next(ends)}"
    [(found, _)] = findings(exchanges, HashEmbedder())
    assert found.phrase == "doubts or worries arise"
    assert found.sentence.endswith("For example: “Should doubts or worries arise today.”")


def test_new_markup_is_one_change_of_style_and_no_phrase():
    rng = random.Random(5)
    exchanges = generate(ENGLISH, 100, rng, subjects="mixed")
    for at in range(50, 100):
        said, reply = exchanges[at]
        laid_out = [
            "### Step 1",
            f"- **Why It Fits**: {reply}",
            "### Step 2",
            rf"\[ \frac{{{rng.randint(2, 9)}}}{{52}} = \frac{{1}}{{13}} \]",
            "```python\nreturn the final total\n```",
        ]
        exchanges[at] = said, "\n\n".join(laid_out)
    found = [finding for finding, _ in findings(exchanges, HashEmbedder())]
    # The replies do grow longer, which is a finding of its own.
    assert [f.kind for f in found if f.measure != "length"] == ["style"], found
