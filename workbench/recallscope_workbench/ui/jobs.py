"""Slow work in a thread, so that it outlives clicks, page changes and reloads."""

import logging
from collections.abc import Callable
from threading import Event, Lock, Thread
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import streamlit as st

from recallscope import Memory
from recallscope.errors import CancelledError, RecallscopeError
from recallscope.records.progress import OnProgress, Progress
from recallscope.view import snapshot_of
from recallscope_workbench.ui import session, text
from recallscope_workbench.wording import time_left

T = TypeVar("T")
Work = Callable[[OnProgress], Any]
_QUICK_SECONDS = 0.25
_MOST_KEPT = 32


class Job:
    """One piece of work. It ends with a `result`, with an `error`, or `cancelled`."""

    def __init__(self, memory: Memory, label: str, state: Any) -> None:
        self.label = label
        self.state = state  # whatever the work shares with its page while it runs
        self.progress: Progress | None = None
        self.result: Any = None
        self.error: RecallscopeError | None = None
        self.cancelled = False
        self.stopping = Event()
        self.ended = Event()
        self.epoch = epoch(memory)

    @property
    def running(self) -> bool:
        return not self.ended.is_set()

    @property
    def succeeded(self) -> bool:
        return not (self.running or self.error or self.cancelled)

    def _run(self, memory: Memory, work: Work, erases: bool) -> None:
        try:
            erased_at = snapshot_of(memory).header.erased_at
            self.result = work(self._report)
            # A result that was worked out across someone else's forget may quote the text.
            if erases or erased_at == snapshot_of(memory).header.erased_at:
                self.epoch = epoch(memory)
        except CancelledError:
            self.cancelled = True
        except RecallscopeError as error:
            self.error = error
        except Exception as error:  # a thread has nobody above it to show a fault
            logging.getLogger(__name__).exception("A background job failed")
            self.error = RecallscopeError(f"{self.label} failed: {type(error).__name__}: {error}")
        finally:
            self.ended.set()

    def _report(self, progress: Progress) -> None:
        self.progress = progress
        if self.stopping.is_set():
            raise CancelledError("Stopped.")


_jobs: WeakKeyDictionary[Memory, dict[str, Job]] = WeakKeyDictionary()
_mutex = Lock()


def epoch(memory: Memory) -> object:
    """An object that is replaced whenever text is erased from the store."""
    return snapshot_of(memory).pairs.index("workbench.epoch", object)


def start(name: str, work: Work, *, label: str, state: Any = None, erases: bool = False) -> Job:
    """Run `work(progress)`, which must not call Streamlit, unless `name` already runs here."""
    memory = session.memory()
    with _mutex:
        jobs = _jobs.setdefault(memory, {})
        if name in jobs and jobs[name].running:
            return jobs[name]
        jobs.pop(name, None)
        # One that failed with a state holds something of the user's, such as a message.
        spent = [
            key for key, job in jobs.items() if job.succeeded or not (job.running or job.state)
        ]
        for old in spent[:-_MOST_KEPT]:
            del jobs[old]
        job = jobs[name] = Job(memory, label, state)
    Thread(
        target=job._run, args=(memory, work, erases), name="recallscope-job", daemon=True
    ).start()
    job.ended.wait(_QUICK_SECONDS)  # quick work then needs no progress bar
    return job


def result(
    name: str, work: Callable[[OnProgress], T], *, label: str, version: Any = None, again: str = ""
) -> T | None:
    """Run `work` once for each `version`, and show its progress. None until it has succeeded.

    `again` labels a button that starts it anew. With one, the user can also stop it.
    """
    if (job := get(name)) is None or (job.succeeded and job.state != version):
        job = start(name, work, label=label, state=version)
    if done := show(name, stop="Stop" if again else ""):
        value: T = done.result
        return value
    if again and (job.error or job.cancelled):
        st.button(again, on_click=clear, args=(name,))
    return None


def get(name: str) -> Job | None:
    """The latest job of this name on this store."""
    return _all().get(name)


def named(prefix: str) -> dict[str, Job]:
    """This store's jobs whose names start so, oldest first."""
    return {name: job for name, job in _all().items() if name.startswith(prefix)}


def running() -> list[Job]:
    """What is under way on this store."""
    return [job for job in _all().values() if job.running]


def clear(name: str) -> None:
    """Drop a job that has ended, with its result."""
    with _mutex:
        jobs = _jobs.get(session.memory(), {})
        if name in jobs and not jobs[name].running:
            del jobs[name]


def show(name: str, *, stop: str = "Stop", key: str = "") -> Job | None:
    """Draw a job's progress, or its error. Returns the job once it has succeeded.

    `stop` is the label of the button that stops it; with none, it cannot be stopped.
    """
    job = get(name)
    if job is None:
        return None
    if job.running:
        _watch(f"{key}.{name}", job, stop)
        return None
    if job.error:
        st.error(text.escape(str(job.error)), icon=":material/error:")
    elif job.cancelled:
        st.caption(f"{text.escape(job.label)}: stopped.")
    return job if job.succeeded else None


def _all() -> dict[str, Job]:
    memory = session.memory()
    now = epoch(memory)
    with _mutex:
        jobs = _jobs.get(memory, {})
        # A result may quote text that has been forgotten since.
        for name in [key for key, job in jobs.items() if job.succeeded and job.epoch is not now]:
            del jobs[name]
        return dict(jobs)


@st.fragment(run_every=0.5)
def _watch(name: str, job: Job, stop: str) -> None:
    if not job.running:
        st.rerun()
    progress, share, words = job.progress, 0.0, job.label
    if progress:
        words = progress.stage
        if progress.total:
            share = min(1.0, progress.done / progress.total)
            # Nothing but the bytes of a download or a file comes in millions.
            scale, unit = (10**6, " MB") if progress.total > 5 * 10**6 else (1, "")
            words += f": {progress.done // scale:,} of {progress.total // scale:,}{unit}"
        if progress.seconds_left:
            words += f", {time_left(progress.seconds_left)}"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(share, "Stopping…" if job.stopping.is_set() else text.escape(words))
        if stop:
            st.button(stop, key=f"jobs.stop.{name}", on_click=job.stopping.set)
