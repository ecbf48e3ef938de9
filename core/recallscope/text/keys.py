"""Keys, tokens and private keys in a text: by Yelp's detect-secrets patterns, and by their shape.

Nothing is ever sent to a service to see whether a key works.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

# A text that has none of these has no key. Python and Arrow both read the pattern.
SIGNS = (
    r"[A-Za-z0-9_+/-]{20}|PRIVATE KEY|PuTTY-User|://[^\s:/]{0,99}:[^\s@]{1,256}@|Basic [A-Za-z0-9]"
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
# Prefixes that mark a key even when its body does not look random.
_MORE_SERVICES = re.compile(
    r"(?:(?:sk|xai|pplx|nvapi|tvly|GOCSPX)-(?:[a-z0-9]{2,8}-){0,2}(?=[\w-]{0,60}(?:\d[a-zA-Z]"
    r"|[a-z][A-Z]))[\w-]{20}"
    r"|(?:hf|gsk|ntn|r8|whsec|sk_test)_[A-Za-z0-9]{20}|(?:AIza|github_pat_|ya29\.)[\w-]{20})",
    re.ASCII,
)
_HEADER = re.compile(
    r"(?:[Bb]earer +(?=[\w.~+/-]{0,99}\d)|Authorization[\"']?: [\"']?Basic +)([\w.~+/-]{12,}=*)",
    re.ASCII,
)
# Any vendor's key: a short prefix and a long random body, outside a path or a file name.
_PREFIXED = re.compile(
    r"(?<![\w/.-])(?P<prefix>[A-Za-z][A-Za-z0-9]{1,11})(?:[_-]|\.(?=[\w-]{30}))"
    r"(?P<body>[\w-]{20,}+)(?:\.[\w-]{16,}+)*+=*(?!\.\w|\()",
    re.ASCII,
)
# Hashes and the ids of objects have that shape too.
_ID_PREFIX = re.compile(
    r"(?i)sha\d*|md5|commit|build|id|uuid|req|request|trace|msg|resp|chatcmpl|cmpl|call|toolu|file"
    r"|run|job|task|thread|asst|org|proj|user|client|order|txn|cus|sub|pi|ch|evt|price|prod"
)
_CALLED_A_KEY = re.compile(
    r"(?i:\b(?:key|token|secret)(?: (?:for|of|to)(?: [\w.-]+){1,3}?)?(?: is| was|'s|:|))[ *]+"
    r"[`\"']?(?P<body>[\w+/-]{20,}+=*)(?!\.\w|\()",
    re.ASCII,
)
# Without a separator, only talk of keys tells one from a wallet's address or a document's id.
_UNBROKEN = re.compile(
    r"(?<![^\s\"'`])(?:[a-z]{0,3}[g-z][a-z]{0,3}[\da-f]{32,64}"
    r"|(?=\w*[A-Z])[A-Za-z\d]{32,200})(?![\w/+-])"
)
_TALK_OF_KEYS = re.compile(r"(?i)(?<!public )\b(?:key|token|secret|api)\b")
_UUID = re.compile(r"(?i)[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_WORD = re.compile(r"[A-Z]?(?=[a-z]{0,3}[aeiouy])(?![a-f]+(?![a-z]))[a-z]{3,12}(?![a-z])")
_REST_OF_TOKEN = re.compile(r"(?:[\w+/=-]|\.(?=\w))*", re.ASCII)
PLACEHOLDER = re.compile(
    r"(?i)your[_-]|example|x{5}|\*{3}|^(?:[<{]|\$[{(]|\$(?-i:[A-Z_]+)$)|\.{3}|^(?:pass(?:word)?"
    r"|secret)$"
)


def find_keys(text: str) -> list[tuple[int, int, str]]:
    """Where each key starts and ends, with its kind. They may overlap."""
    if not _SIGNS.search(text):
        return []
    found = [(*m.span(), "Private Key") for m in _PRIVATE_KEY.finditer(text) if len(m[0]) > 80]
    for start, line in _lines(text):
        found += [(start + a, start + b, kind) for a, b, kind in _in_line(line)]
    return found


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
            if not is_word and not PLACEHOLDER.search(line[start:end]):
                yield start, end, kind
    for match in _PREFIXED.finditer(line):
        if not _ID_PREFIX.fullmatch(match["prefix"]) and _is_random(match["body"]):
            yield *match.span(), "API Key"
    for match in _UNBROKEN.finditer(line) if _TALK_OF_KEYS.search(line) else ():
        if _is_random(match[0]):
            yield *match.span(), "API Key"
    for match in _CALLED_A_KEY.finditer(line):
        if _is_random(match["body"]) or _UUID.fullmatch(match["body"]):
            yield *match.span("body"), "API Key"


def _is_random(body: str) -> bool:
    """Whether it reads as generated, unlike a name made of words, dates and version numbers."""
    parts = re.split(r"[_/-]", body)
    longest = max(parts, key=len)
    run = longest if len(longest) >= 16 else "".join(parts)
    if len(run) < 16 or PLACEHOLDER.search(body) or not re.search(r"[A-Za-z]", run):
        return False
    changes = len(re.findall(r"[A-Z]+|[a-z]+|\d+", run)) / len(run)
    in_words = sum(map(len, _WORD.findall(run))) / len(run)
    if run is not longest:  # base64url, whose alphabet has the separators
        has_both_cases = run not in (run.lower(), run.upper())
        return has_both_cases and len(parts) <= len(run) / 5 and changes > 0.45 and in_words < 0.4
    numbers = len(re.findall(r"\d+", run))
    return numbers > 2 or in_words < 0.6 if numbers else changes > 0.4 and in_words < 0.5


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
    more = [("API Key", _MORE_SERVICES), ("Token", _HEADER)]
    return [*known, *more, *(("Key or Password", form) for form in _assignments(DENYLIST))]


def _assignments(names: Sequence[str]) -> Iterator[re.Pattern[str]]:
    """As in code and settings."""
    name = rf"[A-Za-z_-]{{0,40}}?(?i:{'|'.join(names)}|token|api[ -]key|access_?key|secret_?key)"
    mixed = r"(?=[^\s\"']{0,99}\d)(?=[^\s\"']{0,99}[A-Za-z])"
    forms = (
        r"[A-Z_]{0,40}(?:API_KEY|SECRET|SECRET_KEY|TOKEN|PASSWORD|PASS)=(?![\"'])([^\s`()\[\]]{8,})"
        r"(?![^\s`])",
        rf"{name}[\"']?(?:: \w+)? ?[=:] ?[\"']{mixed}([^\s\"']{{8,}})[\"']",
        rf"(?:{name}|[?&]key) ?[=:] ?{mixed}([\w+/=-]{{20,}})(?![\w.(\[])",
    )
    return (re.compile(rf"(?:(?<![A-Za-z_-])|(?=[?&])){form}", re.ASCII) for form in forms)
