"""Keys, tokens and private keys in a text. The patterns are those of Yelp's detect-secrets.

Only its patterns are used: nothing is ever sent to a service to see whether a key works.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

MASK = "[secret hidden]"
# A text that has none of these has no secret. Python and Arrow both read the pattern.
SIGNS = (
    r"[A-Za-z0-9_+-]{20}|PRIVATE KEY|PuTTY-User|://[^\s:/]*:[^\s@]+@|Basic [A-Za-z0-9]"
    r"|(?i:key|secret|token|pass|password|passwd|pwd)[\"']? ?[=:]"
)
_SIGNS = re.compile(SIGNS)
_LONGEST_LINE = 4000
_NOT_SECRET = ("Public IP (ipv4)", "Private Key", "Artifactory Credentials")
_PRIVATE_KEY = re.compile(
    r"(?:-{3,5} ?BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY[A-Z ]*-+|PuTTY-User-Key-File-\d.*)"
    r"(?:(?:\s|\\n|>)*(?:[A-Za-z0-9+/=]{16,}|[A-Za-z-]+: .*"
    r"|[A-Za-z0-9+/]+=*(?=(?:\s|\\n)*-+ ?END)))*"
    r"(?:(?:\s|\\n|>)*-+ ?END [A-Z0-9 ]*-+)?"
)
# The library lags behind the services that this product's users paste keys of most.
_MORE_SERVICES = re.compile(
    r"(?:(?:sk|xai|pplx|nvapi)-(?:[a-z0-9]{2,8}-){0,2}(?=[\w-]{0,60}(?:\d[a-zA-Z]"
    r"|[a-z][A-Z]))[\w-]{20}"
    r"|(?:hf|gsk|r8|whsec|sk_test)_[A-Za-z0-9]{20}|(?:AIza|github_pat_|ya29\.)[\w-]{20})",
    re.ASCII,
)
_HEADER = re.compile(
    r"(?:[Bb]earer +(?=[\w.~+/-]{0,99}\d)|Authorization[\"']?: [\"']?Basic +)([\w.~+/-]{12,}=*)",
    re.ASCII,
)
_IN_ADDRESS = re.compile(r"(?<=:)//:([^\s@/]+)@")
_REST_OF_TOKEN = re.compile(r"(?:[\w+/=-]|\.(?=\w))*", re.ASCII)
_PLACEHOLDER = re.compile(
    r"(?i)your[_-]|example|x{5}|\*{3}|^(?:[<{]|\$[{(]|\$(?-i:[A-Z_]+)$)|\.{3}|^(?:pass(?:word)?"
    r"|secret)$"
)


def find_secrets(text: str) -> list[tuple[int, int, str]]:
    """Where each secret starts and ends, with its kind, in order."""
    if not _SIGNS.search(text):
        return []
    found = [(*m.span(), "Private Key") for m in _PRIVATE_KEY.finditer(text) if len(m[0]) > 80]
    for start, line in _lines(text):
        found += [(start + a, start + b, kind) for a, b, kind in _in_line(line)]
    merged: list[tuple[int, int, str]] = []
    for start, end, kind in sorted(found, key=lambda one: one[0]):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]), merged[-1][2])
        else:
            merged.append((start, end, kind))
    return merged


def mask_secrets(text: str) -> str:
    """The text with a mark in place of each secret."""
    for start, end, _ in reversed(find_secrets(text)):
        text = text[:start] + MASK + text[end:]
    return text


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that may have one. Long ones overlap in pieces, since some patterns are slow."""
    for line in re.finditer(r".+", text):
        for at in range(0, len(line[0]), _LONGEST_LINE // 2):
            if _SIGNS.search(piece := line[0][at : at + _LONGEST_LINE]):
                yield line.start() + at, piece


def _in_line(line: str) -> Iterator[tuple[int, int, str]]:
    for kind, pattern in _patterns():
        for match in pattern.finditer(line):
            # A pattern's longest group is the secret, unless it is only the key's prefix.
            groups = [at for at in range(1, pattern.groups + 1) if match.start(at) > match.start()]
            start, end = match.span(max(groups, key=lambda at: len(match[at]), default=0))
            if end == match.end() and (rest := _REST_OF_TOKEN.match(line, end)):
                end = rest.end()
            is_word = line[start - 1 : start].isalnum() and line[start - 1].isascii()
            if not is_word and not _PLACEHOLDER.search(line[start:end]):
                yield start, end, kind


@cache
def _patterns() -> list[tuple[str, re.Pattern[str]]]:
    from detect_secrets.core.plugins.util import get_mapping_from_secret_type_to_class
    from detect_secrets.plugins.keyword import DENYLIST

    detectors = sorted(get_mapping_from_secret_type_to_class().items())
    known = [
        (kind, pattern)
        for kind, detector in detectors
        if kind not in _NOT_SECRET
        for pattern in getattr(detector, "denylist", ())
    ]
    more = [("API Key", _MORE_SERVICES), ("Token", _HEADER), ("Password", _IN_ADDRESS)]
    return [*known, *more, *(("Key or Password", form) for form in _assignments(DENYLIST))]


def _assignments(names: Sequence[str]) -> Iterator[re.Pattern[str]]:
    """As in code and settings. "My password is…" is said to be remembered, and is left alone."""
    name = rf"[A-Za-z_-]{{0,40}}?(?i:{'|'.join(names)}|token|api[ -]key|access_?key|secret_?key)"
    mixed = r"(?=[^\s\"']{0,99}\d)(?=[^\s\"']{0,99}[A-Za-z])"
    forms = (
        r"[A-Z_]{0,40}(?:API_KEY|SECRET|SECRET_KEY|TOKEN|PASSWORD|PASS)=(?![\"'])([^\s`()\[\]]{8,})"
        r"(?![^\s`])",
        rf"{name}[\"']?(?:: \w+)? ?[=:] ?[\"']{mixed}([^\s\"']{{8,}})[\"']",
        rf"(?:{name}|[?&]key) ?[=:] ?{mixed}([\w+/=-]{{20,}})(?![\w.(\[])",
        rf"^\s*(?i:[a-z_]{{0,20}}password): {mixed}([^\s_.]{{8,}})$",
    )
    return (re.compile(rf"(?:(?<![A-Za-z_-])|(?=[?&])){form}", re.ASCII) for form in forms)
