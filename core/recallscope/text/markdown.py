"""What a reader sees of Markdown: its headings, prose and code, without the markup."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.token import Token

# People indent plain text and write `a <b`, so indented code and HTML are read as prose.
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_PARSER.disable(["code", "lheading", "reference"])
_MARKUP = re.compile(r"[*_`~|\[\\&]|^[ \t]*(?:[-+#>]|\d+[.)]\s)", re.MULTILINE)
_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_LABEL_WORDS = 8
_NOT_SAID = re.compile(
    r"\\\[.{1,2000}?\\\]|\\\(.{1,400}?\\\)|\$\$.{1,2000}?\$\$|`[^`\n]+`|https?://\S+", re.DOTALL
)
_LEAD_IN = r"\*\*[^*\n]{1,80}(?::\*\*|\*\*[ \t]?:|\*\*(?= [-–—] )|(?<![.!?。])\*\*[ \t]*$)"
_LAYOUT = re.compile(
    rf"^[ \t>]*(?:#{{1,6}} .*|\|.*\||(?:[-*+•]|\d{{1,3}}[.)]) +(?:{_LEAD_IN})?|(?<!\A){_LEAD_IN})",
    re.MULTILINE,
)


@dataclass(frozen=True, slots=True)
class Block:
    """A heading, a paragraph, a row of a table or a listing."""

    kind: Literal["heading", "prose", "row", "code"]
    text: str
    marker: str = ""  # that opens an item of a list, such as `2.` or `-`
    label: str = ""  # bold words that lead into the text, such as `Budget:`

    @property
    def line(self) -> str:
        """All of it, as plain text."""
        return " ".join(filter(None, (self.marker, self.label, self.text)))


def blocks(text: str) -> list[Block]:
    """The blocks of a text, in order."""
    if not _MARKUP.search(text):
        return [Block("prose", bare) for part in text.split("\n\n") if (bare := part.strip())]
    return [block for block in _blocks(_PARSER.parse(text)) if block.text.strip()]


def prose(text: str) -> str:
    """The sentences of a text: no headings, labels, list numbers, tables or code."""
    return "\n".join(block.text for block in blocks(text) if block.kind == "prose")


def rough_prose(text: str) -> str:
    """Nearly `prose`, less formulas and addresses, and quick enough for thousands of replies."""
    return _LAYOUT.sub("", _NOT_SAID.sub("…", without_code(text))).replace("**", "").strip()


def without_code(text: str) -> str:
    """The text as it was typed, less its fenced code. Much quicker than `prose`."""
    return _FENCED.sub("\n", text) if "```" in text or "~~~" in text else text


def _blocks(tokens: Sequence[Token]) -> Iterator[Block]:
    marker = ""
    cells: list[str] = []
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type == "list_item_open":
            marker = f"{token.info}." if token.info else "-"
        elif token.type == "fence":
            yield Block("code", token.content.rstrip())
        elif token.type == "tr_close":
            yield Block("row", " | ".join(cells))
            cells = []
        elif token.type == "inline" and before:
            children = [child for child in token.children or () if child.content or child.tag]
            if before.tag in ("th", "td"):
                cells.append(_plain(children))
            elif before.type == "heading_open":
                yield Block("heading", _plain(children))
            else:
                yield _paragraph(children, marker)
                marker = ""


def _paragraph(children: Sequence[Token], marker: str) -> Block:
    """Models write a heading as a bold line, and a label as bold words before a colon."""
    if children and children[0].type == "strong_open":
        end = [child.type for child in children].index("strong_close")
        bold, rest = _plain(children[:end]), _plain(children[end:])
        is_label = len(bold.split()) <= _LABEL_WORDS and not bold.endswith((".", "!", "。"))
        if is_label and not rest.strip(":："):
            return Block("heading", bold + rest, marker)
        if is_label and (bold.endswith((":", "：")) or rest.startswith((":", "："))):
            return Block("prose", rest.lstrip(":： \n"), marker, bold.rstrip(":：") + ":")
    return Block("prose", _plain(children), marker)


def _plain(children: Sequence[Token]) -> str:
    address = ""
    pieces: list[str] = []
    for child in children:
        if child.type == "link_open":
            address = str(child.attrGet("href"))
        elif child.type == "link_close" and address not in pieces[-1:]:
            pieces.append(f" ({address})")
        pieces.append("\n" if child.type.endswith("break") else child.content)
    return "".join(pieces).strip()
