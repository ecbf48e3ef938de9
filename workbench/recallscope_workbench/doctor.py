"""What `recallscope doctor` checks. It makes no store, and downloads no chat model."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from recallscope import Memory, RecallscopeError, Settings
from recallscope.context.budget import prompt_budget
from recallscope.context.plugin import broken_plugins, make_plugin
from recallscope.errors import ModelError
from recallscope.models.builtin import BuiltinModel
from recallscope.models.chat import ChatModel, ChatRequest, complete
from recallscope.models.embedder import DEFAULT_EMBEDDER, as_embedder
from recallscope.models.ollama import OllamaModel
from recallscope.models.servers import Servers, Status
from recallscope.records.messages import Message
from recallscope.text.tokens import count_tokens
from recallscope.tree.rebuild import cut_short
from recallscope.upkeep.reembed import needs_other_languages
from recallscope.view import snapshot_of

_SERVERS = {"ollama": "Ollama", "openai": "Model server"}
_PATIENCE_SECONDS = 120


@dataclass(frozen=True)
class Finding:
    """One thing that was checked. Unless it is ok, `message` says how to mend it."""

    name: str
    verdict: Literal["ok", "warning", "problem"]
    message: str


def examine(path: str, servers: Servers, model: str | None) -> list[Finding]:
    """Check all that a chat turn on the store at `path` needs."""
    store, settings, embedder = _store(path)
    settings = settings.changed(
        model=model or settings.model,
        timeout_seconds=min(settings.timeout_seconds, _PATIENCE_SECONDS),
    )
    return [*store, _embedder(embedder), *_plugins(settings), *_model(servers, settings)]


def _store(path: str) -> tuple[list[Finding], Settings, str]:
    folder = Path(path).expanduser()
    if "://" not in path and (not folder.exists() or (folder.is_dir() and _is_empty(folder))):
        message = f"There is none at {path} yet; the first chat or import makes it."
        return [Finding("Store", "warning", message)], Settings(), DEFAULT_EMBEDDER
    try:
        with Memory.open(path, background=False) as memory:
            health, pending, settings = memory.check(), memory.pending(), memory.settings
            is_foreign = needs_other_languages(snapshot_of(memory))
            short = len(cut_short(snapshot_of(memory)))
    except RecallscopeError as error:
        return [Finding("Store", "problem", str(error))], Settings(), DEFAULT_EMBEDDER
    if health.ok:
        found = [Finding("Store", "ok", f"{path} is whole. Pairs: {health.pairs:,}.")]
    else:
        advice = "`recallscope check` lists all faults, and `recallscope restore` reads a backup."
        found = [Finding("Store", "problem", f"{health.problems[0]} {advice}")]
    if pending.summaries or pending.vectors:
        cause = f" {pending.failures[0].reason}" if pending.failures else ""
        message = (
            f"Summaries: {pending.summaries:,}. Vectors: {pending.vectors:,}.{cause} "
            "Run `recallscope summarise`."
        )
        found.append(Finding("Pending work", "warning", message))
    if is_foreign:
        message = "Much of the store is not in English, and its embedder knows only that. "
        advice = f"Run `recallscope reembed {DEFAULT_EMBEDDER}`."
        found.append(Finding("Languages", "warning", message + advice))
    if short:
        message = f"{short:,} summaries have windows that were cut short. "
        found.append(Finding("Tree", "warning", message + "Run `recallscope summarise --rebuild`."))
    return found, settings, health.embedder


def _embedder(name: str) -> Finding:
    try:
        vector = as_embedder(name).queries(["Is the embedder working?"])[0]
    except RecallscopeError as error:
        return Finding("Embedder", "problem", str(error))
    return Finding("Embedder", "ok", f"{name} gives vectors of {len(vector)} numbers.")


def _plugins(settings: Settings) -> Iterator[Finding]:
    try:
        make_plugin(settings.plugin, settings.plugin_options.get(settings.plugin, {}))
    except RecallscopeError as error:
        advice = "Turns use Last N until you change the setting plugin or plugin_options."
        yield Finding("Plugin", "warning", f"{error} {advice}")
    for name, cause in broken_plugins().items():
        if name != settings.plugin:
            message = f"{name} cannot be loaded ({cause}); upgrade or uninstall its package."
            yield Finding("Plugin", "warning", message)


def _model(servers: Servers, settings: Settings) -> Iterator[Finding]:
    status = servers.status(settings)
    if not status.reachable:
        yield Finding(_SERVERS[status.backend], "problem", status.advice)
        return
    if status.backend != "builtin":
        yield Finding(_SERVERS[status.backend], "ok", f"It answers at {status.address}.")
    if not status.ready:
        yield _not_ready(status)
        return
    model = servers.model(settings)
    try:
        # With the real context size, since that is what may not fit in the machine's memory.
        greeting = [Message("user", "Hello")]
        size = settings.context_tokens
        complete(model, ChatRequest(messages=greeting, context_tokens=size, reply_tokens=1))
    except ModelError as error:
        advice = "If memory is short, lower the setting context_tokens or choose a smaller model."
        yield Finding("Chat model", "problem", f"{error} {advice}")
        return
    yield Finding("Chat model", "ok", f"{model.name} answers.")
    yield _context(model, settings)


def _not_ready(status: Status) -> Finding:
    if status.backend == "builtin":
        return Finding("Chat model", "warning", status.advice)
    has = f" It has: {', '.join(status.installed[:20])}." if status.installed else ""
    return Finding("Chat model", "problem", status.advice + has)


def _context(model: ChatModel, settings: Settings) -> Finding:
    size = settings.context_tokens
    try:
        most = model.context_length() if isinstance(model, OllamaModel | BuiltinModel) else None
    except ModelError:
        most = None
    if most and most < size:
        message = (
            f"The setting is {size:,} tokens, but {model.name} holds {most:,}; run "
            f"`recallscope settings context_tokens={most}`."
        )
        return Finding("Context size", "problem", message)
    if (persona := count_tokens(settings.persona)) > prompt_budget(settings) // 2:
        message = (
            f"The persona takes {persona:,} of the prompt's {prompt_budget(settings):,} tokens; "
            "shorten it, or raise the setting context_tokens."
        )
        return Finding("Context size", "warning", message)
    if most is None:
        message = f"The model's limit is not known; make sure that it is at least {size:,} tokens."
        return Finding("Context size", "warning", message)
    return Finding("Context size", "ok", f"{size:,} tokens, of the {most:,} that the model holds.")


def _is_empty(folder: Path) -> bool:
    return next(folder.iterdir(), None) is None
