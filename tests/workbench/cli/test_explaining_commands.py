import json

import pytest

from tests.support.home_life import home_life, ids  # noqa: F401

CAT = "What is my cat called?"


@pytest.fixture
def run(cli, home_life):  # noqa: F811
    return lambda *words: cli(*words, "--store", home_life.path)


@pytest.fixture
def checks(tmp_path):
    (tmp_path / "checks.csv").write_text(f"question,fact\n{CAT},Miso\nWhose dog?,my dog is Rex\n")
    return tmp_path / "checks.csv"


def test_why_not_gives_a_verdict_and_flags_that_mend_it(run):
    words = ("why-not", CAT, "--fact", "Miso", "--set", "n=0")
    assert run(*words, "--json").json["verdict"] == "outranked"
    flags = run(*words).out.split("Try it with: ")[1].split("\n")[0].split()
    mended = run(*words, *flags, "--json").json
    assert (mended["verdict"], mended["place"]["rank"]) == ("recalled", 1)
    assert mended["place"]["of"] == 26 and mended["sentence"] in run(*words, *flags).out


def test_a_turn_is_named_by_id_by_number_or_as_the_last(run, home_life):  # noqa: F811
    turn = home_life.chat(CAT, skip_unneeded=False, brief_mentions=False).trace.id
    for name in (turn, "1", "last"):
        assert run("why-not", "--turn", name, "--fact", "Miso", "--json").json["question"] == CAT
    assert run("replay", "--json").json["exact"] is True
    without = ("replay", "1", "--set", "n=0")
    left = run(*without, "--json").json["left"]
    assert len(left) == 4 and home_life.get(left[0]).input in run(*without).out


def test_eval_fails_below_its_threshold_and_still_reports(run, checks, home_life):  # noqa: F811
    assert run("eval", checks, "--fail-under", "0.5").status == 0
    failed = run("eval", checks, "--fail-under", "0.9", "--json")
    assert failed.status == 1
    assert failed.err.endswith("Recall is 0.5, below 0.9.\n")
    assert json.loads(failed.out)["checks"][1]["problem"]
    assert home_life.checks() == []


def test_eval_sweeps_plots_and_saves(run, checks, tmp_path):
    plot = tmp_path / "sweep.html"
    sweep = ("--set", "n=0", "--vary", "n=0,1")
    assert "50%" in run("eval", checks, *sweep, "--plot", plot, "--save").out
    assert "Recommended" in plot.read_text(encoding="utf-8")
    saved = run("eval", *sweep, "--json").json
    assert (len(saved["checks"]), saved["recall"]) == (2, 0)
    assert saved["recommended"]["changes"] == {"n": 1}
    assert saved["recommended"]["recall"] == pytest.approx(0.5, abs=0.005)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("why-not", CAT), "--fact"),
        (("why-not", "--fact", "Miso"), "QUESTION"),
        (("why-not", CAT, "--fact", "Miso", "--set", "fact=1"), "no setting 'fact'"),
        (("replay", "7"), "no turn 7"),
        (("eval",), "no check to run"),
        (("eval", "absent.csv"), "absent.csv"),
        (("eval", "--fail-under", "80"), "from 0 to 1"),
    ],
)
def test_a_failure_is_one_sentence(run, words, cause):
    outcome = run(*words)
    assert outcome.status != 0
    assert (outcome.out, outcome.err.count("\n")) == ("", 1)
    assert cause in outcome.err
