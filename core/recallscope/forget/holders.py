"""The one table of where people's and models' text is, in every kind of stored record.

The preview and the rewrite both read records through it. A test fails for any stored record, and
any field that can hold a string, that has no place here.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar, cast

from recallscope.context.memory_tools import NAMES as OUR_TOOLS
from recallscope.records.memory import Conversation, Pair, Summary, SummaryFailure
from recallscope.records.messages import (
    LeftOut,
    Message,
    PluginState,
    Prompt,
    ShortTerm,
    Spending,
    ToolCall,
    ToolUse,
)
from recallscope.records.profile import ProfileMark, SentEntry, Statement
from recallscope.records.proxy import ProxyState
from recallscope.records.readings import PairReading, Sentence
from recallscope.records.recall import (
    Candidate,
    Check,
    Declined,
    EntryRating,
    Fallback,
    Query,
    Rating,
    Reading,
    Search,
)
from recallscope.records.trace import Trace, TurnRecord
from recallscope.records.traits import Trait
from recallscope.settings import Settings
from recallscope.store.entries import (
    Drop,
    Embedding,
    Erasure,
    Header,
    Move,
    Pin,
    Put,
    SettingsChange,
)

T = TypeVar("T")


class Role(Enum):
    """How a field came by its text."""

    OWN = auto()  # somebody wrote it there
    QUOTED = auto()  # assembled from memories and Recallscope's own wording
    INCIDENTAL = auto()  # an error message, which only quotes the record's other fields


Edit = Callable[[Role, str], str]


@dataclass(frozen=True, kw_only=True)
class TextFields:
    """The fields of one kind of record, by what they hold."""

    own: str = ""
    quoted: str = ""
    incidental: str = ""
    schemas: str = ""  # of tools, in which only the descriptions and examples are text
    parts: str = ""  # records inside it
    sources: str = ""  # ids of the memories that its text derives from
    conversation: str = ""  # a conversation's id, which an import may have made of its title
    other: str = ""  # ids, names of models, choices and our own words; never searched


TEXT_FIELDS: dict[type, TextFields] = {
    Pair: TextFields(own="input reply", conversation="conversation", other="id model fingerprint"),
    Summary: TextFields(
        quoted="text model_title title",
        own="prompt persona",
        incidental="fallback",
        sources="sources",
        conversation="conversation",
        # What it copied from the summaries that it saw is found by its words.
        other="id model saw_summaries",
    ),
    Statement: TextFields(
        own="text quote wording about",
        sources="source",
        conversation="conversation",
        other="id overruled_by holds_beside attributes may_update replaces withheld_by worded_from",
    ),
    PairReading: TextFields(parts="sentences", other="id model verdict pushback"),
    Sentence: TextFields(other="kind barred"),
    ProfileMark: TextFields(),
    ProxyState: TextFields(other="id first_path owner"),
    SentEntry: TextFields(sources="source", other="id"),
    Conversation: TextFields(own="title", conversation="id", other="abandons"),
    Check: TextFields(own="question fact", sources="expected", other="id asked_in"),
    Trait: TextFields(own="name examples", other="id"),
    SummaryFailure: TextFields(incidental="reason", sources="sources", other="id model"),
    PluginState: TextFields(quoted="data", conversation="conversation", other="id"),
    TurnRecord: TextFields(
        own="persona",
        conversation="conversation",
        other="id recalled mentioned profile model preset voices",
    ),
    Trace: TextFields(
        own="input reply options",
        parts="settings search prompt fallbacks short_term tool_uses follow_ups",
        sources="id quoted",
        conversation="conversation",
        other="model embedder seconds replaces pruned",
    ),
    Search: TextFields(
        parts="queries candidates fallbacks declined reading entries",
        incidental="respelt",
        other="excluded drawn summary descended following overview path statistics rater",
    ),
    Query: TextFields(quoted="text"),
    Candidate: TextFields(parts="rating", other="id parts duplicate_of"),
    Rating: TextFields(other="ground updates"),
    EntryRating: TextFields(other="id ground inherited"),
    Reading: TextFields(other="kind needs"),
    Declined: TextFields(other="reason"),
    Fallback: TextFields(incidental="reason", other="stage"),
    Prompt: TextFields(
        parts="messages left_out spending profile",
        schemas="tools",
        sources="recalled mentioned history",
        other="tokens cut shortened masked profile_unsent",
    ),
    Message: TextFields(
        quoted="content", parts="tool_calls", other="tool_call_id tool_name source images"
    ),
    ToolCall: TextFields(quoted="arguments", other="name id"),
    ToolUse: TextFields(quoted="result", parts="call", sources="memories"),
    ShortTerm: TextFields(
        quoted="state wrapped", parts="history steps", schemas="tools", other="abandoned"
    ),
    LeftOut: TextFields(other="section reason id"),
    Spending: TextFields(other="costs"),
    Settings: TextFields(
        own="persona recall_instructions summary_prompt expansion_prompt plugin_options "
        "muted_phrases muted_personas",
        other="model plugin reranker answer_checker",
    ),
    SettingsChange: TextFields(parts="settings"),
    Put: TextFields(parts="item", other="embedder"),
    Embedding: TextFields(other="id embedder"),  # goes with its version of the pair
    Erasure: TextFields(other="ids text kept echoes"),  # goes when it is done
    Header: TextFields(other="id embedder"),
    Move: TextFields(other="ids"),
    Pin: TextFields(other="ids"),
    Drop: TextFields(other="kind id"),
}

_PROSE_KEYS = frozenset(("description", "enum", "default", "examples"))
_FIELD_NAME = re.compile(r"[a-z_]*")


def edited(record: T, edit: Edit) -> T:
    """The record with `edit` applied to each of its texts; the same object if none changed."""
    if isinstance(record, tuple):
        return _old_if_equal(record, tuple(edited(one, edit) for one in record))
    if record is None or isinstance(record, str):  # an id that stands for a pair's messages
        return record
    fields, changes = TEXT_FIELDS[type(record)], {}
    for names, walk, role in (
        (fields.own, _edit_data, Role.OWN),
        (fields.quoted, _edit_data, Role.QUOTED),
        (fields.incidental, _edit_data, Role.INCIDENTAL),
        (fields.schemas, _edit_schema, Role.QUOTED),
    ):
        for name in names.split():
            if (new := walk(old := getattr(record, name), partial(edit, role))) is not old:
                changes[name] = new
    for name in fields.parts.split():
        if (new := edited(old := getattr(record, name), edit)) is not old:
            changes[name] = new
    if not changes:
        return record
    if isinstance(record, Settings):
        return cast(T, record.changed(**changes))
    return cast(T, replace(cast(Any, record), **changes))


def texts(record: object, *roles: Role) -> list[str]:
    """The record's texts that have one of the roles."""
    found: list[str] = []

    def note(role: Role, text: str) -> str:
        if role in roles:
            found.append(text)
        return text

    edited(record, note)
    return found


