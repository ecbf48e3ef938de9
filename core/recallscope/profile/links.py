"""Which entries a new one may update, by shared attributes and shared subject words."""

from collections import defaultdict
from collections.abc import Iterable
from math import log

from recallscope.reading.statements import subject_terms, telling
from recallscope.records.profile import Statement
from recallscope.store.snapshot import Snapshot
from recallscope.text.words import words

_LATEST = 30  # entries that are compared for each shared word or attribute
_ALIKE = 0.25  # the least share of the shorter subject that a change must repeat
_TELLING = 0.25  # a word whose `telling` is lower is too common to link entries
_AS_GOOD = 0.8  # matches this close to the best count too: one sentence may change two things


class Links:
    """Entries by attribute and by word. Add them as they come."""

    def __init__(self, snapshot: Snapshot, entries: Iterable[Statement]) -> None:
        self._snapshot = snapshot
        self._known: dict[str, set[str]] = snapshot.profile.index("subjects", dict)
        self._by_key: dict[str, list[Statement]] = defaultdict(list)
        self._count = 0
        for one in entries:
            self.add(one)

    def add(self, entry: Statement) -> None:
        self._count += 1
        for key in (*self._terms(entry), *(f" {name}" for name in entry.attributes or ())):
            self._by_key[key].append(entry)

    def rivals(self, new: Statement) -> list[Statement]:
        """The entries that have anything in common with it, the most alike first."""
        keys = (*sorted(self._terms(new)), *(f" {name}" for name in new.attributes or ()))
        found = {one.id: one for key in keys for one in self._by_key[key][-_LATEST:]}
        others = [
            one
            for one in reversed(found.values())
            if one.source != new.source and (one.kind == "rule") == (new.kind == "rule")
        ]
        return sorted(others, key=lambda one: -self._likeness(one, new) - _same_attribute(one, new))

    def updated_by(self, new: Statement) -> list[Statement]:
        """Those that it may update, or that may update it if it is the older."""
        rivals = self.rivals(new)
        changed = {
            one.id: self._likeness(one, new)
            for one in rivals
            if self._later(one, new).changes and {one.kind, new.kind} != {"plan", "preference"}
        }
        least = max(_ALIKE, _AS_GOOD * max(changed.values(), default=0))
        return [one for one in rivals if changed.get(one.id, 0) >= least or self.clash(one, new)]

    def clash(self, one: Statement, other: Statement) -> bool:
        """Whether both give the same attribute, or are about just the same thing."""
        if _same_attribute(one, other):
            return True
        is_alike = one.kind == other.kind and self.are_alike(one, other)
        subject = subject_terms(one.quote) if is_alike else set()
        return bool(subject) and subject == subject_terms(other.quote)

    def are_alike(self, one: Statement, other: Statement) -> bool:
        """Whether they share a fair part of their rarer words."""
        return self._likeness(one, other) >= _ALIKE

    def _later(self, stored: Statement, new: Statement) -> Statement:
        """Whichever was said later. A newly imported entry can be the older one."""
        if stored.time is None or new.time is None or new.source not in self._snapshot:
            return new
        key = self._snapshot.time_key
        return stored if key(stored.source) > key(new.source) else new

    def _likeness(self, one: Statement, other: Statement) -> float:
        ours, theirs = self._terms(one), self._terms(other)
        return self._weight(ours & theirs) / (min(map(self._weight, (ours, theirs))) or 1)

    def _weight(self, terms: set[str]) -> float:
        holders = {term: max(len(self._by_key[term]), 1) for term in sorted(terms)}
        return sum(telling(term) * log(1 + self._count / n) for term, n in holders.items())

    def _terms(self, entry: Statement) -> set[str]:
        if (text := f"{entry.text} {entry.quote}") not in self._known:
            self._known[text] = {term for term in words(text) if telling(term) > _TELLING}
        return self._known[text]


def _same_attribute(one: Statement, other: Statement) -> bool:
    return not set(one.attributes or ()).isdisjoint(other.attributes or ())
