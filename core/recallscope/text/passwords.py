"""Passwords in a text: stated in a sentence, beside a user name, or in a command or an address."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from recallscope.text.folding import Span
from recallscope.text.keys import PLACEHOLDER
from recallscope.text.words import STOP_WORDS, words

_TRANSLATIONS = "passwort|kennwort|contraseña|mot de passe|senha|wachtwoord|lösenord|hasło|пароль"
_UNSPACED = "密码|密碼|パスワード|비밀번호"
# A text that has none of these has no password. Python and Arrow both read the pattern.
SIGNS = (
    r"(?i:pass?w|pass ?(?:word|phrase|code)"
    r"|(?:\b|_)(?:pass|pwd?|pin|psk)\b|identified (?:by|with)"
    r"|\b(?:creds|credentials|wi-?fi|wpa2?|user(?:name)?|(?:log|sign)\w{0,4}[ -]?in)\b"
    r"(?: key| code|.{0,99}(?:[a-z][\d!#$%&@^+]|\d[a-z]))"
    rf"|{_TRANSLATIONS})|{_UNSPACED}"
    r"| -[puaPwU]|htpasswd|--(?:user|auth)|://[^\s:/]{0,99}:\S{1,128}@|@\S{1,80} / |sudo -S"
    r"|SecureString"
)
_SIGNS = re.compile(SIGNS)
LABEL = re.compile(
    r"(?i:(?<![a-z\d])(?:pass?wo?r?d|passwor|passwrod|pass ?(?:word|phrase|code)"
    r"|pwd?|pin(?: code| number)?"
    r"|(?<!boarding )(?<!bus )(?<!ski )(?<!day )(?<!rail )(?<!a )pass|psk"
    rf"|(?:(?<=wifi )|(?<=wi-fi )|(?<=wpa )|(?<=wpa2 ))(?:key|code)|{_TRANSLATIONS})"
    rf"(?![a-z\d_]))|(?<=[a-z])Password\b|{_UNSPACED}"
)

_QUOTED = r"(?P<quote>\*\*|[\"'`“‘«])(?P<quoted>[^\s\"`][^\n\"`]{2,79}?)(?:(?P=quote)|[”’»])(?!\w)"
_VALUE = rf"(?:{_QUOTED}|(?P<bare>[^\s\"`\u3000-\u9fff\uac00-\ud7af\uff00-\uffef]{{4,128}}))"
_FOR = r"(?: (?:for|to|of|on|at|in|für|de|del|du|da|do|от)(?: [^\s,:=]{1,40}){1,5}?)"
_LINK = (
    r"[*\"']{0,2}(?P<link>(?P<verb>(?i:(?: (?:I|we) \w+| here| there| now| again| still)?"
    r"(?: is| was|['’]s| will be| should be| (?:has been |was )?(?:changed|set|reset) to| to| as"
    r"| ist| lautet| es| est| é)(?: now| still| just| actually| currently| always| set to)*)"
    r"[:,]?\s+| ?[是为為は는] ?:?)"
    r"| ?[:：](?:\*\*)? *(?:\n(?=\S+$))?| ?(?:=>?|->|→) ?| [-\u2013\u2014] |>)"
)
# "password: X", "password for the bank is X" and "password X"
_AFTER_LABEL = [
    re.compile(form + _VALUE, re.MULTILINE)
    for form in (_LINK, rf"(?:{_FOR}| \([^()\n]{{1,40}}\)){_LINK}", "(?P<link>(?P<verb>)) ")
]
_BEFORE_LABEL = re.compile(
    rf"(?<!\S){_VALUE}(?:, (?:it|that|which))?(?: is| was| as|'s)"
    r" (?:my|the|our|his|her) (?:\S+ ){0,3}$"
)
_BESIDE_USER = re.compile(
    r"(?i:\b(?:log-?in|creds|credentials|user(?:name)?(?: ?/ ?| and )pass(?:word)?|user(?:name)?"
    r"|wi-?fi)"
    rf"(?: details)?{_FOR}??(?: is| are|:)? +[\w.@+-]{{2,60}}(?: ?[/|] ?|:|, | and )"
    rf"|\b(?:log|sign)\w{{0,4}}[ -]?in\b(?: \S+){{0,4}}? (?:as|with|using) [\w.@+-]{{2,60}}"
    rf"(?: ?/ ?|:| and | with | using )){_VALUE}"
)
_BESIDE_EMAIL = re.compile(
    rf"(?<![\w.+/:-])[\w.+-]{{1,64}}@[\w-]{{1,64}}\.[a-z.]{{2,12}} / {_VALUE}"
)
_ARGUMENT = rf"(?:{_QUOTED}|(?P<bare>[^\s\"'`;-][^\s\"'`;]{{2,127}}))"
_REST = r"\b[^\n|;]{0,200}?"
_IN_COMMAND = re.compile(
    r"(?:(?<![\w-])(?:--?|/)(?:[a-z]+[-.]){0,2}(?:password|passwd|passphrase|pass|pwd?)[=:]"
    r"|(?<![\w-])--?(?:[a-z]+-){0,2}(?i:password|passphrase|pass|pw|storepass|requirepass) "
    r"(?:pass:)?"
    rf"|\b(?:mysql\w*|mariadb[\w-]*|7z|unrar){_REST} -p(?! )"
    rf"|\b(?:sshpass|(?:docker|podman|az|oc) login|mongo(?:sh|dump|restore)?){_REST} -p ?"
    rf"|\b(?:sqlcmd|zip|unzip|mosquitto_[ps]ub){_REST} -P ?|\bredis-cli{_REST} -a "
    rf"|\bldap[a-z]+{_REST} -w |\b(?:curl|http){_REST} (?:-[ua]|--user|--auth)[ =]?[\"']?[\w.@-]+:"
    rf"|\bsmbclient{_REST} -U ?[\w.-]+%|\bhtpasswd -\w*b\w* \S+ \S+ "
    r"|\becho [\"']?[\w-]+:(?=\S+ ?\| ?(?:sudo )?chpasswd)"
    r"|\becho (?=\S+ ?\| ?(?:sudo -S|[^\n|]{0,99}--password-stdin))|ConvertTo-SecureString "
    r"|(?i:\bidentified(?: with \w+)? by |\b(?:with|encrypted|login) password )(?=['\"])"
    r"|(?<=;)(?i:password|pwd)=|\b[A-Z_]{0,40}(?:PASSWORD|PASSWD|_PASS|_PWD)=)"
    rf"{_ARGUMENT}"
)
_IN_ADDRESS = re.compile(
    r"://[^\s:/]{0,99}:(?!\d+[/?#])(?P<user>[^\s\"'`]{1,128})@(?=[\w\[])"
    r"|[?&](?i:password|passwd|pass|pwd?)=(?P<query>[^\s&\"'`]{3,128})"
)
_TOKEN = re.compile(r"(?<![^\s\"'`(*])[A-Za-z\d!#$%&@^?+_-]{8,64}(?![^\s\"'`).,;*])")
_CODE = re.compile(
    r"^[\[({<$%/~\\]+[A-Za-z_{( /.]*[\])}>%]*$|^[\[<{]|^[A-Za-z_][\w.]*[(\[]|://|^\S+@\S+\.[a-z]+$"
    r"|^[A-Za-z_]\w*(?:\.[A-Za-z_]+)+$|^[A-Za-z]+(?:_[A-Za-z]+)+$|</|^\W+$|\{\w*\}"
)
_STAND_IN = re.compile(r"(?i)[\[<{*.…]|x{4}|\W+$|\d+\+?-?(?:char|digit|letter|year|month)")
_TERM = re.compile(
    r"(?i)(?:(?:sha|md|aes|rsa|wpa|utf|base|argon|pbkdf|oauth|fido)-?\d\w{0,3}-?)+(?:-[a-z]+)?"
    r"|\d+\+?-?(?:char|digit|bit|word|day|letter|factor|password)\w*|2fa|v?\d{1,2}(?:[.-]\d{1,2})+"
)
_ENDS_CLAUSE = re.compile(
    r" *(?:$|[\n.,;!?)(。，\u2013\u2014]|- |(?:and|but|so|btw|if|now|by the way|in case|please|"
    r"for (?:the|my|our))\b)"
)
# What is said about a password, as in "my password is wrong".
_DESCRIPTIONS = STOP_WORDS | frozenset(
    """wrong incorrect correct right valid invalid weak strong long short secure insecure safe
    unsafe fine okay good great better best easy hard simple complex unique random blank empty
    null none true false unknown lost gone stolen forgotten broken written hidden known shown kept
    sent private public secret different similar identical ready done important necessary optional
    mandatory essential crucial critical vital useless obvious temporary default enough still
    never always already really also somewhere something anything nothing inside below above
    string text bytes varchar password passwords pass username email login enter type reset change
    work working missing failing expiring pending confusing annoying case-sensitive sensitive
    present absent available unavailable acceptable memorable guessable vulnerable visible plain
    plaintext unset rubbish terrible awful probably definitely usually apparently continue proceed
    access unlock connect authenticate verify match protect today yesterday tomorrow soon
    mine changing pretty quite super old new case characters digits letters numbers""".split()  # noqa: SIM905
)
_PARTICIPLE = re.compile(r"[a-z-]{3,}ed")
_NOT_SUBJECT = frozenset(
    words(
        """new old current latest saved s whats wats wat tell told give gave remind remember recall
        know say said need forget forgot please pls plz thanks hey hi ok okay btw fyi note change
        changed set reset use using show send get mention earlier exactly last time one actually
        can't cant lost repeat type log login logging sign account user username user's
        assistant's stated shared quick question sorry anyway print spell write"""
    )
)
_OWNER = re.compile(r"(?is).*(?:\b(?:my|our|your|the|his|her|their|and|but)\s|[.,;:!?\n]\s)")
_OF = re.compile(
    r"(?i)(?: is \S+|(?: \w+)? (?:I|we)(?: \w+){1,2}?)? (?:for|to|of|on|at|de|del|du|für)"
    r" ((?:[\w'’.@-]+ ?){1,4})"
)
_WIFI = re.compile(r"(?i)\b(?:wi[- ]?fi|wlan|wireless|wfii|wiif)\b(?: network)?")
_NEAR = 120  # characters around a label that may say what the password is for


