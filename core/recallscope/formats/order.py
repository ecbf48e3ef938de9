"""Messages that a file lists newest first, as a database or an API often does."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from recallscope.formats.dates import Stamp, read_stamp
from recallscope.formats.drafts import Remark
from recallscope.formats.faults import ShapeError
from recallscope.formats.messages import Message
from recallscope.records.memory import instant

TURNED_ROUND = Remark("Messages that were listed newest first are put in the order of their times.")


def as_spoken(listed: list[Message]) -> list[Message]:
    """The messages oldest first; `listed` itself, unless their times only ever fall."""
    if not _falls(listed):
        return listed
    # A question and its reply may share a time, and then may stand either way round.
    moments = [list(same) for _, same in groupby(listed, key=lambda message: message.time)]
    by_moment = [message for same in reversed(moments) for message in same]
    return max(listed[::-1], by_moment, listed, key=_answered)


def _answered(messages: Sequence[Message]) -> int:
    return sum(one.from_user and not other.from_user for one, other in pairwise(messages))


def _falls(messages: Sequence[Message]) -> bool:
    fell = False
    try:
        for one, other in pairwise(read_stamp(message.time) for message in messages):
            steps = list(_steps(one, other)) if one and other else []
            if not steps or max(steps) > 0:
                return False
            fell = fell or min(steps) < 0
    except ShapeError:  # it is reported when the pair is dated
        return False
    return fell


def _steps(one: Stamp, other: Stamp) -> Iterator[float]:
    """The seconds from one to the other, in each order of day and month that both allow."""
    for start, end in ((one.day_first, other.day_first), (one.month_first, other.month_first)):
        if start and end:
            yield instant(end) - instant(start)
