import re
import subprocess
import sys
from pathlib import Path

from benchmarks import crashes


def test_a_kill_in_any_kind_of_work_loses_and_doubles_nothing():
    # In a process of its own: Streamlit's page tests replace the `__main__` that workers import.
    command = [sys.executable, "-m", "benchmarks.crashes", "--kills", str(len(crashes.KINDS))]
    run = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert re.fullmatch(r"11 kills, [1-9]\d+ acknowledged pairs, 0 faults.\n", run.stdout), (
        run.stderr
    )


def test_the_checker_notices_a_lost_and_a_doubled_turn(tmp_path):
    with crashes.open_store(tmp_path / "store") as memory:
        memory.chat("twice")
        memory.chat("twice")
    ledger = crashes.Ledger({"said": {"twice", "missing"}})
    assert crashes.faults(tmp_path / "store", ledger) == ["twice is doubled", "missing is lost"]