@dataclass(frozen=True)
class Password:
    """A password, with the terms that say what it is for. `stated` is false in a command."""

    text: str = field(repr=False)
    stated: bool = False
    subject: frozenset[str] = frozenset()

    @property
    def is_distinctive(self) -> bool:
        """Whether it is unlikely to occur in a text by chance."""
        return len(self.text) >= 6 and (_is_mixed(self.text) or self.text.count(" ") > 1)


def find_passwords(text: str) -> dict[Span, Password]:
    """Each password by its place. Places may overlap."""
    if not _SIGNS.search(text):
        return {}
    found: dict[Span, Password] = {}
    for start, end in _in_commands(text):
        found[start, end] = Password(text[start:end])
    floor = 0
    for label, (start, end) in sorted(_stated(text), key=lambda one: one[1]):
        if not any(start < b and a < end for a, b in found):
            subject = subject_of(text, label, floor=min(floor, label[0]), value=text[start:end])
            found[start, end] = Password(text[start:end], stated=True, subject=subject)
        floor = end
    return found


def subject_of(text: str, label: Span, *, floor: int = 0, value: str = "") -> frozenset[str]:
    """What the password at `label` is for: the words of its phrase, or else the words before it."""
    before = text[max(floor, label[0] - _NEAR) : label[0]]
    after = _OF.match(text, label[1])
    named = re.split(r" (?:is|was|to|and|but)\b", after[1])[0] if after else ""
    kind = {"pin"} if text[slice(*label)].lower().startswith("pin") else set()
    for phrase in (f"{_OWNER.sub('', before)} {named}", before):
        terms = words(_WIFI.sub("wifi", phrase.replace(value, " ") if value else phrase))
        if subject := frozenset(terms) - _NOT_SUBJECT:
            return subject | kind
    return frozenset(kind)


