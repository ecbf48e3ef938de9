"""The Import tab: choose files, see what they would add, and add it."""

import io
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from recallscope import Memory
from recallscope.errors import FormatError
from recallscope.formats.faults import AmbiguousDateError, EncodingError
from recallscope.formats.first_pass import read_history
from recallscope.formats.importing import preview_history
from recallscope.formats.report import ImportReport
from recallscope.records.memory import Pair, format_time
from recallscope.records.progress import OnProgress
from recallscope.view import Snapshot
from recallscope_workbench import import_text
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.panels import read_imports
from recallscope_workbench.ui import jobs, links, page, session, text

_IMPORT = "import"
_ROUND, _PREVIEW, _STARTED = "importing.round", "importing.preview", "importing.started"
_ORDER, _ENCODING = "importing.order", "importing.encoding"
_ENCODINGS = {
    "Western European": "cp1252",
    "Central European": "cp1250",
    "Cyrillic": "cp1251",
    "Simplified Chinese": "gb18030",
    "Japanese": "cp932",
    "Unicode": "utf-16-le",
}
_ORDERS = {"As the file shows": None, "Day first": True, "Month first": False}
_FORMATS = (
    "Histories of ChatGPT, Claude, Gemini, AI Studio, DeepSeek, Grok, Copilot, Open WebUI, "
    "LibreChat, LM Studio, Jan, SillyTavern and llm; the memories of mem0 and Claude; a Markdown "
    "transcript; OpenAI messages; ShareGPT; or JSON Lines, CSV or Parquet with the "
    "columns input and reply. A zip needs no unpacking."
)


@dataclass(frozen=True)
class _Choice:
    """The files and options on the screen."""

    files: tuple[UploadedFile | str, ...]
    options: dict[str, Any]

    def key(self) -> int:
        """Changes with anything that would change the preview."""
        files = tuple(
            _stamp(file) if isinstance(file, str) else file.file_id for file in self.files
        )
        return hash((files, *self.options.values()))

    def preview(self, snapshot: Snapshot, progress: OnProgress) -> list[ImportReport | FormatError]:
        """For each file what it would add to those before it, or why it cannot be read."""
        options = dict(self.options)
        forgotten, coming = options.pop("include_forgotten"), list[Pair]()
        found: list[ImportReport | FormatError] = []
        for file in self.files:
            try:
                history = read_history(_opened(file), progress=progress, **options)
            except FormatError as error:
                found.append(error)
            else:
                found.append(
                    preview_history(snapshot, history, include_forgotten=forgotten, coming=coming)
                )
        return found

    def run(self, memory: Memory, progress: OnProgress) -> list[ImportReport]:
        return [
            memory.import_file(_opened(file), wait=False, progress=progress, **self.options)
            for file in self.files
        ]


def draw() -> None:
    """The form, and under it the preview, the progress or the outcome."""
    job = jobs.get(_IMPORT)
    if job and job.succeeded and st.session_state.pop(_STARTED, False):
        # New controls let go of the uploads, which are a copy of the text outside the store.
        st.session_state[_ROUND] = st.session_state.get(_ROUND, 0) + 1
    running = bool(job and job.running)
    choice = _form(disabled=running)
    done = jobs.show(_IMPORT)
    if job and job.cancelled:
        st.info("What was added so far is kept. Import the same file again to go on from there.")
    if running:
        st.caption("The import goes on if you leave this page.")
    elif choice.files:
        _preview(choice)
    else:
        jobs.clear(st.session_state.pop(_PREVIEW, ""))
        if done:
            _outcome(done.result)


