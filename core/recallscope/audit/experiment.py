"""Running a model under several conditions: the one runner, and the one shape of its results."""

import time
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace

from recallscope.context.request import chat_request
from recallscope.curation.repair import polled
from recallscope.models.chat import ChatModel, ChatRequest, Completion, complete
from recallscope.records.messages import Prompt
from recallscope.records.progress import OnProgress, Progress
from recallscope.settings import Settings
from recallscope.text.phrases import highlight


@dataclass(frozen=True, slots=True, kw_only=True)
class Sample:
    """One text of an experiment. Those of one `case` differ only in their `condition`."""

    case: str
    condition: str
    text: str
    marks: tuple[str, ...] = ()  # the words to highlight
    note: str = ""

    @property
    def marked(self) -> float:
        """The share of the text that its marks cover."""
        pieces = highlight(self.text, self.marks)
        return sum(len(piece) for piece, is_hit in pieces if is_hit) / max(len(self.text), 1)


class Runner:
    """Counts an experiment's requests, reports the time left, and lets the caller stop it."""

    def __init__(self, model: ChatModel, stage: str, total: int, progress: OnProgress) -> None:
        self._model, self._stage, self._total, self._progress = model, stage, total, progress
        self._done = 0
        self._started = time.monotonic()

    def step(self, stage: str = "") -> Callable[[], bool]:
        """Report that a request begins. The result lets the progress callback stop it."""
        spent, done = time.monotonic() - self._started, self._done
        left = spent / done * (self._total - done) if done else None
        step = Progress(stage or self._stage, done, self._total, left)
        self._done += 1
        self._progress(step)
        return polled(self._progress, step)

    def seeded(self, seed: int) -> ChatModel:
        """The model for one step. Every condition gets the same seeds, so only prompts differ."""
        return _Seeded(self._model, seed, self.step())

    def reply(self, settings: Settings, prompt: Prompt, seed: int, **options: object) -> str:
        """The model's answer to a prompt."""
        return complete(self.seeded(seed), chat_request(settings, prompt, options=options)).text


@dataclass(frozen=True)
class _Seeded:
    model: ChatModel
    seed: int
    cancelled: Callable[[], bool]

    @property
    def name(self) -> str:
        return self.model.name

    def stream(self, request: ChatRequest) -> Generator[str, None, Completion]:
        options = {**request.options, "seed": self.seed}
        return self.model.stream(replace(request, options=options, cancelled=self.cancelled))
