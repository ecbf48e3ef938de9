"""What stood around the draw: the queries before it, and the prompt after it."""

import streamlit as st

from recallscope.audit.replayer import Outcome
from recallscope.forget.needle import MARK
from recallscope.records.messages import Prompt
from recallscope.records.trace import Trace
from recallscope.view import Snapshot
from recallscope_workbench.figures.recall import tokens_figure
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.ui import detail, page, text
from recallscope_workbench.wording import judging

_QUERY_KINDS = {"input": "Input", "last_pair": "Last pair", "expansion": "Expansion"}


def fallbacks(outcome: Outcome, trace: Trace | None) -> None:
    """Each stage that could not do its usual work."""
    for fallback in trace.fallbacks if trace else outcome.search.fallbacks:
        words = f"{fallback.stage.capitalize()}: {fallback.reason}"
        is_used = any(query.kind == "expansion" for query in outcome.search.queries)
        if fallback.stage == "expansion" and is_used:
            st.caption(text.escape(words))
        else:
            st.warning(text.escape(words), icon=":material/alt_route:")


def search(outcome: Outcome, snapshot: Snapshot, trace: Trace | None) -> None:
    """The summary that was added, the queries and the route."""
    found, settings = outcome.search, outcome.settings
    if settings.scorer == "classic" and settings.norms == "exchange":
        st.caption(
            "The magnitude term comes from the current exchange, so it is equal for all "
            "candidates and changes no ranking."
        )
    if found.overview:
        st.markdown("**Summaries for a broad question** :gray[the best of each stretch of time]")
        for item_id in found.overview:
            detail.button(snapshot.get(item_id), key="overview")
    elif found.summary:
        fate = "left out, for lack of room" if found.summary in outcome.prompt.cut else "sent"
        st.markdown(f"**The most relevant summary** :gray[{fate}]")
        detail.button(snapshot.get(found.summary), key="best")
    if found.reading:
        st.subheader("How it was read and judged", anchor=False)
        st.markdown(text.escape(judging(found)))
    st.subheader("What it searched with", anchor=False)
    for query in found.queries:
        label, said = st.columns([1, 5])
        label.markdown(f"**{_QUERY_KINDS[query.kind]}** :gray[{query.weight:.0%}]")
        with said:
            text.plain(shorten(query.text, 400))
    notes = [f"Scorer {settings.scorer}, route {settings.route}."]
    if all(query.kind != "expansion" for query in found.queries):
        why = "Expansion was off." if not settings.expansion_weight else "No expansion was used."
        notes.append(why if trace else "A typed question calls no model, so it is not expanded.")
    if found.unanswered:
        notes.append("No note seems to answer the question, so the model was told not to guess.")
    if found.doubtful:
        notes.append("Nothing matched closely, and the model was told so.")
    if found.respelt:
        notes.append(text.escape(f"Taken for typing errors: {', '.join(found.respelt)}."))
    if found.excluded:
        notes.append(f"Left out, as already in the prompt: {len(found.excluded):,}.")
    has_words = any(one.by_word for one in found.candidates)
    if settings.selection == "blend" and len(found.queries) < 2 and not has_words:
        notes.append("With one query of a single word, there is nothing to blend.")
    st.caption(" ".join(notes))
    if found.descended:
        with st.expander(f"The route followed {text.counted(len(found.descended), 'summary')}"):
            for item_id in found.descended:
                detail.button(snapshot.get(item_id), key="route")


def prompt(outcome: Outcome, trace: Trace | None) -> None:
    """Tokens by section, what was left out, and the exact messages."""
    sent = outcome.prompt
    st.subheader("The prompt", anchor=False)
    st.markdown(_tokens(sent, trace))
    page.chart(tokens_figure(sent), key="prompt.tokens")
    if sent.masked:
        st.info(
            f"A key or password was masked in {text.counted(len(sent.masked), 'recalled memory')}.",
            icon=":material/key:",
        )
    if trace and trace.redacted:
        st.info(f"This turn quoted text that was forgotten; {text.escape(MARK)} marks where.")
    for gap in sent.left_out:
        words = f"Left out of {gap.section}: {text.counted(gap.tokens, 'token')}. {gap.reason}"
        st.warning(text.escape(words), icon=":material/content_cut:")
    st.markdown(f"**The exact prompt** :gray[{text.counted(len(sent.messages), 'message')}]")
    with st.container(height=440, gap="xsmall"):
        _messages(sent)
    if trace:
        _reply(trace)


def _tokens(sent: Prompt, trace: Trace | None) -> str:
    total = sum(sent.tokens.values())
    about = "at most" if sent.token_factor == 1 else "about"
    words = f"It took {about} **{total:,}** of the {sent.budget:,} tokens it may take."
    if sent.token_factor != 1:
        words += (
            f" From the server's earlier counts, estimates were multiplied by {sent.token_factor}."
        )
    if spending := sent.spending:
        words += (
            f" Recall spent about **{spending.spent:,}** of at most {spending.budget:,}, on "
            f"{len(sent.recalled):,} recalled and {len(sent.mentioned):,} in brief."
        )
    if trace and trace.server_tokens is not None:
        words += f" The server counted {trace.server_tokens:,}."
    if trace and trace.unchanged_tokens is not None:
        words += (
            f" Its first {trace.unchanged_tokens:,} were unchanged from the turn before, so a "
            "server could reuse its work on those."
        )
    return words


def _messages(sent: Prompt) -> None:
    for message in sent.messages:
        calls = "".join(f"\n→ {call.name}({call.arguments})" for call in message.tool_calls)
        st.caption(message.role)
        st.code(message.content + calls, language=None, wrap_lines=True)
    if sent.tools:
        st.caption("tools")
        st.json(list(sent.tools), expanded=False)


def _reply(trace: Trace) -> None:
    st.subheader("The reply", anchor=False)
    for use in trace.tool_uses:
        outcome = "failed" if use.failed else "was called"
        with st.expander(text.escape(f"The tool {use.call.name} {outcome}", 100)):
            st.code(f"{use.call.arguments}\n\n{use.result}", language=None, wrap_lines=True)
    text.markdown(trace.reply)
    times = ", ".join(f"{stage} {seconds:.2f} s" for stage, seconds in trace.seconds.items())
    cut = " It was cut off at the reply size." if trace.finish == "length" else ""
    st.caption(text.escape(f"Model: {trace.model}.{cut} Embedder: {trace.embedder}. {times}."))
