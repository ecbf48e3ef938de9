"""Which entry supersedes which, and where that is too unsure to say."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from recallscope.records.profile import Statement
from recallscope.text.folding import fold
from recallscope.text.words import words

_NEGATION = re.compile(r"n't\b|\b(?:no|not|nor|off|cannot)\b")  # which `words` leaves out


@dataclass
class Changes:
    """Which entries supersede, conflict with or update which, by id."""

    superseded_by: dict[str, str] = field(default_factory=dict)
    conflicts: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    updates: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # both kinds

    def latest(self, entry_id: str) -> str:
        """The entry that holds in the place of this one."""
        seen = {entry_id}
        while (later := self.superseded_by.get(entry_id)) and later not in seen:
            seen.add(entry_id := later)
        return entry_id

    def chain(self, entry_id: str) -> list[str]:
        """The entries that update this one, and those that update them."""
        found = [entry_id]
        for one in found:
            found += [later for later in self.updates.get(one, ()) if later not in found]
        return found[1:]


def gist(text: str) -> str:
    """Equal for texts that differ only in case, contractions and words of grammar."""
    negation = ["not"] if _NEGATION.search(fold(text)) else []
    return " ".join(negation + words(text)) or fold(text)


def changes_among(
    statements: Sequence[Statement], gists: Sequence[str], confirmed: Collection[str]
) -> Changes:
    """The entries are oldest first. Only a `confirmed` entry can replace another of those."""
    changes, place = Changes(), {one.id: at for at, one in enumerate(statements)}
    replaced = changes.superseded_by
    replaced |= {one.id: one.overruled_by for one in statements if one.overruled_by in place}
    said: dict[str, str] = {}
    for one, same in zip(statements, gists, strict=True):
        if one.id not in replaced:
            if same in said:
                replaced.setdefault(said[same], one.id)
            said[same] = one.id

    links: dict[tuple[int, int], bool] = {}  # (older index, newer index): whether the link is sure
    for at, one in enumerate(statements):
        for other in (id for id in (*one.may_update, *one.replaces) if id in place):
            links[min(at, place[other]), max(at, place[other])] = other in one.replaces
    clashes = []
    for (first, second), is_sure in sorted(links.items(), key=lambda link: link[0][::-1]):
        old, new = statements[first], statements[second]
        if old.id in new.holds_beside or new.overruled_by == old.id:
            continue
        if is_sure and (old.id not in confirmed or new.id in confirmed):
            replaced.setdefault(old.id, new.id)
        else:
            clashes.append((old.id, new.id))
    for old_id, new_id in replaced.items():
        changes.updates[old_id].append(new_id)
    for old_id, new_id in clashes:
        if old_id not in replaced and (new_id := changes.latest(new_id)) != old_id:
            changes.updates[old_id].append(new_id)
            if new_id not in changes.conflicts[old_id]:
                changes.conflicts[old_id].append(new_id)
                changes.conflicts[new_id].append(old_id)
    return changes