def _in_commands(text: str) -> Iterator[Span]:
    spans = [_value(match) for match in _IN_COMMAND.finditer(text)]
    spans += [match.span(match.lastgroup or 0) for match in _IN_ADDRESS.finditer(text)]
    for start, end in spans:
        value = text[start:end]
        is_prose = value.lower() in _DESCRIPTIONS or value in ("flag", "option", "argument")
        if not (is_prose or _is_placeholder(value)):
            yield start, end


def _stated(text: str) -> Iterator[tuple[Span, Span]]:
    """Each label, with the password that goes with it."""
    for label in LABEL.finditer(text):
        matches = filter(None, (form.match(text, label.end()) for form in _AFTER_LABEL))
        after = next(filter(None, (_after(text, label, match) for match in matches)), None)
        if span := after or _before(text, label) or _nearby(text, label):
            yield label.span(), span
    for match in (*_BESIDE_USER.finditer(text), *_BESIDE_EMAIL.finditer(text)):
        start, end = _value(match)
        value = text[start:end]
        is_joined = text[:start][-3:].rstrip(" \"'`").endswith(("/", "|", ":"))
        is_password = _is_mixed(value) and len(value) >= 6 if is_joined else _is_unmistakable(value)
        if is_password and not _is_placeholder(value):
            yield (match.start(), match.start() + len(match[0].split()[0])), (start, end)


