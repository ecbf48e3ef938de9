import pytest

from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.checks import as_json_lines, broken_by
from recallscope.audit.evaluation import Trial, recommend
from recallscope.errors import FormatError, InputError, NotFoundError, SettingsError

CAT, GATE = "What is my cat called?", "What is the gate code?"


def test_a_check_is_saved_once_and_can_be_removed(home_life):
    check = home_life.add_check(CAT, fact="Miso")
    assert home_life.add_check(f" {CAT}", fact="Miso ") == check
    assert home_life.checks() == [check]
    home_life.remove_check(check.id)
    assert home_life.checks() == []
    with pytest.raises(NotFoundError):
        home_life.remove_check(check.id)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.jsonl", f'{{"question": "{GATE}", "fact": 4172}}\n\n'.encode()),
        ("c.json", f'[{{"Query": "{GATE}", "answer": "4172", "expected": null}}]'.encode()),
        ("c.csv", f"My checks\r\n\r\nQuestion;Fact\r\n{GATE};4172\r\n;\r\n".encode("utf-16")),
    ],
)
def test_checks_load_from_files_as_people_save_them(memory, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    (check,) = memory.load_checks(tmp_path / name)
    assert (check.question, check.fact, check.expected) == (GATE, "4172", ())


def test_downloaded_checks_load_again_as_the_same(home_life, ids, tmp_path):
    saved = [home_life.add_check("钥匙？", fact="抽屉", expected=[ids["key"], ids["car"]])]
    (tmp_path / "c.jsonl").write_text(as_json_lines(saved), encoding="utf-8")
    assert home_life.load_checks(tmp_path / "c.jsonl") == saved == home_life.checks()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("question,fact\nA?,a\nB?,\n", "line 3: a check needs a fact"),
        ("question,expected\nA?,Miso\n", "line 2: no memory has the id 'Miso'"),
        ('{"question": "A?", "fact": ["a"]}', "line 1: the fact must be text"),
        ("question,fact\n", "no check"),
        ("colour,size\nred,4\n", "question"),
    ],
)
def test_one_bad_row_refuses_the_whole_file(memory, tmp_path, content, words):
    (tmp_path / "checks").write_text(content)
    with pytest.raises(FormatError, match=words):
        memory.load_checks(tmp_path / "checks")
    assert memory.checks() == []


def test_recall_is_the_mean_chance_and_an_impossible_check_says_why(home_life, ids):
    home_life.add_check(CAT, fact="the cat's name is Miso")
    home_life.add_check(GATE, expected=[ids["gate"], ids["key"]])
    home_life.add_check(CAT, fact="my cat is called Felix")
    found = home_life.evaluate(n=1, temperature=0)
    assert (found.current.chances, found.recall) == ((1, 0.5, 0), 0.5)
    assert found.problems == ("", "", "No live memory says this fact.")
    assert (found.trials, found.recommended, found.advice) == ((), None, "")


def test_a_checks_chance_is_how_often_real_recall_meets_it(home_life, ids):
    home_life.configure(temperature=4, brief_mentions=False)
    home_life.add_check(CAT, expected=ids["cat"])
    met = [ids["cat"] in home_life.recall(CAT, seed=seed).search.drawn for seed in range(80)]
    assert 0.15 < home_life.evaluate().recall < 0.7
    assert home_life.evaluate().recall == pytest.approx(sum(met) / 80, abs=0.13)


def test_a_sweep_recommends_a_setting_that_does_better(home_life):
    home_life.configure(temperature=50, brief_mentions=False)
    home_life.add_check(CAT, fact="Miso")
    found = home_life.evaluate(sweep=True)
    swept = {name for trial in found.trials for name in trial.changes}
    assert {"temperature", "n", "route", "keyword_weight", "said_weight", "recall_tokens"} <= swept
    assert found.recall < 0.3
    assert found.recommended.changes in (
        {"temperature": 0.3},
        {"brief_mentions": True},
        {"profile": True},
    )
    home_life.configure(**found.recommended.changes)
    assert home_life.evaluate().recall == found.recommended.recall > 0.95
    assert home_life.evaluate(sweep=True).recommended is None


def test_a_given_grid_is_tried_in_every_combination(home_life):
    home_life.add_check(CAT, fact="Miso")
    trials = home_life.evaluate(
        sweep={"n": [1, 8], "temperature": [0, 9]}, skip_unneeded=False
    ).trials
    assert [tuple(t.changes.values()) for t in trials] == [(1, 0), (1, 9), (8, 0), (8, 9)]
    assert trials[0].tokens < trials[2].tokens
    assert trials[0].variety == 0 < trials[1].variety
    with pytest.raises(SettingsError, match="no setting 'm'"):
        home_life.evaluate(sweep={"m": [1]})
    with pytest.raises(InputError, match="may try 500"):
        home_life.evaluate(sweep={"n": range(50), "route_width": range(1, 50)})


def test_more_tokens_must_buy_enough_recall():
    def trial(recall, tokens, **changes):
        return Trial(changes=changes, recall=recall, variety=0, tokens=tokens, chances=(recall,))

    now, cheap = trial(0.7, 400), trial(0.75, 400, route="pairs")
    assert recommend(now, [trial(0.8, 800, n=8)]) is None
    assert recommend(now, [trial(0.8, 800, n=8), cheap]) is cheap


def test_pruning_breaks_a_check_unless_something_else_meets_it(home_life, ids):
    by_id = home_life.add_check(CAT, expected=ids["cat"])
    by_fact = home_life.add_check(GATE, fact="4172")

    def broken(*names):
        return broken_by(runtime_of(home_life), snapshot_of(home_life), [ids[n] for n in names])

    summary = home_life.summaries()[0].id
    home_life.edit(summary, text="They talked of home.")
    assert (broken("car"), broken("cat", "gate")) == ([], [by_id, by_fact])
    home_life.edit(summary, text="The gate code is 4172.")
    assert broken("cat", "gate") == [by_id]