def _form(*, disabled: bool) -> _Choice:
    turn = _round()
    st.caption(_FORMATS)
    left, right = st.columns([3, 2], gap="medium")
    uploads = left.file_uploader(
        "Upload files",
        accept_multiple_files=True,
        key=f"importing.uploads.{turn}",
        help="The format is told by a file's contents. Nothing is added until you say so.",
        disabled=disabled,
    )
    path = right.text_input(
        "Or the path of a file or folder",
        key=f"importing.path.{turn}",
        placeholder="~/Downloads/export.zip",
        help="On the machine that runs Recallscope. Better than an upload for a large export.",
        disabled=disabled,
    )
    path = path.strip().strip("\"'")  # a file manager's "copy as path" adds quotes
    with st.expander("Options"), st.container(horizontal=True, vertical_alignment="bottom"):
        options = _options(turn, disabled=disabled)
    return _Choice((*uploads, *([path] if path else [])), options)


def _round() -> str:
    return session.key(str(st.session_state.get(_ROUND, 0)))


def _options(turn: str, *, disabled: bool) -> dict[str, Any]:
    order = st.selectbox(
        "Dates such as 01/02/2024",
        _ORDERS,
        key=f"{_ORDER}.{turn}",
        help="Needed only if no date in the file, such as 25/02/2024, shows the order.",
        disabled=disabled,
    )
    zone = st.text_input(
        "Time zone",
        placeholder="Europe/Paris or +08:00",
        help="Where times without a local offset were said.",
        disabled=disabled,
    )
    encoding = st.text_input(
        "Encoding",
        key=f"{_ENCODING}.{turn}",
        placeholder="UTF-8",
        help="The encoding of files that are not UTF-8, such as cp1252.",
        disabled=disabled,
    )
    forgotten = st.toggle(
        "Bring back forgotten pairs",
        key=f"importing.forgotten.{turn}",
        help="Off, what you forgot or pruned for good stays out, although the file has it.",
        disabled=disabled,
    )
    return {
        "day_first": _ORDERS[order],
        "timezone": zone.strip() or None,
        "encoding": encoding.strip() or None,
        "include_forgotten": forgotten,
    }


def _preview(choice: _Choice) -> None:
    memory, snapshot = session.memory(), session.snapshot()
    name = f"import preview:{choice.key()}:{snapshot.pairs.size}:{snapshot.settings.max_pairs}"
    if st.session_state.get(_PREVIEW) != name:
        jobs.clear(st.session_state.get(_PREVIEW, ""))
        st.session_state[_PREVIEW] = name
    job = jobs.get(name) or jobs.start(
        name, lambda progress: choice.preview(snapshot, progress), label="Reading"
    )
    if not jobs.show(name):
        return
    errors = [one for one in job.result if isinstance(one, FormatError)]
    if ambiguous := next((one for one in errors if isinstance(one, AmbiguousDateError)), None):
        _ask_order(ambiguous)
    if undecoded := [one for one in errors if isinstance(one, EncodingError)]:
        _ask_encoding(undecoded)
    for error in (one for one in errors if not isinstance(one, AmbiguousDateError | EncodingError)):
        st.error(text.escape(str(error)), icon=":material/error:")
    read = [
        (file, one) for file, one in zip(choice.files, job.result, strict=True) if one not in errors
    ]
    if not read:
        return
    reports, sound = [one for _, one in read], replace(choice, files=tuple(f for f, _ in read))
    pairs = sum(report.added for report in reports)
    for report in reports:
        _summary(report, preview=True)
    _limit(snapshot.pairs.count + pairs - snapshot.settings.max_pairs, preview=True)
    new = pairs or any(report.summaries for report in reports)
    label = f"Import {text.counted(pairs, 'pair')}" if pairs else "Import"
    if st.button(label, type="primary", disabled=not new, key="importing.start"):
        jobs.start(_IMPORT, lambda progress: sound.run(memory, progress), label="Importing")
        st.session_state[_STARTED] = True
        st.rerun()
    for report in reports:
        _details(report, named=len(reports) > 1)


