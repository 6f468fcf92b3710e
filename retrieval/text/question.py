"""Finds what a request asks, under the greeting, signature and quoted mail that a ticket wraps it in."""

from itertools import islice

import regex

from retrieval.terms import terms

MAX_MESSAGE_CHARACTERS = 64 * 1024
MAX_SEARCH_CHARACTERS = 800
MAX_HEADING_CHARACTERS = 200
# Up to this length a message is all question: its statements are the context that its question needs.
SHORT_MESSAGE_CHARACTERS = 300

_QUOTED_LINE = regex.compile(r"^[ \t]*>.*\n?", regex.MULTILINE)
_LINES = regex.MULTILINE | regex.VERBOSE | regex.IGNORECASE
_REPLY_HEADER = regex.compile(
    r"""^[ \t]*+(?:
        (?:On|Am|Le|El|Em|Il|Op|Den)\ (?=[^\n]{0,40}\d)[^\n]{0,160}+(?:\n[^\n]{0,120}+)??
            (?<=\b(?:wrote|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev)\b[^\n]{0,100}:\ ?)$
      | [^\n]{0,200}+(?<=(?:(?<!\bI\ )\bwrote|\bпишет|\bнаписал(?:\(а\)|а)?|写道|@[\w.-]{1,80}>)\ ?[:：]\ ?)$
      | -{2,20}+\ ?(?:original|forwarded|ursprüngliche|mensaje|message|исходное|пересылаемое|原始)
            [^\n]{0,40}--\ ?$
      | (?:From|Von|De|От|发件人)\ ?[:：][^\n]{1,200}(?:\n[\w ]{1,12}[:：][^\n]{0,300}){2,6}
    )""",
    _LINES,
)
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
        soon sorry still suggestions team thank thing thoughts time today week weekend well"""
    )
)


def searches(message: str, heading: str = "") -> list[str]:
    """The one or two texts to search for a request, in order: stop at the first that finds an article.

    `heading` is the request's label and subject. A short message always gives exactly one text. A long one
    that asks something gives its questions alone, and then the whole of what its sender wrote.
    """
    heading = " ".join(heading[:MAX_HEADING_CHARACTERS].split())
    whole = message[:MAX_MESSAGE_CHARACTERS].replace("\r\n", "\n").strip()
    own = _own_words(whole)
    texts = [own]
    if len(whole) > SHORT_MESSAGE_CHARACTERS:
        sentences = list(filter(_says_something, _SENTENCE_BREAK.split(own))) or [own]
        texts = [" ".join(filter(_ASKS.search, sentences)), " ".join(sentences)]
    texts = [" ".join(text.split())[:MAX_SEARCH_CHARACTERS] for text in texts if text] or [""]
    return list(dict.fromkeys(f"{heading} {text}".strip() for text in texts))


def _own_words(message: str) -> str:
    """The newest part of a mail that says something. A bare forward leaves that to the mail it carries."""
    for part in _REPLY_HEADER.split(message, maxsplit=8):
        for text in (_QUOTED_LINE.sub("", part), part.replace(">", "")):
            body = _unsigned(_GREETING.sub("", text.strip()))
            if _says_something(body):
                return body
    return message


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
