"""The part of the detail panel that shows how a pair was understood, and lets the user mend it."""

from typing import get_args

import streamlit as st

from recallscope.profile.entries import Profile, profile_of
from recallscope.records.memory import Pair, format_time
from recallscope.records.profile import EntryKind, Statement
from recallscope.records.readings import PairReading, Sentence
from recallscope.view import Snapshot
from recallscope_workbench.ui import page, session, text
from recallscope_workbench.wording import BARRED, SENTENCE_KINDS, VERDICTS


def draw(snapshot: Snapshot, pair: Pair, *, key: str) -> None:
    """Each sentence with its reading, and its entries or the reason why it made none."""
    if (reading := snapshot.note(PairReading, pair.id)) is None or not reading.sentences:
        return
    profile = profile_of(snapshot)
    entries = profile.by_source.get(pair.id, [])
    with st.expander("How it was read", expanded=bool(entries)):
        st.caption(text.escape(_readers(reading)))
        for one in reading.sentences:
            said = pair.input[one.start : one.end]
            own = [entry for entry in entries if entry.quote in said or said in entry.quote]
            with st.container(horizontal=True, vertical_alignment="center"):
                with st.container(gap="xxsmall"):
                    text.plain(said)
                    st.caption(_verdict(one, reading, has_entry=bool(own)))
                    for entry in own:
                        _entry(profile, entry)
                _correction(pair, said, own, f"{key}.{one.start}")


def _readers(reading: PairReading) -> str:
    if not reading.model:
        return "It has had a first reading, by the classifiers."
    verdict = VERDICTS.get(reading.verdict, "gave an answer that could not be used")
    return f"After the classifiers, {reading.model} read it closely and {verdict}."


def _verdict(one: Sentence, reading: PairReading, *, has_entry: bool) -> str:
    words = f"First read as {SENTENCE_KINDS[one.kind]} (score {one.confidence:.2f})"
    if has_entry:
        return f"{words}."
    if one.barred:
        return f"{words}, but it made no entry because {BARRED[one.barred]}."
    if one.kind in get_args(EntryKind):
        cause = "the close reading overruled that" if reading.model else "its entry was withdrawn"
        return f"{words}, but {cause}."
    return f"{words}, so it made no entry."


def _entry(profile: Profile, entry: Statement) -> None:
    """With the chain of what it updates and what updates it."""
    changes = profile.changes
    about = f" about {entry.about}" if entry.about else ""
    state = "withheld" if entry.withheld_by else profile.states[entry.id]
    lines = [f"Entry{about} ({state}): {entry.text}"]
    earlier = [one for one in profile.statements if entry.id in changes.chain(one.id)]
    later = [profile.by_id[id] for id in changes.chain(entry.id)]
    for label, others in (("Before", earlier), ("Later", later)):
        lines += [f"{label}: {one.text} ({format_time(one.time)})" for one in others]
    for line in lines:
        text.plain(line, muted=True)


def _correction(pair: Pair, said: str, own: list[Statement], key: str) -> None:
    memory = session.memory()
    with page.errors():
        if not own:
            with st.popover("Add entry", key=f"{key}.add", help="Keep these words in the profile."):
                for kind in get_args(EntryKind):
                    if st.button(f"As a {kind}", key=f"{key}.{kind}", type="tertiary"):
                        memory.add_entry(pair.id, said, kind=kind)
                        st.rerun()
        elif (shown := [one for one in own if not one.is_hidden]) and st.button(
            "Reject", key=f"{key}.reject", help="It is not true of you, so never send it."
        ):
            for one in shown:
                memory.update_entry(one.id, state="rejected")
            st.rerun()
