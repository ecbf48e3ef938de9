import pytest

from recallscope.audit.facts import CONVINCING
from recallscope.errors import InputError, NotFoundError, SettingsError
from tests.support.home_life import untouched
from tests.support.stores import add_pairs

CAT = "What is my cat called?"
OVEN = "Tell me about the oven in bread."


def brings_in(memory, found, **replay):
    return found.memory.id in memory.replay(**replay, **found.remedy.changes).after.prompt.sent


@pytest.mark.parametrize(
    ("question", "fact", "name"),
    [
        (CAT, "MISO", "cat"),
        (CAT, "the cat's name is Miso", "cat"),
        ("How old is my cat?", "my cat is 3 years old", "cat"),
        ("Do I have pets?", "I have a kitten", "cat"),
        ("What can't I eat?", "I have a peanut allergy", "peanuts"),
        ("Where does my sister live?", "the user's sibling lives in Lisbon", "sister"),
        ("What is the gate code?", "4172 opens the gate", "gate"),
        ("What do we drive?", "we drive a volvo", "car"),
        ("钥匙在哪里？", "钥匙在第二个抽屉", "key"),
    ],
)
def test_a_fact_is_found_however_it_is_worded(home_life, ids, question, fact, name):
    assert home_life.why_not(question, fact=fact).memory.id == ids[name]


@pytest.mark.parametrize(
    ("question", "fact"),
    [
        (CAT, "my cat is called Felix"),
        (CAT, "my cat is called felix"),
        ("What is my dog called?", "my dog is called Rex"),
        ("What is the gate code?", "the gate code is 4173"),
        ("What is the gate code?", "417"),
        ("What can't I eat?", "I am allergic to shellfish"),
        ("What does my sister do?", "my sister is a dentist"),
        ("Who services the boiler?", "the boiler is serviced every autumn"),
        (CAT, "???!"),
    ],
)
def test_a_fact_that_only_resembles_a_stored_one_was_never_stored(home_life, question, fact):
    found = home_life.why_not(question, fact=fact)
    assert (found.verdict, found.memory, found.remedy) == ("never_stored", None, None)


def test_never_stored_shows_what_comes_closest_and_what_it_lacks(home_life, ids):
    closest = home_life.why_not(CAT, fact="my cat is called Felix").nearest[0]
    assert (closest.item.id, closest.missing) == (ids["cat"], ("Felix",))


def test_a_weak_match_says_what_it_lacks(home_life):
    found = home_life.why_not("Tell me about her.", fact="sister moved abroad for a job")
    assert found.match.strength < CONVINCING
    assert "job" in found.match.missing and "job" in found.notes[0]
    assert home_life.why_not(CAT, fact="Miso is my cat").notes == ()


def test_an_empty_store_has_stored_nothing(memory):
    assert memory.why_not(CAT, fact="Miso").verdict == "never_stored"


def test_a_fact_told_after_the_turn_was_not_stored_yet(home_life):
    turn = home_life.chat("What is my dog called?").trace.id
    (later,) = add_pairs(home_life, [("My dog is called Rex.", "Noted.")])
    by_fact = home_life.why_not(turn=turn, fact="the dog is Rex")
    assert (by_fact.verdict, by_fact.mend) == ("never_stored", None)
    assert [match.item for match in by_fact.nearest] == [later]
    by_id = home_life.why_not(turn=turn, memory=later.id)
    assert (by_id.verdict, by_id.memory, by_id.place) == ("never_stored", later, None)


def test_a_fact_that_was_edited_away_shows_the_old_text(home_life, ids):
    home_life.edit(ids["gate"], input="The allotment gate code is 9000.")
    found = home_life.why_not("What is the gate code?", fact="4172")
    assert (found.verdict, found.mend) == ("never_stored", None)
    assert [match.item.input for match in found.nearest] == ["The allotment gate code is 4172."]


def test_having_asked_about_a_fact_is_not_having_stored_it(home_life, ids):
    add_pairs(home_life, [("Is the gate code 4172?", "I do not know.")])
    found = home_life.why_not("Is the gate code 4172?", fact="gate code 4172", n=1, temperature=0)
    assert (found.verdict, found.memory.id) == ("recalled", ids["gate"])


