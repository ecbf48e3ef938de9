"""The front door. Its methods are grouped by job in `api/`; the algorithms lie below that."""

import builtins
import os
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import datetime
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from typing import Self

from recallscope.api.browse import BrowseMethods
from recallscope.api.compare import CompareMethods
from recallscope.api.configure import ConfigureMethods
from recallscope.api.curate import CurateMethods
from recallscope.api.drift import DriftMethods
from recallscope.api.explain import ExplainMethods
from recallscope.api.maintenance import MaintenanceMethods
from recallscope.api.own_loop import OwnLoopMethods
from recallscope.api.profile import ProfileMethods
from recallscope.api.recall import RecallMethods
from recallscope.api.transfer import TransferMethods
from recallscope.audit.drift.tone.stored import ReadAhead
from recallscope.errors import EmbedderError, EmbedderMismatchError, StoreError
from recallscope.forget.forgetting import finish_interrupted
from recallscope.models.chat import ChatModel
from recallscope.models.embedder import DEFAULT_EMBEDDER, Embedder, as_embedder, split_prefixes
from recallscope.models.servers import Servers
from recallscope.paths import default_store
from recallscope.profile.first_reading import link_old_entries, read_unread, read_with_commit
from recallscope.records.memory import new_id
from recallscope.runtime import Runtime
from recallscope.store.backup import restore_backup
from recallscope.store.entries import Header
from recallscope.store.location import Location
from recallscope.store.migrations import FORMAT_VERSION
from recallscope.store.store import Store
from recallscope.upkeep.background import Background
from recallscope.upkeep.salvage import Salvage, salvage


def _now() -> datetime:
    return datetime.now().astimezone()


def _teach_ipython() -> None:
    """In a notebook, load what makes results display well. The core itself draws nothing."""
    if hasattr(builtins, "__IPYTHON__"):
        for point in entry_points(group="recallscope.displays"):
            point.load()


class Memory(
    OwnLoopMethods,
    CompareMethods,
    RecallMethods,
    ExplainMethods,
    DriftMethods,
    TransferMethods,
    CurateMethods,
    ProfileMethods,
    MaintenanceMethods,
    BrowseMethods,
    ConfigureMethods,
):
    """A store with the models that work on it. Safe to share between threads."""

    def __init__(self, runtime: Runtime, *, background: bool = True) -> None:
        self._runtime = runtime
        self._background = Background(runtime, threads=background, last=ReadAhead(runtime))

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        embedder: str | Embedder | None = None,
        embedder_prefixes: tuple[str, str] | None = None,
        model: str | ChatModel | None = None,
        ollama: str | None = None,
        openai: str | None = None,
        api_key: str | None = None,
        background: bool = True,
        clock: Callable[[], datetime] = _now,
        storage_options: Mapping[str, str] | None = None,
    ) -> Self:
        """Open the store in a folder or at an s3:// URI, and make it if it is absent.

        `embedder` is for a new store; an existing one refuses any but its own. `ollama:NAME` is one
        of Ollama's, and `embedder_prefixes` go before its queries and its passages. `model` stands
        in for the saved setting while the store is open. `ollama` and `openai` are server
        addresses; neither they nor `api_key` are stored. With `background`, threads embed and
        summarise.
        """
        named = DEFAULT_EMBEDDER if embedder is None and embedder_prefixes else embedder
        asked = as_embedder(named, embedder_prefixes, ollama) if named is not None else None

        def new_header() -> Header:
            chosen = asked or as_embedder(DEFAULT_EMBEDDER)
            return Header(id=new_id(), embedder=chosen.name, dimension=chosen.dimension)

        path = default_store() if path is None else path
        store = Store(Location(path, storage_options), new_header)
        if (
            asked
            and isinstance(embedder, str)
            and asked.name == split_prefixes(store.known_embedder)[0]
        ):
            asked = None  # the store remembers its prefixes
        if asked and asked.name != store.known_embedder:
            raise EmbedderMismatchError(
                f"This store was embedded with {store.known_embedder}, not {asked.name}; to move "
                f'it, run: recallscope reembed "{asked.name}" --store "{store.location.uri}"'
            )
        servers = Servers(ollama=ollama, openai=openai, api_key=api_key)
        runtime = Runtime(
            store=store, servers=servers, clock=clock, own_embedder=asked, own_model=model
        )
        store.derive = partial(read_with_commit, runtime)
        is_old = store.snapshot().header.format < FORMAT_VERSION
        with suppress(StoreError):  # a read-only store is migrated as it is read
            store.upgrade()
        finish_interrupted(runtime)
        with suppress(StoreError, EmbedderError):  # the next reading tries again
            link_old_entries(runtime)
            if is_old and not store.snapshot().profile.size:  # format 1 had no profile
                read_unread(runtime)
        _teach_ipython()
        return cls(runtime, background=background)

    @staticmethod
    def restore(
        file: str | os.PathLike[str],
        path: str | os.PathLike[str],
        *,
        storage_options: Mapping[str, str] | None = None,
    ) -> None:
        """Make a store at `path` from a backup. One that holds memories is never overwritten."""
        restore_backup(Path(file).expanduser(), Location(path, storage_options))

    @staticmethod
    def salvage(
        path: str | os.PathLike[str],
        to: str | os.PathLike[str],
        *,
        embedder: str | Embedder = DEFAULT_EMBEDDER,
    ) -> Salvage:
        """Copy all that can be read of a damaged store into a new one, and say what was lost.

        The old store is left untouched. `embedder` is used only if the store's own is unknown.
        """
        return salvage(Location(path), Location(to), as_embedder(embedder))

    def close(self) -> None:
        """Stop background work. What is still pending resumes at the next opening."""
        self._background.stop()
        self._runtime.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"Memory.open({self.path!r})"
