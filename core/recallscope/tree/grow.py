"""Writing the summaries that are due, from the pairs upward."""

import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace

from recallscope.errors import CancelledError, ModelError, ModelMissingError, ModelUnavailableError
from recallscope.profile.corrections import corrected
from recallscope.records.memory import Pair, Summary
from recallscope.records.progress import OnProgress, Progress, ignore_progress
from recallscope.records.readings import PairReading
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.tree.commit import retire, save, save_failure
from recallscope.tree.summarisers import EARLIER_SUMMARIES, extractive_summary, write_summary
from recallscope.tree.titles import titled
from recallscope.tree.windows import INTERIM, TIERS, Window, due

_BATCH = 128
_STAGES = {"summary": "Writing summaries", "megasummary": "Writing megasummaries"}


def grow(
    runtime: Runtime,
    *,
    extractive: bool = False,
    conversations: Collection[str] | None = None,
    progress: OnProgress = ignore_progress,
) -> int:
    """Write all that is due, and return how many summaries that was.

    With `extractive` no model is asked. With `conversations`, other conversations are left alone.
    """
    chosen = None if conversations is None else set(conversations)

    def wanted(window: Window) -> bool:
        if chosen is None:
            return True
        if window.kind == "megasummary":
            return not window.rebuilds and any(s.conversation in chosen for s in window.sources)
        return bool(window.sources) and window.sources[0].conversation in chosen

    return Grower(runtime, extractive=extractive, progress=progress).grow(wanted)


@dataclass
class Grower:
    """One run over the due windows. A request to the model gives way to any chat turn."""

    runtime: Runtime
    extractive: bool = False
    progress: OnProgress = ignore_progress
    stopped: Callable[[], bool] = lambda: False
    interim: bool = False  # extract now, and leave what a model should write for later

    def grow(self, wanted: Callable[[Window], bool] = lambda window: True) -> int:
        """Write the wanted windows. If the model is unavailable, that is raised at the end."""
        written = 0
        unavailable: ModelError | None = None
        for kind in TIERS:
            snapshot = self.runtime.store.snapshot()
            todo = [window for window in due(snapshot, kind) if wanted(window)]
            for window in todo:
                if window.rebuilds and not any(item.text for item in window.sources):
                    retire(self.runtime, window)
            todo = [window for window in todo if any(item.text for item in window.sources)]
            extracted = [window for window in todo if self._is_extractive(snapshot, window)]
            for_model = [window for window in todo if not self._is_extractive(snapshot, window)]
            for start in range(0, len(extracted), _BATCH):
                self._report(_STAGES[kind], start, len(todo))
                written += self._extract(extracted[start : start + _BATCH])
            if self.interim and for_model:
                written += self._extract(for_model, fallback=INTERIM)
                for_model = []
            for done, window in enumerate(for_model, len(extracted)):
                self._report(_STAGES[kind], done, len(todo))
                try:
                    if window.rebuilds or not unavailable:
                        written += self._write_and_save(window)
                except (ModelUnavailableError, ModelMissingError) as error:
                    unavailable = error
            if todo:
                self._report(_STAGES[kind], len(todo), len(todo))
        if unavailable:
            raise unavailable
        return written

    def _write_and_save(self, window: Window) -> int:
        """Have the model write one window. A rebuild falls back on extraction; it never waits."""
        settings = self.runtime.store.snapshot().settings
        name = settings.model
        try:
            name = self.runtime.chat_model(settings).name
            if _is_out_of_attempts(window, settings.summary_attempts, name):
                return 0
            summary = self.write(window)
        except ModelError as error:
            if window.rebuilds:
                return self._extract([window], fallback=str(error))
            if isinstance(error, ModelUnavailableError | ModelMissingError):
                raise
            save_failure(self.runtime, window, str(error), name)
            return 0
        return save(self.runtime, [(window, summary)]) if summary else 0

    def write(self, window: Window) -> Summary | None:
        """The model's summary, asked for again whenever a turn interrupts it."""
        runtime = self.runtime
        while True:
            while runtime.gate.busy() and not self.stopped():
                time.sleep(0.05)
            self._check_stop()
            snapshot = runtime.store.snapshot()
            if any(snapshot.get(item.id) != item for item in window.sources):
                return None  # edited or forgotten while it waited
            try:
                return write_summary(
                    runtime.chat_model(snapshot.settings),
                    snapshot.settings,
                    [corrected(snapshot, source) for source in window.sources],
                    earlier=[corrected(snapshot, one) for one in _earlier(snapshot, window)],
                    known=snapshot.passwords,
                    cancelled=lambda: self.stopped() or runtime.gate.busy(),
                )
            except CancelledError:
                continue

    def _extract(self, windows: Sequence[Window], fallback: str = "") -> int:
        snapshot = self.runtime.store.snapshot()
        settings, known = snapshot.settings, snapshot.passwords
        readings = snapshot.notes(PairReading)
        sources = ([titled(snapshot, item) for item in one.sources] for one in windows)
        extracted = (extractive_summary(some, settings, known, readings) for some in sources)
        summaries = [replace(summary, fallback=fallback) for summary in extracted]
        return save(self.runtime, list(zip(windows, summaries, strict=True)))

    def _is_extractive(self, snapshot: Snapshot, window: Window) -> bool:
        if self.extractive or snapshot.settings.summariser == "extractive":
            return True
        if window.rebuilds:
            return window.rebuilds.method == "extractive" and not window.rebuilds.fallback
        # An import must not set a model to work for hours, whichever process sees it first.
        return all(
            item.origin == "import" or item.fingerprint
            if isinstance(item, Pair)
            else item.method == "extractive"
            for item in window.new_sources
        )

    def _report(self, stage: str, done: int, total: int) -> None:
        self._check_stop()
        self.progress(Progress(stage, done, total))

    def _check_stop(self) -> None:
        if self.stopped():
            raise CancelledError("Summarising was stopped.")


def _is_out_of_attempts(window: Window, attempts: int, model: str) -> bool:
    """Whether a window has failed as often as it may. Another model gets its own tries."""
    failure = window.failure
    return failure is not None and failure.model == model and failure.attempts >= attempts


def _earlier(snapshot: Snapshot, window: Window) -> list[Summary]:
    if not snapshot.settings.summariser_sees_summaries:
        return []
    level = snapshot.level(window.kind)
    rows = level.rows()
    if window.rebuilds:
        rows = rows[level.first[rows] < level.first[snapshot.locate(window.rebuilds.id)[1]]]
    return level.take(rows[-EARLIER_SUMMARIES:])
