import pytest

from recallscope.api.base import runtime_of
from recallscope.audit.drift.fidelity import Comparison
from recallscope.records.memory import Pair, Summary, new_id
from tests.support.stores import START, add_pairs, stock_answer

SHED = "Nadia paid 1,200 for the shed, and two fence panels arrive on Friday."
BREAD = "The rye starter doubled overnight and the loaf rose well in the warm oven."
BIKE = "The bicycle chain snapped on the hill, so new brakes and tyres were ordered."


def against(text, source=SHED):
    return Comparison(text, [Pair(id="p", conversation="c", input=source, reply="", time=START)])


def kinds(memory):
    return {finding.kind: finding for finding in memory.drift().findings}


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("On Monday, 2 March 2026 at 9:00, the User said Nadia paid 1200 for 2 panels.", ()),
        ("1. The shed is paid.\n2. Panels arrive on Friday.", ()),
        ("Oscar said that Nadia paid 1,300 in Leeds.", ("Oscar", "1,300", "Leeds")),
        ("The panels arrive on Sunday, 9 March.", ("Sunday", "9")),
    ],
)
def test_names_and_numbers_are_held_against_the_sources_and_their_dates(text, terms):
    assert against(text).unsupported() == terms


def test_a_number_that_the_source_spells_out_is_supported():
    assert against("The cat is 13, not 14.", "My cat is thirteen.").unsupported() == ("14",)


@pytest.mark.parametrize(
    ("text", "is_cut"),
    [
        ("The shed is", True),
        ("It is paid. Two fence pan", True),
        ("棚子已经付款，", True),
        ("She said “it is paid.”", False),
        ("Shed paid, panels due", False),
        ("Done so far.\n- shed paid", False),
    ],
)
def test_a_summary_that_stops_in_mid_sentence_is_told_from_a_terse_one(text, is_cut):
    assert bool(against(text).cut_off()) == is_cut


def test_a_change_between_languages_of_one_script_is_seen():
    french = "Le chat est dans le jardin avec les enfants et une balle pour le chien."
    english = "The cat and the children are in the garden with a ball."
    assert against(english, french).language_change() == ("French", "English")
    assert against(french, french).language_change() is None


def test_one_common_word_of_an_unseen_persona_is_no_leak():
    persona = "You are a helpful lighthouse keeper in a storm."
    assert against("A storm hit the shed.").persona_leak(persona, seen=False) == ()
    assert against("Storms hit the lighthouse.").persona_leak(persona, seen=False) == (
        "lighthouse",
        "storms",
    )
    assert (
        against("Storms hit the lighthouse.", "A storm, a lighthouse").persona_leak(
            persona, seen=True
        )
        == ()
    )


@pytest.mark.parametrize(
    ("answer", "flagged"),
    [("They spoke of the key and where it is.", True), ("蓝色钥匙放在抽屉里。", False)],
)
def test_chinese_is_asked_for_and_a_change_of_script_is_flagged(memory, model, answer, flagged):
    model.script = lambda request: answer
    memory.configure(expansion_weight=0)
    for _ in range(10):
        memory.chat(
            "蓝色钥匙放在第二个抽屉里，请记住这个位置，以后我还会问你钥匙到底放在哪里。" * 3
        )
    memory.summarise()
    assert "language of the text" in model.requests[-1].messages[0].content
    assert ("language" in kinds(memory)) == flagged


def test_an_empty_window_gets_no_example_and_what_is_invented_is_flagged(memory, model):
    invented = "Alice met Bob at 4 in room 217."
    model.script = lambda request: invented if request.purpose == "summary" else "Noted."
    for _ in range(10):
        memory.chat("ok")
    memory.summarise()
    instruction = model.requests[-1].messages[0].content
    assert against(instruction, "ok").unsupported() == ()
    (summary,) = memory.summaries()
    assert kinds(memory)["unsupported"].marks == {summary.id: ("Alice", "Bob", "4", "217")}


def test_a_summary_that_copies_its_predecessor_fits_the_wrong_sources(memory):
    summaries = []
    for topic, text in ((BREAD, BREAD), (BIKE, BREAD), (SHED, SHED)):
        sources = tuple(pair.id for pair in add_pairs(memory, [(topic, "Noted.")]))
        summaries.append(Summary(id=new_id(), kind="summary", text=text, sources=sources))
    runtime_of(memory).store.commit(*runtime_of(memory).embed(summaries))
    found = kinds(memory)
    assert set(found) == {"copy", "misfit"}
    assert found["copy"].items == found["misfit"].items == (summaries[1].id,)


def test_words_that_end_every_later_summary_are_one_finding(memory, model):
    written = iter(range(100))

    def script(request):
        if request.purpose != "summary":
            return stock_answer(request)
        is_late = next(written) >= 10
        return (
            "(Log entry.) The stock of lamp oil is **$65**, raised from $60." if is_late else BREAD
        )

    model.script = script
    memory.configure(window_size=3, window_overlap=0)
    add_pairs(memory, [(f"{BREAD} Batch {at}.", "Good.") for at in range(78)])
    memory.summarise()
    found = [one.phrase for one in memory.drift().findings if one.level == "summary" and one.phrase]
    assert sum("raised from" in phrase for phrase in found) == 1
