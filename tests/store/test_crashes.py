from benchmarks import crashes


def test_a_kill_in_any_kind_of_work_loses_and_doubles_nothing():
    acknowledged, faults = crashes.run(len(crashes.KINDS))
    assert acknowledged >= len(crashes.KINDS)
    assert faults == []


def test_the_checker_notices_a_lost_and_a_doubled_turn(tmp_path):
    with crashes.open_store(tmp_path / "store") as memory:
        memory.chat("twice")
        memory.chat("twice")
    ledger = crashes.Ledger({"said": {"twice", "missing"}})
    assert crashes.faults(tmp_path / "store", ledger) == ["twice is doubled", "missing is lost"]
