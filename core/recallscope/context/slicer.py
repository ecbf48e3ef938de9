"""Cuts a chat history without parting a tool call from its results.

A history is a sequence of `Message`s, or of mappings in OpenAI's shape (calls have ids) or
Ollama's (they have none). Every function returns the very objects that it was given.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeVar

M = TypeVar("M")


def kind(message: object) -> Literal["call", "result", "alone"]:
    """Whether a message calls tools, is a tool's result, or stands alone."""
    if _field(message, "role") in ("tool", "function"):
        return "result"
    return "call" if _calls(message) else "alone"


def blocks(history: Sequence[M]) -> list[list[M]]:
    """Each block is a single message or a complete tool round trip.

    A call that lacks a result, and a result that lacks its call, are in no block.
    """
    found: list[list[M]] = []
    trip: list[M] = []
    waiting: list[Any] = []
    for message in history:
        match kind(message):
            case "alone":
                found.append([message])
                waiting = []
            case "call":
                trip, waiting = [message], _calls(message)
            case "result" if (index := _answered(waiting, message)) is not None:
                trip.append(message)
                del waiting[index]
                if not waiting:
                    found.append(trip)
    return found


def calls_with_results(block: Sequence[M]) -> list[tuple[Any, M]]:
    """Each tool call of one block with the message that answers it, in the results' order."""
    waiting = _calls(block[0])
    return [(waiting.pop(_answered(waiting, result) or 0), result) for result in block[1:]]


def turns(history: Sequence[M]) -> list[list[M]]:
    """The blocks, joined so that each group runs from a user's message to the next."""
    found: list[list[M]] = []
    for block in blocks(history):
        if not found or _field(block[0], "role") == "user":
            found.append([])
        found[-1] += block
    return found


def is_whole(history: Sequence[object]) -> bool:
    """Whether every call has its results, and every result its call."""
    return sum(map(len, blocks(history))) == len(history)


def last_blocks(history: Sequence[M], n: int) -> list[M]:
    """The last `n` blocks. The user's latest message is kept even if it lies before them."""
    found = blocks(history)
    return _tail(found, max(len(found) - max(n, 0), 0))


def first_summary_tail(history: Sequence[M], summary: M, n: int) -> list[M]:
    """The first block, `summary` in place of the middle, then what `last_blocks` keeps.

    If there is no middle to replace, there is no summary either.
    """
    found = blocks(history)
    start = len(found) - max(n, 0)
    if start <= 1:
        return _tail(found, 0)
    return [*found[0], summary, *_tail(found[1:], start - 1)]


def _tail(found: list[list[M]], start: int) -> list[M]:
    asked = [at for at, block in enumerate(found) if _field(block[0], "role") == "user"]
    question = found[asked[-1]] if asked and asked[-1] < start else []
    return [*question, *(message for block in found[start:] for message in block)]


def _answered(waiting: Sequence[object], result: object) -> int | None:
    """Which of the waiting calls a result answers: by id, else by name, else in order."""
    result_id = _field(result, "tool_call_id")
    name = _field(result, "tool_name") or _field(result, "name")
    ids = [_field(call, "id") for call in waiting]
    if result_id and result_id in ids:
        return ids.index(result_id)
    possible = [at for at, call_id in enumerate(ids) if not (call_id and result_id)]
    named = [at for at in possible if name and name == _name(waiting[at])]
    return next(iter(named or possible), None)


def _calls(message: object) -> list[Any]:
    single = _field(message, "function_call")
    return list(_field(message, "tool_calls") or ([single] if single else []))


def _name(call: object) -> Any:
    return _field(_field(call, "function") or call, "name")


def _field(value: object, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
