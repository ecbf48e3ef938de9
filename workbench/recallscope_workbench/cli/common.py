"""What the commands share: options, opening the store, output and progress."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from recallscope.errors import StoreError
from recallscope.paths import default_store, stores_folder
from recallscope.records.progress import OnProgress, Progress

if TYPE_CHECKING:
    from recallscope import Memory

F = TypeVar("F", bound=Callable[..., Any])
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


store_option = click.option(
    "--store",
    metavar="PATH",
    envvar="RECALLSCOPE_STORE",
    help="The store's folder or s3:// URI. By default, the one in your user data folder.",
)


def store_options(function: F) -> F:
    """Adds `--store` and `--json`, as the arguments `store` and `as_json`."""
    json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON value.")
    return store_option(json_option(function))


def model_options(function: F) -> F:
    """Adds `--model`, `--ollama` and `--openai`, to be passed on to `open_memory`."""
    options = (
        ("--openai", "URL", "An OpenAI-compatible server; its key is read from OPENAI_API_KEY."),
        ("--ollama", "URL", "The Ollama server. By default OLLAMA_HOST, or the local one."),
        ("--model", "NAME", "The chat model, in place of the store's setting."),
    )
    for name, metavar, text in options:
        function = click.option(name, metavar=metavar, help=text)(function)
    return function


def set_option(function: F) -> F:
    """Adds a repeatable `--set NAME=VALUE`, as the mapping `changes`."""
    return click.option(
        "--set",
        "changes",
        multiple=True,
        metavar="NAME=VALUE",
        callback=lambda context, option, values: parse_changes(values),
        help="Use another value of a setting, for this command only. May be repeated.",
    )(function)


def parse_changes(assignments: Sequence[str]) -> dict[str, Any]:
    """`NAME=VALUE` words as changes of settings, which convert and check the values."""
    changes: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise click.UsageError(f"Write a setting as NAME=VALUE, not {assignment!r}.")
        changes[name.strip().replace("-", "_")] = _parse_if_json(value)
    return changes


def store_path(store: str | None) -> str:
    """The store named after the subcommand, or before it, or else the default one."""
    before = click.get_current_context().find_root().params.get("store")
    return str(next(path for path in (store, before, default_store()) if path is not None))


def open_memory(
    store: str | None, *, create: bool = False, background: bool = False, **options: Any
) -> "Memory":
    """Open the store. Unless `create`, a mistyped folder is an error and not a new store."""
    from recallscope import Memory
    from recallscope.view import lacks_store

    path = store_path(store)
    named = path != str(default_store())
    if named and not create and lacks_store(path):
        if "://" not in path and (known := stores_folder() / path).is_dir() and known != Path(path):
            raise StoreError(f'There is no store at {path}; you may mean --store "{known}".')
        raise StoreError(f"There is no store at {path}; import a file or chat to make one.")
    return Memory.open(path, background=background, **options)


def report(as_json: bool, value: object, text: str) -> None:
    """Print `value`, which may hold records, as JSON; or else `text`."""
    from pydantic_core import to_jsonable_python

    if as_json:
        click.echo(json.dumps(to_jsonable_python(value, inf_nan_mode="null")))
    else:
        click.echo(plain(text))


def report_card(as_json: bool, result: object, *hints: str, value: object = None) -> None:
    """Print a result's card and what to type next; or as JSON, `value` or else the result."""
    from recallscope_workbench.cards import card_of

    text = "\n\n".join([card_of(result).text(), *hints])
    report(as_json, result if value is None else value, text)


def plain(text: str) -> str:
    """Escape control characters, so that stored text cannot send commands to the terminal."""
    return _CONTROL.sub(lambda match: f"\\x{ord(match[0]):02x}", text.replace("\r\n", "\n"))


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    """A callback that draws progress on standard error; as plain lines if that is no terminal."""
    from rich import progress as bars
    from rich.console import Console

    console = Console(stderr=True)
    if not console.is_terminal:
        yield _progress_lines()
        return
    columns = (
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.MofNCompleteColumn(),
        bars.TimeRemainingColumn(compact=True),
    )
    with bars.Progress(*columns, console=console, transient=True) as display:
        tasks: dict[str, bars.TaskID] = {}

        def show(progress: Progress) -> None:
            if progress.stage not in tasks:
                tasks[progress.stage] = display.add_task(plain(progress.stage), total=None)
            display.update(tasks[progress.stage], completed=progress.done, total=progress.total)

        yield show


def _progress_lines() -> OnProgress:
    shown: set[tuple[str, int]] = set()

    def show(progress: Progress) -> None:
        step = (progress.stage, progress.done * 10 // progress.total if progress.total else -1)
        if step not in shown:
            shown.add(step)
            count = f": {progress.done:,} of {progress.total:,}" if progress.total else ""
            click.echo(plain(progress.stage) + count, err=True)

    return show


def _parse_if_json(value: str) -> Any:
    if value[:1] in ("{", "["):
        try:
            return json.loads(value)
        except ValueError:
            return value
    return value
