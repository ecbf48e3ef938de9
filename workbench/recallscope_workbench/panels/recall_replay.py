"""A past turn again: under other settings, or without one of its memories."""

from typing import Any

import streamlit as st

from recallscope.audit.influence import SEEDS, Influence
from recallscope.audit.replay import Replay
from recallscope.audit.replayer import Outcome
from recallscope.context.plugin import make_plugin, plugins
from recallscope.records.memory import format_time
from recallscope.records.trace import Trace
from recallscope.settings import PRESETS, Settings
from recallscope.settings.recall import RecallSettings
from recallscope.settings.tree import SummarySettings
from recallscope.tree.titles import headed_text
from recallscope.view import Snapshot
from recallscope_workbench.figures.recall import influence_figure
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.panels import recall_apply
from recallscope_workbench.panels.samples import side_by_side
from recallscope_workbench.ui import detail, forms, jobs, page, session, text

_SAVED = "The saved settings"
_PROMPT_SETTINGS = (
    "context_tokens",
    "reply_tokens",
    "recall_share",
    "recall_placement",
    "persona",
    "recall_instructions",
)


def replay(trace: Trace, then: Snapshot) -> None:
    """Both outcomes side by side, and the prompt's diff."""
    headline = st.container()
    saved = session.snapshot().settings
    shown, moved = _shown(trace.settings, saved, key=f"replay.{trace.id}")
    changes = trace.settings.differences(trace.settings.changed(**shown))
    changes = {
        name: value for name, value in changes.items() if name not in SummarySettings.model_fields
    }
    with page.errors():
        with st.spinner("Replaying…"):
            found = session.memory().replay(trace.id, **changes)
        with headline:
            page.answer(found.sentence)
            for note in found.notes:
                st.warning(text.escape(note), icon=":material/history:")
        _sides(found, then)
        if found.diff:
            st.markdown("**How the prompt differs**")
            st.code(found.diff, language="diff", wrap_lines=True)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption(recall_apply.buttons(moved, saved, key="replay", fields=dict(saved)))


def influence(trace: Trace, then: Snapshot) -> None:
    """Have the model answer with and without one recalled memory."""
    items = {item_id: then.get(item_id) for item_id in trace.prompt.sent}
    entries = [then.profile.versions(entry.id)[-1] for entry in trace.prompt.profile]
    if not (items or entries):
        page.answer("This turn recalled nothing, so there is nothing to take away.")
        return
    labels = {
        id: f"{item.kind} · {format_time(item.time)} · {shorten(headed_text(then, item), 100)}"
        for id, item in items.items()
    }
    labels |= {
        one.id: f"profile · {format_time(one.time)} · {shorten(one.text, 100)}" for one in entries
    }
    memory = session.memory()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.selectbox(
            "Memory", labels, format_func=labels.__getitem__, help="One of those in the prompt."
        )
        seeds = st.number_input(
            "Seeds", SEEDS[0], SEEDS[-1], 4, help="Each takes two replies.", width=130
        )
        name = f"influence {trace.id} {chosen}"
        if st.button("Ask the model", type="primary", help="Nothing is stored or counted."):
            jobs.start(
                name,
                lambda progress: memory.influence(
                    chosen, turn=trace.id, seeds=seeds, progress=progress
                ),
                label="Writing replies",
            )
    if job := jobs.show(name):
        _influence(job.result)
    elif not jobs.get(name):
        st.caption(
            "The model answers this turn again with and without the memory, for each seed. The "
            "memory mattered if taking it away changes the reply more than another seed does."
        )


