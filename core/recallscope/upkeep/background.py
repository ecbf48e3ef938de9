"""The work that follows commits: summaries, readings, missing vectors and compaction."""

import atexit
import logging
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Thread, current_thread

from recallscope.errors import CancelledError, RecallscopeError
from recallscope.forget.rewrite import erase_expired
from recallscope.profile import close_reading
from recallscope.records.memory import Conversation, SummaryFailure, instant
from recallscope.records.progress import OnProgress, Progress
from recallscope.records.sides import Side
from recallscope.runtime import Runtime
from recallscope.store.snapshot import Snapshot
from recallscope.tree.grow import Grower
from recallscope.tree.windows import TIERS, due, windows
from recallscope.upkeep.vectors import fill_vectors, missing, unembedded

_POLL_SECONDS = 5.0  # other processes commit too, and a model that was away may be back
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Pending:
    """The work that memory has yet to do, and what holds it up."""

    summaries: int  # due to be written or rebuilt
    vectors: int  # pairs that still lack one
    readings: int = 0  # typed turns that are due a close reading
    failures: tuple[SummaryFailure, ...]
    problems: tuple[str, ...]  # why background work last stopped short, if it did
    progress: Progress | None = None  # of the embedding that runs in this process, if any does


class Background:
    """A thread for each job, so that a slow model never holds up vectors or compaction.

    Without `threads`, compaction runs after a commit, and the rest waits for `Memory.summarise`.
    """

    def __init__(
        self, runtime: Runtime, *, threads: bool, last: Callable[[OnProgress], None]
    ) -> None:
        """`last` is the embedder's work once every memory has its vectors."""
        self._runtime, self._last = runtime, last
        self._stop = Event()
        self._problems: dict[str, str] = {}
        self._progress: Progress | None = None
        self._jobs = {
            "vectors": self._embed,
            "summaries": self._summarise,
            "profile": self._read,
            "upkeep": self._tidy,
        }
        self._wake = {name: Event() for name in self._jobs} if threads else {}
        self._threads = [
            Thread(target=self._loop, args=(name,), name=f"recallscope-{name}", daemon=True)
            for name in self._wake
        ]
        runtime.store.on_commit = self._on_commit
        for thread in self._threads:
            thread.start()
        if threads:
            atexit.register(self.stop)

    def pending(self) -> Pending:
        """What is left to do."""
        snapshot = self._runtime.store.snapshot()
        closed = [window for kind in TIERS for window in windows(snapshot, kind) if window.closed]
        return Pending(
            summaries=len(closed),
            vectors=unembedded(snapshot),
            readings=len(close_reading.due(snapshot)),
            failures=tuple(window.failure for window in closed if window.failure),
            problems=tuple(self._problems.values()),
            progress=self._progress,
        )

    def stop(self) -> None:
        """Drop the request in flight, and wait for any commit to finish."""
        atexit.unregister(self.stop)
        self._stop.set()
        for event in self._wake.values():
            event.set()
        for thread in self._threads:
            if thread is not current_thread():
                thread.join(timeout=60)

    def _on_commit(self) -> None:
        for event in self._wake.values():
            event.set()
        if not self._wake:
            self._attempt("upkeep", self._tidy)

    def _loop(self, name: str) -> None:
        while not self._stop.is_set():
            self._wake[name].clear()
            self._attempt(name, self._jobs[name])
            if name in self._problems:
                self._stop.wait(_POLL_SECONDS)
            else:
                self._wake[name].wait(_POLL_SECONDS if name != "upkeep" else None)

    def _attempt(self, name: str, job: Callable[[], None]) -> None:
        try:
            job()
        except CancelledError:
            return
        except RecallscopeError as error:
            self._problems[name] = str(error)
        except Exception as error:  # noqa: BLE001 - the thread lives on, and `pending` shows it
            _log.exception("Background %s failed", name)
            self._problems[name] = f"Background {name} failed: {error!r:.200}."
        else:
            self._problems.pop(name, None)

    def _embed(self) -> None:
        def note(progress: Progress) -> None:
            self._progress = progress

        try:
            fill_vectors(self._runtime, note, self._wait_for_turns)
        finally:
            self._progress = None
        self._last(lambda progress: self._wait_for_turns())

    def _wait_for_turns(self) -> None:
        """Pause during chat turns, since embedding slows a model on the same processor a lot."""
        while self._runtime.gate.busy() and not self._stop.wait(0.05):
            pass
        if self._stop.is_set():
            raise CancelledError("Embedding was stopped.")

    def _summarise(self) -> None:
        store = self._runtime.store
        snapshot = store.snapshot()
        if _awaits_vectors(snapshot) or not any(due(snapshot, kind) for kind in TIERS):
            return
        if snapshot.settings.summariser == "model" and self._is_mid_chat(snapshot):
            return
        if lock := store.locks.take("summarise"):
            try:
                Grower(self._runtime, stopped=self._stop.is_set).grow()
            finally:
                lock.release()

    def _read(self) -> None:
        runtime, snapshot = self._runtime, self._runtime.store.snapshot()
        if (
            not self._is_mid_chat(snapshot)
            and (pairs := close_reading.due(snapshot))
            and not runtime.gate.busy()
            and runtime.is_ready(snapshot.settings)
            and (lock := runtime.store.locks.take("summarise"))
        ):
            try:
                close_reading.read_closely(
                    runtime, pairs, lambda: self._stop.is_set() or runtime.gate.busy()
                )
            finally:
                lock.release()

    def _is_mid_chat(self, snapshot: Snapshot) -> bool:
        """Whether a chat is under way. Any other request would evict it from the server's cache."""
        runtime, turn, settings = self._runtime, snapshot.last_turn, snapshot.settings
        is_served = isinstance(runtime.own_model, str | None) and settings.backend != "builtin"
        if turn is None or not is_served:
            return False
        conversation = snapshot.note(Conversation, turn.conversation)
        is_recent = abs(instant(runtime.clock()) - instant(turn.time)) < settings.quiet_seconds
        return is_recent and not (conversation and conversation.left)

    def _tidy(self) -> None:
        if self._runtime.store.upkeep():
            erase_expired(self._runtime.store)


def _awaits_vectors(snapshot: Snapshot) -> bool:
    """What the user said is embedded first, since recall gains most by it."""
    return any(len(rows) for side, rows in missing(snapshot) if side != Side.OPENING)
