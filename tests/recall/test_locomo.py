"""The benchmark's protocol, on a history made up in LoCoMo's shape."""

import json

from benchmarks import locomo_peers
from benchmarks.locomo_bench import imported, measure, recalling
from benchmarks.locomo_data import load
from recallscope.models.embedder import DEFAULT_EMBEDDER


def turns(session, *texts):
    return [
        {"speaker": "AB"[at % 2], "dia_id": f"D{session}:{at + 1}", "text": text}
        for at, text in enumerate(texts)
    ]


SAMPLE = {
    "sample_id": "made-up",
    "conversation": {
        "session_10": turns(10, *(f"Row {count} is weeded." for count in range(12))),
        "session_10_date_time": "9:05 am on 1 June, 2023",
        "session_2": turns(2, "My boat is red.", "Lovely.", "The sail is torn."),
        "session_2_date_time": "1:56 pm on 8 May, 2023",
    },
    "qa": [
        {"question": "What colour is the boat?", "evidence": ["D2:1; D9:9"], "category": 4},
        {"question": "Adversarial", "evidence": ["D2:1"], "category": 5},
        {"question": "Without evidence", "evidence": [], "category": 1},
    ],
}


def test_recall_is_the_share_of_evidence_turns_in_the_pairs_found(tmp_path):
    (tmp_path / "data.json").write_text(json.dumps([SAMPLE]))
    (history,) = load(tmp_path / "data.json")
    texts = [exchange.text for exchange in history.exchanges[:2]]
    assert texts == ["A: My boat is red.\nB: Lovely.", "A: The sail is torn."]
    with imported([history], tmp_path / "stores", DEFAULT_EMBEDDER) as cases:
        assert measure(cases, recalling()).tolist() == [[0.5, 0.5]]
        assert measure(cases, locomo_peers.last_n).tolist() == [[0, 0.5]]
