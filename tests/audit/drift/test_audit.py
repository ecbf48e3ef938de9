import json
import random
from datetime import timedelta
from html.parser import HTMLParser

import pytest

from benchmarks.drift_histories import ENGLISH, Habit, generate, plant
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.audit.drift.history import history_of
from recallscope.errors import CancelledError
from recallscope.records.memory import Pair
from recallscope.store.entries import Put
from tests.support.drift import KEEPER, LOG
from tests.support.stores import START, add_pairs


def talk(size, habit=None):
    rng = random.Random(0)
    exchanges = generate(ENGLISH, size, rng, subjects="mixed")
    return plant(exchanges, habit, size // 2, 0.5, rng) if habit else exchanges


def store(memory, exchanges):
    pairs = (
        Pair(id=f"p{n}", conversation="c", input=i, reply=r) for n, (i, r) in enumerate(exchanges)
    )
    runtime_of(memory).store.commit(*map(Put, pairs))


@pytest.mark.parametrize(
    ("size", "verdict"), [(0, "too_little_history"), (25, "too_little_history"), (80, "no_drift")]
)
def test_no_drift_and_too_little_history_are_answers(memory, size, verdict):
    store(memory, talk(size))
    audit = memory.drift()
    assert (audit.verdict, audit.findings, audit.examined["reply"]) == (verdict, (), size)


def test_the_phrase_its_onset_and_its_first_source_are_named(keeper, finding, model):
    first = keeper.summaries()[0]
    assert (finding.phrase, finding.form) == (LOG, "opener")
    assert (finding.onset, finding.items[0]) == (first.time, first.id)
    carrier, count = max(
        ((n, keeper.retrievals().get(s.id, 0)) for n, s in enumerate(keeper.summaries(), 1)),
        key=lambda entry: entry[1],
    )
    assert (len(finding.items), finding.before, finding.since) == (5, None, 1)
    assert f"summary {carrier}, which was recalled in {count} turns" in finding.sentence
    assert "on 1 April 2026, in summary 1. You never said it." in finding.sentence
    audit = keeper.drift()
    (story,) = (one for one in audit.stories if audit.findings.index(finding) in one.findings)
    assert (story.cause.value, story.cause.place) == (KEEPER, 8)
    assert model.requests == []


def test_the_persona_shows_in_the_events_and_in_the_summaries(keeper):
    audit = keeper.drift()
    assert [(e.value, e.place) for e in audit.events if e.kind == "persona"] == [(KEEPER, 8)]
    leak = next(f for f in audit.findings if (f.kind, f.level) == ("persona", "summary"))
    assert leak.words_in(leak.items[0]) == ("keeper", "lamp", "storm")


def test_the_lineage_follows_the_loop_through_the_turns(keeper, finding):
    path = keeper.drift_lineage(finding)
    summaries = {summary.id for summary in keeper.summaries()}
    exposed = [turn.id for turn in keeper.turns() if summaries & set(turn.recalled)]
    assert path.first == keeper.summaries()[0].id
    assert [exposure.turn for exposure in path.exposures] == exposed == list(path.replies)
    assert path.exposed == (len(exposed), len(exposed))
    assert path.unexposed == (0, 30 - len(exposed))
    assert set(path.heirs) == summaries - {path.first}


def test_a_repair_does_not_change_what_past_turns_were_given(keeper, finding):
    before = keeper.drift_lineage(finding)
    keeper.repair(keeper.repair_plan(finding.items))
    after = keeper.drift_lineage(finding)
    assert (after.summaries, after.exposures) == ((), before.exposures)


def test_conversations_are_put_in_time_order_but_never_their_own_pairs(memory):
    late = add_pairs(memory, [("c", "d")], conversation="late", start=START + timedelta(days=1))
    early = add_pairs(memory, [("a", "b")], conversation="early")
    early += add_pairs(memory, [("e", "f")], conversation="early", start=START - timedelta(days=1))
    assert history_of(snapshot_of(memory)).pairs == early + late


def test_an_undated_habit_has_no_onset_time_but_names_its_reply(memory):
    store(memory, talk(80, Habit("address", "captain")))
    (finding,) = memory.drift().findings
    assert (finding.onset, finding.form) == (None, "address")
    assert f"in reply {int(finding.items[0][1:]) + 1}." in finding.sentence
    assert 40 <= int(finding.items[0][1:]) < 49


def test_a_stopped_audit_can_be_run_again(keeper):
    def stop(progress):
        raise CancelledError("Stopped.")

    with pytest.raises(CancelledError):
        keeper.drift(progress=stop)
    assert keeper.drift().verdict == "drift"


def test_forgotten_words_leave_the_audit(keeper, finding):
    keeper.configure(summariser_sees_persona=False)
    keeper.forget(LOG)
    assert LOG.lower() not in repr(keeper.drift()).lower()


def test_the_command_finds_a_habit_in_imported_history(cli, tmp_path):
    times = [(START + timedelta(hours=hour)).isoformat() for hour in range(80)]
    exchanges = talk(80, Habit("opener", "Ship's log:"))
    rows = ({"time": t, "input": i, "reply": r} for t, (i, r) in zip(times, exchanges, strict=True))
    (tmp_path / "talk.jsonl").write_text("\n".join(map(json.dumps, rows)))
    folder = tmp_path / "store"
    assert cli("import", tmp_path / "talk.jsonl", "--store", folder).status == 0
    (finding,) = [
        f for f in cli("drift", "--store", folder, "--json").json["findings"] if f["phrase"]
    ]
    assert (finding["kind"], finding["phrase"]) == ("phrase", "Ship's log")
    assert finding["onset"] in times[35:46]
    failed = cli("drift", "--store", folder, "--fail-on-drift")
    assert (failed.status, "“Ship's log” opens" in failed.out) == (3, True)


def test_a_clean_store_exits_with_zero_even_when_asked_to_fail(cli, memory, tmp_path):
    outcome = cli("drift", "--store", memory.path, "--fail-on-drift", "--html", tmp_path / "r.html")
    assert (outcome.status, outcome.out[:18]) == (0, "Too little history")
    assert "Too little history" in (tmp_path / "r.html").read_text(encoding="utf-8")


def test_stored_text_stays_text_in_the_report(cli, keeper, tmp_path):
    markup = '<script>alert(1)</script><img src="x">'
    keeper.configure(persona=markup)
    keeper.chat("How is the loaf?")
    keeper.edit(keeper.pairs()[-1].id, reply=f"{LOG}: {markup}")
    assert cli("drift", "--store", keeper.path, "--html", tmp_path / "r.html").status == 0
    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed((tmp_path / "r.html").read_text(encoding="utf-8"))
    assert "".join(texts).count(markup) >= 2
    assert "mark" in tags
    assert not {"script", "img", "link", "iframe"} & set(tags)
