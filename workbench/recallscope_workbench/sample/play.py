"""Playing the script as real chat turns. Only the model's words and the clock are scripted."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

from recallscope import Memory
from recallscope.api.base import runtime_of
from recallscope.models.chat import ChatRequest
from recallscope.models.embedder import Embedder
from recallscope.models.scripted import ScriptedModel
from recallscope.records.memory import Conversation, new_id
from recallscope.records.profile import ProfileMark
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.recall import Check
from recallscope_workbench.sample.script import Scene, ScriptedConversation, ScriptedTurn

_SECONDS_TO_THINK = 40
_CHARACTERS_A_SECOND = 3
_EXPANSION_WEIGHT = 0.3  # so that the sample shows expansion, which is off by default


class Player:
    """Fills a new store at `folder`. Close `memory` afterwards."""

    def __init__(self, folder: Path, embedder: Embedder) -> None:
        self._now = datetime.min
        self._lines: dict[str, list[str]] = {}
        self._played: list[tuple[ScriptedTurn, str]] = []
        self.memory = Memory.open(
            folder,
            embedder=embedder,
            model=ScriptedModel(self._answer),
            clock=lambda: self._now,
            background=False,
        )
        self._store = runtime_of(self.memory).store

    def play(self, script: Sequence[ScriptedConversation], progress: OnProgress) -> None:
        """Every turn in order. The last conversation stays open, so its buffer is still filling."""
        total = sum(len(conversation.turns) for conversation in script)

        def report() -> None:
            progress(Progress("Playing the scripted sample", len(self._played), total))

        report()
        self.memory.configure(expansion_weight=_EXPANSION_WEIGHT)
        for conversation in script:
            self._store.commit(Conversation(id=conversation.id, title=conversation.title))
            for scene in conversation.scenes:
                self._now = scene.time
                self.memory.configure(**scene.settings)
                for turn in scene.turns:
                    self._chat(conversation, scene, turn)
                    if turn is conversation.turns[-1] and conversation is not script[-1]:
                        self.memory.leave_conversation(conversation.id)
                    if turn.summary:
                        self._skip_close_readings()
                        self.memory.summarise()
                    report()
        self._curate()
        self._skip_close_readings()

    def _skip_close_readings(self) -> None:
        """The script has none, and a real model should not be set to work on a sample."""
        self._store.commit(ProfileMark(id="model", position=self._store.snapshot().position))

    def _chat(self, conversation: ScriptedConversation, scene: Scene, turn: ScriptedTurn) -> None:
        self._now += timedelta(seconds=_SECONDS_TO_THINK + len(turn.input) // _CHARACTERS_A_SECOND)
        self._lines = {
            "expansion": [f"{conversation.subject} {scene.topic} {turn.gist}"],
            "chat": [turn.reply],
            "summary": [turn.summary, turn.megasummary],
        }
        done = self.memory.chat(turn.input, conversation=conversation.id, seed=len(self._played))
        self._played.append((turn, done.trace.id))

    def _answer(self, request: ChatRequest) -> str:
        return self._lines[request.purpose].pop(0)

    def _curate(self) -> None:
        played = self._played
        self.memory.pin([pair for turn, pair in played if turn.pinned])
        self.memory.prune([pair for turn, pair in played if turn.pruned])
        checks = [
            Check(id=new_id(), question=turn.check, expected=(pair,))
            for turn, pair in played
            if turn.check
        ]
        self._store.commit(*checks)
