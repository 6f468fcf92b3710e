"""Reads a quantity however it is written, so that "two hours" and "120 minutes" are equal."""

from decimal import Decimal

import regex

_SMALL = (
    "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen "
    "seventeen eighteen nineteen"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_WORDS = {word: value for value, word in enumerate(_SMALL.split())}
_WORDS |= {word: 10 * value for value, word in enumerate(_TENS.split(), start=2)}
_ALONE: dict[str, int | Decimal] = {
    "twice": 2,
    "half": Decimal("0.5"),
    "half a": Decimal("0.5"),
    "half an": Decimal("0.5"),
    "a": 1,
    "an": 1,
}
_SCALES = {"dozen": 12, "hundred": 100, "thousand": 1000, "k": 1000, "million": 10**6, "billion": 10**9}
# Each unit's spellings, with the unit that it is compared in and how many of those it makes.
_SPELLINGS: dict[str, tuple[str, int | Decimal]] = {
    "ms millisecond": ("second", Decimal("0.001")),
    "s sec second": ("second", 1),
    "min minute": ("second", 60),
    "h hr hour": ("second", 3600),
    "day": ("second", 86_400),
    "week": ("second", 7 * 86_400),
    "fortnight": ("second", 14 * 86_400),
    "month": ("month", 1),
    "year": ("month", 12),
    "% percent": ("%", 1),
    "£ pound gbp": ("£", 1),
    "$ dollar usd": ("$", 1),
    "€ euro eur": ("€", 1),
}
_UNITS = {spelling: unit for spellings, unit in _SPELLINGS.items() for spelling in spellings.split()}
_AS_WRITTEN = "[kmgt]i?b|[kmg]bps|[km]?g|[kcm]?m|ml|mile|inch|cent|pence|°[cf]"
_UNITS_PATTERN = "|".join(map(regex.escape, sorted(_UNITS, key=len, reverse=True)))
_WORD = rf"(?:{'|'.join(_WORDS)})\b"
_SCALE = rf"(?:{'|'.join(_SCALES)})\b"

PATTERN = rf"""(?i:
    (?P<unit>[£$€])?
    (?P<amount>
        (?:(?<![\w-])-)?\d{{1,30}}(?:,\d{{3}}(?!\d)){{0,9}}(?:[.,]\d{{1,30}})?(?:st|nd|rd|th|\s?{_SCALE})?
      | \b(?:{_WORD}|a\s{_SCALE})(?:[\s-]{_SCALE}(?:\sand(?=\s{_WORD}))?|(?<=ty|red|and|ion)[\s-]{_WORD}){{0,9}}
      | \b(?:twice|half(?:\san?)?)\b
      | (?<=\b(?:within|for|after|in|takes?|lasts?|than|to)\s)an?(?=\s(?:minute|hour|day|week|fortnight|month|year)\b)
    )
    (?:[\s-]?(?:(?P<working>working|business)\s|calendar\s)?(?P<unit>{_UNITS_PATTERN}|{_AS_WRITTEN}|per\scent)s?(?!\w))?
)"""
"""For a verbose pattern. Pass its match to `read`."""

_PIECE = regex.compile(r"\d+(?:\.\d+)?|\p{L}+")
_THOUSANDS = regex.compile(r",(?=\d{3}(?!\d))")


def read(match: "regex.Match[str]") -> tuple[Decimal, str]:
    """The amount and its unit, which is blank if none that is known follows."""
    spelling = "".join((match["unit"] or "").casefold().split())
    unit, size = _UNITS.get(spelling, (spelling, 1))
    return _amount(match["amount"].casefold()) * size, f"working {unit}" if match["working"] else unit


def _amount(text: str) -> Decimal:
    if (phrase := " ".join(text.split())) in _ALONE:
        return Decimal(_ALONE[phrase])
    total = group = Decimal(0)
    for piece in _PIECE.findall(_THOUSANDS.sub("", text).replace(",", ".")):
        if piece[0].isdigit():
            group += Decimal(piece)
        elif (scale := _SCALES.get(piece, 0)) >= 1000:
            total, group = total + (group or 1) * scale, Decimal(0)
        elif scale:
            group = (group or Decimal(1)) * scale
        else:
            group += _WORDS.get(piece, 0)
    return -(total + group) if text.startswith("-") else total + group
