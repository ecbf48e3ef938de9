"""From a conversation's messages to its pairs: what all chat formats have in common."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from recallscope.formats.columns import Layout, plain_name
from recallscope.formats.dates import Stamp, read_stamp
from recallscope.formats.drafts import PairDraft, Parsed, Remark, Skip, label, part, words
from recallscope.formats.faults import ShapeError, quoted
from recallscope.models.reasoning import CLOSE, OPEN, ReasoningFilter
from recallscope.records.memory import Pair

HIDDEN = Skip("message", "hidden, or a system instruction")
REASONING = Skip("message", "the model's reasoning")
TOOL = Skip("message", "a tool call or its output")
ATTACHMENT = Skip("message", "a picture or another attachment")
FAILURE = Skip("message", "an error that stands in place of a reply")
OTHER_BRANCH = "an alternative that is not on the active branch"
NO_TEXT = "it has no text that could be read"
UNKNOWN_ROLE = "is neither the user nor the assistant"
UNKNOWN_PART = "which is not read"
_NO_DATE = Remark("Some times cannot be read, so their pairs have no date.")

_USERS = {"user", "human", "prompter", "me", "you", "customer"}
_ASSISTANTS = {"assistant", "gpt", "chatgpt", "ai", "bot", "model", "claude", "bard", "bing"}
_TOOLS = {"tool", "function", "functioncall", "functionresponse", "observation", "ipython"}
_SYSTEM = {"system", "developer"}
_REPLY_COLUMN = Layout({"reply": ("response", "answer", "completion", "output")})
_TEXT_BLOCKS = {"", "text", "inputtext", "outputtext", "audiotranscription", "refusal"}
_TEXT_KEYS = ("text", "refusal", "value", "content")
_THOUGHT = re.compile(r"\s*<(thinking|thought|reasoning)>.*?(</\1>|\Z)\s*", re.DOTALL)
_TOOL_CALL = re.compile(r"^<(tool_call|tool_response)>.*?(</\1>|\Z)", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Message:
    """What one side said. One without text still ends the other side's turn."""

    from_user: bool
    text: str
    time: object = None
    model: object = None
    is_counted: bool = False  # a `Skip` already explains why it has no text


Said = Message | Skip


def is_speaker(role: object) -> bool:
    """Whether a role is the user's or the assistant's."""
    return plain_name(label(role)) in _USERS | _ASSISTANTS


def is_system_or_tool(role: object) -> bool:
    """Whether a role is the system's or a tool's."""
    return plain_name(label(role)) in _SYSTEM | _TOOLS


def by_role(
    role: object,
    content: object,
    time: object,
    model: object = None,
    *,
    is_counted: bool = False,
    clean_reply: Callable[[str], str] | None = None,
) -> Iterator[Said]:
    """A `Message`, or a `Skip` for any other role. `clean_reply` strips an app's own markup."""
    name = plain_name(label(role))
    if name in _USERS or name in _ASSISTANTS:
        text, skips = block_text(content)
        yield from skips
        if clean_reply and name in _ASSISTANTS:
            text = clean_reply(text)
        yield Message(name in _USERS, text, time, model, is_counted or bool(skips))
    elif name in _TOOLS:
        yield TOOL
    elif name in _SYSTEM:
        yield HIDDEN
    else:
        yield Skip("message", f"its role, {quoted(label(role))}, {UNKNOWN_ROLE}")


def reply_beside(record: Mapping[str, Any], listed: Sequence[Said]) -> Iterator[Said]:
    """The last reply, which a log of requests or a training set keeps beside the messages."""
    reply = _REPLY_COLUMN.pick(record).get("reply")
    last = next((one for one in reversed(listed) if isinstance(one, Message)), None)
    if not isinstance(reply, str) or not reply.strip():
        return
    if last is None or last.from_user:
        yield from by_role("assistant", reply, None, record.get("model"))
    elif last.text.split() != reply.split():
        yield Skip("message", OTHER_BRANCH)


def block_text(content: object) -> tuple[str, list[Skip]]:
    """The text of content that is a string or a list of typed blocks, and the blocks left out."""
    texts, skips = [], []
    for block in content if isinstance(content, list) else [content]:
        if not isinstance(block, dict):
            texts.append(words(block, "a message"))
            continue
        kind = plain_name(label(block.get("type") or block.get("content_type")))
        key = next((key for key in _TEXT_KEYS if block.get(key) is not None), None)
        if block.get("thought") is True or re.search("think|reason", kind):
            skips.append(REASONING)
        elif kind in _TEXT_BLOCKS and key:
            text = block[key]
            is_wrapped = isinstance(text, dict) and "value" in text
            texts.append(words(text["value"] if is_wrapped else text, "a message"))
        elif kind != "tokenbudget" and block:
            skips.append(_skip_for_block(kind or plain_name(" ".join(map(str, block))), block))
    return "\n\n".join(text for text in texts if text.strip()), skips


def _skip_for_block(kind: str, block: Mapping[str, Any]) -> Skip:
    if re.search("tool|function|call|executablecode|codeexecution", kind):
        return TOOL
    if kind == "error":
        return FAILURE
    if re.search("image|picture|audio|video|file|document|attach|asset|inlinedata", kind):
        return ATTACHMENT
    return unknown_part(label(block.get("type") or block.get("content_type")) or next(iter(block)))


def unknown_part(kind: str) -> Skip:
    """The skip for a part of a message whose type the reader does not know."""
    return Skip("message", f"a part of the kind {quoted(kind)}, {UNKNOWN_PART}")


