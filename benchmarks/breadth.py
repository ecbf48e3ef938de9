"""Temperature and broad questions on BEAM: python -m benchmarks.breadth DATA [SECTION...]

DATA has the folder `beam`, which is not in this repository. Only the public API is used.
"""

import argparse
import json
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean

from benchmarks.arguments import sections_parser
from benchmarks.beam_data import Chat, half_of, load
from benchmarks.kept_logits import kept_logits
from benchmarks.kept_vectors import KeptVectors
from recallscope import Memory

Options = argparse.Namespace
Result = tuple[str, float, str]  # a row of the table, a value, and what it was measured on
_FACTUAL = ("contradiction", "information", "knowledge", "multi", "temporal")
_BROAD = ("summarization", "event_ordering")
_RAREST, _ENOUGH = 5, 3  # words of a message, and how many of them must be sent
_SEEDS = 3
_OPEN_ENDED = (
    "help me brainstorm names for a side project",
    "what stories from my life could i use in a speech",
    "any ideas for a birthday present for someone close to me?",
    "I feel stuck lately, help me think out loud about what to change",
    "what could I write a blog post about",
    "give me some ideas for a free weekend",
    "What new skill might be worth learning next?",
    "i want to start a small business on the side, thoughts?",
    "Suggest a few topics for a five-minute talk.",
    "how could I be more creative",
    "What would make next month less stressful?",
    "who could I ask to team up with me on something new",
)


def _timelines(options: Options) -> Iterator[Result]:
    for chat in half_of(load(options.data / "beam"), options.half):
        messages = [pair[side] for pair in chat.pairs for side in ("input", "reply")]
        counts = Counter(word for text in messages for word in _words(text))
        with _opened(
            chat.store(options.keep / options.stores, options.embedder), chat, options
        ) as m:
            for question in (one for one in chat.questions if one.kind in _BROAD):
                sent = m.prepare(question.text, conversation="asked", seed=0).memory_text
                held = _words(sent)
                found = defaultdict(list)
                for place, side in question.evidence:
                    rarest = sorted(_words(chat.pairs[place][side]), key=counts.__getitem__)
                    found[side].append(sum(w in held for w in rarest[:_RAREST]) >= _ENOUGH)
                share = fmean([*found["input"], *found["reply"]])
                yield "Broad questions: evidence represented", share, f"{question.text}\n{sent}"
                yield from (
                    (f"The same, in a {side}", x, "") for side in found for x in found[side]
                )
                yield "Their size, in characters", len(sent), ""


def _temperature(options: Options) -> Iterator[Result]:
    """Two chats share a store. A pair is sent if the prompt has the start of its input."""
    chats = half_of(load(options.data / "beam"), options.half)[1:3]
    store = options.keep / options.stores / "-".join(chat.name for chat in chats)
    with _opened(store, chats[0], options) as memory:
        for chat in chats:
            rows = (p | {"conversation": f"{chat.name} {p['conversation']}"} for p in chat.pairs)
            (file := options.keep / f"both-{chat.name}.jsonl").write_text(
                "\n".join(map(json.dumps, rows))
            )
            memory.import_file(file)
        pairs = memory.pairs()

        def sent(text: str, **changes: object) -> tuple[set[int], str]:
            notes = memory.prepare(text, conversation="asked", **changes).memory_text
            starts = (" ".join(pair.input.split()[:12]) for pair in pairs)
            return {at for at, start in enumerate(starts) if f"User: {start}" in notes}, notes

        for method in ("softmax", "blend"):
            for text in _OPEN_ENDED:
                cold = sent(text, temperature=0)[0]
                for seed in range(_SEEDS):
                    warm, notes = sent(text, temperature=1, selection=method, seed=seed)
                    new = len(warm - cold) / max(len(warm), 1)
                    yield f"Open-ended, {method}: new at 1", new, f"{text}\n{notes}" * (not seed)
                    for label, rows in (("0", cold), (f"1, {method}", warm)):
                        count = len({pairs[at].conversation for at in rows})
                        yield f"Conversations at {label}", count, ""
        for chat in chats:
            for seed, question in enumerate(chat.questions):
                for heat in (0, 1) if question.kind.startswith(_FACTUAL) else ():
                    notes = sent(question.text, temperature=heat, seed=seed)[1]
                    yield f"Factual evidence at {heat}", chat.sent(question, notes), ""


def _opened(store: Path, chat: Chat, options: Options) -> Memory:
    return Memory.open(store, embedder=options.embedder, clock=chat.now, background=False)


def _words(text: str) -> dict[str, None]:
    """In their order, which decides between words that are equally rare."""
    return dict.fromkeys(re.findall(r"\w{3,}", text.lower()))


_SECTIONS = {"temperature": _temperature, "timelines": _timelines}


def main() -> None:
    parser = sections_parser(__doc__, _SECTIONS)
    parser.add_argument("--stores", default="usual", help="their folder; one for each release")
    parser.add_argument("--prompts", type=argparse.FileType("w"), help="write what was sent here")
    options = parser.parse_args()
    print("| Measure | Mean | Count |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.embedder = KeptVectors(options.keep)
        for name in options.sections or _SECTIONS:
            table = defaultdict(list)
            with kept_logits(options.keep):
                for label, value, seen in _SECTIONS[name](options):
                    table[label].append(value)
                    if options.prompts and seen:
                        print(f"=== {label} ({value:.2f}): {seen}\n", file=options.prompts)
            for label, values in table.items():
                print(f"| {label} | {fmean(values):,.2f} | {len(values)} |", flush=True)


if __name__ == "__main__":
    main()
