"""What the detail panel can do to a memory: pin, restore, edit and forget."""

import streamlit as st

from recallscope.curation.forget import ForgetPlan
from recallscope.records.memory import Item, Pair, State, format_time
from recallscope.store.snapshot import Snapshot
from recallscope_workbench.ui import jobs, session, text
from recallscope_workbench.wording import expired_warning

_OPEN = "detail.open action"
_ECHOES_LISTED = 5


def draw(snapshot: Snapshot, item: Item, *, key: str) -> None:
    """The buttons, and the form of whichever was pressed."""
    with st.container(horizontal=True, gap="xsmall"):
        if isinstance(item, Pair):
            _keeping(snapshot, item, key)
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
    jobs.show(f"edit:{item.id}", cancellable=False)
    jobs.show(f"forget:{item.id}", cancellable=False)
    if st.session_state.get(_OPEN) == (key, "Edit"):
        _edit(item, key)
    elif st.session_state.get(_OPEN) == (key, "Forget…"):
        _forget(snapshot, item, key)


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


def _edit(item: Item, key: str) -> None:
    labels = {"input": "User", "reply": "Assistant"} if isinstance(item, Pair) else {"text": "Text"}
    memory = session.memory()
    with st.form(f"{key}.form"):
        changes = {
            name: st.text_area(label, getattr(item, name), key=f"{key}.{name}")
            for name, label in labels.items()
        }
        if not st.form_submit_button("Save", type="primary"):
            return
    jobs.start(f"edit:{item.id}", lambda _: memory.edit(item.id, **changes), label="Saving")
    del st.session_state[_OPEN]
    st.rerun()


def _forget(snapshot: Snapshot, item: Item, key: str) -> None:
    memory, name = session.memory(), f"forget plan:{item.id}:{snapshot.position}"
    if jobs.get(name) is None:
        jobs.start(name, lambda _: memory.forget_plan(ids=item.id), label="Finding what it touches")
    if not (planned := jobs.show(name, cancellable=False)):
        return
    plan: ForgetPlan = planned.result
    with st.container(border=True):
        st.markdown(
            f"This erases {text.count(len(plan.pairs), 'pair')} for good, rebuilds "
            f"{text.count(len(plan.summaries), 'summary')}, and deletes "
            f"{text.count(len(plan.traces), 'trace')} and {text.count(len(plan.checks), 'check')}."
        )
        if plan.expired:
            st.warning(expired_warning(plan.expired))
        echoes = bool(plan.echoes) and _with_echoes(plan, key)
        if st.button("Erase for good", type="primary", key=f"{key}.erase"):
            jobs.start(
                f"forget:{item.id}",
                lambda progress: memory.forget(ids=item.id, echoes=echoes, progress=progress).empty,
                label="Forgetting",
                erases=True,
            )
            del st.session_state[_OPEN]
            st.rerun()


def _with_echoes(plan: ForgetPlan, key: str) -> bool:
    for echo in plan.echoes[:_ECHOES_LISTED]:
        st.caption(text.escape(f"{format_time(echo.time)} · {echo.reply}", 160))
    return st.checkbox(
        f"Also erase {text.count(len(plan.echoes), 'later reply')} that repeated it",
        key=f"{key}.echoes",
        help="Their pairs go whole, and so do the traces that quoted them.",
    )
