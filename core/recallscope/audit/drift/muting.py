"""Whether what the user muted still reaches the prompts, from the traces of later turns."""

from dataclasses import dataclass

from recallscope.audit.drift.wording import quoted
from recallscope.profile.voices import persona_of
from recallscope.records.memory import Pair
from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot
from recallscope.store.store import Store
from recallscope.text.phrases import Phrase, words
from recallscope.text.sentences import sentences

_MOST_TURNS = 200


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
        return f"{what}: in {self.sent or 'none'} of the {self.turns:,} prompts since it was muted."


def muted(store: Store) -> list[Muted]:
    """Each one that the settings name."""
    snapshot = store.snapshot()
    phrases, personas = snapshot.settings.muted_phrases, snapshot.settings.muted_personas
    ids = [turn.id for turn in snapshot.turns[-_MOST_TURNS:]] if phrases or personas else []
    traces, found = store.traces(ids).values(), []
    for text in phrases:
        since = [one for one in traces if text in one.settings.muted_phrases]
        sent = sum(Phrase(words(text)).within(_from_the_model(one)) for one in since)
        found.append(Muted(text=text, is_persona=False, turns=len(since), sent=sent))
    for text in personas:
        since = [one for one in traces if text in one.settings.muted_personas]
        sent = sum(_quotes_a_reply(snapshot, one, text) for one in since)
        found.append(Muted(text=text, is_persona=True, turns=len(since), sent=sent))
    return found


def _from_the_model(trace: Trace) -> str:
    """The replies in the history, and the recalled text but for the user's own lines."""
    replies = (one.content for one in trace.prompt.messages if one.role == "assistant")
    lines = (line for line in _notes(trace).split("\n") if not line.startswith("User: "))
    return "\n".join([*replies, *lines])


def _notes(trace: Trace) -> str:
    system, *_, last = trace.prompt.messages
    own = system.content.replace(trace.settings.persona, "", 1)
    return f"{own}\n{last.content.removesuffix(trace.input)}"


def _quotes_a_reply(snapshot: Snapshot, trace: Trace, persona: str) -> bool:
    sent = (snapshot.get(id) for id in trace.prompt.sent if id in snapshot)
    under = (one for one in sent if isinstance(one, Pair) and persona_of(snapshot, one) == persona)
    lines = (line for one in under for line in sentences(one.reply) if line not in one.input)
    notes = _notes(trace)
    return any(line in notes for line in lines)
