"""Which recalled memory a passage of a reply came from, where the words show it."""

import re
from dataclasses import dataclass

from recallscope.records.trace import Trace
from recallscope.store.snapshot import Snapshot
from recallscope.text.names import key_terms, lacks
from recallscope.text.words import content_words

_RUN = 4  # words
_WORD = re.compile(r"\w+(?:['’]\w+)?")
_READ = 20_000  # characters


@dataclass(frozen=True, slots=True)
class Borrowing:
    """`words` of the reply, as they stand there, and the id of the memory that has them."""

    words: str
    memory: str


def borrowings(trace: Trace, then: Snapshot) -> list[Borrowing]:
    """Runs of words, names and numbers that only recall can have given the model."""
    prompt, reply = trace.prompt, trace.reply[:_READ]
    sent = f"{prompt.messages[0].content} {prompt.messages[-1].content}"
    known = " ".join(
        [trace.input, trace.settings.persona, *(m.content for m in prompt.messages[1:-1])]
    )
    ids = dict.fromkeys((*prompt.sent, *(entry.source for entry in prompt.profile)))
    texts = {id: then.get(id).text[:_READ] for id in ids if id in then}
    usable, owners = _runs(sent) - _runs(known), {id: _runs(text) for id, text in texts.items()}
    found = list(_WORD.finditer(reply))
    spans: list[tuple[int, int, str]] = []
    for at in range(len(found) - _RUN + 1):
        some = found[at : at + _RUN]
        run, start, end = tuple(m[0].lower() for m in some), some[0].start(), some[-1].end()
        if run not in usable or len(content_words(reply[start:end])) < 2:
            continue
        if spans and start < spans[-1][1]:
            if run in owners[spans[-1][2]]:
                spans[-1] = (spans[-1][0], end, spans[-1][2])
        elif owner := next((id for id in owners if run in owners[id]), None):
            spans.append((start, end, owner))
    borrowed = [Borrowing(reply[start:end], owner) for start, end, owner in spans]
    marked = " ".join([known, f"{trace.time:%A %d %B %Y}", *(one.words for one in borrowed)])
    for term in lacks(marked, key_terms(reply)):
        holders = [id for id, text in texts.items() if not lacks(text, [term])]
        if len(term) > 2 and holders and not lacks(sent, [term]):
            borrowed.append(Borrowing(term, holders[0]))
    return borrowed


def _runs(text: str) -> set[tuple[str, ...]]:
    found = _WORD.findall(text.lower())
    return {tuple(found[at : at + _RUN]) for at in range(len(found) - _RUN + 1)}