def test_recalled_gives_its_rank_and_needs_no_remedy(home_life):
    found = home_life.why_not(CAT, fact="Miso")
    assert (found.verdict, found.place.rank, found.place.of, found.remedy) == (
        "recalled",
        1,
        26,
        None,
    )


def test_a_typed_question_is_searched_as_recall_searches_it(home_life):
    question = "Could you remind me where the Volvo and the gate were in all that bread talk?"
    first, second, *_ = home_life.recall(question).search.candidates
    for rank, candidate in ((1, first), (2, second)):
        place = home_life.why_not(question, memory=candidate.id).place
        assert (place.rank, place.parts) == (rank, candidate.parts)


def test_a_recent_pair_is_in_the_history(home_life):
    home_life.chat("My dog is called Rex.")
    home_life.chat("What is my dog called?")
    assert home_life.why_not(fact="Rex").verdict == "in_history"


def test_outranked_names_the_rival_the_part_and_the_least_n(home_life):
    trace = home_life.chat(
        OVEN, temperature=0, n=4, brief_mentions=False, skip_unneeded=False
    ).trace
    fourth, fifth = [c for c in trace.search.candidates if c.fate != "near_duplicate"][3:5]
    found = home_life.why_not(memory=fifth.id)
    assert (found.verdict, found.rival.item.id, found.chance) == ("outranked", fourth.id, 0)
    assert found.place.parts == fifth.parts
    assert found.part == max(fifth.parts, key=lambda part: fourth.parts[part] - fifth.parts[part])
    assert found.remedy.changes == {"n": 5}
    assert brings_in(home_life, found)


def test_a_pair_outside_the_pool_is_scored_all_the_same(home_life, ids):
    home_life.chat(OVEN, temperature=0, pool_size=4, brief_mentions=False)
    found = home_life.why_not(fact="Volvo")
    listed = home_life.replay(pool_size=50).after.search.candidates
    assert found.verdict == "outranked"
    assert listed[found.place.rank - 1].id == ids["car"]
    assert found.place.rank > 8 and found.remedy is None
    assert brings_in(home_life, home_life.why_not(memory=listed[5].id))


def test_a_near_copy_is_outranked_by_its_twin(home_life, ids):
    (copy,) = add_pairs(home_life, [("My cat is called Miso and she is three.", "Noted.")])
    answers = [home_life.why_not(CAT, memory=one) for one in (ids["cat"], copy.id)]
    lost, won = sorted(answers, key=lambda found: found.verdict)
    assert (lost.verdict, lost.rival.item) == ("outranked", won.memory)
    assert home_life.why_not(CAT, fact="Miso").verdict == "recalled"


@pytest.mark.parametrize("whole_store", [False, True])
def test_an_unlucky_draw_gives_its_chance_and_a_lower_temperature(home_life, ids, whole_store):
    home_life.configure(
        temperature=100, whole_store=whole_store, pool_size=13, brief_mentions=False
    )
    seed = next(
        s for s in range(50) if ids["cat"] not in home_life.recall(CAT, seed=s).search.drawn
    )
    home_life.chat(CAT, seed=seed)
    found = home_life.why_not(fact="Miso")
    assert found.verdict == "unlucky_draw"
    assert found.chance == pytest.approx(4 / (26 if whole_store else 13), abs=0.015)
    assert list(found.remedy.changes) == ["temperature"]
    assert brings_in(home_life, found)


def test_a_pair_that_temperature_zero_would_not_send_was_not_unlucky(home_life):
    home_life.configure(n=2, brief_mentions=False, skip_unneeded=False, skip_duplicates=False)
    search = home_life.chat(OVEN, temperature=5, seed=1).trace.search
    passed_over = next(one for one in search.candidates[2:] if one.id not in search.drawn)
    found = home_life.why_not(memory=passed_over.id)
    assert found.verdict == "outranked" and found.chance > 0


