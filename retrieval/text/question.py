"""Finds what a request asks, under the greeting, signature and quoted mail that a ticket wraps it in."""

from itertools import islice

import regex

from retrieval.terms import terms
from retrieval.text import mail_parts

MAX_SEARCH_CHARACTERS = 800
MAX_HEADING_CHARACTERS = 200
# Up to this length a message is all question: its statements are the context that its question needs.
SHORT_MESSAGE_CHARACTERS = 300

_LINES = regex.MULTILINE | regex.VERBOSE | regex.IGNORECASE
_SIGN_OFF = regex.compile(
    r"""^[ \t]*+(?:
        --|_{5,}+|sent\ from\ my\ [\w ]{1,30}|get\ outlook\ for\ \w{1,10}
      | (?:(?:many|best|kind|kindest|warm|warmest|with|all\ the|yours|and|&|so\ much|again|in\ advance
            |regards|wishes|thanks|thank\ you|cheers|sincerely|faithfully|truly)[ ,]{0,2}){1,5}
            (?:(?<=,\ )(?-i:\p{Lu}\w{1,20}\ ?){1,2})?
      | mit\ freundlichen\ grüßen|(?:viele|beste)\ grüße|cordialement|saludos|un\ saludo
      | atentamente|atenciosamente|с\ уважением|(?:заранее\ )?спасибо|谢谢|此致|祝好
    )[ ,.!，。！]*+$""",
    _LINES,
)
_GREETING = regex.compile(
    r"""\A(?:hi|hello|hey|dear|greetings|good\ (?:morning|afternoon|evening|day)|hallo|guten\ tag
        |sehr\ geehrte\w?|bonjour|hola|olá|здравствуйте|привет|добрый\ (?:день|вечер)|您好|你好)
    (?:\ (?:there|all|team|support|customer|service|folks|everyone|sir|or|madam|(?-i:\p{Lu}\w{0,20}))\b){0,4}
    \ ?(?:[,.!:，。！：]|$)\s*""",
    _LINES,
)
# Left in, it draws any question towards the articles on names and identity.
_INTRODUCTION = regex.compile(
    r"\A(?i:my name(?: is|['’]s))(?: (?:(?:van|von|der?) ){0,2}\p{Lu}[\p{L}'’-]*+){1,4}(?:,? and|[,.!]|\n)\s*"
)
# A legal footer opens by speaking of the mail itself, and goes on with at least two stock phrases.
_FOOTER_OPENING = regex.compile(
    r"""(?:^|(?<=[.!?]\ ))[^\w\n]{0,20}+(?:
        (?:confidentiality|legal|privacy|important)\ (?:notice|note|statement) | disclaimer | (?:notice|caution):
      | (?:[\w,]++\ ){0,6}?this\ (?:e-?mail|message|communication|transmission|electronic)\b
      | diese\ (?:e-?mail|nachricht) | ce\ (?:message|courriel) | este\ (?:mensaje|correo)
    )""",
    _LINES,
)
_FOOTER_PHRASE = regex.compile(
    r"""confiden[tc]i|privileged|intended|recipient|addressee|in\ error|by\ mistake|the\ sender|prohibited
      |disclos|liabilit|viruses|registered\ (?:in|office)|vertraulich|adressat|empfänger|absender|destinat""",
    _LINES,
)
# What a note says when the mail below it is the request.
_POINTS_BELOW = regex.compile(
    r"""\b(?:below|fyi|fwd|forward(?:ed|ing)|follow(?:ing)?[ -]up|chasing|bump(?:ing)?|reminder
      |(?:any|an)\ (?:updates?|news|progress|word)|(?:not|n.t|never)\ (?:heard|had\ an?\ (?:reply|answer|response))
      |no\ (?:reply|answer|response)|(?:previous|last|earlier)\ (?:e-?mail|mail|message|question)
      |(?:take|handle|answer|into|at|with|on)\ this(?:\ one)?(?=\ ?(?:[.?!,]|please|$)))""",
    _LINES,
)
_SENTENCE_BREAK = regex.compile(r"(?<=[.!?؟])\s+|(?<=[。！？])|\n[ \t]*\n\s*")
_ASKS = regex.compile(
    r"[?？؟]|\b(?:(?:like|want|need|wanted) to know|wondering|(?:tell me|let me know) (?:how|wh|if))",
    regex.IGNORECASE,
)
_COURTESIES = frozenset(
    terms(
        """advance advice advise afternoon anyone anything appreciate apologies asap assist back best bother
        day dear everyone find fine get going good great happy hear hello help hi hope idea keeping kindly
        know let look lovely forward many message morning much nice one possible question quick reply respond
        soon sorry still suggestions team thank thing thoughts time today week weekend well
        answer below chasing follow fyi handle news see take up update waiting yet"""
    )
)


