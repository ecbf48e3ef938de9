"""Chat turns, conversations and the short-term plugin."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from recallscope.api.base import Base
from recallscope.chat.conversations import current_conversation, find_conversation
from recallscope.chat.question import Question
from recallscope.chat.stopwatch import Stopwatch
from recallscope.chat.stream import Stream
from recallscope.context.history import recent_pairs
from recallscope.context.plugin import make_plugin
from recallscope.context.tools import Tool
from recallscope.context.view import ContextView, context_view
from recallscope.errors import InputError, NotFoundError
from recallscope.recall.queries import check_request
from recallscope.records.memory import Conversation, Pair, State, new_id
from recallscope.records.trace import Turn
from recallscope.settings import Settings
from recallscope.store.entries import SettingsChange
from recallscope.text.clean import clean_text
from recallscope.text.secrets import mask_secrets
from recallscope.turn import take_turn

_MAX_NAME_CHARACTERS = 500


class ChatMethods(Base):
    """Chat turns, conversations and the short-term plugin."""

    def chat(
        self,
        text: str,
        *,
        conversation: str | None = None,
        tools: Sequence[Callable[..., Any]] = (),
        seed: int | None = None,
        replace_last: bool = False,
        replaces: str = "",
        **changes: Any,
    ) -> Turn:
        """Recall, reply and remember: one turn, with its `.reply` and `.trace`.

        `conversation` is an id, which is new or known; by default the current one goes on.
        `tools` are typed functions that the model may call. `seed` fixes recall's draw.
        `replace_last` edits the conversation's last turn. `replaces` names a turn by id instead;
        if that was replaced already, its replacement is. `changes` of settings last one turn.
        """
        return self.stream(
            text,
            conversation=conversation,
            tools=tools,
            seed=seed,
            replace_last=replace_last,
            replaces=replaces,
            **changes,
        ).turn

    def stream(
        self,
        text: str,
        *,
        conversation: str | None = None,
        tools: Sequence[Callable[..., Any]] = (),
        seed: int | None = None,
        replace_last: bool = False,
        replaces: str = "",
        cancelled: Callable[[], bool] | None = None,
        **changes: Any,
    ) -> Stream:
        """As `chat`, but iterate the result for the text as it comes; then read its `.turn`.

        Once `cancelled()` is true, the model is stopped and `CancelledError` is raised.
        """
        if replaces and replace_last:
            raise InputError("Give either replace_last or replaces, not both.")
        if replaces:
            conversation, replaces = self._turn_in_place_of(replaces, conversation)
        question = self._question(text, conversation, seed, changes)
        question = replace(
            question,
            tools=tuple(Tool.of(function) for function in tools),
            replaces=self._last_turn(question.conversation)[0] if replace_last else replaces,
            cancelled=cancelled,
        )
        watch = Stopwatch()
        return Stream(take_turn(self._runtime, question, watch), watch)

    def regenerate(
        self,
        *,
        conversation: str | None = None,
        tools: Sequence[Callable[..., Any]] = (),
        seed: int | None = None,
        **changes: Any,
    ) -> Turn:
        """Answer the conversation's last message again. The new turn replaces the old one."""
        conversation = self._conversation_id(conversation)
        last, text = self._last_turn(conversation)
        return self.chat(text, tools=tools, seed=seed, replaces=last, **changes)

    @property
    def conversation(self) -> Conversation | None:
        """The conversation that `chat` continues by default; None if it would start one."""
        return current_conversation(self._runtime.store.snapshot())

    def start_conversation(self, title: str = "") -> Conversation:
        """Leave the current conversation for a new one. Its first message can give the title."""
        started = Conversation(id=new_id(), title=mask_secrets(_name(title, "title")))
        with self._runtime.store.transaction() as transaction:
            snapshot = transaction.snapshot
            if current := current_conversation(snapshot):
                if not (current.title or recent_pairs(snapshot, current.id, 1)):
                    started = replace(started, id=current.id)
                else:
                    transaction.add(replace(current, left=True))
            transaction.add(started)
        return started

    def leave_conversation(self, conversation: str) -> None:
        """Close a conversation, so that its last few pairs are summarised. A turn reopens it."""
        self._change_conversation(conversation, left=True)

    def rename_conversation(self, conversation: str, title: str) -> None:
        """Give a conversation another title."""
        if not title.strip():
            raise InputError("The title is empty.")
        self._change_conversation(conversation, title=mask_secrets(_name(title, "title")))

    def context(
        self, turn: str | None = None, *, plugin: str | None = None, **options: Any
    ) -> ContextView:
        """A turn's history before and after its short-term plugin; the latest turn by default.

        With another `plugin` or other `options`, what that would have sent. No model is called.
        """
        store = self._runtime.store
        if turn is None:
            if not (turns := store.snapshot().turns):
                raise NotFoundError("This store has no chat turn yet, so it has no context.")
            turn = turns[-1].id
        trace = store.trace(turn)
        snapshot = store.snapshot(trace.search.position)
        return context_view(trace, snapshot, plugin=plugin, options=options)

    def use_plugin(self, name: str, /, **options: Any) -> Settings:
        """Save the choice of short-term plugin, and any changes of its options."""
        with self._runtime.store.transaction() as transaction:
            old = transaction.snapshot.settings
            plugin = make_plugin(name, {**old.plugin_options.get(name, {}), **options})
            saved = {name: plugin.model_dump(mode="json", exclude_unset=True)}
            merged = {key: value for key, value in (old.plugin_options | saved).items() if value}
            settings = old.changed(plugin=name, plugin_options=merged)
            if settings != old:
                transaction.add(SettingsChange(settings, self._runtime.clock()))
        return settings

    def _question(
        self, text: str, conversation: str | None, seed: int | None, changes: dict[str, Any]
    ) -> Question:
        if not isinstance(text, str):
            raise InputError(f"A message must be text, not {type(text).__name__}.")
        snapshot = self._runtime.store.snapshot()
        question = Question(
            text=clean_text(text),
            conversation=self._conversation_id(conversation),
            settings=snapshot.settings.changed(**changes),
            position=snapshot.position,
        )
        if seed is None:
            return question
        check_request(text, seed)
        return replace(question, seed=seed)

    def _conversation_id(self, conversation: str | None) -> str:
        if conversation is None:
            return current.id if (current := self.conversation) else new_id()
        if not (isinstance(conversation, str) and conversation.strip()):
            raise InputError(f"A conversation is named by its id, not by {conversation!r:.60}.")
        _name(conversation, "conversation's id")
        return clean_text(conversation)

    def _last_turn(self, conversation: str) -> tuple[str, str]:
        last = recent_pairs(self._runtime.store.snapshot(), conversation, 1)
        if not last:
            raise InputError("The conversation has no turn to replace.")
        return last[0].id, last[0].input

    def _turn_in_place_of(self, turn: str, conversation: str | None) -> tuple[str, str]:
        """The conversation and id of the turn that now stands where `turn` stood."""
        store = self._runtime.store
        snapshot = store.snapshot()
        pair = snapshot.get(turn) if isinstance(turn, str) and turn in snapshot else None
        if not isinstance(pair, Pair):
            raise NotFoundError(f"No turn has the id {turn!r:.60}.")
        if conversation not in (None, pair.conversation):
            raise InputError(f"That turn is not in the conversation {conversation!r:.60}.")
        if snapshot.state(turn) == State.REPLACED:
            own = [one.id for one in snapshot.every_turn if one.conversation == pair.conversation]
            later = store.traces(own[own.index(turn) + 1 :] if turn in own else own)
            for id in own:
                turn = id if id in later and later[id].replaces == turn else turn
        return pair.conversation, turn

    def _change_conversation(self, id: str, **changes: Any) -> None:
        with self._runtime.store.transaction() as transaction:
            old = find_conversation(transaction.snapshot, id)
            if (new := replace(old, **changes)) != old:
                transaction.add(new)


def _name(text: str, what: str) -> str:
    if len(text) > _MAX_NAME_CHARACTERS:
        raise InputError(f"A {what} may have {_MAX_NAME_CHARACTERS} characters, not {len(text):,}.")
    return clean_text(text.strip())
