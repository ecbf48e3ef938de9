"""Runs a past turn or a typed question under any settings, without a chat model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime

from recallscope.context.draft import Draft, draft_of, typed_draft
from recallscope.context.render import build, excluded_under
from recallscope.models.embedder import Embedder
from recallscope.reading.read import reader_of
from recallscope.recall.draw import draw
from recallscope.recall.judge import Judged, judge
from recallscope.recall.queries import make_queries, with_baseline_cosine
from recallscope.recall.score import Scored, score
from recallscope.recall.searching import Searching
from recallscope.records.messages import Prompt
from recallscope.records.recall import Query, Search
from recallscope.records.trace import Trace
from recallscope.runtime import Runtime
from recallscope.settings import Settings, follow_new_defaults
from recallscope.settings.chat import ChatSettings
from recallscope.store.snapshot import Snapshot
from recallscope.text.clean import clean_text

# These act after scoring, so one scoring serves all their values.
DRAW_SETTINGS = ("n", "temperature", "selection", "recall_tokens", "brief_mentions", "leniency")


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What was found under some settings, and the prompt that came of it."""

    settings: Settings
    search: Search
    prompt: Prompt


class Replayer:
    """Memory at one position, with all else that a turn's search and prompt depend on."""

    def __init__(
        self,
        embedder: Embedder,
        draft: Callable[[Settings], Draft],
        settings: Settings,
        queries: tuple[Query, ...],
        *,
        seed: int,
        trace: Trace | None = None,
        unsearched: tuple[str, ...] = (),
    ) -> None:
        self._unsearched = unsearched
        self.embedder = embedder
        self.settings = settings
        self.queries = queries
        self.seed = seed
        self.trace = trace
        self._draft = draft
        first = draft(settings)
        self.snapshot, self.question, self.now = first.snapshot, first.question.content, first.time
        self._in_prompt: dict[object, tuple[str, ...]] = {}
        reading = reader_of(self.snapshot, embedder).read(self.question)
        self._searching = Searching(
            self.snapshot, embedder, reading, queries, self.now, first.abandoned
        )
        self._latest: tuple[Settings, Scored] | None = None

    def scored(self, settings: Settings) -> Scored:
        """Every pair's score."""
        same = {name: getattr(self.settings, name) for name in DRAW_SETTINGS}
        scoring = settings.model_copy(update=same)
        if self._latest is None or self._latest[0] != scoring:
            self._latest = scoring, score(self._searching, scoring, self._excluded(scoring))
        return self._latest[1]

    def judged(self, settings: Settings) -> Judged:
        """The pool, with what the judge makes of it."""
        return judge(self.scored(settings), settings)

    def run(self, settings: Settings, seed: int | None = None) -> Outcome:
        """Search, draw and build the prompt, with the replayer's own seed unless one is given."""
        found = draw(self.judged(settings), settings, self.seed if seed is None else seed)
        return Outcome(settings=settings, search=found, prompt=self.prompt(settings, found))

    def prompt(self, settings: Settings, search: Search, omitted: str | None = None) -> Prompt:
        """The prompt that holds what `search` drew, but for the memory with the id `omitted`."""
        return build(replace(self._draft(settings), omitted=omitted), search).prompt

    def runnable(self, outcome: Outcome) -> Settings:
        """An outcome's settings; for a recorded one, those under which it is replayed."""
        is_recorded = self.trace and outcome.settings is self.trace.settings
        return self.settings if is_recorded else outcome.settings

    def as_it_was(self) -> Outcome:
        """What a past turn recorded, or what a typed question gives now."""
        if trace := self.trace:
            return Outcome(settings=trace.settings, search=trace.search, prompt=trace.prompt)
        return self.run(self.settings)

    def _excluded(self, settings: Settings) -> tuple[str, ...]:
        if self.trace is None:
            return self._unsearched
        shaping = tuple(getattr(settings, name) for name in ChatSettings.model_fields)
        if shaping not in self._in_prompt:
            self._in_prompt[shaping] = excluded_under(self.trace, self.snapshot, settings)
        return self._in_prompt[shaping]


def past_replayer(runtime: Runtime, trace: Trace) -> Replayer:
    """A turn, against memory as it stood."""
    snapshot = runtime.store.snapshot(trace.search.position)
    settings, queries = settings_today(trace), trace.search.queries
    queries = tuple(query for query in queries if query.vector)  # a forget takes some away
    if was_reembedded(snapshot) or not (queries and trace.algorithm):
        embedder, others = runtime.embedder, queries[1:]
        vectors = embedder.queries([query.text for query in others]).tolist()
        embedded = [replace(q, vector=tuple(row)) for q, row in zip(others, vectors, strict=True)]
        queries = (*_queries(snapshot, embedder, settings, trace.input), *embedded)
        queries = tuple(with_baseline_cosine(embedder, snapshot.pairs, one) for one in queries)
    return Replayer(
        runtime.embedder,
        lambda settings: draft_of(trace, snapshot, settings),
        settings,
        queries,
        seed=trace.search.seed,
        trace=trace,
    )


def typed_replayer(
    snapshot: Snapshot,
    embedder: Embedder,
    settings: Settings,
    question: str,
    *,
    now: datetime,
    seed: int = 0,
    unsearched: tuple[str, ...] = (),
) -> Replayer:
    """A question as the first of a new conversation, with no expansion."""
    return Replayer(
        embedder,
        lambda settings: typed_draft(snapshot, settings, clean_text(question), now),
        settings,
        _queries(snapshot, embedder, settings, question),
        seed=seed,
        unsearched=unsearched,
    )


def settings_today(trace: Trace) -> Settings:
    """A turn's settings as they can run today. An old turn's defaults become today's."""
    if trace.algorithm:
        return trace.settings.runnable()
    return trace.settings.model_copy(update=follow_new_defaults(dict(trace.settings))).runnable()


def _queries(
    snapshot: Snapshot, embedder: Embedder, settings: Settings, text: str
) -> tuple[Query, ...]:
    reading = reader_of(snapshot, embedder).read(text)
    return make_queries(snapshot, embedder, settings, text, reading)


def was_reembedded(snapshot: Snapshot) -> bool:
    """Whether the vectors of this position have since been replaced by another embedder's."""
    return snapshot.position < snapshot.header.reembedded_at
