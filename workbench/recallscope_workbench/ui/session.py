"""The store that this tab is looking at."""

from zlib import crc32

import streamlit as st

from recallscope import Memory
from recallscope.view import Snapshot, snapshot_of
from recallscope_workbench import workspace
from recallscope_workbench.ui import links

_PATH = "session.path"


def enter() -> None:
    """Choose the store that the address names. Each run of the app starts with this."""
    space, name = workspace.current(), links.get("store")
    path = space.stores().get(name) if name else space.store
    if path is None:
        st.toast("That link names a store that is not open here, so this is the usual one.")
        links.choose(**dict.fromkeys((*links.CARRIED, "detail")))
        path = space.store
    if st.session_state.get(_PATH, path) != path:
        # What was typed or chosen for one store means nothing in another.
        for key in list(st.session_state):
            if not str(key).startswith("links."):
                del st.session_state[key]
    st.session_state[_PATH] = path


def path() -> str:
    """Where this tab's store is, even if it cannot be opened."""
    return str(st.session_state.get(_PATH) or workspace.current().store)


def key(name: str) -> str:
    """A control's key in this store. A browser would hand one of the same key its old value."""
    here = path()
    return name if here == workspace.current().store else f"{name}@{crc32(here.encode()):x}"


def memory() -> Memory:
    """This tab's store. All tabs on a store share one `Memory`."""
    return workspace.current().open(path())


def snapshot() -> Snapshot:
    """This tab's store as it stands now."""
    return snapshot_of(memory())


def switch(to: str) -> None:
    """Open or make the store at `to`, and show it from the next run on."""
    space = workspace.current()
    space.open(to)
    name = space.name_of(to)
    links.choose(**dict.fromkeys((*links.CARRIED, "detail")))
    links.choose(store=None if space.stores()[name] == space.store else name)
