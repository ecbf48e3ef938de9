"""Adding a file's pairs to the store."""

import json
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from recallscope.records.memory import Conversation, Pair, new_id
from recallscope.records.progress import OnProgress, Progress
from recallscope.runtime import Runtime
from recallscope.tree.grow import grow


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """What an import did."""

    added: int
    skipped: int


def import_file(runtime: Runtime, path: Path, progress: OnProgress) -> ImportReport:
    """Add the pairs of a JSON Lines file that the store lacks."""
    level = runtime.store.snapshot().pairs
    known = {pair.fingerprint for pair in level.take(range(level.size))}
    lines = [line for line in path.read_bytes().splitlines() if line.strip()]
    pairs = [
        Pair(
            id=new_id(),
            conversation=row.get("conversation") or path.stem,
            input=row["input"],
            reply=row["reply"],
            time=datetime.fromisoformat(row["time"]) if row.get("time") else None,
            fingerprint=sha256(line).hexdigest()[:32],
        )
        for line, row in zip(lines, map(json.loads, lines), strict=True)
    ]
    new = [pair for pair in pairs if pair.fingerprint not in known]
    names = list(dict.fromkeys(pair.conversation for pair in new))
    progress(Progress("Embedding pairs", 0, len(new)))
    notes = [Conversation(id=name, title=name, left=True) for name in names]
    runtime.store.commit(*runtime.embed(new), *notes)
    grow(runtime, extractive=True, conversations=names, progress=progress)
    return ImportReport(added=len(new), skipped=len(pairs) - len(new))
