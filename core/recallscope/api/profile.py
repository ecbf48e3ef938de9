"""The profile: what memory knows about the user."""

from recallscope.api.base import Base
from recallscope.profile.decisions import Decision, settle, update_entry
from recallscope.profile.entries import ProfileEntry, entries_of


class ProfileMethods(Base):
    """The profile: what memory knows about the user."""

    def profile(self, *, rejected: bool = False) -> list[ProfileEntry]:
        """The facts, preferences and rules that the user has stated, oldest first.

        Superseded entries are among them; `rejected` ones only on request. `add_fact` adds one.
        """
        entries = entries_of(self._runtime.store.snapshot())
        return [entry for entry in entries if rejected or entry.state != "rejected"]

    def update_entry(
        self, id: str, *, state: Decision | None = None, text: str | None = None
    ) -> ProfileEntry:
        """Confirm, pin or reject an entry, or reword it. Its quotation stays as it was said."""
        update_entry(self._runtime, id, state, text)
        return next(entry for entry in self.profile(rejected=True) if entry.id == id)

    def settle_conflict(self, holds: str, other: str, *, both: bool = False) -> None:
        """Let the entry that `holds` supersede the `other`; or say that `both` hold."""
        settle(self._runtime, holds, other, both=both)
