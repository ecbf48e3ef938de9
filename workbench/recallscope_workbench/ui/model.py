"""The chat model: which one answers, whether it can, and how to get one that does."""

import re
import time
from dataclasses import dataclass, field
from threading import Thread
from weakref import WeakKeyDictionary

import streamlit as st

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import RecallscopeError
from recallscope.models.servers import Status
from recallscope.records.progress import OnProgress
from recallscope.settings import Settings
from recallscope_workbench.ui import forms, jobs, session, text

PULL = "pull"
_FRESH_SECONDS = 5.0
_FIRST_WAIT_SECONDS = 0.3


@dataclass
class _Probe:
    """Asks the server in a thread, so that a silent one never holds up a page."""

    subject: tuple[str, str]
    status: Status | None = None
    due: float = 0.0
    thread: Thread = field(default_factory=Thread)


_probes: WeakKeyDictionary[Memory, _Probe] = WeakKeyDictionary()


def name() -> str:
    """The model that would answer now."""
    memory = session.memory()
    try:
        return runtime_of(memory).chat_model(memory.settings).name
    except RecallscopeError:  # `status` says why
        return _in_force(memory).model


def status() -> Status | None:
    """What the model's server last said; None until it has, and for a model with no server."""
    memory = session.memory()
    runtime, settings = runtime_of(memory), _in_force(memory)
    if not isinstance(runtime.own_model, str | None):
        return None
    subject = (settings.backend, settings.model)
    if memory not in _probes or _probes[memory].subject != subject:
        _probes[memory] = _Probe(subject)
    probe = _probes[memory]

    def ask() -> None:
        probe.status = runtime.servers.status(settings)

    if time.monotonic() >= probe.due and not probe.thread.is_alive():
        first, probe.due = not probe.due, time.monotonic() + _FRESH_SECONDS
        probe.thread = thread = Thread(target=ask, name="recallscope-probe", daemon=True)
        thread.start()
        thread.join(_FIRST_WAIT_SECONDS if first else 0)
    return probe.status


def working() -> dict[str, str]:
    """This store's choice of model, if that can answer."""
    known, settings = status(), session.memory().settings
    return {"backend": settings.backend, "model": settings.model} if known and known.ready else {}


def hand_on(choice: dict[str, str], memory: Memory) -> None:
    """Give a store that was just made the model that worked in the last one."""
    if not snapshot_of(memory).position:
        memory.configure(**choice)


def picker(*, key: str) -> None:
    """Choose the server, and one of its models or a new name."""
    memory, known = session.memory(), status()
    settings = _in_force(memory)
    forms.saved(["backend"], key=key)
    if known and known.backend != settings.backend:
        st.caption(f"The way this workbench was started makes it {known.backend}.")
    elif settings.backend == "builtin":
        st.caption(text.escape(f"{name()} runs inside this app, and is slower and weaker."))
        return

    def save(setting: str, value: str) -> None:
        memory.configure(model=value)
        if isinstance(runtime_of(memory).own_model, str):
            runtime_of(memory).own_model = None  # a choice made here outranks --model

    schema = {
        "title": "Model",
        "description": "The installed models. Type another name, and you are offered to pull it.",
        "enum": known.installed if known else (),
        "open": True,
    }
    forms.field("model", schema, settings.model, key=key, save=save)


def guidance(*, key: str) -> None:
    """If the model cannot answer, say why and offer the ways out."""
    known, job = status(), jobs.get(PULL)
    if job and job.running:
        jobs.show(PULL, key=key)
        return
    if known is None or known.ready:
        return
    memory = session.memory()
    settings = _in_force(memory)
    with st.container(border=True):
        st.markdown(f":orange[:material/warning:] {_with_commands(known.advice)}")
        jobs.show(PULL, key=key)
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            if known.backend == "ollama" and known.reachable:
                _offer(f"Pull {text.escape(settings.model, 60)}", memory, settings, key)
            elif known.backend == "ollama":
                st.link_button("Get Ollama", "https://ollama.com/download")
            _offer("Use the built-in model", memory, settings.changed(backend="builtin"), key)


def _offer(label: str, memory: Memory, settings: Settings, key: str) -> None:
    built_in = settings.backend == "builtin"

    def pull(progress: OnProgress) -> None:
        runtime_of(memory).servers.pull(settings, progress)
        if built_in:
            memory.configure(backend="builtin")
        _probes.pop(memory, None)

    if st.button(
        label,
        key=f"{key}.pull.{settings.backend}",
        icon=":material/download:",
        type="secondary" if built_in else "primary",
        help="A small model that needs no server; it is downloaded once." if built_in else None,
    ):
        jobs.start(PULL, pull, label="Getting the model")
        st.rerun()


def _in_force(memory: Memory) -> Settings:
    own = runtime_of(memory).own_model
    return memory.settings.changed(model=own) if isinstance(own, str) else memory.settings


def _with_commands(advice: str) -> str:
    parts = re.split(r"( `[\w :./-]+`)", advice)
    return "".join(
        part if at % 2 else (" " if part.startswith(" ") else "") + text.escape(part)
        for at, part in enumerate(parts)
    )
