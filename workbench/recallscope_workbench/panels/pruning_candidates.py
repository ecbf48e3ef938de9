"""The Candidates tab of the Pruning page."""

from collections.abc import Sequence
from functools import partial

import streamlit as st

from recallscope.curation.prune import awaits_consent, batch_size
from recallscope.curation.prune_plan import PruneCandidate, PrunePlan, protection
from recallscope.view import Snapshot
from recallscope_workbench.figures.pruning import candidates_figure, store_figure
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.layout.listing import one_line
from recallscope_workbench.panels import chart_choice
from recallscope_workbench.panels.pruning_trash import undo_button
from recallscope_workbench.panels.ticked_table import TickedTable
from recallscope_workbench.ui import detail, jobs, links, page, session, text

_POLICIES = {"loss_aware": "Least missed", "least_retrieved": "Least retrieved"}
_CHART, _CHOSEN = "pruning.chart", "pruning.chosen"
_MOST = 2000  # candidates in one plan
_DRAWN = 200
_WIDTHS = {"#": 35, "Pair": 250, "Recalled": 85, "Days old": 70, "Alike": 50, "Summary lacks": 120}


def draw(snapshot: Snapshot) -> None:
    """The plan under the chosen policy. Nothing is written until the user prunes or pins."""
    headline = st.container()
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        policy, count = _controls(snapshot)
        undo_button(snapshot, key="candidates")
    restored = _restored(snapshot)
    memory, name = session.memory(), f"prune plan:{policy}:{count}:{restored}:{snapshot.position}"
    make_plan = partial(memory.prune_plan, count, policy=policy, restored=restored)
    if not (plan := jobs.result(name, lambda _: make_plan(), label="Weighing pairs")):
        return
    table = TickedTable("pruning.table", [candidate.pair.id for candidate in plan.candidates])
    chosen = memory.prune_plan(among=table.ticked, restored=restored) if table.ticked else plan
    with headline:
        page.answer(sentence(chosen))
        st.caption(_standing(snapshot, plan))
    if not plan.candidates:
        page.chart(store_figure(plan), key="pruning.store")
        return
    with controls:
        _actions(plan, table.ticked)
    costs(chosen)
    page.chart(store_figure(plan), key="pruning.store")
    figure = candidates_figure(plan.candidates[:_DRAWN])
    page.chart(figure, key=_CHART, on_select=_clicked, selection_mode="points")
    if len(plan.candidates) > _DRAWN:
        st.caption(f"The charts show the first {_DRAWN} candidates.")
    table.draw(
        _columns(plan.candidates),
        on_open=_choose,
        height=min(len(plan.candidates) + 1, 9) * 33 + 2,
        row_height=33,
        column_config={name: {"width": width} for name, width in _WIDTHS.items()},
    )
    _evidence(snapshot, plan.candidates)


def _controls(snapshot: Snapshot) -> tuple[str, int]:
    saved, batch = snapshot.settings.prune_policy, min(batch_size(snapshot), _MOST)
    policy = st.segmented_control(
        "Policy",
        _POLICIES,
        format_func=_POLICIES.__getitem__,
        default=saved,
        required=True,
        key=f"pruning.policy.{saved}",
        help="Least missed (loss-aware) weighs what a pair says, its near-duplicates and its "
        "retrievals against its chances. The policy that chat uses is under Limits.",
    )
    count = st.number_input(
        "Pairs to prune",
        1,
        _MOST,
        batch,
        key=f"pruning.count.{batch}",
        width=160,
        help="By default one batch, or as many as meet the size limit.",
    )
    return policy or saved, count


def _restored(snapshot: Snapshot) -> bool:
    masks = snapshot.cached("protection", lambda: protection(snapshot))
    if "restored" not in masks:
        return False
    count = text.counted(int(masks["restored"].sum()), "pair")
    st.info(f"You restored {count} lately. Restored pairs are spared, so others are offered first.")
    return st.toggle("Offer restored pairs too", help="Lifts their protection for this plan.")


def sentence(plan: PrunePlan) -> str:
    """How many pairs would go, and how many of those hold something that would be lost."""
    if not plan.candidates:
        return "No pair can be pruned: each is pinned, recent, or without an up-to-date summary."
    losing = sum(bool(candidate.missing) for candidate in plan.candidates)
    return (
        f"{len(plan.candidates):,} of {text.counted(plan.pairs, 'pair')} would go. "
        f"{losing or 'None'} of them {'hold' if losing > 1 else 'holds'} a name, number or date "
        "that no summary keeps."
    )


