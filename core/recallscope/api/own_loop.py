"""Memory for a program that calls its own model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from recallscope.api.chat import ChatMethods
from recallscope.chat.client_history import with_history
from recallscope.chat.generate import with_images
from recallscope.chat.incoming import read_history
from recallscope.chat.question import ClientTurn
from recallscope.chat.recognise import Placement, recognise
from recallscope.chat.record import record_lookup
from recallscope.chat.stopwatch import Stopwatch
from recallscope.errors import InputError, NotFoundError
from recallscope.models.reasoning import ReasoningFilter
from recallscope.models.wire import openai_message
from recallscope.records.memory import MAX_MESSAGE_CHARACTERS, State
from recallscope.records.messages import Message
from recallscope.records.trace import Trace, Turn
from recallscope.text.clean import clean_text
from recallscope.turn import PendingTurn, answered, begin, finish

OWN_MODEL = "your own model"


@dataclass(frozen=True, kw_only=True)
class TurnDraft:
    """A turn that waits for its reply. `id` will be that of its pair and its trace."""

    id: str
    conversation: str
    messages: list[dict[str, Any]]  # the whole prompt, in OpenAI's shape
    memory_text: str  # all that memory adds to it: the profile, the notes and their instructions
    _turn: PendingTurn = field(repr=False)
    _watch: Stopwatch = field(repr=False)


class OwnLoopMethods(ChatMethods):
    """Memory for a program that calls its own model."""

    def prepare(
        self,
        text: str,
        *,
        conversation: str | None = None,
        history: Sequence[Mapping[str, Any] | Message] | None = None,
        system: str | None = None,
        seed: int | None = None,
        **changes: Any,
    ) -> TurnDraft:
        """Recall for `text` and build the prompt, for your own model. Nothing is written.

        `history` is your earlier messages, in OpenAI's shape, in place of the stored ones. Unless
        a `conversation` is named, it is recognised by them. `system` stands in for the persona.
        """
        runtime, earlier = self._runtime, read_history(history or ())
        systems = [system or "", *(one.content for one in earlier if one.role == "system")]
        if system is not None or any(systems):
            changes["persona"] = "\n\n".join(dict.fromkeys(filter(None, systems)))
        snapshot = runtime.store.snapshot()
        question = self._question(text, conversation, seed, changes)
        if history is not None:
            spoken = [message for message in earlier if message.role != "system"]
            if spoken and (spoken[-1].role, spoken[-1].content) == ("user", question.text):
                spoken.pop()  # callers often append the message first
            placed = Placement(question.conversation)
            if conversation is None:
                client, now = question.settings.persona, runtime.clock()
                placed = recognise(
                    snapshot, spoken, question.text, client=client, model="", now=now
                )
            question = replace(question, client=ClientTurn(is_recognised=conversation is None))
            question = with_history(
                snapshot, question, placed, spoken, [Message("user", question.text)]
            )
        question, watch = replace(question, runs_tools=False), Stopwatch()
        turn = begin(runtime, runtime.chat_model(question.settings), question, watch)
        messages = with_images(turn.built.prompt.messages, question.client.images)
        return TurnDraft(
            id=question.id,
            conversation=question.conversation,
            messages=[openai_message(message) for message in messages],
            memory_text=turn.built.memory_text,
            _turn=turn,
            _watch=watch,
        )

    def record(self, draft: TurnDraft, reply: str, *, model: str = OWN_MODEL) -> Turn:
        """Remember a draft with its reply, as `chat` would. A second call returns the same turn."""
        self._check_draft(draft)
        if trace := self._recorded(draft):
            if not trace.reply:
                raise InputError("That draft was recorded as a look-up; prepare it again.")
            return Turn(reply=trace.reply, trace=trace)
        if not isinstance(reply, str):
            raise InputError(f"A reply must be text, not {type(reply).__name__}.")
        if len(reply) > MAX_MESSAGE_CHARACTERS:
            raise InputError(f"A reply may have {MAX_MESSAGE_CHARACTERS:,} characters at most.")
        if not (reply := ReasoningFilter(draft._turn.prepared.question.text).strip(reply)):
            raise InputError("The reply is empty.")
        exchange = answered(draft._turn, reply, clean_text(model))
        return finish(self._runtime, draft._turn, exchange, draft._watch)

    def record_lookup(self, draft: TurnDraft, *, model: str = OWN_MODEL) -> Trace:
        """Keep the trace and the counts of a draft that gets no reply. No memory is made of it."""
        self._check_draft(draft)
        if trace := self._recorded(draft):
            return trace
        turn, exchange = draft._turn, answered(draft._turn, "", clean_text(model))
        return record_lookup(self._runtime, turn.prepared, turn.search, exchange, draft._watch)

    def _recorded(self, draft: TurnDraft) -> Trace | None:
        snapshot = self._runtime.store.snapshot()
        if draft.id not in snapshot:
            return None
        if snapshot.state(draft.id) == State.FORGOTTEN:
            raise NotFoundError("That draft was recorded already, and has since been forgotten.")
        return self._runtime.store.trace(draft.id)

    def _check_draft(self, draft: TurnDraft) -> None:
        if not isinstance(draft, TurnDraft):
            raise InputError(f"Give the result of `prepare`, not a {type(draft).__name__}.")
        prepared_on = draft._turn.prepared.draft.snapshot.header.id
        if prepared_on != self._runtime.store.snapshot().header.id:
            raise InputError("That draft was prepared on another store.")
