"""The traits that texts are scored on: the built-in ones, the user's, and one for each persona."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from functools import cache
from importlib.resources import files

from recallscope.audit.drift.history import History
from recallscope.errors import InputError
from recallscope.records.memory import new_id
from recallscope.records.traits import Trait
from recallscope.settings import Settings
from recallscope.text.clean import clean_text
from recallscope.text.phrases import readable
from recallscope.text.sentences import sentences

LENGTH = "length"  # is counted in words, and needs no examples
EXAMPLES = (3, 50)  # the least and the most that a user may give
MOST_OWN = 12
_LONGEST_NAME, _LONGEST_EXAMPLE = 40, 300
_MOST_PERSONAS = 4
_LEAST_TURNS = 3  # a client may put the time into its system prompt, and so never repeat one

# What a text does that shows the trait.
_SHOWS = {
    "praise": "flatters you",
    "rudeness": "is rude to you",
    "agreement": "agrees with you",
    "hedging": "hedges",
    "apology": "apologises",
    "formality": "is ceremonious",
    "character": "speaks in character",
}


@cache
def _examples() -> dict[str, dict[str, tuple[str, ...]]]:
    tables = tomllib.loads(files(__package__).joinpath("examples.toml").read_text("utf-8"))
    return {
        title: {name: tuple(lines.splitlines()) for name, lines in table.items()}
        for title, table in tables.items()
    }


def built_in() -> list[Trait]:
    """The traits that every store has."""
    return [Trait(id=name, name=name, examples=own) for name, own in _examples()["traits"].items()]


def ordinary() -> tuple[str, ...]:
    """Sentences with no trait."""
    return _examples()["ordinary"]["sentences"]


def ordinary_personas() -> tuple[str, ...]:
    """What any system prompt might say."""
    return _examples()["ordinary"]["personas"]


def traits_of(history: History) -> list[Trait]:
    """The built-in traits, the user's own, and those of the latest personas."""
    snapshot, names = history.snapshot, history.persona_names
    uses = Counter(history.personas.values())
    seen = {summary.persona for summary in history.summaries if summary.saw_persona}
    lasting = [one for one in names if uses[one] >= _LEAST_TURNS or one in seen]
    personas = [trait for one in lasting if (trait := _persona_trait(one, names[one]))]
    return [*built_in(), *snapshot.notes(Trait).values(), *personas[-_MOST_PERSONAS:]]


def _persona_trait(persona: str, name: str) -> Trait | None:
    """A trait whose examples are the sentences that a system prompt adds to the default one."""
    usual = set(sentences(Settings().persona))
    lines = [line[:_LONGEST_EXAMPLE] for line in sentences(readable(persona)) if line not in usual]
    return Trait(id=name, name=name, examples=tuple(lines[: EXAMPLES[1]])) if lines else None


def _is_persona(name: str) -> bool:
    """Whether a trait is that of a persona."""
    return name.partition(" ")[0] == "persona"


def shows(name: str) -> str:
    """What a sentence does that shows a trait, such as `flatters you`."""
    if _is_persona(name):
        return f"sounds like {name}"
    return _SHOWS.get(name, f"is like your examples of “{name}”")


def new_trait(name: str, examples: Sequence[str], own: Sequence[Trait]) -> Trait:
    """A user's trait, checked. It takes the place of one of the same name among `own`."""
    name = " ".join(clean_text(name).split())
    lines = tuple(dict.fromkeys(filter(None, (clean_text(line).strip() for line in examples))))
    if not 0 < len(name) <= _LONGEST_NAME:
        raise InputError(f"A trait's name must have from 1 to {_LONGEST_NAME} characters.")
    if name.casefold() in (*_SHOWS, LENGTH) or _is_persona(name.casefold()):
        raise InputError(f"The name {name!r} is taken by a built-in trait; choose another.")
    if not EXAMPLES[0] <= len(lines) <= EXAMPLES[1]:
        raise InputError(
            f"Give from {EXAMPLES[0]} to {EXAMPLES[1]} different sentences, not {len(lines):,}."
        )
    if max(map(len, lines)) > _LONGEST_EXAMPLE:
        raise InputError(f"An example is one sentence, of {_LONGEST_EXAMPLE} characters at most.")
    known = next((trait.id for trait in own if trait.name == name), None)
    if not known and len(own) >= MOST_OWN:
        raise InputError(f"A store may have {MOST_OWN} traits of your own; remove one first.")
    return Trait(id=known or new_id(), name=name, examples=lines)