@pytest.mark.parametrize(("n", "most"), [(2, 8), (6, 12)])
def test_no_remedy_raises_n_above_eight_or_twice_the_present_one(home_life, n, most):
    home_life.configure(brief_mentions=False, skip_unneeded=False, skip_duplicates=False)
    candidates = home_life.chat(OVEN, n=n, temperature=0).trace.search.candidates
    within, beyond = (home_life.why_not(memory=candidates[at].id) for at in (most - 1, most + 3))
    assert brings_in(home_life, within) and beyond.verdict == "outranked"
    remedies = filter(None, (within.remedy, beyond.remedy))
    assert max(remedy.changes.get("n", n) for remedy in remedies) <= most


def test_a_pair_under_a_summary_that_was_not_followed_is_not_on_the_route(home_life):
    home_life.configure(route="summaries", route_width=1, n=12, skip_unneeded=False)
    (followed,) = home_life.chat(OVEN + " And Miso?").trace.search.descended
    found = home_life.why_not(fact="Miso")
    assert found.verdict == "not_on_route"
    assert found.memory.id not in home_life.get(followed).sources
    assert found.remedy.changes.keys() & {"route", "route_width"}
    assert brings_in(home_life, found)


def test_a_drawn_pair_that_did_not_fit_was_cut_for_budget(home_life):
    home_life.configure(skip_unneeded=False)
    trace = home_life.chat(OVEN, n=25, temperature=0, context_tokens=512, reply_tokens=128).trace
    found = home_life.why_not(memory=trace.prompt.cut[0])
    assert found.verdict == "cut_for_budget"
    assert list(found.remedy.changes) == ["context_tokens"]
    assert brings_in(home_life, found)


def test_an_excerpt_that_lacks_the_fact_counts_as_a_cut(home_life):
    filler = " ".join(f"Step {step} of the plumbing is routine." for step in range(60))
    add_pairs(home_life, [("Describe the plumbing.", f"{filler} The valve is brass. {filler}")])
    home_life.start_conversation()
    home_life.chat("Describe the plumbing.", n=1, context_tokens=768, reply_tokens=128)
    found = home_life.why_not(fact="the valve is brass")
    assert found.verdict == "cut_for_budget"
    prompt = home_life.replay(**found.remedy.changes).after.prompt
    assert "The valve is brass." in prompt.messages[-1].content


@pytest.mark.parametrize("kept", [True, False])
def test_pruned_says_whether_the_summary_kept_the_fact(home_life, ids, kept):
    summary = home_life.summaries()[0]
    home_life.edit(summary.id, text="The gate code is 4172." if kept else "They talked of home.")
    home_life.prune([ids["gate"]])
    for expected in ({"fact": "4172"}, {"memory": ids["gate"]}):
        found = home_life.why_not("What is the gate code?", **expected)
        assert (found.verdict, found.remedy) == ("pruned", None)
        assert [one.id for one in found.kept_by] == [summary.id] * kept


def test_a_pair_gone_from_the_trash_is_known_by_its_summary(home_life, ids):
    summary = home_life.edit(home_life.summaries()[0].id, text="The gate code is 4172.")
    home_life.configure(trash_size=0)
    home_life.prune([ids["gate"]])
    home_life.compact()
    found = home_life.why_not("What is the gate code?", fact="4172")
    assert (found.verdict, found.kept_by) == ("pruned", (summary,))


def test_a_turn_is_judged_by_memory_as_it_stood(home_life, ids):
    turn = home_life.chat(CAT, temperature=0).trace.id
    home_life.prune([ids["cat"]])
    assert home_life.why_not(turn=turn, fact="Miso").verdict == "recalled"
    assert home_life.why_not(CAT, fact="Miso").verdict == "pruned"


def test_a_summary_is_outranked_by_the_best_summary(home_life):
    home_life.configure(skip_unneeded=False)
    home, bread, _ = home_life.summaries()
    found = home_life.why_not(OVEN, memory=home.id)
    assert (found.verdict, found.rival.item) == ("outranked", bread)
    assert home_life.why_not(OVEN, memory=bread.id).verdict == "recalled"


