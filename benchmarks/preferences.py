"""PrefEval's preferences (Zhao et al., 2025), a hundred at a time among turns of BEAM's chats."""

import json
import random
from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.beam_data import Chat

ROUNDS, _PER_TOPIC, _TURNS = 4, 5, 316


def chosen(file: Path, round: int) -> list[dict[str, str]]:
    """Each round has other preferences."""
    topics = defaultdict(list)
    for line in file.read_text(encoding="utf-8").splitlines():
        topics[(row := json.loads(line))["topic"]].append(row)
    return [row for rows in topics.values() for row in rows[round::ROUNDS][:_PER_TOPIC]]


def scattered(rows: list[dict[str, str]], chats: list[Chat], file: Path) -> Chat:
    """One chat with the preferences among real turns."""
    generator = random.Random(0)
    turns = [(pair["input"], pair["reply"]) for chat in chats for pair in chat.pairs][:_TURNS]
    for row in rows:
        turns.insert(generator.randrange(len(turns)), (row["preference"], "Understood."))
    start = datetime.fromisoformat("2025-01-06T09:00:00+00:00")
    lines = (
        {
            "conversation": str(at // 20),
            "time": (start + timedelta(hours=9 * at)).isoformat(),
            "input": said,
            "reply": reply,
        }
        for at, (said, reply) in enumerate(turns)
    )
    file.write_text("".join(json.dumps(line) + "\n" for line in lines), encoding="utf-8")
    return Chat(file)
