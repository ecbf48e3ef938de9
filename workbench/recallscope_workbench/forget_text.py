"""A forget's preview in words, for the pages and the command line alike."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from recallscope.text.plural import counted
from recallscope_workbench.wording import listed, shorten

if TYPE_CHECKING:
    from recallscope import ForgetPlan, Pair, Touch

_TITLES = {
    ("pair", "erased"): "Pairs that are erased",
    ("pair", "loses echo"): "Later replies that lose the words they repeated",
    ("pair", "loses text"): "Earlier versions that are erased, while the edited pair stays",
    ("summary", "loses text"): "Summaries that you edited; the rest of your text stays",
    ("summary", "rebuilt"): "Summaries that are erased, then rebuilt from what is left",
    ("summary", "erased"): "Retired summaries that are erased",
    ("profile", "erased"): "Entries of the profile that are erased",
    ("profile", "loses text"): "Wordings of entries that are erased, while their pair stays",
    ("conversation", "erased"): "Conversations that go, with their titles",
    ("conversation", "loses text"): "Titles that lose the text",
    ("settings", "loses text"): "Settings that lose the text",
    ("check", "erased"): "Saved checks that are deleted",
    ("check", "loses text"): "Saved checks that go on expecting their other memories",
    ("trait", "erased"): "Traits of tone that are deleted, with their examples",
    ("trace", "erased"): "Traces that go with their turn's text",
    ("trace", "loses text"): "Traces that lose what they quoted or scored, and keep the rest",
    ("turn", "loses text"): "Turns whose copy of the system prompt goes, or loses the text",
    ("pair", "left"): "Pairs that hold it only inside other words, and are left",
    ("pair", "common word"): "Pairs that have it only as a common word, and are left",
}
_OTHER = "Other records that lose the text, or whose conversation gets a new id"


def groups(plan: "ForgetPlan") -> dict[str, list["Touch"]]:
    """Every touch, under a title that says what becomes of it."""
    found: dict[str, list[Touch]] = {title: [] for title in (*_TITLES.values(), _OTHER)}
    for touch in plan.touches:
        fate = "common word" if touch.common_word else touch.fate
        found[_TITLES.get((touch.kind.removeprefix("mega"), fate), _OTHER)].append(touch)
    return {title: touches for title, touches in found.items() if touches}


def effect(plan: "ForgetPlan") -> str:
    """Such as `erases 2 pairs, rebuilds 1 summary and takes it out of 3 traces`."""
    others = {
        "later reply": len(plan.redacted),
        "earlier version": plan.versions,
        "summary that you edited": len(plan.edited),
        "entry of the profile": sum(
            t.kind == "profile" and t.fate != "renamed" for t in plan.touches
        ),
        "trace": len(plan.traces),
        "check": len(plan.checks),
        "trait": sum(touch.kind == "trait" for touch in plan.touches),
        "title or setting": plan.labels,
    }
    plurals = {
        "summary that you edited": "summaries that you edited",
        "entry of the profile": "entries of the profile",
        "title or setting": "titles or settings",
    }
    cleaned = [counted(n, noun, plurals.get(noun, "")) for noun, n in others.items() if n]
    parts = [f"erases {counted(len(plan.pairs), 'pair')}"]
    if plan.summaries:
        parts.append(f"rebuilds {counted(len(plan.summaries), 'summary')}")
    if cleaned:
        parts.append(f"takes it out of {listed(cleaned)}")
    return listed(parts)


def afterwards(plan: "ForgetPlan") -> dict[str, str]:
    """By id, how the replies and the edited summaries that lose words will read."""
    after = {summary.id: summary.text for summary in plan.edited}
    for pair in plan.redacted:  # a reply may be pages long
        start = max(pair.reply.find("[forgotten]") - 80, 0)
        after[pair.id] = ("…" if start else "") + shorten(pair.reply[start:], 300)
    return after


def echoes_left(plan: "ForgetPlan") -> list["Pair"]:
    """The later replies that may have repeated it, and stay as they are."""
    changed = {pair.id for pair in (*plan.pairs, *plan.redacted)}
    return [pair for pair in plan.echoes if pair.id not in changed]


def warnings(plan: "ForgetPlan") -> Iterator[str]:
    """What else is lost by it."""
    if plan.expired:
        yield (
            f"The summaries are all that is left of {counted(plan.expired, 'expired pair')}; that "
            "goes too."
        )
    if edited := sum(summary.method == "manual" for summary in plan.summaries):
        yield f"Nothing stays of your text in {counted(edited, 'summary')} that you edited."
