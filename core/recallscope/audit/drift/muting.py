"""Whether what the user muted still reaches the prompts, from the traces of later turns."""

import re
from dataclasses import dataclass

from recallscope.audit.drift.wording import quoted
from recallscope.profile.voices import persona_of
from recallscope.records.memory import Pair
from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope.text.phrases import Phrase, words
from recallscope.text.plural import counted
from recallscope.text.sentences import sentences

_MOST_TURNS = 200
# A user's words may run over several lines, up to the reply or the next memory's dated heading.
_USER_NOTE = re.compile(r"^User: (?s:.*?)(?=^Assistant: |^\[.*\]$|\Z)", re.MULTILINE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Muted:
    """A muted phrase or persona. Of the `turns` since it was muted, memory sent it in `sent`."""

    text: str
    is_persona: bool
    turns: int
    sent: int

    @property
    def sentence(self) -> str:
        """The check, in words."""
        what = f"Replies under {quoted(self.text)}" if self.is_persona else quoted(self.text)
        if not self.turns:
            return f"{what}: muted, and no turn has been taken since."
        return f"{what}: sent in {self.sent:,} of {counted(self.turns, 'prompt')} since muting."


def muted(store: Store) -> list[Muted]:
    """Each one that the settings name."""
    snapshot = store.snapshot()
    phrases, personas = snapshot.settings.muted_phrases, snapshot.settings.muted_personas
    ids = [turn.id for turn in snapshot.turns[-_MOST_TURNS:]] if phrases or personas else []
    traces, found = store.traces(ids).values(), []
    for text in phrases:
        since = [one for one in traces if text in one.settings.muted_phrases]
        sent = sum(_sends_phrase(one, text) for one in since)
        found.append(Muted(text=text, is_persona=False, turns=len(since), sent=sent))
    for text in personas:
        since = [one for one in traces if text in one.settings.muted_personas]
        sent = sum(_sends_reply(snapshot, one, text) for one in since)
        found.append(Muted(text=text, is_persona=True, turns=len(since), sent=sent))
    return found


def _sends_phrase(trace: Trace, phrase: str) -> bool:
    replies = [one.content for one in trace.prompt.messages if one.role == "assistant"]
    return any(map(Phrase(words(phrase)).within, [*replies, _recalled_from_model(trace)]))


def _sends_reply(snapshot: Snapshot, trace: Trace, persona: str) -> bool:
    sent = (snapshot.get(id) for id in trace.prompt.sent if id in snapshot)
    under = (one for one in sent if isinstance(one, Pair) and persona_of(snapshot, one) == persona)
    recalled = _recalled_from_model(trace)
    return any(line in recalled for one in under for line in sentences(one.reply))


def _recalled_from_model(trace: Trace) -> str:
    """What memory added to a prompt, without the user's own words."""
    *earlier, last = trace.prompt.messages
    system = "\n".join(one.content for one in earlier if one.role == "system")
    added = (system.replace(trace.settings.persona, "", 1), last.content.removesuffix(trace.input))
    return "\n".join(_USER_NOTE.sub("", text) for text in added)
