"""All that a forget would touch, with each match highlighted, and the button that erases it."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace

import streamlit as st

from recallscope import ForgetPlan, Touch
from recallscope.forget.erasure_set import Target
from recallscope.records.memory import format_time
from recallscope_workbench import forget_text
from recallscope_workbench.ui import jobs, page, session, text

_PAGE_ROWS = 20
_OPTIONS = {
    "echoes": (
        "Erase the later replies whole",
        "Each pair whose reply may repeat it is erased with its input. They are listed below.",
    ),
    "anywhere": ("Also inside other words", "So that `cat` is also found in `location`."),
    "fingerprints": (
        "Let an import bring it back",
        "Otherwise, importing the same file again skips the erased pairs.",
    ),
}


def draw(
    asked: Target,
    subject: str,
    *,
    key: str,
    erase: Callable[[ForgetPlan], None],
    cancel: Callable[[], None],
) -> None:
    """`erase` is called back with the very plan that was on the screen."""
    key = f"{key}.{hash(asked)}"
    chosen = {name: bool(st.session_state.get(f"{key}.{name}")) for name in _OPTIONS}
    kept: set[str] = st.session_state.setdefault(f"{key}.kept", set())
    added: set[str] = st.session_state.setdefault(f"{key}.added", set())
    target = replace(
        asked,
        echoes=chosen["echoes"],
        anywhere=chosen["anywhere"],
        keep_fingerprints=not chosen["fingerprints"],
    )
    # Rows are listed as if no box had been changed, so that each can be changed back.
    listed = plan = _plan(target)
    if listed and (kept or added):
        ids = (*target.ids, *sorted(added))
        plan = _plan(replace(target, ids=ids, keep=tuple(sorted(kept))))
    if plan:
        nothing = (
            "Nothing is ticked."
            if plan.touches or kept
            else f"Nothing in this store holds {subject}."
        )
        page.answer(nothing if plan.empty else f"Forgetting {subject} {forget_text.effect(plan)}.")
        for warning in forget_text.warnings(plan):
            st.warning(warning)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Erase for good",
            type="primary",
            key=f"{key}.erase.{hash(plan.touches) if plan else 0}",
            disabled=not plan or plan.empty,
            on_click=erase,
            args=(plan,),
            help="This cannot be undone. Backups and exports that you made earlier keep the text.",
        )
        st.button("Cancel", key=f"{key}.cancel", on_click=cancel)
        echoes = forget_text.echoes_left(listed) if listed else []
        offered = {
            "echoes": echoes or (listed and listed.redacted),
            "anywhere": listed and listed.inside_words,
            "fingerprints": listed and any(pair.fingerprint for pair in listed.pairs),
        }
        for name, (label, help) in _OPTIONS.items():
            if chosen[name] or offered[name]:
                st.checkbox(label, key=f"{key}.{name}", help=help)
    if not (listed and plan):
        return
    after = forget_text.afterwards(plan)
    groups = forget_text.groups(listed)
    if echoes:
        groups["Later replies that may repeat it, and stay"] = [
            Touch(kind="pair", id=pair.id, fate="left", text=pair.reply[:300]) for pair in echoes
        ]
    for title, touches in groups.items():
        is_open = any(one.can_keep or one.fate == "left" for one in touches)
        with st.expander(f"{title} ({len(touches):,})", expanded=is_open):
            _rows(touches, kept, added, after, key=f"{key}.{title}")


def _plan(target: Target) -> ForgetPlan | None:
    memory, name = session.memory(), f"forget plan:{hash(target)}:{session.snapshot().position}"
    return jobs.result(
        name, lambda _: memory.forget_plan(**asdict(target)), label="Finding what it touches"
    )


def _rows(
    touches: Sequence[Touch], kept: set[str], added: set[str], after: dict[str, str], *, key: str
) -> None:
    snapshot, pages = session.snapshot(), -(-len(touches) // _PAGE_ROWS)
    start = (st.pagination(pages, key=f"{key}.page") - 1) * _PAGE_ROWS if pages > 1 else 0
    for touch in touches[start : start + _PAGE_ROWS]:
        is_dated = touch.id in snapshot
        label = (
            format_time(snapshot.get(touch.id).time)
            if is_dated
            else touch.kind.replace("_", " ").capitalize()
        )
        with st.container(horizontal=True, wrap=False):
            if touch.can_keep or touch.common_word:
                st.checkbox(
                    text.escape(label),
                    touch.id not in kept if touch.can_keep else touch.id in added,
                    key=f"{key}.{touch.id}",
                    on_change=(kept if touch.can_keep else added).symmetric_difference_update,
                    args=({touch.id},),
                    width=215,
                )
            else:
                st.caption(text.escape(label), width=215)
            with st.container(gap="xsmall"):
                text.marked(touch.text, touch.matches)
                if touch.can_keep and touch.id in after.keys() - kept:
                    text.plain(f"Afterwards: {after[touch.id]}", muted=True)
