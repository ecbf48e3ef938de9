"""Right answers from a real model: python -m benchmarks.answers BEAM LOCOMO.json --keep DIR …

`gold` gives the model the evidence alone, which is the ceiling. `defaults` gives it the prompt of a
real turn. Only the public API builds that, so this also runs with an earlier release on the path.
"""

import argparse
import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from statistics import median

from benchmarks import locomo_data
from benchmarks.beam_data import Chat, rows
from benchmarks.kept_answers import KeptAnswers
from benchmarks.kept_vectors import KeptVectors
from recallscope import ChatRequest, Memory, Message, Settings
from recallscope.models.chat import complete
from recallscope.models.servers import Servers

_REPLY_TOKENS = 40
_NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_DOES_NOT_KNOW = re.compile(
    r"(?i)(?:\bnot|n't|\bno|\bnever) (?:\w+ ){0,3}"
    r"(?:know|remember|recall|mention|specif|information|record|detail|access|say|said|state|told|provid)"
)


@dataclass(frozen=True)
class Asked:
    """A question on one history. It has no `key` if the answer was never said."""

    name: str
    chat: Chat
    text: str
    key: tuple[str, ...]
    evidence: tuple[tuple[int, str], ...]

    def is_right(self, reply: str) -> bool:
        if not self.key:
            return _DOES_NOT_KNOW.search(reply.replace("’", "'")) is not None
        return set(self.key) <= set(_tokens(reply))


def _tokens(text: str) -> list[str]:
    """Words and numbers in one spelling: `Feb` as `February`, `4,700` as `4700`, `ten` as `10`."""
    found = re.findall(r"[a-z]+|\d+", re.sub(r"(?<=\d),(?=\d{3})", "", text.lower()))
    return [str(_NUMBERS.index(one)) if one in _NUMBERS else _month(one) for one in found]


def _month(word: str) -> str:
    months = (f"{datetime(2000, number, 1):%B}".lower() for number in range(1, 13))
    return next((month for month in months if word == month[:3]), word)


def questions(options: argparse.Namespace) -> Iterator[Asked]:
    """The chosen half of `answers.toml`."""
    chosen = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())[options.half]
    histories = {one.name: one for one in locomo_data.load(options.locomo)}
    samples = {one["sample_id"]: one["qa"] for one in json.loads(options.locomo.read_text())}
    for name, places in list(chosen.items())[:: options.every]:
        source, _, number = name.partition(":")
        if history := histories.get(source):
            row = samples[source][int(number)]
            chat = Chat(history.write(options.keep / f"{source}.jsonl"))
            held = (
                at for at, one in enumerate(history.exchanges) if one.turns & {*row["evidence"]}
            )
            evidence = tuple((at, side) for at in held for side in ("input", "reply"))
        else:
            chat = Chat(options.beam / f"{source}.jsonl")
            row = rows(chat.file.with_suffix(".questions.jsonl"))[int(number)]
            evidence = tuple((one["pair"], one["side"]) for one in row["evidence"])
        key = tuple(_tokens(str(row["answer"]))[place] for place in places)
        yield Asked(name, chat, row["question"], key, evidence)


def gold(asked: Asked, options: argparse.Namespace) -> list[Message]:
    """The evidence under its dates, and the question."""
    lines = ["What was said earlier, oldest first. Where it changed, the later line is right."]
    for place, side in asked.evidence:
        pair = asked.chat.pairs[place]
        speaker = "User" if side == "input" else "Assistant"
        lines += [f"[{pair['time'][:10]}] {speaker}: {pair[side][:700]}"] * bool(pair[side])
    lines += ["", f"Answer in one sentence: {asked.text}"]
    return [Message("system", Settings().persona), Message("user", "\n".join(lines))]


def defaults(asked: Asked, options: argparse.Namespace) -> list[Message]:
    """The prompt of a conversation's first turn."""
    embedder = options.embedder
    store = asked.chat.store(options.keep / options.stores, embedder)
    with Memory.open(store, embedder=embedder, clock=asked.chat.now, background=False) as memory:
        draft = memory.prepare(asked.text, conversation="asked", seed=0)
    return [Message(one["role"], one["content"]) for one in draft.messages]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("beam", type=Path, help="a folder of BEAM chats")
    parser.add_argument("locomo", type=Path)
    parser.add_argument("prompts", choices=["gold", "defaults"])
    parser.add_argument("--half", choices=["tuning", "held-out"], default="held-out")
    parser.add_argument("--every", type=int, default=1, help="ask only every so many questions")
    parser.add_argument("--keep", type=Path, required=True, help="for vectors, stores and replies")
    parser.add_argument("--stores", default="usual", help="their folder; one for each release")
    parser.add_argument("--ollama", metavar="URL", required=True)
    parser.add_argument("--model", required=True)
    options = parser.parse_args()
    options.embedder = KeptVectors(options.keep)
    settings = Settings(model=options.model, timeout_seconds=7200)
    model = KeptAnswers(options.keep, Servers(ollama=options.ollama).model(settings))
    results: dict[bool, list[tuple[bool, int]]] = {True: [], False: []}
    for asked in questions(options):
        if options.prompts == "gold" and not asked.key:
            continue
        request = ChatRequest(
            messages=(gold if options.prompts == "gold" else defaults)(asked, options),
            context_tokens=settings.context_tokens,
            reply_tokens=_REPLY_TOKENS,
            options={"temperature": 0},
        )
        reply = complete(model, request).text
        size = sum(len(message.content) for message in request.messages)
        results[bool(asked.key)].append((right := asked.is_right(reply), size))
        print(asked.name, "right" if right else "WRONG", size, asked.key, repr(reply), flush=True)
    for was_said, found in results.items():
        if found:
            rights, sizes = zip(*found, strict=True)
            label = "Right answers" if was_said else "Says that it does not know"
            print(f"{label}: {sum(rights)} of {len(found)}, in {median(sizes):,.0f} characters")


if __name__ == "__main__":
    main()