def without_reasoning(reply: str, asked: str) -> str:
    """A reply without the reasoning at its start. Tags that the reply only talks about stay."""
    if (thought := _THOUGHT.match(reply)) and f"{thought[1]}>" not in asked:
        reply = reply[thought.end() :]
    if OPEN not in reply and CLOSE not in reply:
        return reply
    spoken = ReasoningFilter(asked).strip(reply)
    return reply if spoken == reply.strip() else spoken


def active_branch(parents: Mapping[str, str], leaf: str) -> list[str]:
    """The ids from the root down to `leaf`; to the last message without a child if it is absent."""
    if leaf not in parents:
        with_child = set(parents.values())
        leaves = (key for key in reversed(list(parents)) if key not in with_child)
        leaf = next(leaves, next(iter(parents), ""))
    branch: dict[str, None] = {}
    while leaf in parents:
        if leaf in branch:
            raise ShapeError(f"the message {quoted(leaf)} is its own ancestor")
        branch[leaf] = None
        leaf = parents[leaf]
    return list(reversed(branch))


def linked_branch(
    listed: list[dict[str, Any]], id_key: str, parent_key: str, leaf: str
) -> list[dict[str, Any]]:
    """The active branch of a list of messages. One with no parent follows the one before it."""
    if not any(message.get(parent_key) for message in listed):
        return listed
    by_id = {label(one.get(id_key)) or f"#{index}": one for index, one in enumerate(listed)}
    parents = {
        key: label(message.get(parent_key, before))
        for before, (key, message) in zip(["", *by_id], by_id.items(), strict=False)
    }
    return [by_id[key] for key in active_branch(parents, leaf)]


def mapping_branch(chat: Mapping[str, Any]) -> tuple[list[dict[str, Any]], Skip]:
    """The active branch of a ChatGPT-style `mapping`, and a skip for the other messages."""
    by_id = nodes(part(chat, "mapping", dict))
    parents = {key: label(node.get("parent")) for key, node in by_id.items()}
    keys = active_branch(parents, label(chat.get("current_node")))
    branch = [part(by_id.pop(key), "message", dict) for key in keys]
    others = sum(bool(node.get("message")) for node in by_id.values())
    return list(filter(None, branch)), Skip("message", OTHER_BRANCH, others)


def first_has_key(listed: object, key: str) -> bool:
    """Whether `listed` is a list whose first item is an object with that key."""
    first = listed[0] if isinstance(listed, list) and listed else None
    return isinstance(first, dict) and key in first


def newest_branch(parents: Mapping[str, str]) -> list[str]:
    """Where an export does not say which branch was shown: at each fork, the last one listed."""
    children = {parent if parent in parents else None: key for key, parent in parents.items()}
    branch, key = [], children.get(None)
    while key is not None:
        branch.append(key)
        key = children.get(key)
    return branch


def nodes(record: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """A mapping of ids to messages, checked."""
    if not all(node is None or isinstance(node, dict) for node in record.values()):
        raise ShapeError("each message must be an object")
    return {key: node for key, node in record.items() if node is not None}


def gather(said: Iterable[Said], into: list[Message]) -> Iterator[Skip]:
    """Append messages to `into`, and yield skips at once so that they get this line's number."""
    for each in said:
        if isinstance(each, Skip):
            yield each
        else:
            into.append(each)


def pair_up(
    said: Iterable[Said], *, conversation: object = None, title: object = None
) -> Iterator[Parsed]:
    """The pairs of one conversation. Messages in a row from one side are joined."""
    thread, name, heading = object(), label(conversation), label(title)
    turns: list[list[Message]] = []
    for message in said:
        if isinstance(message, Skip):
            yield message
        elif not turns or (message.from_user and not turns[-1][-1].from_user):
            turns.append([message])
        else:
            turns[-1].append(message)
    found = False
    for turn in turns:
        pair, skips = _pair(turn, name)
        yield from skips
        yield Skip("message", NO_TEXT, sum(not (m.text.strip() or m.is_counted) for m in turn))
        if not pair.text:
            continue
        found = True
        try:
            stamp = _first_stamp(turn)
        except ShapeError:  # not an error, since the user cannot correct an app's export
            stamp = None
            yield _NO_DATE
        yield PairDraft(pair=pair, stamp=stamp, title=heading, thread=thread)
    if not found:
        yield Skip("conversation", "it has no message with text")


def _pair(turn: list[Message], conversation: str) -> tuple[Pair, list[Skip]]:
    asked = _join([message.text for message in turn if message.from_user])
    replies, skips, model = [], [], ""
    for message in turn:
        if message.from_user:
            continue
        spoken = without_reasoning(message.text, asked)
        # Beside a code block, the tags are more likely an example than a call.
        reply, calls = (spoken, 0) if "```" in spoken else _TOOL_CALL.subn("", spoken)
        if spoken != message.text:
            skips.append(REASONING)
        skips += [TOOL] * calls
        replies.append(reply)
        model = label(message.model) or model
    pair = Pair(id="", conversation=conversation, input=asked, reply=_join(replies), model=model)
    return pair, skips


def _join(texts: list[str]) -> str:
    return words("\n\n".join(text.strip() for text in texts if text.strip()), "a message")


def _first_stamp(turn: list[Message]) -> Stamp | None:
    stamps = (read_stamp(message.time, universal=True) for message in turn)
    return next(filter(None, stamps), None)
