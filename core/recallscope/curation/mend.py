"""Changes to one memory, by which a missed recall is mended without touching the settings."""

from dataclasses import dataclass
from typing import Literal

from recallscope.curation.correct import add_fact
from recallscope.curation.prune import restore
from recallscope.profile.decisions import add_entry, settle, update_entry
from recallscope.profile.entries import profile_of
from recallscope.runtime import Runtime

Action = Literal["add_entry", "link", "pin", "restore", "add_fact"]
# For each action: the fault that it mends, the offer, and the report of it.
_WORDS: dict[Action, tuple[str, str, str]] = {
    "add_entry": (
        "It made no entry in the profile, so only recall could bring it in.",
        "Add “{text}” to the profile, and pin it if that is not enough.",
        "It was added to the profile.",
    ),
    "link": (
        "It was not linked to the statement that it updates, “{old}”, which was sent without it.",
        "Link the update, so that “{text}” takes the place of “{old}”.",
        "It now supersedes the older statement.",
    ),
    "pin": (
        "",
        "Pin “{text}”, so that it is sent with every request.",
        "Its entry was pinned.",
    ),
    "restore": ("", "Restore it from the trash.", "It was restored."),
    "add_fact": (
        "",
        "Save “{text}” as a fact, and pin it if that is not enough.",
        "It was saved as a fact.",
    ),
}


@dataclass(frozen=True, slots=True, kw_only=True)
class Mend:
    """An `action` on the words `text` of a `pair`. To `link`, they replace the `old` words."""

    action: Action
    pair: str = ""
    text: str = ""
    old_pair: str = ""
    old: str = ""

    @property
    def cause(self) -> str:
        """What is wrong with the memory, if the verdict does not say so already."""
        return _WORDS[self.action][0].format(old=self.old)

    @property
    def sentence(self) -> str:
        """The offer, in words."""
        return _WORDS[self.action][1].format(text=self.text, old=self.old)

    @property
    def done(self) -> str:
        """The report, once it has been carried out."""
        return _WORDS[self.action][2]


def apply_mend(runtime: Runtime, mend: Mend) -> str:
    """Carry it out, and return the id of the entry, or of the restored pair."""
    if mend.action == "restore":
        restore(runtime, (mend.pair,))
        return mend.pair
    if mend.action == "add_fact":
        fact = add_fact(runtime, mend.text, pinned=False, agent="", time=None)
        return _entry(runtime, fact.id, fact.input)
    entry = _entry(runtime, mend.pair, mend.text)
    if mend.action == "pin":
        update_entry(runtime, entry, "pinned", None)
    elif mend.action == "link":
        settle(runtime, entry, _entry(runtime, mend.old_pair, mend.old), both=False)
    return entry


def _entry(runtime: Runtime, pair: str, quote: str) -> str:
    """The id of the entry that quotes these words, which is made if there is none."""
    own = profile_of(runtime.store.snapshot()).by_source.get(pair, ())
    known = next((one.id for one in own if one.quote == quote), None)
    return known or add_entry(runtime, pair, quote, "fact")
