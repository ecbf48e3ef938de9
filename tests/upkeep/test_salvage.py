import json
from pathlib import Path

import lancedb
import pyarrow.compute as pc
import pytest

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.errors import InputError, StoreError
from recallscope.store.arrow import _checksum
from recallscope.store.files import data_files, read_file
from tests.support.embedders import HashEmbedder
from tests.support.residue import places_holding
from tests.support.stores import add_pairs

FIXTURES = Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def table(quick):
    """Twelve turns and their summary, one commit each."""
    quick.configure(profile_by_model=False)
    for number in range(12):
        quick.chat(f"Fact number {number}.")
        quick.summarise()
    return Path(quick.path) / "log_1.lance"


def saved(table, reopen):
    before = {path: path.read_bytes() for path in table.parent.rglob("*") if path.is_file()}
    report = Memory.salvage(table.parent, table.parents[1] / "new", embedder=HashEmbedder())
    assert {p: p.read_bytes() for p in table.parent.rglob("*") if p.is_file()} == before
    new = reopen("new")
    assert new.check().problems == () and len(new.pairs()) == report.pairs
    new.summarise()
    assert new.recall("Fact number 5.", temperature=0).pairs[0].input == "Fact number 5."
    return report, new


def test_the_newest_file_is_emptied(table, reopen):
    (newest := data_files(table)[-1]).write_bytes(b"")
    with pytest.raises(StoreError, match="recallscope salvage"):
        reopen()
    report, new = saved(table, reopen)
    assert (report.pairs, report.turns) == (11, 11) and newest.name in report.lost[0]
    assert new.replay().exact


def test_a_file_in_the_middle_is_gone(table, reopen):
    data_files(table)[3].unlink()
    report, new = saved(table, reopen)
    assert report.pairs == 11 and "is missing" in report.lost[0]
    assert "Summaries that still tell of lost memories: 1." in report.lost
    assert "Fact number 2." in new.summaries()[0].text


def test_the_first_file_is_gone(table, reopen):
    data_files(table)[0].write_bytes(b"junk")
    report, _ = saved(table, reopen)
    assert report.pairs == 12 and any("vectors anew" in line for line in report.lost)


@pytest.mark.parametrize(("version", "limit"), [(1, None), (2, None), (3, 2000)])
def test_a_log_without_its_header_is_migrated_from_its_own_format(
    quick, reopen, tmp_path, version, limit
):
    """2,000 was the default in the older formats, and is the owner's choice in format 3."""
    if version < 3:
        folder = FIXTURES / {1: "format-1-long", 2: "format-2"}[version]
    else:
        quick.configure(trash_size=2000)
        quick.chat("Hello.")
        folder = Path(quick.path)
    (log,) = folder.glob("log_*.lance")
    rows = lancedb.connect(folder).open_table(log.stem).to_arrow()
    headless = rows.filter(pc.field("position") > 0)
    lancedb.connect(tmp_path / "cut").create_table("log_1", headless, schema=rows.schema)
    Memory.salvage(tmp_path / "cut", tmp_path / "new", embedder=HashEmbedder())
    new = reopen("new")
    assert (new.check().problems, new.settings.trash_size) == ((), limit)
    assert new.check().traces == rows["kind"].to_pylist().count("trace")


def test_one_damaged_row_costs_only_itself(quick, table, reopen):
    add_pairs(quick, [(f"Note {n}.", "") for n in range(40)])
    file = data_files(table)[-1]
    whole = file.read_bytes()
    checksum = _checksum(next(row for row in read_file(file).rows if "Note 20." in row.body))
    file.write_bytes(whole.replace(checksum.to_bytes(4, "little"), b"oops"))
    report, _ = saved(table, reopen)
    assert report.pairs == 51 and report.lost[0].endswith(": 1.")


@pytest.mark.parametrize("count", [1, 2])
def test_lost_manifests_are_reported_and_nothing_is_written_over_their_data(table, reopen, count):
    for manifest in sorted(table.glob("_versions/*.manifest"))[:count]:
        manifest.unlink()
    old = reopen()
    assert len(old.pairs()) == 12 - count and "orphaned data" in old.check().problems[0]
    for write in (lambda: old.chat("Hello."), old.compact):
        with pytest.raises(StoreError, match="salvage"):
            write()
    report, _ = saved(table, reopen)
    assert (report.pairs, report.lost) == (12, ())


def test_salvage_overwrites_nothing(quick, table, reopen, cli):
    with pytest.raises(InputError, match="outside"):
        Memory.salvage(quick.path, table.parent / "inner")
    with pytest.raises(InputError, match="already"):
        Memory.salvage(quick.path, reopen("other").path)
    said = cli("salvage", "--store", quick.path, "--to", table.parents[1] / "new", "--json").json
    assert (said["pairs"], said["lost"]) == (12, [])


def from_a_later_release(memory, kind, change):
    store = runtime_of(memory).store

    def changed(row):
        change(body := json.loads(row.body))
        return row._replace(body=json.dumps(body))

    with store.frozen():
        rows = [changed(row) if row.kind == kind else row for row in store.rows()]
        store._reader.log.create(store._database, 2, rows)


def test_a_later_setting_asks_for_an_upgrade(quick, reopen):
    quick.configure(n=5)
    from_a_later_release(quick, "settings", lambda body: body["settings"].update(telepathy=True))
    with pytest.raises(StoreError, match=r"telepathy.*upgrade Recallscope") as raised:
        reopen()
    assert "damaged" not in str(raised.value)


def test_a_later_field_outlives_a_forget_and_a_backup(quick, reopen, tmp_path):
    quick.add_fact("The boat is red.")
    quick.add_fact("The locker word is quince.")
    from_a_later_release(quick, "pair", lambda body: body.update(mood="zestful"))
    memory = reopen()
    memory.forget("quince")
    memory.backup(tmp_path / "b.parquet")
    Memory.restore(tmp_path / "b.parquet", tmp_path / "restored")
    assert "log_2 pair" in places_holding(tmp_path / "restored", "zestful")
