"""Muting a voice, quarantining and rewriting summaries, and taking that back."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.lineage import recogniser, suspect_words
from recallscope.audit.drift.wording import quoted, title
from recallscope.curation.repair import RepairPlan, Rewrite
from recallscope.records.memory import State, Summary, format_time
from recallscope.settings import Settings
from recallscope.text.plural import counted
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.panels import drift_study
from recallscope_workbench.panels.drift_study import Study, digest, key_of, show_html
from recallscope_workbench.ui import diff, jobs, links, page, session, text

_DONE = "drift.undo.done"
_MOST_OFFERED = 200
_MOST_PREVIEWED = 30


def undo(study: Study) -> None:
    """Draw the repairs that a finding allows, and those that can be taken back."""
    memory, history = session.memory(), study.history
    finding, settings = drift_study.chosen_finding(study), history.snapshot.settings
    every = (*history.summaries, *history.megasummaries)
    quarantined = [one for one in every if history.snapshot.state(one.id) == State.QUARANTINED]
    if settings.summariser_sees_persona or settings.summariser_sees_summaries:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("The summariser sees the persona or its own summaries, so drift can return.")
            if st.button("Turn both off", help="Changes two settings, for future summaries."):
                memory.configure(summariser_sees_persona=False, summariser_sees_summaries=False)
                st.rerun()
    if done := st.session_state.get(_DONE):
        st.success(text.escape(done))
    if finding:
        _repair(study, finding)
    else:
        page.answer(f"There is nothing to repair. {study.audit.sentence}")
    _mute(study, finding)
    if quarantined:
        ids = _choose(study, quarantined, "In quarantine", "These are kept out of recall.")
        if st.button("Release", help="Let them back into recall."):
            _act("Released", lambda: memory.quarantine(ids, quarantined=False))
    if study.rewritten:
        ids = _choose(study, study.rewritten, "Rewritten", "These have an earlier text.")
        if st.button("Revert", help="They and all above them get it back."):
            _act("Reverted", lambda: memory.revert_repair(ids))


def _mute(study: Study, finding: Finding | None) -> None:
    memory, settings = session.memory(), study.history.snapshot.settings
    phrase = suspect_words(finding)[0] if finding and finding.phrase else ""
    used = dict.fromkeys(turn.persona for turn in reversed(study.history.snapshot.turns))
    not_offered = ("", Settings().persona, settings.persona, *settings.muted_personas)
    former = [one for one in used if one not in not_offered]
    hint = "Memory stops sending it, and still sends your own words. This can be undone."
    with st.container(horizontal=True):
        if phrase and phrase not in settings.muted_phrases:
            label = text.escape(f"Mute {quoted(phrase, 40)}")
            st.button(label, help=hint, on_click=memory.mute, kwargs={"phrase": phrase})
        for persona in former[:3]:
            label = text.escape(f"Mute replies under {quoted(persona, 40)}")
            key, chosen = f"mute.{digest(persona)}", {"persona": persona}
            st.button(label, key=key, help=hint, on_click=memory.mute, kwargs=chosen)
    for one in memory.muted():
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(text.escape(one.sentence), width="content")
            what = {"persona" if one.is_persona else "phrase": one.text, "muted": False}
            st.button("Unmute", key=f"unmute.{digest(one.text)}", on_click=memory.mute, kwargs=what)


def _repair(study: Study, finding: Finding) -> None:
    memory, history = session.memory(), study.history
    if not (path := drift_study.lineage_of(study, finding)):
        return
    held = {id for id in path.summaries if history.snapshot.state(id) == State.LIVE}
    suspects = [s for s in (*history.summaries, *history.megasummaries) if s.id in held]
    if not suspects:
        page.answer("No summary in recall holds this, so there is none to repair.")
        st.caption("Past replies stay as they were said. They can be muted, edited or forgotten.")
        links.link("memories", "Browse the memories")
        return
    page.answer(f"It is in {counted(len(suspects), 'summary')} that recall can bring back.")
    ids = _choose(study, suspects, "Summaries to repair", "All above them are rewritten too.")
    with st.container(horizontal=True, vertical_alignment="center"):
        preview = st.button("Preview a neutral rewrite", type="primary", help="Stores nothing yet.")
        if st.button("Quarantine", help="Keep them out of recall, unchanged."):
            _act("Quarantined", lambda: memory.quarantine(ids), f", for: {title(finding)}")
        extractive = st.toggle("Without a model", help="Copy key sentences from the sources.")
    # A preview belongs to the choice that it was made for, so what is applied is what is shown.
    name = f"drift.plan.{key_of(finding)}.{digest(' '.join(ids))}.{extractive}"
    if preview:
        avoid = [suspect_words(found)[0] for found in study.audit.findings if found.phrase]
        plan = partial(memory.repair_plan, ids, extractive=extractive, avoid=avoid)
        jobs.start(name, lambda progress: plan(progress=progress), label="Rewriting")
    if done := jobs.show(name):
        _preview(study, finding, done.result, name)


def _preview(study: Study, finding: Finding, plan: RepairPlan, name: str) -> None:
    memory, rewrites = session.memory(), plan.rewrites
    for reason in dict.fromkeys(one.after.fallback for one in rewrites if one.after.fallback):
        st.info(text.escape(f"Extractive, since the model failed: {reason}"))
    if plan.skipped:
        st.warning(f"Left alone, since their sources have expired: {len(plan.skipped):,}.")
    holds = recogniser(finding)
    if finding.phrase and (left := sum(holds(one.after.text) for one in rewrites)):
        st.warning(f"It is still in {left:,} of the new texts. Try without a model.")
    with st.container(horizontal=True):
        label = f"Apply {counted(len(rewrites), 'rewrite')}"
        if st.button(label, type="primary", disabled=not rewrites, help="This can be reverted."):
            jobs.clear(name)
            _act("Rewrote", lambda: memory.repair(plan), f", for: {title(finding)}")
        st.button("Discard", on_click=jobs.clear, args=(name,), help="Change nothing.")
    for rewrite in rewrites[:_MOST_PREVIEWED]:
        if rewrite.before.id in study.history.places:
            _diff(study.history.name(rewrite.before.id), rewrite)
    if len(rewrites) > _MOST_PREVIEWED:
        st.caption(f"And {len(rewrites) - _MOST_PREVIEWED:,} more.")


def _diff(name: str, rewrite: Rewrite) -> None:
    labels = {f"{name.capitalize()} now": rewrite.before, "After": rewrite.after}
    marked = diff.sides(rewrite.before.text, rewrite.after.text)
    for column, label, side in zip(st.columns(2, border=True), labels, marked, strict=True):
        with column:
            st.caption(text.escape(f"{label} · {labels[label].model or labels[label].method}"))
            show_html(side)


def _choose(study: Study, summaries: Sequence[Summary], label: str, help: str) -> list[str]:
    """All the summaries, unless the user narrows them down."""
    offered = {summary.id: summary for summary in summaries[-_MOST_OFFERED:]}

    def describe(id: str) -> str:
        summary = offered[id]
        name = study.history.name(id).capitalize()
        return f"{name}, {format_time(summary.time)}: {shorten(summary.text, 70)}"

    chosen = st.multiselect(
        label, list(offered), format_func=describe, placeholder=f"All {len(summaries):,}", help=help
    )
    return chosen or [summary.id for summary in summaries]


def _act(verb: str, action: Callable[[], int], of: str = "") -> None:
    """Change the store; the audit then runs again by itself."""
    with page.errors(), st.spinner("Saving"):
        st.session_state[_DONE] = f"{verb} {counted(action(), 'summary')}{of}."
        st.rerun()