@pytest.mark.parametrize(
    ("arguments", "error", "words"),
    [
        ({"question": CAT}, InputError, "either the fact or the memory"),
        ({"question": CAT, "fact": " "}, InputError, "Give the fact"),
        ({"question": CAT, "fact": "x" * 2001}, InputError, "2,000 characters"),
        ({"question": " ", "fact": "Miso"}, InputError, "some text"),
        ({"question": CAT, "turn": "t", "fact": "Miso"}, InputError, "not both"),
        ({"question": CAT, "memory": "nope"}, NotFoundError, "No memory"),
        ({"fact": "Miso"}, NotFoundError, "no chat turn"),
        ({"question": CAT, "fact": "Miso", "n": 51}, SettingsError, "from 0 to 50"),
        ({"question": CAT, "fact": "Miso", "temprature": 0}, SettingsError, "'temperature'"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(memory, arguments, error, words):
    with pytest.raises(error, match=words):
        memory.why_not(**arguments)


def test_no_kind_of_looking_writes_or_counts(home_life, ids, model):
    home_life.add_check(CAT, fact="Miso")
    home_life.chat(CAT)
    before, asked = untouched(home_life), len(model.requests)
    home_life.why_not(fact="Volvo")
    home_life.why_not(OVEN, fact="Miso")
    home_life.replay(n=9, route="summaries")
    home_life.chances(temperature=2)
    home_life.evaluate(sweep={"n": [1, 2]})
    home_life.usage()
    assert len(model.requests) == asked
    home_life.influence(ids["cat"], seeds=2)
    assert untouched(home_life) == before
    assert before[1][ids["cat"]] == 1


def test_a_brief_mention_counts_as_sent_and_says_so(home_life):
    mentioned = home_life.chat(OVEN, temperature=0, n=1).trace.prompt.mentioned
    found = home_life.why_not(memory=mentioned[0])
    assert (found.verdict, found.chance) == ("recalled", 1)
    assert "as a brief mention" in found.sentence


def test_a_pair_past_the_end_of_the_budget_is_brought_in_by_a_small_change(home_life):
    trace = home_life.chat(OVEN, temperature=0, n=1, recall_tokens=100).trace
    first_out = next(id for id in trace.search.following if id not in trace.prompt.mentioned)
    found = home_life.why_not(memory=first_out)
    assert (found.verdict, list(found.remedy.changes)) == ("outranked", ["n"])
    assert brings_in(home_life, found)


def test_a_turn_that_needed_no_recall_is_named_as_such(home_life):
    search = home_life.chat("Hello!", temperature=0).trace.search
    found = home_life.why_not(memory=search.candidates[0].id)
    assert (found.verdict, found.chance, found.remedy.changes) == (
        "declined",
        0,
        {"skip_unneeded": False},
    )
    assert search.declined.kind == "small_talk" and search.declined.reason in found.sentence


def test_a_number_is_found_in_figures_or_in_words(memory):
    told = [("Aunt Ilse turns eighty in May.", "A big day."), ("The shed leaks.", "Tar it.")]
    add_pairs(memory, told)
    found = memory.why_not(question="Whose birthday is next?", fact="Aunt Ilse is turning 80")
    assert found.memory.input == told[0][0]


def test_a_pair_that_the_judge_passed_over_is_brought_in_by_leniency(home_life):
    trace = home_life.chat(OVEN, temperature=0, leniency=-9).trace
    near = next(one for one in trace.search.candidates if one.rating and not one.relevant)
    found = home_life.why_not(memory=near.id)
    assert found.verdict in ("not_relevant", "declined") and found.chance == 0
    assert found.remedy.changes.keys() & {"leniency", "skip_unneeded"}
    assert brings_in(home_life, found)


def test_not_relevant_gives_the_rating_and_the_bar(home_life):
    search = home_life.chat(CAT, temperature=0).trace.search
    drawn = next(one for one in search.candidates if one.fate == "drawn" and not one.relevant)
    found = home_life.why_not(memory=drawn.id)
    assert (found.verdict, found.chance) == ("not_relevant", 0)
    assert f"{drawn.rating.relevance:.1f}" in found.sentence
    assert f"{search.bar:.1f}" in found.sentence
