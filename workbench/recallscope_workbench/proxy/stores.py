"""Which store a request is remembered in: the proxy's own, or one for each user or character."""

import logging
import re
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import PurePath
from threading import Lock
from typing import Literal

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.errors import InputError, StoreError
from recallscope.paths import stores_folder
from recallscope.records.proxy import ProxyState
from recallscope.text.sentences import sentences
from recallscope_workbench.proxy.clients import ParsedRequest
from recallscope_workbench.proxy.identity import NO_ID
from recallscope_workbench.proxy.owner import (
    claim,
    describe,
    has_client_turns,
    proxy_state,
    save_state,
)
from recallscope_workbench.proxy.request import ClientRequest

Separate = Literal["user", "persona", "none"]
MOST_OPEN = 8
_READ = 20_000  # characters of a system prompt
_NAMED = re.compile(
    r"(?im:\b(?:you are|you're|you play|your name is|act as|roleplay as)|^\W*name:\W*?) +"
    r"((?:[A-Z][\w'’-]*|\d+)(?:(?:(?<=\b(?:Dr|Mr|Ms|St))\.|(?<=\bMrs)\.)? (?:[A-Z][\w'’-]*|\d+))*)"
)
_DATED = re.compile(r"\d:\d\d|\b20\d\d\b")
_log = logging.getLogger(__name__)


def character_of(system: str) -> str:
    """The name that a system prompt gives the model; or else all of it but the date and time."""
    if named := _NAMED.search(system[:_READ]):
        return named[1]
    return " ".join(line for line in sentences(system[:_READ]) if not _DATED.search(line))


class Stores:
    """Keeps at most `MOST_OPEN` stores open, beside those in which a turn is under way."""

    def __init__(self, base: Memory, separate: Separate | None = None) -> None:
        """Without `separate`, users are kept apart, and one of them goes on with `base`."""
        self.base, self.separate = base, separate
        self._open: OrderedDict[str, Memory] = OrderedDict()
        self._in_use: Counter[str] = Counter()
        self._lock = Lock()
        if not snapshot_of(base).notes(ProxyState):
            with suppress(StoreError):  # a read-only store can still lend its settings
                save_state(base)
        self._first_path = proxy_state(base, snapshot_of(base)).first_path
        self._stem = _slug(PurePath(self._first_path).name)

    @contextmanager
    def using(self, request: ClientRequest, parsed: ParsedRequest) -> Iterator[Memory]:
        """The store that a request is remembered in."""
        if self.separate == "user" and not request.person:
            raise InputError(NO_ID)
        memory, stem, key = self.base, self._stem, self._first_path
        with ExitStack() as stack:
            if self.separate == "persona":
                character = parsed.character or character_of(parsed.system)
                stem = key = _name(stem, "persona", character, key)
                memory = stack.enter_context(self._held(stem, f"the character {character!r:.100}"))
            name = _name(stem, "user", request.person, key)
            if self.separate != "none" and not self._owns(memory, stem, name, request, parsed):
                memory = stack.enter_context(self._held(name, describe(request.person)))
            yield memory

    def close(self) -> None:
        """Close all but the proxy's own."""
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    def _owns(
        self, memory: Memory, stem: str, name: str, request: ClientRequest, parsed: ParsedRequest
    ) -> bool:
        """Whether the sender goes on with `memory`, and not with a store of their own, `name`."""
        has_own = (stores_folder() / name).exists()
        if self.separate == "user":
            return not has_own and claim(memory, request, parsed.system, needs_proof=True)
        # If every user so far was given a store, a newcomer does not inherit the operator's.
        is_newcomer = bool(request.person) and not has_client_turns(memory) and _has_users(stem)
        return claim(memory, request, parsed.system, needs_proof=has_own or is_newcomer)

    @contextmanager
    def _held(self, name: str, whose: str) -> Iterator[Memory]:
        with self._lock:
            memory = self._open.pop(name) if name in self._open else self._opened(name, whose)
            self._open[name] = memory
            self._in_use[name] += 1
        try:
            yield memory
        finally:
            with self._lock:
                self._in_use -= Counter([name])
                idle = [one for one in self._open if not self._in_use[one]]
                closing = [
                    self._open.pop(one) for one in idle[: max(len(self._open) - MOST_OPEN, 0)]
                ]
            for one in closing:
                one.close()

    def _opened(self, name: str, whose: str) -> Memory:
        """A new store starts with the embedder and the settings of the proxy's own."""
        runtime, path = runtime_of(self.base), stores_folder() / name
        is_new, servers = not path.exists(), runtime.servers
        memory = Memory.open(
            path,
            embedder=runtime.embedder if is_new else None,
            model=runtime.own_model,
            ollama=servers.ollama,
            openai=servers.openai,
            api_key=servers.api_key,
            clock=runtime.clock,
        )
        if is_new:
            _log.warning("Started a new store for %s: %s", whose, path)
        runtime_of(memory).own_embedder = runtime.own_embedder
        if not snapshot_of(memory).settings_changes:
            memory.configure(**memory.settings.differences(self.base.settings))
        return memory


def _name(stem: str, kind: str, id: str, key: str) -> str:
    """A folder's name. The digest makes it unique, and the slug makes it readable."""
    digest = sha256(f"{key}\n{id}".encode(errors="replace")).hexdigest()[:12]
    return "-".join(filter(None, (stem, kind, _slug(id) if id else "no-id", digest)))


def _has_users(stem: str) -> bool:
    return any(stores_folder().glob(f"{stem}-user-*".lstrip("-")))


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text[:24].lower()).strip("-")