def _after(text: str, label: re.Match[str], match: re.Match[str]) -> Span | None:
    start, end = _value(match)
    value, name, link = text[start:end], label[0].lower(), match["link"].strip()
    lead = text[max(label.start() - _NEAR, 0) : label.start()]
    is_changed = re.search(r"(?i)\b(?:changed|set|reset|updated)\b.{0,40}$", lead)
    is_said = match["verb"] and (is_changed or not link.endswith(("to", "as")))
    # In "my password is…" the value is no code, whatever it looks like.
    is_own = is_said and re.search(r"(?i)\b(?:my|our|wi-?fi) (?:\S+ ){0,2}$", lead)
    if len(value) < 4 or (_STAND_IN.match(value) if is_own else _is_placeholder(value)):
        return None
    if value.isdigit() or name.startswith("pin"):
        return (start, end) if value.isdigit() and name != "pass" else None
    if " " not in value and (_is_mixed(value) or (is_own and re.search(r"\w[._]\w", value))):
        return (start, end) if len(value) >= 6 or (link and name != "pass") else None
    # What is left is words, which are a password only where nothing else would make sense.
    is_beside_user = re.search(r"(?i)\b(?:user(?:name)?|ssid)\b.{2,40}\n?.{0,6}$", lead)
    if name in ("pass", "pwd") and not is_beside_user:
        return None
    if match["quoted"]:
        is_message = link == ":" and " " in value and text[label.end()] in "\"'"
        return None if is_message or not link or value.lower() in _DESCRIPTIONS else (start, end)
    if match["link"] == "=" and is_beside_user and re.search(r"\buser(?:name)?=\w+ $", lead):
        return start, end
    if is_said or (link.startswith(":") and (is_beside_user or value[0].islower())):
        return _plain_words(text, start)
    return None


def _plain_words(text: str, start: int) -> Span | None:
    """A word, or a passphrase of up to six, that ends its clause and describes nothing."""
    said: list[str] = []
    for word in re.finditer(r"(?:^| )([^\W_]+(?:-[^\W_]+)*)|.", text[start : start + _NEAR]):
        if not word[1] or word[1].lower() in STOP_WORDS or len(said) == 6:
            return None
        said.append(word[1].lower())
        if _ENDS_CLAUSE.match(text, start + word.end()):
            telling = [w for w in said if w not in _DESCRIPTIONS and not _PARTICIPLE.fullmatch(w)]
            return (start, start + word.end()) if len(telling) >= min(len(said), 3) else None
    return None


def _before(text: str, label: re.Match[str]) -> Span | None:
    """As in "Otter9Lamp is my password"."""
    if not (match := _BEFORE_LABEL.search(text, max(label.start() - _NEAR, 0), label.start())):
        return None
    value = text[slice(*_value(match))]
    is_password = match["quoted"] or _is_mixed(value) or (value.isdigit() and label[0] != "pass")
    return _value(match) if is_password and not _is_placeholder(value) else None


def _nearby(text: str, label: re.Match[str]) -> Span | None:
    """A word soon after the label that could be nothing but a password."""
    if label[0].lower() in ("pass", "pin"):
        return None
    for token in _TOKEN.finditer(text[label.end() : label.end() + _NEAR]):
        value = token[0].rstrip("?")
        if _is_unmistakable(value) and not _is_placeholder(value):
            start = label.end() + token.start()
            return start, start + len(value)
    return None


def _value(match: re.Match[str]) -> Span:
    """The password of a match, without its quotation marks or the sentence's punctuation."""
    if match["quoted"]:
        return match.span("quoted")
    bare = match["bare"].partition("</")[0].rstrip(".,;:?)'")
    if bare.rstrip("!").isalpha() or bare.rstrip("!").isdigit():
        bare = bare.rstrip("!")
    return match.start("bare"), match.start("bare") + len(bare)


def _is_mixed(value: str) -> bool:
    """Whether it has letters, and digits or symbols that a word would not have."""
    return any(map(str.isalpha, value)) and bool(re.search(r"\d|\w[!#$%&@^+]|[#$@]\w", value))


def _is_unmistakable(value: str) -> bool:
    """Whether it has both cases and digits, in a way that names such as iPhone15 do not."""
    has_all = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return has_all and bool(re.search(r"[!#$%&@^]|[A-Za-z]\d+[A-Za-z]+\d", value))


def _is_placeholder(value: str) -> bool:
    """Whether it is code, a technical term or a stand-in for a password."""
    return bool(PLACEHOLDER.search(value) or _CODE.search(value) or _TERM.fullmatch(value))
