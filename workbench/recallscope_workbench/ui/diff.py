"""Two texts with their differences marked."""

import html
import re
from difflib import SequenceMatcher

_GONE = '<del style="background:rgba(213,94,0,.25);text-decoration:none">{}</del>'
_NEW = '<ins style="background:rgba(0,158,115,.25);text-decoration:none">{}</ins>'
_PIECE = re.compile(r"[\u3040-\u9fff]|[\w'’]+\s*|\W")


def sides(before: str, after: str) -> tuple[str, str]:
    """Both as escaped HTML: the first with what goes marked, the second with what comes."""
    old, new = _PIECE.findall(before), _PIECE.findall(after)
    left, right = [], []
    for tag, a, b, c, d in SequenceMatcher(None, old, new, autojunk=len(old) > 2000).get_opcodes():
        gone, come = html.escape("".join(old[a:b])), html.escape("".join(new[c:d]))
        left.append(gone if tag == "equal" or not gone else _GONE.format(gone))
        right.append(come if tag == "equal" or not come else _NEW.format(come))
    return "".join(left), "".join(right)