def sources(record: object) -> Iterator[str]:
    """Ids of the memories that the record derives from."""
    if isinstance(record, tuple):
        for one in record:
            yield from sources(one)
    elif record is not None and not isinstance(record, str):
        fields = TEXT_FIELDS[type(record)]
        for name in fields.sources.split():
            value = getattr(record, name)
            yield from [value] if isinstance(value, str) else value
        for name in fields.parts.split():
            yield from sources(getattr(record, name))


def renamed(record: T, names: Mapping[str, str]) -> T:
    """The record under its conversation's new id, if that has one."""
    field = TEXT_FIELDS[type(record)].conversation
    if field and (old := getattr(record, field)) in names:
        return cast(T, replace(cast(Any, record), **{field: names[old]}))
    return record


def _edit_data(value: Any, edit: Callable[[str], str]) -> Any:
    """Edit JSON-like data. Numbers and keys count too, since they can be a PIN or a name."""
    if isinstance(value, Mapping):
        keys = (key if _FIELD_NAME.fullmatch(key) else edit(key) for key in value)
        new = dict(zip(keys, (_edit_data(one, edit) for one in value.values()), strict=True))
        return _old_if_equal(value, new)
    if isinstance(value, list | tuple):
        return _old_if_equal(value, type(value)(_edit_data(one, edit) for one in value))
    if isinstance(value, str) or type(value) is int:
        return value if (text := edit(str(value))) == str(value) else text
    return value


def _edit_schema(value: Any, edit: Callable[[str], str]) -> Any:
    if isinstance(value, Mapping) and value.get("name") not in OUR_TOOLS:
        new = {}
        for key, one in value.items():
            is_prose = key in _PROSE_KEYS and not isinstance(one, Mapping)
            new[key] = _edit_data(one, edit) if is_prose else _edit_schema(one, edit)
        return _old_if_equal(value, new)
    if isinstance(value, list | tuple):
        return _old_if_equal(value, type(value)(_edit_schema(one, edit) for one in value))
    return value


def _old_if_equal(old: T, new: Any) -> T:
    return old if new == old else cast(T, new)
