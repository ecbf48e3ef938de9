"""The pages, and the address that carries a choice between them and through a reload."""

from dataclasses import dataclass
from pathlib import Path

import streamlit as st

_VIEWS = Path(__file__).parents[1] / "views"
CARRIED = ("store", "conversation", "turn", "memory")


@dataclass(frozen=True)
class Page:
    """A script in `views/`, and its place in the navigation."""

    group: str
    title: str
    icon: str


PAGES = {
    "chat": Page("Talk", "Chat", ":material/chat:"),
    "importing": Page("Talk", "Import", ":material/upload_file:"),
    "diagnose": Page("Debug", "Diagnose", ":material/stethoscope:"),
    "recall": Page("Debug", "Recall", ":material/manage_search:"),
    "profile": Page("Explore memory", "Profile", ":material/badge:"),
    "tree": Page("Explore memory", "Tree", ":material/account_tree:"),
    "map": Page("Explore memory", "Map", ":material/scatter_plot:"),
    "memories": Page("Explore memory", "Memories", ":material/list_alt:"),
    "drift": Page("Explore memory", "Drift", ":material/trending_up:"),
    "tuning": Page("Improve", "Tuning", ":material/tune:"),
    "pruning": Page("Improve", "Pruning", ":material/content_cut:"),
    "settings": Page("Improve", "Settings", ":material/settings:"),
}


def script(page: str) -> Path:
    """The file of a page."""
    return _VIEWS / f"{page}.py"


def carry(page: str) -> None:
    """Put back into the address what the navigation menu drops on the way to `page`."""
    moved = st.session_state.get("links.page", page) != page
    st.session_state["links.page"] = page
    if moved and not st.query_params and (kept := st.session_state.get("links.kept")):
        st.query_params.update(kept)
    _remember()


def get(name: str) -> str | None:
    """A value from the address, such as `turn` or `memory`. It may name nothing that exists."""
    return st.query_params.get(name) or None


def choose(**values: str | None) -> None:
    """Write values into the address; None removes one."""
    for name, value in values.items():
        if value is None:
            st.query_params.pop(name, None)
        elif get(name) != value:
            st.query_params[name] = value
    _remember()


def link(
    page: str, label: str | None = None, *, help: str | None = None, **values: str | None
) -> None:
    """A link to a page, with the present choices and `values`. `label` is Markdown."""
    st.page_link(
        script(page),
        label=label or PAGES[page].title,
        icon=PAGES[page].icon,
        help=help,
        query_params=_carried(**values),
    )


def go(page: str, **values: str) -> None:
    """Leave for a page now, with the present choices and `values`."""
    st.switch_page(script(page), query_params=_carried(**values))


def _carried(**values: str | None) -> dict[str, str]:
    merged = {name: get(name) for name in CARRIED} | values
    return {name: value for name, value in merged.items() if value}


def _remember() -> None:
    st.session_state["links.kept"] = _carried()