def _standing(snapshot: Snapshot, plan: PrunePlan) -> str:
    if plan.pairs <= plan.limit:
        return f"The store is within its limit of {plan.limit:,} pairs, so nothing has to go."
    over = f"The store is {plan.pairs - plan.limit:,} over its limit of {plan.limit:,} pairs"
    if snapshot.cached("awaits consent", lambda: awaits_consent(snapshot)):
        return f"{over} after an import. Nothing is pruned until you do it here."
    return f"{over}, so the next chat turn prunes a batch."


def _actions(plan: PrunePlan, ticked: list[str]) -> None:
    memory = session.memory()
    ids = ticked or [candidate.pair.id for candidate in plan.candidates]
    # The key ties a click to the pairs that were on the screen.
    if st.button(
        f"Prune {text.counted(len(ids), 'ticked pair' if ticked else 'pair')}",
        type="primary",
        icon=":material/content_cut:",
        key=f"pruning.apply.{hash(tuple(ids))}",
        help="They move to the trash. Tick rows to prune only those.",
    ):
        page.notify(f"Moved {text.counted(memory.prune(ids), 'pair')} to the trash.")
        st.rerun()
    if st.button(
        "Pin ticked", icon=":material/keep:", disabled=not ticked, help="Keep them for good."
    ):
        memory.pin(ticked)
        page.notify(f"Pinned {text.counted(len(ticked), 'pair')}.")
        st.rerun()


def costs(plan: PrunePlan) -> None:
    """What pruning by a plan would free, delete and break."""
    size = f"{plan.bytes / 1e6:,.1f} MB" if plan.bytes >= 1e6 else f"{plan.bytes / 1e3:,.0f} kB"
    safe = session.memory().checks() and not plan.broken_checks
    checks = " No saved check would break." if safe else ""
    st.markdown(f"Their **{size}** of text and vectors stay on disk, in the trash.{checks}")
    if plan.expiring:
        st.warning(
            f"You limited the trash, so {text.counted(plan.expiring, 'pair')} would expire from it "
            "and could not be restored. You can clear the limit under Limits."
        )
    if plan.broken_checks:
        questions = (f"- {text.escape(check.question, 160)}" for check in plan.broken_checks[:10])
        count = text.counted(len(plan.broken_checks), "saved check")
        st.warning("\n".join([f"{count} would break:", "", *questions]))
        links.link("tuning", "See the saved checks")


def _columns(candidates: Sequence[PruneCandidate]) -> dict[str, list[object]]:
    return {
        "#": list(range(1, len(candidates) + 1)),
        "Pair": [one_line(each.pair) for each in candidates],
        "Recalled": [f"{each.retrievals:,} of {each.chances:,}" for each in candidates],
        "Days old": [each.age_days for each in candidates],
        "Alike": [len(each.duplicates) for each in candidates],
        "Summary lacks": [shorten(", ".join(each.missing), 200) for each in candidates],
        "Reason": [each.reason for each in candidates],
    }


def _choose(pair_id: str) -> None:
    st.session_state[_CHOSEN] = pair_id


def _clicked() -> None:
    if ids := chart_choice.selected_ids(_CHART):
        _choose(ids[0])


def _evidence(snapshot: Snapshot, candidates: Sequence[PruneCandidate]) -> None:
    """One candidate beside the summary that would be all that is left of it."""
    chosen = st.session_state.get(_CHOSEN)
    index = next((i for i, each in enumerate(candidates) if each.pair.id == chosen), 0)
    candidate = candidates[index]
    st.caption("Click a row or a bar to set that pair beside its summary.")
    left, right = st.columns(2, border=True)
    with left:
        st.markdown(f"**Candidate {index + 1}** · {text.escape(detail.author(candidate.pair))}")
        text.plain(candidate.pair.input)
        text.plain(shorten(candidate.pair.reply, 600), muted=True)
        st.caption(text.escape(candidate.reason))
        detail.button(candidate.pair, key="pruning", label="Open this pair")
        for key in candidate.duplicates:
            st.caption("Nearly the same:")
            detail.button(snapshot.get(key), key="pruning.alike")
    with right:
        author = text.escape(detail.author(candidate.summary))
        st.markdown(f"**The summary that outlives it** · {author}")
        text.plain(candidate.summary.text)
        if candidate.missing:
            st.warning(text.escape(f"It lacks: {', '.join(candidate.missing)}", 600))
        detail.button(candidate.summary, key="pruning", label="Open this summary")
