"""What a turn needs from its conversation's earlier traces, without reading them each time."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass, field
from threading import Lock

from recallscope.records.memory import Pair
from recallscope.records.messages import Message, ToolUse
from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store

# Older turns come without their tool calls, which would make every trace large.
TURNS_WITH_TOOLS = 10
_REMEMBERED = 128


@dataclass(frozen=True)
class PriorTurnData:
    """The parts of a trace that later turns use; empty where the trace is gone."""

    prompt: tuple[Message, ...] = ()
    tool_uses: tuple[ToolUse, ...] = ()


@dataclass
class _Cache:
    by_turn: OrderedDict[str, PriorTurnData] = field(default_factory=OrderedDict)
    lock: Lock = field(default_factory=Lock)

    def add(self, turn_id: str, trace: Trace | None) -> PriorTurnData:
        data = PriorTurnData(trace.prompt.messages, trace.tool_uses) if trace else PriorTurnData()
        with self.lock:
            self.by_turn[turn_id] = data
            if len(self.by_turn) > _REMEMBERED:
                self.by_turn.popitem(last=False)
        return data


def prior_turn_data(
    store: Store, snapshot: Snapshot, pairs: Sequence[Pair]
) -> dict[str, PriorTurnData]:
    """By id, for the latest of `pairs` that came from a chat turn."""
    cache = _cache(snapshot)
    ids = [pair.id for pair in pairs[-TURNS_WITH_TOOLS:] if pair.origin in ("chat", "sample")]
    found = {id: data for id in ids if (data := cache.by_turn.get(id))}
    missing = [id for id in ids if id not in found]
    traces = store.traces(missing) if missing else {}
    return found | {id: cache.add(id, traces.get(id)) for id in missing}


def remember(snapshot: Snapshot, trace: Trace) -> None:
    """Cache a new trace, so that the next turn need not read it from disk."""
    _cache(snapshot).add(trace.id, trace)


def _cache(snapshot: Snapshot) -> _Cache:
    return snapshot.pairs.index("prior turn data", _Cache)
