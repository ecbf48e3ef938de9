"""The checks: how they fare, what a sweep recommends, and adding and removing them."""

from collections import deque
from typing import Any

import streamlit as st

from recallscope.audit.checks import as_json_lines, read_checks
from recallscope.audit.evaluation import Evaluation
from recallscope.records.recall import Check
from recallscope.view import Snapshot
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.figures.tuning import sweep_figure, temperature_figure
from recallscope_workbench.panels import recall_apply
from recallscope_workbench.ui import jobs, links, page, session, text

_CHECKS, _SWEEP = "checks", "sweep"
_SHARE: dict[str, Any] = {
    "min_value": 0.0,
    "max_value": 1.0,
    "format": "percent",
    "color": "#3D8BD4",
}


def results(snapshot: Snapshot) -> None:
    """Run the checks under the saved settings, anew whenever the store has changed."""
    memory = session.memory()
    if found := jobs.result(
        _CHECKS,
        lambda progress: memory.evaluate(progress=progress),
        label="Running the checks",
        version=snapshot.position,
        again="Run the checks again",
    ):
        page.answer(found.sentence)
        _sweep(snapshot)
        _table(found, snapshot)


def editor(snapshot: Snapshot) -> None:
    """Add a check by hand or from a file."""
    memory = session.memory()
    by_hand, from_file = st.columns(2, border=True)
    with by_hand, st.form(session.key("checks.add"), clear_on_submit=False, border=False):
        question = st.text_input("This question", help="As you would ask it in a new chat.")
        fact = st.text_input(
            "should recall this fact", help="In any words; names and numbers exact."
        )
        if st.form_submit_button("Save the check"):
            with page.errors():
                memory.add_check(question, fact=fact)
                page.notify("Saved the check.")
                st.rerun()
    with from_file:
        file = st.file_uploader(
            "Or load a file of checks",
            help="JSON Lines, JSON or CSV, with a `question` and a `fact` or `expected` ids.",
            max_upload_size=20,
        )
        if file and st.button("Save its checks"):
            with page.errors():
                checks = read_checks(snapshot, file.getvalue(), file.name)
                memory.keep_checks(checks)
                page.notify(f"Loaded {text.counted(len(checks), 'check')}.")
                st.rerun()


def _sweep(snapshot: Snapshot) -> None:
    memory = session.memory()
    if st.button(
        "Find better settings",
        icon=":material/tune:",
        help="Sweeps temperature, N, the budget, the weights and the route. It saves nothing.",
    ):
        so_far: deque[Evaluation] = deque(maxlen=1)
        jobs.start(
            _SWEEP,
            lambda tell: memory.evaluate(sweep=True, progress=tell, so_far=so_far.append),
            label="Sweeping",
            state=so_far,
        )
    if not (job := jobs.show(_SWEEP)):
        if (running := jobs.get(_SWEEP)) and running.running:
            _first_results(running.state)
        return
    found: Evaluation = job.result
    with st.container(border=True):
        st.markdown(f"**{text.escape(found.advice)}**")
        if found.recommended:
            with st.container(horizontal=True):
                recall_apply.buttons(found.recommended.changes, snapshot.settings, key="sweep")
        now = (snapshot.settings, tuple(snapshot.notes(Check).values()))
        if (found.settings, found.checks) != now:
            st.caption("The settings or the checks have changed since this sweep.")
        st.caption(
            "What a temperature buys for open-ended requests, and what it costs in your checks. "
            "The large point is your temperature."
        )
        page.chart(temperature_figure(found), key="sweep.warmth")
        page.chart(sweep_figure(found), key="sweep.chart")
        with st.expander(f"All {text.counted(len(found.trials) + 1, 'setting')} that were tried"):
            _trials(found)


@st.fragment(run_every=2)
def _first_results(so_far: deque[Evaluation]) -> None:
    if so_far:
        found = so_far[-1]
        st.caption(f"So far, from the first {text.counted(len(found.checks), 'check')}:")
        page.chart(sweep_figure(found), key="sweep.so_far")


def _trials(found: Evaluation) -> None:
    trials = [found.current, *sorted(found.trials, key=lambda t: (-round(t.recall, 2), t.tokens))]
    st.dataframe(
        {
            "Settings": [trial.label for trial in trials],
            "Recall": [trial.recall for trial in trials],
            "Variety": [trial.variety for trial in trials],
            "Tokens": [round(trial.tokens) for trial in trials],
        },
        hide_index=True,
        column_config={
            name: st.column_config.ProgressColumn(**_SHARE) for name in ("Recall", "Variety")
        },
    )


def _table(found: Evaluation, snapshot: Snapshot) -> None:
    order = sorted(range(len(found.checks)), key=found.current.chances.__getitem__)
    checks = [found.checks[at] for at in order]
    columns: dict[str, list[Any]] = {
        "Question": [shorten(check.question, 200) for check in checks],
        "Should recall": [expected_text(check, snapshot) for check in checks],
        "Chance": [round(found.current.chances[at], 3) for at in order],
    }
    if any(check.generated for check in checks):
        columns["Generated from"] = [check.generated for check in checks]
    if any(found.problems):
        columns["Problem"] = [found.problems[at] for at in order]
    event = st.dataframe(
        columns,
        key=f"checks.table.{snapshot.position}",
        hide_index=True,
        selection_mode="multi-row",
        on_select="rerun",
        column_config={
            "Question": st.column_config.TextColumn(width=330),
            "Should recall": st.column_config.TextColumn(width=330),
            "Chance": st.column_config.ProgressColumn(help="Over all seeds.", **_SHARE),
        },
    )
    _actions(found, [checks[row] for row in event.selection.rows], checks[0])


def _actions(found: Evaluation, chosen: list[Check], worst: Check) -> None:
    with st.container(horizontal=True):
        check = chosen[0] if chosen else worst
        if st.button("Why not?", help="Explain the ticked check, or else the first."):
            expected = next(iter(check.expected), None)
            links.choose(memory=expected)
            links.go("recall", view="why-not", check=check.id)
        if st.button("Remove", disabled=not chosen, help="Delete the ticked checks."):
            for one in chosen:
                session.memory().remove_check(one.id)
            st.rerun()
        st.download_button(
            "Download",
            as_json_lines(found.checks),
            "checks.jsonl",
            help="All the checks, as a file for `recallscope eval`.",
        )


def expected_text(check: Check, snapshot: Snapshot) -> str:
    """What a check should recall, in words."""
    memories = [snapshot.get(one).text or "(erased)" for one in check.expected if one in snapshot]
    return " + ".join(shorten(said, 200) for said in (check.fact, *memories) if said)
