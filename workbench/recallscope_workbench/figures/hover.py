"""What a memory says when the pointer rests on it."""

from recallscope.records.memory import Item, Pair, State, Summary, format_time
from recallscope_workbench.figures.theme import escape


def hover_text(item: Item, state: State, *, limit: int) -> str:
    """Its kind, marks and date, then the first `limit` characters of its text."""
    marks: list[str] = [item.kind]
    made = item.model if isinstance(item, Pair) else item.method
    if made in ("scripted", "extractive"):
        marks.append(made)
    if state != State.LIVE:
        marks.append(state.name.lower())
    head = f"<b>{', '.join(marks).capitalize()}</b> · {format_time(item.time)}"
    if isinstance(item, Summary) and item.title:
        head += f"<br><b>{escape(item.title)}</b>"
    return f"{head}<br>{escape(item.text, limit=limit, wrap=60 if limit > 80 else None)}"
