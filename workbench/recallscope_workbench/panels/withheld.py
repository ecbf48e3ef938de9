"""What a "forget that" or an agent has withheld, with the ways to undo it or to erase it."""

import streamlit as st

from recallscope.forget.erasure_set import Target
from recallscope.forget.plan import ForgetPlan
from recallscope.profile.entries import profile_of
from recallscope.records.memory import FACTS
from recallscope.view import Snapshot
from recallscope_workbench.ui import forget_preview, jobs, page, session, text


def requests(snapshot: Snapshot) -> list[str]:
    """The ids of the pairs that withhold something, the latest first."""
    held = (one.withheld_by for one in reversed(profile_of(snapshot).statements))
    return [id for id in dict.fromkeys(held) if id and id in snapshot]


def draw(snapshot: Snapshot, request: str) -> None:
    """Nothing, if that pair withholds nothing."""
    held = [one for one in profile_of(snapshot).statements if one.withheld_by == request]
    if not held:
        return
    memory, key = session.memory(), f"withheld.{request}"
    others = [one for one in held if one.source != request]

    def erase(plan: ForgetPlan) -> None:
        jobs.start(key, lambda p: memory.forget(plan, progress=p), label="Forgetting", erases=True)
        show(False)
        st.rerun()

    def show(is_shown: bool) -> None:
        st.session_state[f"{key}.asked"] = is_shown

    with st.container(border=True, gap="xsmall"), page.errors():
        if held[0].conversation == FACTS.id and not others:
            by = text.escape(snapshot.get(request).model)
            st.caption(f"Withdrawn by {by}, which had stored it. It is no longer sent.")
        elif others:
            st.caption("This is no longer sent to the model, but it is still stored.")
        else:
            st.caption(
                "Nothing earlier matched the request, so only the request itself is withheld."
            )
        for one in others or held:
            text.plain(one.quote)
        jobs.show(key, stop="")
        if st.session_state.get(f"{key}.asked"):
            target = Target(ids=tuple(dict.fromkeys([*(one.source for one in held), request])))
            forget_preview.draw(target, "this", key=key, erase=erase, cancel=lambda: show(False))
            return
        with st.container(horizontal=True):
            if st.button("Undo", key=f"{key}.undo", help="Let it be sent again."):
                memory.undo_withholding(request)
                st.rerun()
            st.button(
                "Erase…",
                key=f"{key}.erase",
                help="You will see what goes before anything is erased.",
                on_click=show,
                args=(True,),
            )
