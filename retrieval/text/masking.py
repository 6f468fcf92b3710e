"""Takes what would identify a customer out of a question that is to be stored."""

from hashlib import blake2b

import regex

from governance.rules.screening import find_marks
from retrieval.terms import folded

PASSWORD = "a password or key"

_STREET = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|close|court|way|place|square|terrace|crescent"
)
_STREET_FIRST = "rue|avenue|boulevard|calle|avenida|plaza|rua|viale|piazza"
_STREET_NAME = r"(?:(?:d[aeiou]s?|del|della|l[ae])\ ){0,2}(?:[dl]['’])?\p{Lu}[\w-]*+(?:\ \p{Lu}[\w-]*+){0,2}"
_PERSONAL = regex.compile(
    rf"""(?P<email>(?<![\w.+%'-])[\w.+%'-]{{1,64}}+@[\w-]++(?:\.[\w-]++)*+)
      | (?P<number>\b[A-Z]{{2}}\d\d(?:[A-Z0-9]{{11,30}}|(?:\ [A-Z0-9]{{4}}){{3,7}}(?:\ \d{{1,3}})?)\b)
      | (?P<address>
            \b\d{{1,5}}[a-zA-Z]?,?\ (?:\p{{Lu}}[\w'.-]*+\ |\d+(?:st|nd|rd|th)\ ){{1,3}}(?i:{_STREET})\b
          | \b\d{{1,5}}[a-z]?,?\ (?:[a-z]++\ ){{1,2}}(?:street|st|road|rd|avenue|ave|lane|boulevard|blvd)\b
          | \b(?:\d{{1,4}},?\ (?i:{_STREET_FIRST})\ {_STREET_NAME}|(?i:{_STREET_FIRST})\ {_STREET_NAME},?\ \d{{1,4}}\b)
            (?:,?\ \d{{4,5}}\b)?
          | \b[a-z]{{1,2}}\d[a-z\d]?\ \d(?!st|nd|rd|th|hz|[gt]b|hr)[abd-hjlnp-uw-z]{{2}}\b
          | \b\p{{Lu}}\w*(?:straße|strasse|str\.|straat|gasse|weg)\ \d{{1,4}}[a-z]?\b
          | \b[A-Z]{{1,2}}\d[A-Z\d]?\ \d[A-Z]{{2}}\b | (?<=,\ [A-Z]{{2}}\ )\d{{5}}(?:-\d{{4}})?\b
          | \b\d{{1,3}}(?:\.\d{{1,3}}){{3}}\b(?!\.\d) )
      | (?P<number>(?<=\b(?i:cv[vc]2?|security\ code|pin)(?:\ is|:)?\ )\d{{3,6}}\b
          | (?<=\b(?i:exp|expiry|expires)(?:\ date)?(?:\ is|[:.])?\ )\d\d/(?:20)?\d\d\b(?!/))
      | (?P<date>\b(?:\d{{4}}-\d\d-\d\d|\d\d?[./-]\d\d?[./-](?:19|20)\d\d)\b(?![.-]?\d))
      | (?P<digits>(?<![\d$£€])\+?\(?\d(?:[\p{{Zs}}\p{{Pd}}()./]{{0,3}}\d){{6,}}+)""",
    regex.VERBOSE,
)
_NAME_WORD = r"(?!I\b)\p{Lu}[\p{L}'’-]++"
_FULL_NAME = (
    rf"{_NAME_WORD}(?:\ (?:(?:van|von|der?|d[aiu]|la|al|bin|\p{{Lu}}\.)\ ){{0,2}}{_NAME_WORD}){{0,3}}"
)
# Only the words before it tell a person's name from a product's or a place's.
_NAME = regex.compile(
    rf"""\b(?:
        (?i:(?:my|his|her|their|first|last|full)\ name(?:\ is|['’]s|:)|surname(?:\ is|:)|ich\ heiße|mein\ name\ ist)\ \K
        (?:{_FULL_NAME}|\p{{L}}++(?:\ \p{{L}}++)?(?=[,.]|\ and\b|$)(?<!ed|wrong|incorrect|missing|different))
      | (?: (?:Mrs?|Ms|Mx|Miss|Dr|Prof|Herrn?|Frau)\.?
          | (?i:name:|(?:in|under)\ the\ name(?:\ of)?|on\ behalf\ of|(?:regards|thanks|cheers|sincerely),
              | (?:my|our)\ (?:wife|husband|partner|son|daughter|mother|father|mum|mom|dad|brother|sister|friend
                  |colleague|boss|landlord),?)
          | (?i:i\ am|i['’]m|this\ is)(?=\ \p{{Lu}}\p{{Ll}}++(?:\ \p{{Lu}}\p{{Ll}}|\ from\b|\ here\b|[,.]|\ and\b))
        )\ \K{_FULL_NAME}
    )""",
    regex.VERBOSE,
)
_CODE_BEFORE = regex.compile(
    r"(?:\b(?:error|err|code)[ :#_-]{0,2}|\b0x|\b[a-z])\Z", regex.IGNORECASE | regex.REVERSE
)
_CLUE = regex.compile(r"[\d@]")
_LONGEST_CODE = 9


def masked(text: str) -> str:
    """Introduced names, addresses, and phone, card and other long numbers are replaced by a word in brackets."""
    text = _NAME.sub("[name]", text)
    return _PERSONAL.sub(_mask, text) if _CLUE.search(text) else text


def _mask(found: regex.Match[str]) -> str:
    is_code = (
        found["digits"]
        and len(found[0]) <= _LONGEST_CODE
        and _CODE_BEFORE.match(found.string, 0, found.start())
    )
    if found["date"] or is_code:
        return found[0]
    return "[email]" if found["email"] else "[address]" if found["address"] else "[number]"


def without_passwords(text: str) -> str:
    """For what only looks like a password, which is too unsure a sign to refuse a text for."""
    for mark in reversed(find_marks(text)):
        if mark.kind == PASSWORD:
            text = f"{text[: mark.start]}[password]{text[mark.end :]}"
    return text


def question_key(text: str) -> str:
    """The same for questions that differ only in case, punctuation and what is masked."""
    return blake2b(folded(masked(text)).encode(errors="replace"), digest_size=16).hexdigest()