def _shown(own: Settings, saved: Settings, *, key: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The controls. Returns every value that they show, and those that the user chose."""
    ordinary = forms.names(RecallSettings, advanced=False)
    finer = [n for n in forms.names(RecallSettings, advanced=True) if n != "expansion_prompt"]
    with st.grid(4, min_column_width=150):
        preset = st.selectbox(
            "Start from",
            [_SAVED, *PRESETS],
            index=0 if recall_apply.is_applied(saved) else None,
            placeholder="The turn's own",
            key=f"{key}.preset",
            help="The turn's own settings, today's, or a preset.",
        )
        base = saved if preset == _SAVED else own.with_preset(preset) if preset else own
        changes = forms.trial(base, ordinary, key=key)
    with st.expander("Weights, pool, prompt and history"):
        with st.grid(4, min_column_width=150):
            changes |= forms.trial(base, [*finer, *_PROMPT_SETTINGS[:4]], key=key)
        with st.grid(2):
            changes |= forms.trial(base, _PROMPT_SETTINGS[4:], key=key)
        with st.grid(4, min_column_width=150):
            history, chosen = _history(saved if preset == _SAVED else own, saved, key=key)
    # A client's system prompt and reply size are the turn's own, and no setting of the store.
    names = [*ordinary, *finer, "recall_share", "recall_placement"]
    names += PRESETS.get(preset or "", ())
    of_preset = saved.differences(saved.with_preset(preset)) if preset and preset != _SAVED else {}
    shown = {name: getattr(base, name) for name in names}
    return shown | changes | history, of_preset | changes | chosen


def _history(own: Settings, saved: Settings, *, key: str) -> tuple[dict[str, Any], dict[str, Any]]:
    """The plugin's controls. Returns what to replay with, and what to save."""
    names = list(plugins())
    start = own.plugin if own.plugin in names else names[0]
    name = st.selectbox(
        "Short-term plugin",
        names,
        index=names.index(start),
        key=f"{key}.plugin.{own.plugin}",
        help="What decides which recent history is sent, and so is not recalled.",
    )
    plugin = make_plugin(name, own.plugin_options.get(name, {}))
    options = forms.trial(plugin, forms.names(type(plugin)), key=f"{key}.{name}")

    def over(kept: dict[str, Any]) -> dict[str, Any]:
        return {"plugin_options": {**kept, name: kept.get(name, {}) | options}} if options else {}

    chosen = {"plugin": name} if name != start else {}
    return {"plugin": name} | over(own.plugin_options), chosen | over(saved.plugin_options)


def _sides(found: Replay, then: Snapshot) -> None:
    before, after = st.columns(2, border=True)
    with before:
        _side(
            "As it was",
            found.before,
            dict.fromkeys((*found.left, *found.entries_left), ":red-badge[leaves]"),
            then,
        )
    with after:
        _side(
            "Replayed",
            found.after,
            dict.fromkeys((*found.entered, *found.entries_entered), ":green-badge[enters]"),
            then,
        )


def _side(title: str, outcome: Outcome, marks: dict[str, str], then: Snapshot) -> None:
    prompt, search = outcome.prompt, outcome.search
    searched, tokens = text.counted(search.searched, "pair"), sum(prompt.tokens.values())
    st.markdown(f"**{title}** :gray[{searched} searched · {tokens:,} tokens]")
    scores = {candidate.id: f"score {candidate.score:.2f}" for candidate in search.candidates}
    for item_id in (*prompt.recalled, *prompt.cut, *(id for id in prompt.mentioned if id in marks)):
        mark = ":orange-badge[cut]" if item_id in prompt.cut else marks.get(item_id, "")
        with st.container(gap=None):
            brief = ", in brief" if item_id in prompt.mentioned else ""
            st.markdown(f"{mark} :small[:gray[{scores.get(item_id, 'summary')}{brief}]]")
            detail.button(then.get(item_id), key=title.replace(" ", "-"))
    for entry in (entry for entry in prompt.profile if entry.id in marks):
        with st.container(gap=None):
            st.markdown(f"{marks[entry.id]} :small[:gray[from the profile]]")
            text.plain(then.profile.versions(entry.id)[-1].text)
    if steady := sum(id not in marks for id in prompt.mentioned):
        st.caption(f"And {steady:,} in brief, on both sides.")
    if not prompt.recalled:
        st.caption(f"Nothing is recalled. {search.declined.reason if search.declined else ''}")


def _influence(found: Influence) -> None:
    page.answer(found.sentence)
    st.caption(
        f"Replies by {text.escape(found.model)}. Of all ways to split them in two, "
        f"{found.p_value:.0%} part them as well as the memory does."
    )
    for note in found.notes:
        st.info(text.escape(note), icon=":material/info:")
    page.chart(influence_figure(found), key="influence.chart")
    side_by_side(found.samples)
