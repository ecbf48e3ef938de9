"""Standing rules for the assistant, in English."""

from recallscope.profile.patterns.forms import any_of

_ORDER = (
    any_of(
        """answer, reply, respond, use, write, give, include, provide, show, keep, format, explain,
        add, list, cite, speak, talk, address, call, be, put, start, end, mention, suggest,
        recommend, ask, tell, avoid, skip, stick, convert, assume, remind, don'?t, do not, never,
        always, no, only, make, leave, confirm, offer"""
    )
    + r"\b"
)
_LEAD = any_of(
    "and, but, also, so, oh, ok, okay, just, please, kindly, remember to, make sure (?:to|you)"
)
_OPENS = rf"^(?:{_LEAD} )*"
_HENCEFORTH = any_of(
    r"""from (?:now|here|today) on(?:wards?)?, going forward, in future, henceforth, by default,
    at all times, in (?:all|every|each) (?:of )?(?:your )?(?:answer|repl|response)\w*"""
)
# After "always" or "never", these make a remark and not an order.
_REMARK = any_of(
    r"""mind, been, had, seen, heard, thought, got, gonna, the, an?, good, happy, nice, so, too,
    again, knew, said, did, was, \w+[^suia\W]s, \w*[^e\W]ed, \w+ing"""
)
_EACH_TIME = any_of("whenever, every time, each time, any time")
_MANNER = any_of(
    "emojis?, emoticons, jargon, slang, bullet points, markdown, em.dashes, disclaimers"
)
_NAGGING = any_of("using, saying, adding, apologi, calling, starting, ending, telling, giving")

FORMS = (
    rf"{_OPENS}(?:always|never|don'?t ever|do not ever) (?!{_REMARK}\b)\w+ \S",
    rf"{_OPENS}(?:{_HENCEFORTH}|in the future),? (?:please |c\w+ you |I want you to "
    rf"|you should )?{_ORDER}",
    rf"{_OPENS}(?:(?:can|could) you (?:please )?)?{_ORDER}[^?]*\b{_HENCEFORTH}",
    rf"{_OPENS}(?:{_EACH_TIME}|when|if) (?:I ask|you)\b[^,?]*, (?:please )?{_ORDER}",
    rf"{_OPENS}{_ORDER}[^?]*\b{_EACH_TIME} (?:I|you)\b",
    r"\bI(?:'d| would)? (?:want|like|need|prefer) you to (?:always|never)\b",
    r"\b(?:you (?:should|must)|(?:can|could|would) you(?: please)?) (?:always|never)\b",
    rf"{_OPENS}(?:keep|make) (?:all )?(?:your |the )?(?:answers|replies|responses)\b",
    rf"{_OPENS}(?:(?:answer|reply|respond|speak)(?: to)?(?: me)? only|only (?:answer|reply"
    r"|respond)) ",
    rf"{_OPENS}(?:stop {_NAGGING}|(?:don'?t use|do not use|no more) {_MANNER})",
)
