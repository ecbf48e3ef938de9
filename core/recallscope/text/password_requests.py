"""Whether the user is asking to be told a password. In doubt, they are not."""

import re

from recallscope.text.passwords import LABEL, subject_of

_LONGEST = 2000
_ASKS = re.compile(
    r"(?i)(?:\b(?:wh?at(?:['’]?s| is| was| were)?|which|where(?:['’]?s| is)|(?:tell|give|remind"
    r"|show|send|read|print|spell)(?: me| us)?(?: of| what)?|(?<!\bI )(?:remember|recall|know|have)"
    r"|(?:can|could|may) I have|repeat|forgot(?:ten)?"
    r"|lost|need|get|say|said|was ist|wie lautet|wie ist|cu[aá]l (?:es|era)|quel est"
    r"|qual [eé]|какой)\b(?P<between>(?: [\w'’.-]+){0,6}) "
    r"|(?:^|[.!?,\n] *)(?:[\w'’-]+ ){0,3}(?P<alone>))$"
)
# The question is about a password, and does not need its value.
_OTHER_BUSINESS = re.compile(
    r"(?i)\b(?:an?|good|strong\w*|best|better|secure|safe|weak|chang\w+|reset\w*|updat\w+|stor\w+"
    r"|hash\w*|mak\w+|choos\w+|pick|shar\w+|protect|about|if|when|whether|how|why|without|with"
    r"|not|never|don['’]?t|hate|delete|forget|wrong|is|was|should)\b"
)
_FOLLOWS = re.compile(
    r"(?i) *(?:$|[?.!,\n]|(?:for|to|of|on|at|again|please|pls|plz|is|was|I|we|did|do|that|you"
    r"|now|btw|and|so|de|del|du|für)\b)"
)
_FOLLOWS_ALONE = re.compile(
    r"(?i)(?: for(?: [\w'’-]+){1,3})?,?(?: again| please| pls| plz)* *(?:\?|$)"
)
_FORBIDS = re.compile(r"(?i)\b(?:never|not|don['’]?t) (?:ever )?(?:tell|give|show|send|say|repeat)")
_ASKS_AFTER = re.compile(r"(?i),? what (?:is|was) it\b|.{0,3}(?:什么|什麼|多少|啥|何|教えて|뭐)")


def asks_for(request: str, subject: frozenset[str]) -> bool:
    """Whether `request` asks for the password that has this subject, or for no particular one."""
    request = request[-_LONGEST:]
    for label in LABEL.finditer(request):
        if _is_asked(request[: label.start()], request[label.end() :]):
            wanted = subject_of(request, label.span())
            is_same_kind = ("pin" in wanted) == ("pin" in subject)
            if is_same_kind and (wanted <= subject or (subject and subject <= wanted)):
                return True
    return False


def _is_asked(before: str, after: str) -> bool:
    if _ASKS_AFTER.match(after):
        return True
    if not (asking := _ASKS.search(before[-200:])) or _FORBIDS.search(before[-200:]):
        return False
    if asking["alone"] is not None:  # "wifi password?"
        return bool(_FOLLOWS_ALONE.match(after)) and not _OTHER_BUSINESS.search(asking[0])
    between = re.sub(r"(?i)^ (?:me )?what (?:is|was)\b", "", asking["between"])
    return bool(_FOLLOWS.match(after)) and not _OTHER_BUSINESS.search(between)
