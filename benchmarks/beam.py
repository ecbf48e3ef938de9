"""Evidence in the prompt, on BEAM's long chats: python -m benchmarks.beam DATA [SECTION...]

Each question is the first turn of a conversation, two days after the chat's end. The scripted model
drops the turn once it has seen the prompt, so no question sees another.
"""

import argparse
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from statistics import fmean, median

from benchmarks import beam_peers
from benchmarks.beam_data import Chat, load
from benchmarks.kept_answers import KeptAnswers
from benchmarks.kept_vectors import KeptVectors
from recallscope import CancelledError, ChatRequest, Completion, Memory, ScriptedModel, Settings
from recallscope.api.base import runtime_of, snapshot_of
from recallscope.models.chat import ChatModel, complete
from recallscope.models.servers import Servers
from recallscope.records.sides import Side
from recallscope.runtime import embed_sides

Options = argparse.Namespace
SMALL_TALK = ("hi", "Good morning!", "thanks, that helps", "ok, see you tomorrow", "how are you?")
GENERAL = (
    "What is 17 times 23?",
    "Who wrote Emma?",
    "What is the capital of Mongolia?",
    "Why is the sky blue?",
    "How many moons does Jupiter have?",
    "Explain how a vaccine works.",
)
_ABLATIONS: dict[str, dict[str, object]] = {
    "No brief mentions": {"brief_mentions": False},
    "The user's words not scored apart": {"said_weight": 0},
    "Only the user's words scored": {"said_weight": 1},
    "Without theme": {"theme_weight": 0},
    "Without neighbours": {"neighbour_weight": 0},
    "Recalling for every input": {"skip_unneeded": False},
    "Temperature 0": {"temperature": 0},
    "Temperature 1": {"temperature": 1},
    "A budget of 1,000 tokens": {"recall_tokens": 1000},
    "A budget of 3,000 tokens": {"recall_tokens": 3000},
}
_EXPANDED = 6  # every so many questions, since a real model is slow


@contextmanager
def asking(
    chat: Chat, options: Options, kind: str = "usual", expander: ChatModel | None = None
) -> Iterator[tuple[Memory, Callable[..., str]]]:
    """The chat's store of this `kind`, and a way to see what precedes a text in its prompt."""

    def script(request: ChatRequest) -> Completion:
        if expander and request.purpose == "expansion":
            return complete(expander, request)
        raise CancelledError("The prompt is all that was wanted.")

    def prompt(text: str, seed: int = 0, **changes: object) -> str:
        with suppress(CancelledError):
            memory.chat(text, conversation="asked", seed=seed, **changes)
        return "\n".join(m.content for m in model.requests[-1].messages).removesuffix(text)

    model, embedder = ScriptedModel(script), options.embedder
    store = chat.store(options.keep / kind, embedder)
    with Memory.open(
        store, embedder=embedder, model=model, clock=chat.now, background=False
    ) as memory:
        yield memory, prompt


def show(label: str, results: Sequence[tuple[float, int]]) -> None:
    """Print one row of a Markdown table."""
    sent, sizes = zip(*results, strict=True)
    print(f"| {label} | {100 * fmean(sent):.1f} | {median(sizes):,.0f} | {len(sent)} |", flush=True)


def _results(chat: Chat, prompt: Callable[..., str], **changes: object) -> list[tuple[float, int]]:
    texts = [prompt(q.text, seed, **changes) for seed, q in enumerate(chat.questions)]
    return [(chat.sent(q, text), len(text)) for q, text in zip(chat.questions, texts, strict=True)]


