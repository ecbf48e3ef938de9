"""Showing text that users and models wrote.

Streamlit reads Markdown in nearly every string, and fetches the images in it, which could carry
memories away. So such text goes through `escape`, `plain` or `markdown`, and nowhere else.
"""

import html
import re
from collections.abc import Collection, Mapping, Sequence
from functools import cache
from itertools import groupby
from typing import Any

import streamlit as st
from markdown_it import MarkdownIt

from recallscope.text.plural import counted as counted
from recallscope_workbench.figures.theme import shorten
from recallscope_workbench.wording import listed as listed

_PUNCTUATION = re.compile(r"[!-/:-@\[-`{-~]")
# Streamlit replaces these after parsing, where a backslash no longer protects them.
_SHORTCODE = re.compile(
    r":(?=[a-zA-Z+_-][\w+/-]*:|//)|(?<=www)(?=\.)|@(?=\w)|(?<= )[<>~-](?=[-=>])"
)
_LONG = 1500
_MOST_PARSED = 100_000


def escape(text: str, limit: int | None = None) -> str:
    """One line of Markdown that reads as `text`: for labels, captions, alerts and toasts."""
    line = shorten(text, limit) if limit else " ".join(text.split())
    line = _SHORTCODE.sub(lambda match: match[0] + "\N{WORD JOINER}", line)
    return _PUNCTUATION.sub(lambda match: "\\" + match[0], line)


def plain(text: str, *, muted: bool = False) -> None:
    """Show text exactly, with its line breaks. A long one scrolls."""
    classes = "rs-plain rs-muted" if muted else "rs-plain"
    if len(text) > _LONG:
        classes += " rs-long"
    st.html(f'<div class="{classes}" dir="auto">{html.escape(text)}</div>')


def marked(text: str, spans: Sequence[tuple[int, int]]) -> None:
    """Show text on one run of lines, with the spans highlighted."""
    pieces, done = [], 0
    for start, end in spans:
        pieces.append(f"{html.escape(text[done:start])}<mark>{html.escape(text[start:end])}</mark>")
        done = end
    st.html(f'<div class="rs-marked" dir="auto">{"".join(pieces)}{html.escape(text[done:])}</div>')


def markdown(
    text: str,
    marks: Mapping[str, tuple[str, str]] | None = None,
    *,
    new_words: Collection[str] = (),
) -> None:
    """Show a reply with its lists, tables and code. Images, links and HTML stay as written.

    `marks` gives, for words that are to be underlined, a small label and what hovering says.
    `new_words` are highlighted.
    """
    if len(text) > _MOST_PARSED:
        plain(text)
        return
    parser = _parser()
    tokens = parser.parse(text)
    for is_code, run in groupby(tokens, lambda token: token.type == "fence" and not token.level):
        if not is_code:
            env = {"marks": marks, "new": {*new_words}}
            body = parser.renderer.render(list(run), parser.options, env)
            st.html(f'<div class="rs-prose" dir="auto">{body}</div>')
            continue
        for token in run:
            language = re.match(r"[\w+#-]+", token.info.strip())
            st.code(token.content, language=language[0] if language else None)


@cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "breaks": True})
    parser.add_render_rule("text", _marked_text)
    return parser.enable(["table", "strikethrough"]).disable(
        ["image", "link", "autolink", "reference"]
    )


def _marked_text(renderer: Any, tokens: Any, at: int, options: Any, env: dict[str, Any]) -> str:
    content: str = tokens[at].content
    if not (marks := env.get("marks")):
        return "".join(
            f"<mark>{piece}</mark>" if piece.lower() in env["new"] else html.escape(piece)
            for piece in re.split(r"(\w+)", content)
        )
    longest_first = "|".join(map(re.escape, sorted(marks, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({longest_first})(?!\w)", content)
    return "".join(
        '<span class="rs-borrowed" title="{2}">{0}<sup>{1}</sup></span>'.format(
            *map(html.escape, (piece, *marks[piece]))
        )
        if place % 2
        else html.escape(piece)
        for place, piece in enumerate(pieces)
    )
