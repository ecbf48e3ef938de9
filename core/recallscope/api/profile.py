"""The profile: what memory knows about the user, and how it read each message."""

from recallscope.api.base import Base
from recallscope.errors import InputError
from recallscope.profile import close_reading
from recallscope.profile.close_reading import ReadingEstimate
from recallscope.profile.decisions import Decision, add_entry, release, settle, update_entry
from recallscope.profile.entries import ProfileEntry, entries_of
from recallscope.records.profile import EntryKind
from recallscope.records.progress import OnProgress, ignore_progress
from recallscope.records.readings import PairReading


class ProfileMethods(Base):
    """The profile: what memory knows about the user, and how it read each message."""

    def profile(self, *, rejected: bool = False, expired: bool = False) -> list[ProfileEntry]:
        """The facts, preferences, rules and plans that the user has stated, oldest first.

        Superseded entries are among them; `rejected` and `expired` ones only on request.
        `add_fact` adds one.
        """
        entries = entries_of(self._runtime.store.snapshot(), self._runtime.clock())
        is_listed = {"rejected": rejected, "expired": expired}
        return [entry for entry in entries if is_listed.get(entry.state, True)]

    def update_entry(
        self, id: str, *, state: Decision | None = None, text: str | None = None
    ) -> ProfileEntry:
        """Confirm, pin or reject an entry, or reword it. Its quotation stays as it was said."""
        update_entry(self._runtime, id, state, text)
        return self._entry(id)

    def add_entry(self, pair: str, quote: str, *, kind: EntryKind = "fact") -> ProfileEntry:
        """Make a confirmed entry of words in a pair's input that the readings passed over."""
        return self._entry(add_entry(self._runtime, pair, quote, kind))

    def settle_conflict(self, holds: str, other: str, *, both: bool = False) -> None:
        """Let the entry that `holds` supersede the `other`; or say that `both` hold."""
        settle(self._runtime, holds, other, both=both)

    def undo_withholding(self, pair: str) -> int:
        """Undo the "forget that" or "stop bringing it up" in a pair; return the entries it held."""
        return release(self._runtime, pair)

    def reading(self, pair: str) -> PairReading | None:
        """How a pair's input was understood; None if it has not been read yet."""
        snapshot = self._runtime.store.snapshot()
        return snapshot.note(PairReading, snapshot.get(pair).id)

    def reading_estimate(self) -> ReadingEstimate:
        """How many imported pairs `read_imports` would read, and how long that would take."""
        return close_reading.estimate(self._runtime.store.snapshot())

    def read_imports(
        self, most: int | None = None, *, progress: OnProgress = ignore_progress
    ) -> int:
        """Have the chat model read imported pairs closely, newest first; return how many.

        Each reading is saved as it comes, so this is safe to interrupt.
        """
        if most is not None and (not isinstance(most, int) or most < 1):
            raise InputError(f"most must be a whole number from 1, not {most!r:.40}.")
        pairs = close_reading.due(self._runtime.store.snapshot(), imported=True)[:most]
        return close_reading.read_closely(self._runtime, pairs, progress=progress)

    def _entry(self, id: str) -> ProfileEntry:
        return next(one for one in self.profile(rejected=True, expired=True) if one.id == id)
