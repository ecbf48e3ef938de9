"""What the detail panel can do to a memory: pin, restore, edit and forget."""

import streamlit as st

from recallscope.forget.erasure_set import Target
from recallscope.forget.plan import ForgetPlan
from recallscope.records.memory import Item, Pair, State
from recallscope.tree.lineage import ancestors
from recallscope.view import Snapshot
from recallscope_workbench.ui import forget_preview, jobs, session, text

_OPEN = "detail.open action"


def draw(snapshot: Snapshot, item: Item, *, key: str) -> None:
    """The buttons, and the form of whichever was pressed."""
    with st.container(horizontal=True, gap="xsmall"):
        if isinstance(item, Pair):
            _keeping(snapshot, item, key)
        elif snapshot.state(item.id) == State.QUARANTINED and st.button(
            "Release", icon=":material/undo:", help="Let it be recalled.", key=f"{key}.release"
        ):
            session.memory().quarantine(item.id, quarantined=False)
            st.rerun()
        for action, icon, help in (
            ("Edit", "edit", "Correct the text; the summaries above it are rebuilt."),
            ("Forget…", "delete_forever", "See what erasing it would touch."),
        ):
            st.button(
                action,
                icon=f":material/{icon}:",
                help=help,
                key=f"{key}.{action}",
                on_click=_toggle,
                args=((key, action),),
            )
    jobs.show(f"edit:{item.id}", stop="")
    jobs.show(f"forget:{item.id}", stop="")
    if st.session_state.get(_OPEN) == (key, "Edit"):
        _edit(snapshot, item, key)
    elif st.session_state.get(_OPEN) == (key, "Forget…"):
        _forget(item, key)


def _toggle(action: tuple[str, str]) -> None:
    st.session_state[_OPEN] = None if st.session_state.get(_OPEN) == action else action


def _keeping(snapshot: Snapshot, pair: Pair, key: str) -> None:
    pinned = pair.id in snapshot.pinned
    if st.button(
        "Unpin" if pinned else "Pin",
        icon=":material/keep:",
        help="A pinned pair is never pruned.",
        key=f"{key}.pin",
    ):
        session.memory().pin(pair.id, pinned=not pinned)
        st.rerun()
    if snapshot.state(pair.id) == State.PRUNED and st.button(
        "Restore", icon=":material/undo:", help="Take it out of the trash.", key=f"{key}.restore"
    ):
        session.memory().restore_pruned(pair.id)
        st.rerun()


def _edit(snapshot: Snapshot, item: Item, key: str) -> None:
    labels = {"input": "User", "reply": "Assistant"} if isinstance(item, Pair) else {"text": "Text"}
    memory = session.memory()
    with st.form(f"{key}.form"):
        changes = {
            name: st.text_area(label, getattr(item, name), key=f"{key}.{name}")
            for name, label in labels.items()
        }
        rebuild = False
        if edited := [one for one in ancestors(snapshot, [item.id]) if one.method == "manual"]:
            st.info(
                f"Above it, you edited {text.counted(len(edited), 'summary')}. Your text stays:"
            )
            for summary in edited:
                text.plain(summary.text, muted=True)
            st.caption("If it has words that you remove here, it is kept out of recall.")
            rebuild = st.checkbox("Replace my text with a new summary", key=f"{key}.rebuild")
        if not st.form_submit_button("Save", type="primary"):
            return
    jobs.start(
        f"edit:{item.id}",
        lambda _: memory.edit(item.id, rebuild_edited=rebuild, **changes),
        label="Saving",
    )
    del st.session_state[_OPEN]
    st.rerun()


def _forget(item: Item, key: str) -> None:
    memory = session.memory()

    def close() -> None:
        st.session_state.pop(_OPEN, None)

    def erase(plan: ForgetPlan) -> None:
        jobs.start(
            f"forget:{item.id}",
            lambda progress: memory.forget(plan, progress=progress).empty,
            label="Forgetting",
            erases=True,
        )
        close()
        st.rerun()

    with st.container(border=True):
        target = Target(ids=(item.id,))
        forget_preview.draw(target, f"this {item.kind}", key=key, erase=erase, cancel=close)