def _ask_order(error: AmbiguousDateError) -> None:
    st.warning(text.escape(f"{str(error).rpartition('; ')[0]}. Which comes first in this file?"))
    key = f"{_ORDER}.{_round()}"
    with st.container(horizontal=True):
        for order in list(_ORDERS)[1:]:
            st.button(order, on_click=st.session_state.update, args=({key: order},))


def _ask_encoding(errors: list[EncodingError]) -> None:
    faults = " ".join(error.fault for error in errors)
    question = "Which encoding was it saved in? Choose one, or name another under Options."
    st.warning(text.escape(f"{faults} {question}"))
    key = f"{_ENCODING}.{_round()}"
    with st.container(horizontal=True):
        for script, name in _ENCODINGS.items():
            st.button(f"{script} ({name})", on_click=st.session_state.update, args=({key: name},))


def _outcome(reports: list[ImportReport]) -> None:
    for report in reports:
        _summary(report, preview=False)
    snapshot = session.snapshot()
    _limit(snapshot.pairs.count - snapshot.settings.max_pairs, preview=False)
    if session.memory().pending().vectors:
        _embedding()
    read_imports.draw(snapshot)
    with st.container(horizontal=True):
        imported = (pair.conversation for report in reports[::-1] for pair in report.examples)
        links.link("chat", "Chat with it", conversation=next(imported, None))
        links.link("memories", "Browse the memories")
        links.link("tree", "See the tree")
    for report in reports:
        _skips(report, named=len(reports) > 1)


@st.fragment(run_every=2)
def _embedding() -> None:
    pending = session.memory().pending()
    if not pending.vectors:
        return
    progress = pending.progress
    share = progress.done / progress.total if progress and progress.total else 0.0
    st.progress(share, import_text.embedding(pending))
    st.caption(
        "You can chat now: the text is searchable by its words. Search by meaning and the "
        "summaries follow in the background, the newest first, and go on after a restart."
    )


def _summary(report: ImportReport, *, preview: bool) -> None:
    page.answer(import_text.headline(report, preview=preview))
    if facts := " ".join(import_text.reading(report)):
        st.caption(text.escape(facts))


def _limit(excess: int, *, preview: bool) -> None:
    if warning := import_text.over_limit(excess, preview=preview):
        st.warning(text.escape(warning))
        if not preview:
            links.link("pruning", "Prune, or raise the limit")


def _details(report: ImportReport, *, named: bool) -> None:
    _skips(report, named=named)
    if not report.examples:
        return
    shown = len(report.examples)
    title = "New pairs" if shown == report.added else f"The first {shown} new pairs"
    st.subheader(text.escape(f"{title} of {report.file}" if named else title), anchor=False)
    st.dataframe(
        {
            "Date": [format_time(pair.time) for pair in report.examples],
            "User": [shorten(pair.input, 300) for pair in report.examples],
            "Assistant": [shorten(pair.reply, 300) for pair in report.examples],
        },
        hide_index=True,
        column_config={"Date": {"width": 190}, "User": {"width": 330}, "Assistant": {"width": 380}},
    )


def _skips(report: ImportReport, *, named: bool) -> None:
    if not report.skips:
        return
    st.subheader(text.escape(f"Left out of {report.file}") if named else "Left out", anchor=False)
    st.dataframe(
        {
            "What": [text.counted(skip.count, skip.unit) for skip in report.skips],
            "Why": [skip.reason for skip in report.skips],
            "First at": [skip.place for skip in report.skips],
        },
        hide_index=True,
    )


def _stamp(path: str) -> tuple[object, ...]:
    """So that a file that was mended is read again. The preview names any fault of the path."""
    with suppress(OSError, ValueError, RuntimeError):
        facts = Path(path).expanduser().stat()
        return path, facts.st_mtime_ns, facts.st_size
    return (path,)


def _opened(file: UploadedFile | str) -> str | IO[bytes]:
    """Each job reads an upload from a position of its own."""
    if isinstance(file, str):
        return file
    copy = io.BytesIO(file.getvalue())
    copy.name = file.name
    return copy
