"""Which parts of an input the user says in their own voice: not pasted, quoted or played."""

import re

from recallscope.text.folding import Span

_HEAD, _TAIL = 6000, 1500  # characters read of a long input
_DOCUMENT_CHARACTERS = 1500  # between the first and last paragraph; more than this is pasted
_DOCUMENT = (
    r"(?:letter|e-?mail|message|text|essay|draft|statement|bio|cv|resume|article|post|review|note"
    r"|paragraph|passage|story|poem|script|transcript|document|speech|sentence|prompt|output|log"
    r"|error|result|comment|lyrics|excerpt|chapter|ad|listing|profile|instructions)s?"
)
_WORK_ON = (
    r"(?:proof-?read|translate|summari[sz]e|rewrite|rephrase|reword|edit|correct|fix|check|polish"
    r"|improve|shorten|review|critique|analy[sz]e|explain|read|look (?:at|over)|repl(?:y|ies) to"
    r"|respond to|answer|think of|make of|format|continue|tidy(?: up)?)"
)
_HANDS_OVER = re.compile(
    rf"\b(?:{_WORK_ON} (?:this|these|the following|the below|(?:my|the|his|her|an?) (?:\w+ ){{0,2}}"
    rf"{_DOCUMENT})|(?:here(?:['’]s| is| are)|below is|this is|i (?:got|received|found)|pasting)"
    rf" (?:[\w'’]+ ){{0,4}}{_DOCUMENT}|(?:wrote|writes|says|said|sent(?: me)?(?: this)?|reads)"
    r"(?= ?[:：])"
    r"|translate|proof-?read|what does this mean)\b[^\n:：]{0,160}(?:[:：]|\n)"
    r"|(?:翻译|总结|润色|修改|校对|这封|下面|以下|写道|来信)[^\n:：]{0,30}[:：\n]",
    re.IGNORECASE,
)
_HANDS_BACK = re.compile(
    rf"\b(?:{_WORK_ON} (?:the above|this|that|it)\b|(?:this|that|the above) {_DOCUMENT}"
    rf"|{_DOCUMENT} above)"
    r"|上面|以上|这封",
    re.IGNORECASE,
)
_LETTER = re.compile(
    r"^[ \t]*(?:(?i:dear|to whom)\b(?! (?i:assistant|ai|chatgpt|claude))|(?:From|Subject|To): "
    r"|-{3,}"
    r"|={3,}|亲爱的|尊敬的)",
    re.MULTILINE,
)
_SIGNED = re.compile(
    r"^(?:(?:kind |best |warm )?regards|(?:yours )?(?:sincerely|faithfully)|yours|best wishes|love"
    r"|best),?[ \t]*\n+[^\n]{1,40}$",
    re.IGNORECASE | re.MULTILINE,
)
_SET_APART = re.compile(
    r"(?s:(```|~~~|\"\"\").*?(?:\1|\Z))|`[^`\n]+`|(?s:<(\w+)[^>\n]*>.*?</\2>)|\{[^{}]*\}"
    r"|(?m:^(?:[ \t]*>|    |\t|[ \t]*(?://|#|--)).*)|(?s:/\*.*?\*/)"
    r"|(?m:^\[?(?!(?:Note|Also|Btw|BTW|PS|FYI|Update|Context|Reminder|Important|Rule|Correction)\b)"
    r"[A-Z]\w{1,15}\]?: .*(?=\n+\[?[A-Z]\w{1,15}\]?: )(?:\n+\[?[A-Z]\w{1,15}\]?: .*)+)"
)
_QUOTED = re.compile(
    r"\"[^\"]{1,3000}\"|“[^”]{1,3000}”|「[^」]*」|«[^»]*»|(?<!\w)['‘](?:[^'’\n]|['’](?=\w))+['’]"
    r"(?!\w)"
)
_PLAYS = re.compile(
    r"\b(?:pretend|role-?play\w*|role play|in character|play the (?:role|part)|act (?:as|like)"
    r"|imagine (?:that )?(?:you|i|we)|let['’]?s (?:say|play|imagine)|suppose (?:that )?(?:you|i)"
    r"|you(?: are|['’]re) (?:now )?(?:an?|my|the) (?!(?:great|good|big|real|star|life|best)\b)\w+"
    r"|my character|(?:in|for) (?:this|the|our|my) (?:story|scene|game|campaign)"
    r"|write (?:me )?an? (?:\w+ ){0,2}(?:story|poem|song|scene|monologue|dialogue))"
    r"|假装|扮演|假设|假如你|你现在是",
    re.IGNORECASE,
)
_STARTS_PLAY = re.compile(
    r"\b(?:pretend|role-?play|role play|stay in character|play the (?:role|part)|let['’]?s play)"
    r"|假装|扮演",
    re.IGNORECASE,
)
_ACTION = re.compile(r"(?<![*\w])\*(?:I )?[a-z]+s?(?: [\w',]+){1,20}\.?\*(?![*\w])")
_ENDS_PLAY = re.compile(
    r"\b(?:(?:stop|end|enough|done with|drop|quit)\b.{0,20}\b(?:role|pretend|play|act|game)"
    r"|out of character|ooc|in real life|seriously)|不玩了|结束扮演",
    re.IGNORECASE,
)


def own_spans(text: str) -> list[Span]:
    """The stretches of an input that are the user's own prose."""
    if len(text) > _HEAD + _TAIL:
        tail = len(text) - _TAIL
        last = max(text.rfind("\n\n", tail), 0)
        first = own_spans(text[: min(_HEAD, text.find("\n\n") % len(text))])
        is_sound = last and not text.count("```", 0, last) % 2
        return first + [
            (last + a, last + b) for a, b in (own_spans(text[last:]) if is_sound else ())
        ]
    if _PLAYS.search(text) or _ACTION.search(text):
        return []
    others = [match.span() for match in _SET_APART.finditer(text)]
    others += [m.span() for m in _QUOTED.finditer(text) if _is_quotation(m[0], text)]
    spans, done = [], 0
    for start, end in sorted([*others, *_pasted(text), (len(text), len(text))]):
        spans += [(done, start)] * (start > done)
        done = max(done, end)
    return spans


def play_cue(text: str) -> int:
    """1 if an input begins or goes on with a role-play, -1 if it ends one, and otherwise 0."""
    start = text[:_HEAD]
    if _ENDS_PLAY.search(start):
        return -1
    return int(bool(_STARTS_PLAY.search(start) or _ACTION.search(start)))


def _is_quotation(quoted: str, text: str) -> bool:
    """A title or a name in quotation marks belongs to the sentence around it."""
    is_sentence = re.search(r"\b(?:I|[Mm]y|[Aa]lways|[Nn]ever)\b|我", quoted)
    return quoted != text.strip() and bool(is_sentence)


def _pasted(text: str) -> list[Span]:
    breaks = [match.start() for match in re.finditer(r"\n\s*\n", text.rstrip())]
    found = [(m.end(), len(text)) for m in [_HANDS_OVER.search(text)] if m]
    if letter := _LETTER.search(text) or re.search(r"(?<=: )Dear \w", text):
        found.append((letter.start(), len(text)))
    if signed := _SIGNED.search(text):
        found.append((0 if not letter else letter.start(), signed.end()))
    if breaks and _HANDS_BACK.search(text, breaks[-1]):
        found.append((0, breaks[-1]))
    if breaks and breaks[-1] - breaks[0] > _DOCUMENT_CHARACTERS:
        found.append((breaks[0], breaks[-1]))
    return found