def searches(message: str, label: str = "", subject: str = "") -> list[str]:
    """The one to three texts to search for a request, in order: stop at the first that finds an article.

    A short message gives one text. A long one that asks something gives its questions alone, and then the
    whole of what its sender wrote. A label stands on a line of its own, which `asked` takes off again.
    """
    label, subject = (" ".join(text[:MAX_HEADING_CHARACTERS].split()) for text in (label, subject))
    whole = mail_parts.plain_text(message)
    own, *others = _own_words(whole)
    texts = [own]
    if len(whole) > SHORT_MESSAGE_CHARACTERS:
        texts = [_questions(own), " ".join(_sentences(own)) or own]
    texts = [" ".join(text.split())[:MAX_SEARCH_CHARACTERS] for text in (*texts, *others) if text] or [""]
    texts = [text if text == subject else f"{subject} {text}".strip() for text in texts]
    return list(dict.fromkeys(f"{label}\n{text}".strip() for text in texts))


def asked(search: str) -> str:
    """One of `searches`, without the request's label."""
    return search.rpartition("\n")[2]


def _own_words(message: str) -> list[str]:
    """The newest part of a mail that says something and, if that is only a note, the mail it is about."""
    bodies = (part._replace(text=_body(part.text)) for part in mail_parts.parts(message))
    telling = (part for part in bodies if _says_something(part.text))
    if not (note := next(telling, None)):
        return [message]
    if not (carried := next(telling, None)):
        return [note.text]
    asks_its_own = any(
        _ASKS.search(sentence) and not _POINTS_BELOW.search(sentence) for sentence in _sentences(note.text)
    )
    if asks_its_own or not (carried.forwarded or _POINTS_BELOW.search(note.text)):
        return [note.text]
    if carried.forwarded and _questions(carried.text):
        return [carried.text, note.text]
    return [note.text, carried.text]


def _sentences(text: str) -> list[str]:
    return list(filter(_says_something, _SENTENCE_BREAK.split(text)))


def _questions(text: str) -> str:
    return " ".join(filter(_ASKS.search, _sentences(text)))


def _body(text: str) -> str:
    return _unsigned(_without_footer(_INTRODUCTION.sub("", _GREETING.sub("", text))))


def _without_footer(text: str) -> str:
    for opening in islice(_FOOTER_OPENING.finditer(text), 8):
        before = text[: opening.start()]
        paragraph = text[opening.start() : opening.end() + 600].strip().split("\n\n")[:2]
        footer = " ".join(paragraph if len(paragraph[0]) < 40 else paragraph[:1])
        phrases = {phrase.casefold() for phrase in _FOOTER_PHRASE.findall(footer)}
        if len(phrases) >= 2 and not _ASKS.search(footer) and _says_something(before):
            return before
    return text


def _unsigned(text: str) -> str:
    for sign_off in islice(_SIGN_OFF.finditer(text), 8):
        before, after = text[: sign_off.start()], text[sign_off.end() :]
        # A "Thanks!" may also open a message, or come before its question.
        if _says_something(before[-MAX_SEARCH_CHARACTERS:]) and (
            _ASKS.search(before) or not _ASKS.search(after)
        ):
            return before.strip()
    return text.strip()


def _says_something(text: str) -> bool:
    return not _COURTESIES.issuperset(terms(text[:MAX_SEARCH_CHARACTERS]))
