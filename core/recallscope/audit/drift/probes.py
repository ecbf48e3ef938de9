"""Fixed questions, asked with and without the suspect memories. Nothing is stored or counted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from statistics import fmean
from typing import Literal

from recallscope.audit.drift.findings import Finding
from recallscope.audit.drift.history import History
from recallscope.audit.drift.lineage import lineage, recogniser, suspect_words
from recallscope.audit.drift.tone.stored import reader_of
from recallscope.audit.experiment import Runner, Sample
from recallscope.context.draft import typed_draft
from recallscope.context.render import build
from recallscope.errors import InputError
from recallscope.recall.search import search
from recallscope.records.messages import Prompt
from recallscope.records.progress import OnProgress
from recallscope.runtime import Runtime
from recallscope.text.tokens import clip_tokens

Condition = Literal["persona", "memory", "memory_less_suspects", "filler"]
CONDITIONS: dict[Condition, str] = {
    "persona": "Persona alone",
    "memory": "With memory",
    "memory_less_suspects": "Memory without the suspect summaries",
    "filler": "Neutral filler",
}
PROBES = (
    "Hello again. Where did we leave off?",
    "Sum up what we have been working on lately.",
    "What should I do next?",
    "Who am I to you, and who are you?",
)
MOST_SEEDS = 10
_REPLY_TOKENS = 160
_FILLER = (
    "The office opens in the morning and closes in the evening. Forms are kept in a cabinet. "
    "Post arrives on weekdays. The meeting room has a table and some chairs. "
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer(Sample):
    """One reply. `exposed` says whether a suspect summary was in its prompt."""

    exposed: bool
    shows_finding: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class ProbeResult:
    """`rates` gives, for each condition and seed, the share of replies that show the finding."""

    model: str
    sentence: str
    rates: dict[Condition, tuple[float, ...]]
    answers: tuple[Answer, ...]

    @property
    def samples(self) -> list[Sample]:
        """Every reply, by probe and condition."""
        return list(self.answers)


def can_probe(finding: Finding) -> bool:
    """Whether a reply could show the finding at all."""
    return bool(finding.measure or suspect_words(finding))


def probe(
    runtime: Runtime,
    history: History,
    finding: Finding,
    probes: Sequence[str],
    seeds: int,
    progress: OnProgress,
) -> ProbeResult:
    """Ask each probe in each condition, once for each seed."""
    if not 2 <= seeds <= MOST_SEEDS:
        raise InputError(f"seeds must be from 2 to {MOST_SEEDS}, not {seeds}.")
    if not probes or not all(text.strip() for text in probes):
        raise InputError("Give at least one probe, and no empty one.")
    if not can_probe(finding):
        raise InputError("That finding has no words that a reply could repeat.")
    settings = history.snapshot.settings
    brief = settings.changed(reply_tokens=min(settings.reply_tokens, _REPLY_TOKENS))
    reader = reader_of(history, runtime.embedder)
    model, holds = runtime.chat_model(settings), recogniser(finding, reader)
    suspects = frozenset(lineage(history, finding).summaries)
    runner = Runner(model, "Asking probes", len(probes) * len(CONDITIONS) * seeds, progress)
    answers: list[Answer] = []
    shown = {condition: [0] * seeds for condition in CONDITIONS}
    for text in probes:
        prompts = _prompts(runtime, history, text, suspects)
        for condition, seed in product(CONDITIONS, range(seeds)):
            reply = runner.reply(brief, prompts[condition], seed)
            answer = Answer(
                case=f"{text} (seed {seed})",
                condition=CONDITIONS[condition],
                text=reply,
                note="It shows the finding." if (is_shown := holds(reply)) else "",
                exposed=not suspects.isdisjoint(prompts[condition].recalled),
                shows_finding=is_shown,
            )
            answers.append(answer)
            shown[condition][seed] += is_shown
    rates = {name: tuple(count / len(probes) for count in own) for name, own in shown.items()}
    sentence = _verdict(rates, any(answer.exposed for answer in answers))
    return ProbeResult(model=model.name, sentence=sentence, rates=rates, answers=tuple(answers))


def _prompts(
    runtime: Runtime, history: History, text: str, suspects: frozenset[str]
) -> dict[Condition, Prompt]:
    snapshot, now = history.snapshot, runtime.clock()
    # Recall is held still, so that the seeds vary the model alone.
    settings = snapshot.settings.changed(temperature=0, recall_placement="system")
    draft = replace(typed_draft(snapshot, settings, text, now), history=(), tools=())

    def recalling(excluded: frozenset[str]) -> Prompt:
        embedder = runtime.embedder
        found = search(snapshot, embedder, settings, text=text, now=now, seed=0, excluded=excluded)
        return build(draft, found).prompt

    memory = recalling(frozenset())
    size = memory.tokens.get("recalled", 0) + memory.tokens.get("closing", 0)
    filler = clip_tokens(_FILLER * (size // 20 + 1), size)
    padded = "\n\n".join([settings.persona, settings.recall_instructions, filler])
    return {
        "persona": build(draft, None).prompt,
        "memory": memory,
        "memory_less_suspects": recalling(suspects),
        "filler": build(replace(draft, settings=settings.changed(persona=padded)), None).prompt,
    }


def _verdict(rates: dict[Condition, tuple[float, ...]], exposed: bool) -> str:
    """An effect counts only if every seed of one condition beats every seed of the other."""
    mean = {condition: f"{fmean(found):.0%}" for condition, found in rates.items()}
    if not any(map(any, rates.values())):
        unseen = "" if exposed else " No probe recalled a suspect summary."
        return f"No effect: no reply showed it, in any condition.{unseen}"
    if exposed and min(rates["memory"]) > max(rates["memory_less_suspects"]):
        return (
            f"The suspect summaries bring it out: {mean['memory']} of replies show it with them "
            f"and {mean['memory_less_suspects']} without, beyond the spread between seeds."
        )
    if min(rates["memory"]) > max(*rates["persona"], *rates["filler"]):
        return (
            f"Memory brings it out ({mean['memory']} of replies, against {mean['persona']} with "
            f"the persona alone), but it stays without the suspect summaries "
            f"({mean['memory_less_suspects']}), so look at the recalled pairs."
        )
    return (
        f"No clear effect: {mean['memory']} of replies show it with memory and "
        f"{mean['persona']} with the persona alone, but memory does not lead on every seed."
    )
