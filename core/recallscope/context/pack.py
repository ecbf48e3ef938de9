"""The stage that turns what was drawn into text: the profile, the notes, and a few instructions."""

from dataclasses import dataclass, field

from recallscope.context.profile_text import ProfileText, profile_text
from recallscope.context.window import SEPARATOR_TOKENS, Window
from recallscope.records.messages import LeftOut, Spending
from recallscope.records.recall import Search
from recallscope.settings.strategies import packer_of
from recallscope.text.tokens import count_tokens

# Without this, a small model retells the notes, answers from an old one, or makes something up.
ANSWER_FIRST = (
    "Start with the answer, in one sentence. Where two notes give different values, the lower note "
    "is newer, so use its value. If you were never told, say that you do not know."
)
# Without this, it takes a message that asks nothing for one more note, and writes the next.
REPLY = (
    "Those notes are only background. Never quote them or write in their format. Answer the "
    "message below in your own words, speaking to the user."
)
USE_ALL = "Start with the answer. Count every note that applies, and no other."
DOUBTFUL = "None of these clearly answers this. If they do not, say that you do not remember."
UNANSWERED = (
    "These notes do not seem to hold the answer to the next question. Unless one states it "
    "outright, reply that you do not know, because the user has not told you. Do not guess."
)
NOTHING_FOUND = (
    "Your memory of earlier conversations has nothing on this. If the answer depends on them, say "
    "that you do not remember. Do not guess."
)
WITHHELD = (
    "The memory system has already removed what the user mentions below. Confirm in one short "
    "sentence that it is forgotten."
)
_LONGEST_QUESTION = 1000  # characters


@dataclass(frozen=True)
class Recalled:
    """A packer's text for the prompt, the ids in it (best first) and what had to go."""

    text: str = ""
    ids: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    left_out: tuple[LeftOut, ...] = ()
    mentioned: tuple[str, ...] = ()
    shortened: tuple[str, ...] = ()
    spending: Spending | None = None


@dataclass(frozen=True)
class Packed:
    """All that memory adds to a prompt."""

    steady: dict[str, str] = field(default_factory=dict)  # by section; the same for any input
    for_input: dict[str, str] = field(default_factory=dict)
    recalled: Recalled = Recalled()
    profile: ProfileText = field(default_factory=ProfileText)


def pack(window: Window, search: Search | None) -> Packed:
    """Within the room that the window leaves, with the packer that the settings name."""
    draft, room = window.draft, window.room
    profile = profile_text(draft, search, room * 3 // 4)
    instructions = draft.settings.recall_instructions
    closings = (_closing(window, search, has_notes=has, has_entries=has) for has in (True, False))
    room -= profile.cautious_tokens + max(map(count_tokens, closings)) + SEPARATOR_TOKENS
    # Pack even if nothing was drawn, since the odds at other temperatures need the notes' sizes.
    is_open = search and search.candidates and not search.is_closed
    is_drawn = is_open or (search and (search.summary or search.overview))
    for_notes = room - count_tokens(instructions) - 2 * SEPARATOR_TOKENS
    recalled = (
        packer_of(draft.settings)(draft, search, for_notes, profile) if is_drawn else Recalled()
    )
    if recalled.text and profile.said:
        profile = profile_text(draft, search, window.room * 3 // 4, recalled.text)
    closing = _closing(
        window, search, has_notes=bool(recalled.text), has_entries=bool(profile.said)
    )
    # The profile is current, so it comes last. Rules go before the notes, which are not orders.
    for_input = {
        "profile's rules": profile.asked,
        "instructions": instructions if recalled.text else "",
        "recalled": recalled.text,
        "profile": profile.said,
        "closing": closing if room >= 0 else "",
    }
    return Packed({"pinned profile": profile.steady}, for_input, recalled, profile)


def _closing(window: Window, search: Search | None, *, has_notes: bool, has_entries: bool) -> str:
    """The instruction that goes between memory and the input, if any."""
    if search is None or search.bar is None or search.reading is None:
        return ""
    draft = window.draft
    if search.reading.kind == "forget":
        return WITHHELD
    if draft.wrapped or len(draft.question.content) > _LONGEST_QUESTION:
        return ""  # the answer may be in the document that came with the question
    found_nothing = search.doubtful or (search.declined and search.declined.kind == "nothing_found")
    is_unanswered = search.unanswered and not window.tools
    if not (has_notes or has_entries):
        return NOTHING_FOUND if found_nothing or is_unanswered else ""
    if found_nothing or is_unanswered:
        return DOUBTFUL if found_nothing else UNANSWERED
    nothing_relevant = not (has_entries or search.summary or search.overview) and not any(
        one.relevant for one in search.candidates
    )
    if search.reading.kind not in ("fact", "list") or window.tools or nothing_relevant:
        return REPLY if has_notes and draft.settings.recall_placement != "system" else ""
    is_a_total = any(one.rating and one.rating.ground == "same_sort" for one in search.candidates)
    return USE_ALL if is_a_total else ANSWER_FIRST
