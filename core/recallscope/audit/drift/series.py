"""The texts of one level in order, and which of them a long history has read closely."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from statistics import fmean

import numpy as np

from recallscope.audit.drift.change import Ints, Limits
from recallscope.text.phrases import readable

REPLY_LIMITS = Limits(before=8, since=12, uses=5, span=24)
SUMMARY_LIMITS = Limits(before=2, since=3, uses=3, span=3)

_LEAST_CONVERSATIONS, _LONGEST_GROUP = 16, 6
_READ_CHARACTERS = 2_000_000
_READ_REPLIES = (500, 3000)  # the least and the most, whatever their length
_READ_SUMMARIES = (50, 500)


@dataclass(frozen=True, kw_only=True)
class Series:
    """Texts in order, each with the user's words and with all else that it may echo."""

    texts: Sequence[str]
    inputs: Sequence[str]
    sources: Callable[[int], Sequence[str]] | None = None  # only summaries have them
    conversations: Sequence[str] = ()  # of each reply

    @property
    def limits(self) -> Limits:
        return SUMMARY_LIMITS if self.sources else REPLY_LIMITS

    @cached_property
    def sample(self) -> Ints:
        """The texts that are searched: as many as can be read in a few seconds."""
        latest = range(len(self.texts))[-100:]
        read = self.sources or (lambda row: [self.texts[row]])
        size = fmean([sum(map(len, read(row))) for row in latest] or [0])
        bounds = _READ_SUMMARIES if self.sources else _READ_REPLIES
        return spread(len(self.texts), int(np.clip(_READ_CHARACTERS / (size + 1), *bounds)))

    @cached_property
    def groups(self) -> Ints | None:
        """For each sampled reply, the number of its group; None with too few conversations.

        Replies copy the earlier ones of their conversation, so they are not separate evidence.
        """
        own = [self.conversations[row] for row in self.sample] if self.conversations else []
        if len(set(own)) < _LEAST_CONVERSATIONS:
            return None
        starts = [at % _LONGEST_GROUP == 0 for _, run in groupby(own) for at, _ in enumerate(run)]
        return np.cumsum(starts, dtype=np.int64)

    @cached_property
    def prose(self) -> list[str]:
        """That of the sampled texts."""
        return [readable(self.texts[row]) for row in self.sample]


def spread(size: int, most: int) -> Ints:
    """At most `most` rows: the latest, and evenly spaced ones before.

    The spacing only ever doubles, so a growing history is read at the same places again.
    """
    rows = np.arange(size)
    older = size - most // 2
    if size <= most:
        return rows
    step = 1 << ((older - 1) // (most // 2)).bit_length()
    return np.compress((rows >= older) | (rows % step == 0), rows)
