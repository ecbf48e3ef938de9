import pytest
from hypothesis import given
from hypothesis import strategies as st

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.profile.first_reading import FirstReading
from recallscope.records.memory import Pair
from recallscope.records.profile import Statement


@pytest.fixture(scope="module")
def find_statements(tmp_path_factory):
    """The entries of a message that opens a conversation, by the real embedder."""
    with Memory.open(tmp_path_factory.mktemp("empty"), background=False) as memory:

        def find(text):
            pair = Pair(id="one", conversation="chat", input=text, reply="")
            found = FirstReading(snapshot_of(memory), runtime_of(memory).embedder).of([pair])
            return [one for one in found if isinstance(one, Statement)]

        yield find


# The words between brackets are what the entry must hold.
STATED = {
    "fact": [
        "Got a thought on supper? [I'm a lifelong fruitarian], by the way, and short of time.",
        "I need a cake recipe for Friday ([I’m allergic to eggs]) and it has to travel.",
        "[We moved to Porto on Sunday.]",
        "Small query - [I live in Stornoway], so which airport is nearest?",
        "btw [i'm lactose intolerant]",
        "Hi, [my name is Priyanka] and I need help with a letter to my bank.",
        "[I have two daughters], so what film should we see?",
        "[I work as a night nurse.] How do I sleep by day?",
        "[I've switched dentists.]",
        "[My sister Priya is coeliac]",
        "[moved to leeds last wk btw]",
        "[my name is dana]",
        "[cant stomach onions]",
        "[dont suggest anything with prawns, they make me ill]",
        "[I own three tortoises]",
        "[hab ne katzenhaarallergie]",
        "[vivo en sevilla desde 2019]",
        "[I have type 1 diabetes]; is fasting safe?",
        "[Our spaniel is called Juno.]",
        "[I don't drink alcohol], can you suggest something festive?",
        "[I'm *very* allergic to peanuts.] Write me a poem about autumn.",
        "You are a helpful assistant. [I've been living in Osaka for six years.]",
        "[I'm on metformin.]\n\nCan you check this recipe? Explain it simply.",
        "About me\n---\n[I teach chemistry.]\n\nBest,\nTom",
        "[我對花生過敏。]",
        "[I'm coeliac] - what could I cook?",
        "Here is my code:\n```py\n# I live in Hobart\n```\n[I'm colour-blind], so no red please.",
        "帮我想个晚饭，对了，[我对花生过敏]，有什么推荐吗？",
        "[我住在成都。]周末去哪里好？",
        "顺便说一下，[我是素食者]，请问吃什么好？",
    ],
    "preference": [
        "Find me a calm venue. [I can't abide piped music.] You're a star!",
        "[I burn easily, so I avoid beach holidays.]",
        "What should I read next, given that [I really dislike horror]?",
        "[I was keen on westerns once, but they bore me now]",
        "[My favourite composer is Fauré.]",
        "[Spicy food isn't my thing.]",
        "[我不喜欢吃辣]，推荐几个菜吧。",
    ],
    "rule": [
        "[Always answer in British English]",
        "What a wall of text. [From now on, keep it under a hundred words.]",
        "Convert this for me, and [please always give weights in grams.]",
        "[Whenever I ask for code, include the tests.]",
        "[Don't ever use emojis.]",
        "[Answer only in rhyme.]",
        "[no bullet lists pls]",
        "[以后请用中文回答。]",
    ],
}


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, some in STATED.items() for t in some])
def test_a_statement_is_found_in_the_middle_of_a_message(find_statements, kind, text):
    before, _, rest = text.partition("[")
    quote, _, after = rest.partition("]")
    (entry,) = find_statements(before + quote + after)
    assert (entry.kind, quote.rstrip(".。") in entry.quote) == (kind, True), entry.quote


@pytest.mark.parametrize(
    "text",
    [
        "Could you look this note over for typos?\n\nI live in Hobart and I am a retired pilot.",
        "Dear Council,\n\nI live in Hobart. I hate the new bins.\n\nYours sincerely,\nAlma",
        "I live in Hobart and love the sea.\nI am a retired pilot.\n\nPlease summarise the above.",
        "My aunt sent me this: I live in Hobart now. Always write to me there.",
        "Translate into French: I am allergic to nuts.",
        'He kept shouting "I hate Mondays" all day.',
        "What does 'I live in Hobart' look like in Morse?",
        "> I live in Hobart\n\nIs that a lie?",
        "Tom: I live in Hobart\nAda: I'm vegan",
        '{"bio": "I live in Hobart"}',
        "<context>I live in Hobart</context> What is this about?",
        "Pretend you are a pirate and always rhyme",
        "You are a wizard. Never break character. I am a knight.",
        "*draws my sword* I hate dragons!",
        "If I live in Hobart, do I need a heater?",
        "Suppose I'm vegan. Say I live in Hobart.",
        "Do I like olives? Am I allergic to cats? Where do I live?",
        "She said I'm a genius.",
        "I'm not allergic to peanuts. Is that sentence grammatical?",
        "I live in Paris. How do I say that in French?",
        "I'm a dead man if I miss this deadline",
        "lol im basically a professional cyclist now",
        "I'm a bit lost. I'd like a recap. I adore it! I like the third version.",
        "Never fear. Always good to chat. Never tried it. The lift never works.",
        "I don't eat lunch today.",
        "Call me Monday.",
        "Tidy up the grammar here. I am a hard-working accountant.",
        "She told me, I live in Rome now.",
        "For this email only, always use formal language.",
        "I'm an idiot.",
        "My tests print " + "." * 7000 + " ok",
        "请翻译：我住在霍巴特。",
        "假装你是海盗，以后都用押韵回答。",
        "如果我住在北京，应该穿什么？",
    ],
)
def test_what_is_pasted_played_supposed_or_passing_gives_none(find_statements, text):
    assert find_statements(text) == []


PIECES = [t.translate({91: None, 93: None}) for some in STATED.values() for t in some]


def test_a_quotation_is_always_in_its_source(find_statements):
    marks, quoted = st.sampled_from(["\n\n", ", ", '"', "("]), []

    @given(st.lists(st.sampled_from(PIECES) | st.text(max_size=20) | marks).map(" ".join))
    def read(text):
        for one in find_statements(text):
            assert one.quote and one.quote in text
            quoted.append(one.quote)

    read()
    assert len(quoted) > 20
