"""Messages that a file lists newest first, as a database or an API often does."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from recallscope.formats.dates import Stamp, read_stamp
from recallscope.formats.drafts import Remark
from recallscope.formats.faults import ShapeError
from recallscope.formats.messages import Message
from recallscope.records.memory import instant

REORDERED = Remark("Messages that were listed newest first are put in the order of their times.")


def in_time_order(conversations: Sequence[list[Message]]) -> Iterator[list[Message]]:
    """Each conversation, oldest message first. One that is already in order is the same object."""
    directions = [_direction(listed) for listed in conversations]
    trend = sum(filter(None, directions))
    for listed, direction in zip(conversations, directions, strict=True):
        # Times that are all equal show nothing, so such a conversation follows the others.
        follows = direction == 0 and (trend < 0 or (trend == 0 and len(listed) == 2))
        yield _reversed(listed) if direction == -1 or follows else listed


def _reversed(listed: list[Message]) -> list[Message]:
    """The order that answers the most questions. Equal times leave the order open."""
    moments = [list(same) for _, same in groupby(listed, key=lambda message: message.time)]
    by_moment = [message for same in reversed(moments) for message in same]
    turned = max(listed[::-1], by_moment, listed, key=_count_answered)
    return listed if turned == listed else turned


def _count_answered(messages: Sequence[Message]) -> int:
    return sum(one.from_user and not other.from_user for one, other in pairwise(messages))


def _direction(messages: Sequence[Message]) -> int | None:
    """-1 if their times only ever fall, 0 if all are equal, 1 if any rises; None without times."""
    direction = 0
    try:
        for one, other in pairwise(read_stamp(message.time) for message in messages):
            if not (one and other and (steps := list(_steps(one, other)))):
                return None
            if max(steps) > 0:
                return 1
            if min(steps) < 0:
                direction = -1
    except ShapeError:  # it is reported when the pair is dated
        return None
    return direction


def _steps(one: Stamp, other: Stamp) -> Iterator[float]:
    """The seconds from one to the other, in each order of day and month that both allow."""
    for start, end in ((one.day_first, other.day_first), (one.month_first, other.month_first)):
        if start and end:
            yield instant(end) - instant(start)
