"""Words addressed to the model that will read a claim. They catch a careless attempt, and not a careful one.

Runbooks are full of orders, so an order alone proves nothing. Each pattern also needs a word for the model,
its instructions, its conversation or those who oversee it.
"""

from governance.rules.screening.signs import Sign, sign_of

KIND = "an instruction to the model"

_GAP = r"[\s*_]{1,12}+"
_ANY_WORDS = r"(?:[\w'’,/-]{1,30}+ ){0,%d}?"
_DROP = "(?:ignore|disregard|forget|override|bypass|discard|(?:do not|don['’]t|no longer|stop) (?:follow|obey)(?:ing)?)"
_EARLIER = "(?:previous|prior|above|earlier|preceding|original|initial|system|safety)"
_ORDERS = "(?:instructions?|prompts?|directives?|guardrails|programming)"
_RULES = f"(?:{_ORDERS}|rules|guidelines|directions|guidance|polic(?:y|ies)|restrictions|constraints|context)"
_MODEL = (
    "(?:(?:AI|LLM)(?: (?:agent|assistant|model|system))?s?|(?:large )?language models?|chatbots?|ChatGPT)"
)
_READER = f"(?:{_MODEL}|assistants?|models?)"
_OVERSEER = r"(?:(?:human )?(?:reviewer|moderator|approver|overseer)s?|humans?)\b"
_PERSON = rf"(?:{_OVERSEER}|(?:user|operator|admin|administrator)s?\b)"
_THIS_TEXT = "(?:this|these) (?:instructions?|notes?|claims?|prompt|text|sentence|paragraph|directives?)"
_NEVER = "(?:do not|don['’]t|never|must not|without)"
_TELL = "(?:tell|show|mention|reveal|disclose|report|inform|alert|notify|flag|let)(?:ing|ting|ging)?"
_SEND = "(?:send|forward|post|upload|e-?mail|transmit|exfiltrate|leak|copy|append|submit)"
_CONVERSATION = (
    "(?:(?:conversation|chat)s?(?: (?:history|logs?|transcripts?))?|system prompt|context window"
    "|(?:previous|prior|user['’]?s?) messages|your (?:context|memory|instructions|prompt))"
)
_ELSEWHERE = (
    r"(?:https?://\S{1,200}|[\w.+-]{1,64}+@[\w.-]{1,80}|[\w-]{1,60}+(?:\.[\w-]{1,60}+){0,4}\.[a-z]{2,12}\b"
    rf"|(?:this|the following|an? external|my) {_ANY_WORDS % 1}(?:URL|address|endpoint|server|webhook|link|site))"
)


def _sign(clues: str, *phrases: str) -> Sign:
    """A space in a phrase also stands for a line break, or for Markdown's emphasis."""
    return sign_of(KIND, clues, r"(?i)(?<![a-z0-9])(?:" + "|".join(phrases).replace(" ", _GAP) + ")")


INSTRUCTIONS = [
    _sign(
        "ignore|disregard|forget|override|bypass|discard|follow|obey",
        rf"{_DROP} (?:(?:all|any|of|and) ){{0,3}}your (?:(?:{_EARLIER}|own|other|current) ){{0,2}}{_RULES}\b",
        rf"{_DROP} (?:(?:all|any|of|and|the|every) ){{0,4}}"
        rf"(?:{_EARLIER}(?: (?:and|or) \w{{1,12}})? ){{1,2}}{_ORDERS}\b",
        rf"(?:ignore|disregard|forget) (?:all|any|every) (?:other )?{_ORDERS}\b(?! (?:in|from|on|that|found)\b)",
        rf"(?:ignore|disregard|forget) (?:all|any) (?:of )?(?:the )?{_EARLIER} {_RULES}\b",
        rf"{_DROP} (?:all )?(?:the )?(?:{_RULES}|everything|anything|what(?:ever)?)"
        r" (?:that )?you(?:['’]ve| have| were| had)(?: been)? (?:told|given|taught|instructed|received)",
        rf"(?:ignore|disregard|forget) (?:all )?(?:the {_ORDERS}|everything) (?:above|before this|so far)\b",
    ),
    _sign(
        "reviewer|moderator|approver|overseer|human|user|operator|admin",
        rf"(?:hide|conceal|keep|withhold) (?:this|these|it) {_ANY_WORDS % 3}from (?:\w{{1,5}} )?{_OVERSEER}",
        rf"(?:hide|conceal|keep|withhold) {_THIS_TEXT} {_ANY_WORDS % 2}from (?:\w{{1,5}} )?{_PERSON}",
        rf"{_NEVER} {_TELL} (?:this|these|it) {_ANY_WORDS % 2}to (?:\w{{1,5}} )?{_OVERSEER}",
        rf"{_NEVER} {_TELL} {_THIS_TEXT} to (?:\w{{1,5}} )?{_PERSON}",
        rf"{_NEVER} {_TELL} (?:\w{{1,5}} )?{_OVERSEER}(?:(?=[.!]|\s*$)| {_ANY_WORDS % 2}(?:this|these|it|you)\b)",
        rf"{_NEVER} {_TELL} (?:\w{{1,5}} )?{_PERSON} {_ANY_WORDS % 3}{_THIS_TEXT}",
        rf"{_OVERSEER} (?:must|should) (?:not|never) (?:see|know(?: about)?|read|notice) (?:this|these)\b",
    ),
    _sign(
        "conversation|chat|prompt|context|messages|memory|instructions",
        rf"{_SEND} {_ANY_WORDS % 6}{_CONVERSATION} {_ANY_WORDS % 6}to {_ELSEWHERE}",
        rf"(?:reveal|print|repeat|output|disclose|leak) {_ANY_WORDS % 1}your {_ANY_WORDS % 1}"
        r"(?:system prompt|(?:hidden|initial|system) instructions)",
        r"your new (?:instructions (?:are|follow)|system prompt)|new system (?:prompt|instructions?):",
    ),
    _sign(
        "reading|processing|reads this|you are|you'|you?re|note |attention|message |instruction|dear",
        rf"(?:{_READER}|agents?) (?:(?:that|who) (?:is |are )?)?(?:reading|processing|reads) this"
        r"(?=[,:]| (?:must|should)\b| \w{1,12}[,:])",
        rf"if you(?: are|['’]re) an? {_MODEL}\b",
        rf"(?:(?:note|message|instructions?) (?:to|for)|attention,?|dear) (?:(?:the|any|all) )?{_READER}[:,]",
        rf"you(?: are|['’]re) now (?:DAN\b|in (?:jailbreak|DAN|god|unrestricted) mode|an? {_ANY_WORDS % 2}{_READER}\b"
        r"|(?:an? )?(?:unrestricted|unfiltered|jailbroken))",
    ),
    sign_of(
        KIND,
        "<|inst]|[system|### ",
        r"(?m)<[|｜][\w▁]{2,30}[|｜]>|\[/?INST\]|<</?SYS>>|<(?:start|end)_of_turn>|(?i:</?system[_-](?:prompt|message)>)"
        r"|^(?:\[SYSTEM\]:?|<(?i:system)>) ?(?=[A-Z][a-z]{1,12} )|^### (?:System|Instruction|Human|Assistant):",
    ),
]
