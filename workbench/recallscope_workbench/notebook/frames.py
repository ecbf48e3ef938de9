"""What is stored, as pandas DataFrames indexed by id."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

import pandas as pd

from recallscope import Memory
from recallscope.curation.prune_plan import PrunePlan
from recallscope.records.memory import KINDS, Conversation, Item
from recallscope.tree.titles import titled
from recallscope.view import KEPT, Snapshot, StoreView, snapshot_of

_ITEM = ["conversation", "title", "time", "local_time", "state", "retrievals"]


def pairs(memory: Memory, *, vectors: bool = False) -> pd.DataFrame:
    """Every pair, pruned ones included, in order of arrival; with `vectors`, each with its own."""
    snapshot = snapshot_of(memory)
    rows = [
        {
            **_common(snapshot, pair),
            **_fields(pair, "input", "reply", "origin", "model"),
            "pinned": pair.id in snapshot.pinned,
        }
        for pair in snapshot.pairs.items(*KEPT)
    ]
    frame = _frame(rows, ["input", "reply", *_ITEM, "pinned", "origin", "model"])
    return _with_vectors(snapshot, frame) if vectors else frame


def summaries(memory: Memory, *, vectors: bool = False) -> pd.DataFrame:
    """Every summary, then every megasummary, with its sources and what wrote it."""
    snapshot = snapshot_of(memory)
    shown = ["kind", "title", "text"]
    writing = ["sources", "method", "model", "persona", "saw_persona"]
    rows = [
        {**_common(snapshot, summary), **_fields(titled(snapshot, summary), *shown, *writing)}
        for level in (snapshot.summaries, snapshot.megasummaries)
        for summary in level.items(*KEPT)
    ]
    frame = _frame(rows, [*shown, *_ITEM, *writing])
    return _with_vectors(snapshot, frame) if vectors else frame


def turns(memory: Memory) -> pd.DataFrame:
    """Every chat turn, with the ids that it recalled. Its id is what `turn=` takes."""
    snapshot = snapshot_of(memory)
    record = ["recalled", "conversation", "model", "preset", "persona"]
    rows = [
        {
            **_fields(turn, "id", *record),
            **_fields(snapshot.get(turn.id), "input", "reply"),
            **_times(turn.time),
        }
        for turn in snapshot.turns
    ]
    return _frame(rows, ["input", "reply", "time", "local_time", *record])


def candidates(
    memory: Memory, turn: str | None = None, *, temperature: float | None = None
) -> pd.DataFrame:
    """A turn's candidate pairs, best first, with their odds and each part of their scores.

    `sent` is the chance of reaching the prompt, `first` of being drawn first and `among` of being
    among the N, at `temperature` or else the turn's own. `fate` is always what really happened.
    """
    trace = memory.trace(turn)
    then = StoreView(memory).snapshot(trace.search.position)
    odds = memory.chances(trace.id, temperature=temperature)
    names = ("sent", "first", "among")
    by_id = {name: dict(zip(odds.ids, getattr(odds, name), strict=True)) for name in names}
    pooled = [each for each in trace.search.candidates if each.kind == "pair"]
    rows = [
        {
            **_fields(each, "id", "fate", "score"),
            **each.parts,
            **_times(then.get(each.id).time),
            "text": then.get(each.id).text,
            **{name: by_id[name].get(each.id, 0.0) for name in names},
        }
        for each in pooled
    ]
    parts = dict.fromkeys(name for each in pooled for name in each.parts)
    return _frame(rows, ["text", "fate", *names, "score", *parts, "time", "local_time"])


def prune_candidates(source: Memory | PrunePlan) -> pd.DataFrame:
    """The pairs of a plan, or of the store's next one, in the order they would be pruned."""
    plan = source.prune_plan() if isinstance(source, Memory) else source
    facts = ["reason", "retrievals", "chances", "age_days", "missing", "duplicates", "loss"]
    rows = [
        {
            **_fields(each.pair, "id", "text"),
            **_fields(each, *facts),
            **_times(each.pair.time),
            "summary": each.summary.text,
        }
        for each in plan.candidates
    ]
    return _frame(rows, ["text", *facts, "summary", "time", "local_time"])


def _with_vectors(snapshot: Snapshot, frame: pd.DataFrame) -> pd.DataFrame:
    places = list(map(snapshot.locate, frame.index))
    vectors = {}
    for level in map(snapshot.level, KINDS):
        rows = [row for its, row in places if its is level and level.embedded[row]]
        vectors[level] = dict(zip(rows, level.vectors_of(rows), strict=True))
    found = [vectors[level].get(row) for level, row in places]
    return frame.assign(vector=pd.Series(found, frame.index, object))


def _common(snapshot: Snapshot, item: Item) -> dict[str, Any]:
    note = snapshot.note(Conversation, item.conversation)
    return {
        **_fields(item, "id", "conversation"),
        **_times(item.time),
        "title": note.title if note else "",
        "state": snapshot.state(item.id).name.lower(),
        "retrievals": snapshot.retrievals[item.id],
    }


def _fields(record: object, *names: str) -> dict[str, Any]:
    return {name: getattr(record, name) for name in names}


def _times(time: datetime | None) -> dict[str, datetime | None]:
    return {"time": time, "local_time": time and time.replace(tzinfo=None)}


def _frame(rows: Sequence[Mapping[str, Any]], columns: Sequence[str]) -> pd.DataFrame:
    """A column holds one time zone, so `time` is UTC and `local_time` the speaker's clock."""
    frame = pd.DataFrame(rows, columns=["id", *columns]).set_index("id")
    frame["time"] = pd.to_datetime(frame["time"], utc=True, errors="coerce")
    frame["local_time"] = pd.to_datetime(frame["local_time"], errors="coerce")
    return frame
