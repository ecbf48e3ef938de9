"""Which store a request is remembered in: the proxy's own, or one for each user or character."""

import re
from collections import Counter, OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from hashlib import sha256
from pathlib import PurePath
from threading import Lock
from typing import Literal

from recallscope import Memory
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.paths import stores_folder
from recallscope.text.sentences import sentences

Separate = Literal["user", "persona"]
MOST_OPEN = 8
_READ = 20_000  # characters of a system prompt
_NAMED = re.compile(
    r"(?im:\b(?:you are|you're|you play|your name is|act as|roleplay as)|^\W*name:\W*?) +"
    r"((?:[A-Z][\w'’-]*|\d+)(?:(?:(?<=\b(?:Dr|Mr|Ms|St))\.|(?<=\bMrs)\.)? (?:[A-Z][\w'’-]*|\d+))*)"
)
_DATED = re.compile(r"\d:\d\d|\b20\d\d\b")


def character_of(system: str) -> str:
    """The name that a system prompt gives the model; or else all of it but the date and time."""
    if named := _NAMED.search(system[:_READ]):
        return named[1]
    return " ".join(line for line in sentences(system[:_READ]) if not _DATED.search(line))


class Stores:
    """Keeps at most `MOST_OPEN` stores open, beside those in which a turn is under way."""

    def __init__(self, base: Memory, separate: Separate | None = None) -> None:
        self.base, self.separate = base, separate
        self._open: OrderedDict[str, Memory] = OrderedDict()
        self._users: Counter[str] = Counter()
        self._lock = Lock()

    @contextmanager
    def using(self, id: str) -> Iterator[Memory]:
        """The store of a user or a character. One without an `id` has a store too."""
        if not self.separate:
            yield self.base
            return
        name = self.name_of(id)
        with self._lock:
            memory = self._open.pop(name) if name in self._open else self._opened(name)
            self._open[name] = memory
            self._users[name] += 1
        try:
            yield memory
        finally:
            with self._lock:
                self._users -= Counter([name])
                idle = [one for one in self._open if not self._users[one]]
                closing = [
                    self._open.pop(one) for one in idle[: max(len(self._open) - MOST_OPEN, 0)]
                ]
            for one in closing:
                one.close()

    def name_of(self, id: str) -> str:
        """A folder's name. The digest tells ids apart; their letters are only there to be read."""
        digest = sha256(f"{self.base.path}\n{id}".encode(errors="replace")).hexdigest()[:12]
        base, label = _slug(PurePath(self.base.path).name), _slug(id) if id else "no-id"
        return "-".join(filter(None, (base, self.separate, label, digest)))

    def close(self) -> None:
        """Close all but the proxy's own."""
        with self._lock:
            while self._open:
                self._open.popitem()[1].close()

    def _opened(self, name: str) -> Memory:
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
        runtime_of(memory).own_embedder = runtime.own_embedder
        if not snapshot_of(memory).settings_changes:
            memory.configure(**memory.settings.differences(self.base.settings))
        return memory


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", text[:24].lower()).strip("-")