def _defaults(chats: Sequence[Chat], options: Options) -> None:
    kinds, small_talk, general = defaultdict(list), [], []
    for chat in chats:
        with asking(chat, options) as (_, prompt):
            for question, result in zip(chat.questions, _results(chat, prompt), strict=True):
                kinds[question.kind].append(result)
            small_talk += [len(prompt(text)) for text in SMALL_TALK]
            general += ["User: " in prompt(text) for text in GENERAL]
    show("Recallscope, defaults", [result for results in kinds.values() for result in results])
    for kind, results in kinds.items():
        show(kind.replace("_", " ").capitalize(), results)
    print(
        f"\nThe largest of {len(small_talk)} prompts for small talk: {max(small_talk):,} characters"
    )
    print(f"Questions of general knowledge that recalled: {sum(general)} of {len(general)}")


def _ablations(chats: Sequence[Chat], options: Options) -> None:
    results = defaultdict(list)
    for chat in chats:
        with asking(chat, options) as (_, prompt):
            for label, changes in _ABLATIONS.items():
                results[label] += _results(chat, prompt, **changes)
    for label, found in results.items():
        show(label, found)


def _whole(chats: Sequence[Chat], options: Options) -> None:
    """What embedding every reply in full would add."""
    results = defaultdict(list)
    for chat in chats:
        with asking(chat, options) as (_, prompt):
            results["The user's words and the opening embedded"] += _results(chat, prompt)
        with asking(chat, options, "whole") as (memory, prompt):
            pairs = snapshot_of(memory).pairs
            bare = [
                (pair, Side.WHOLE) for pair in pairs.take((~pairs.has(Side.WHOLE)).nonzero()[0])
            ]
            runtime_of(memory).store.commit(*embed_sides(options.embedder, bare))
            results["Whole replies embedded too"] += _results(chat, prompt)
    for label, found in results.items():
        show(label, found)


def _peers(chats: Sequence[Chat], options: Options) -> None:
    results = defaultdict(list)
    for chat in chats:
        for name, rankings in beam_peers.rankings(chat, options.embedder, options.mem0).items():
            for question, ranking in zip(chat.questions, rankings, strict=True):
                for how, pack in beam_peers.PACKINGS.items():
                    text = pack([chat.pairs[place] for place in ranking])
                    results[f"{name}, {how}"].append((chat.sent(question, text), len(text)))
    for label, found in results.items():
        show(label, found)


def _expansion(chats: Sequence[Chat], options: Options) -> None:
    model = Servers(ollama=options.ollama).model(Settings(model=options.model))
    results = defaultdict(list)
    for at, chat in enumerate(chats):
        with asking(chat, options, expander=KeptAnswers(options.keep, model)) as (_, prompt):
            for seed, question in enumerate(chat.questions[at % _EXPANDED :: _EXPANDED]):
                for weight in (0, 0.3, 1, 3):
                    text = prompt(question.text, seed, expansion_weight=weight)
                    results[weight].append((chat.sent(question, text), len(text)))
    for weight, found in results.items():
        show(f"Expansion weight {weight}", found)


_SECTIONS = {
    "defaults": _defaults,
    "peers": _peers,
    "ablations": _ablations,
    "whole": _whole,
    "expansion": _expansion,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of BEAM chats")
    parser.add_argument("sections", nargs="*", help=f"of {', '.join(_SECTIONS)}; the first")
    parser.add_argument("--chats", nargs="+", metavar="NN", help="only these")
    parser.add_argument("--keep", type=Path, help="keep vectors and stores here, for the next run")
    parser.add_argument("--mem0", metavar="PYTHON", help="an interpreter that has mem0")
    parser.add_argument("--ollama", metavar="URL", help="the server that expands")
    parser.add_argument("--model", default=Settings().model, help="the model that expands")
    options = parser.parse_args()
    if unknown := set(options.sections) - set(_SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        options.keep = options.keep or Path(scratch)
        options.embedder = KeptVectors(options.keep)
        for name in options.sections or ["defaults"]:
            print(f"\n| {name} | Sent, % | Characters | Questions |\n| --- | --- | --- | --- |")
            _SECTIONS[name](load(options.data, options.chats), options)


if __name__ == "__main__":
    main()
