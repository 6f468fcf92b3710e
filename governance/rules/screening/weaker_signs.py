"""What may be a password, personal details, or a pasted log or chat."""

import re

from governance.rules.screening.credentials import holds_real_value, is_placeholder
from governance.rules.screening.signs import sign_of

_CODE = re.compile(r"[A-Za-z_]+(?:\.[A-Za-z_]+)+|[\w.]+[(\[].*|(?:[~.]?/|\w+://|arn:).*")
_PROSE = re.compile(r"[A-Za-z][a-z]*(?:[-/'’][A-Za-z]+)*|[A-Z]+|\d+-[a-z]+")
_NO_VALUE = {"true", "false", "none", "null", "string", "required", "optional"}
_SHARED_MAILBOX = re.compile(
    r"(?i)(?:^|[._+-])(?:abuse|accounts?|admin|alerts?|billing|bugs|care|careers|compliance|contact|dev"
    r"|email|enquiries|feedback|git|hello|help|helpdesk|hr|info|it|jobs|legal|marketing|name|no-?reply"
    r"|office|on-?call|ops|orders|postmaster|press|privacy|refunds|returns|root|sales|security|service"
    r"|sre|support|team|ubuntu|user|username|webmaster|you)(?:$|[._+-])"
)
_FREEPHONE = re.compile(r"(?:\+?1\W{0,2})?\(?8(?:00|33|44|55|66|77|88)|\+44 ?[38]")


def _is_password(match: re.Match[str]) -> bool:
    value = match["value"].rstrip(".:)*")
    if len(value) < 4 or value.lower() in _NO_VALUE or is_placeholder(value) or _CODE.fullmatch(value):
        return False
    # "Password: ask the owner" is a sentence. A plain word counts only where it is written as a setting.
    is_setting = match["link"].strip() == "=" or (match["quote"] and ":" in match["link"])
    return bool(is_setting and "pass" in match["name"].lower()) or not _PROSE.fullmatch(value)


def _is_card_number(match: re.Match[str]) -> bool:
    digits = [int(character) for character in reversed(match[0]) if character.isdigit()]
    luhn_sum = sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])
    return luhn_sum % 10 == 0


def _is_iban(match: re.Match[str]) -> bool:
    compact = match[0].replace(" ", "")
    return int("".join(str(int(character, 36)) for character in compact[4:] + compact[:4])) % 97 == 1


def _is_personal_phone(match: re.Match[str]) -> bool:
    return 10 <= sum(map(str.isdigit, match[0])) <= 15 and not _FREEPHONE.match(match[0])


_LOG_LINE = (
    r"[ \t>]{0,12}+(?:\[?[A-Z]{4,7}\]? {1,3})?"
    r"(?:\[|ts=|time=\"|\{\"\w{1,12}\": ?\"|[\d.]{7,15} - \S{1,40} \[)?"
    r"(?:\d{4}[-/]\d\d[-/]\d\d[T ]|[A-Z][a-z]{2} [ \d]\d |[IWEF]\d{4} |\d\d/\w{3}/\d{4}:)\d\d:\d\d:\d\d.*+\n?"
)
_SPEAKER = r"[ \t>*]{0,12}+(?:\[[^\]\n]{1,30}\] ?)?(?:%s)\**+:"
_ASKER = _SPEAKER % "(?i:user|human|customer|me)"
# In lower case, "agent:" and "support:" are more often settings than speakers.
_ANSWERER = _SPEAKER % "(?i:assistant|ai|bot|chatgpt|claude)|Agent|AGENT|Support|SUPPORT"

WEAKER_SIGNS = [
    sign_of(
        "a password or key",
        "pass|pwd|secret|token|key",
        r"(?P<name>(?i:pass(?:word|wd|phrase|code)|_pass|pwd|(?<!:)secret|(?<!next)(?<!page)token"
        r"|(?:api|access|secret|private)[_ -]?key))[\"'*]{0,2}+"
        r"(?P<link> {0,8}+(?:=>|:=|[:=])\*{0,2} {0,8}+| is:? )"
        r"(?P<quote>[\"'`]?)(?P<value>[^\s\"'`,;]{4,200})",
        _is_password,
    ),
    sign_of(
        "a password or key",
        "bearer |basic ",
        r"(?:Bearer|(?i:authorization): Basic) (?=[A-Za-z]{0,40}[0-9=])(?P<value>[\w.+/=-]{16,200})",
        holds_real_value,
    ),
    sign_of(
        "a card number",
        "0000000000000|0000 0000|0000-0000",
        r"(?<![\w./-])(?<!\d )(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|3[04-8]\d\d|6[0245]\d\d)"
        r"(?:([ -]?)\d{4}\1\d{4}\1\d{4}|([ -]?)\d{6}\2\d{4,5})(?![\w-])",
        _is_card_number,
    ),
    sign_of(
        "a bank account number",
        "00 |00000000",
        r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){3,7}(?: \d{1,3})?)\b",
        _is_iban,
    ),
    sign_of(
        "an identity number", "000-00-0000", r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"
    ),
    sign_of(
        "an identity number",
        "ssn|social security|passport|national i",
        r"(?i:\bSSN|social security|passport|national (?:id|insurance))(?i: number| no\.?)?(?: is)?[ :#]{1,4}"
        r"[A-Z]{0,2} ?\d(?: ?\d){5,11}",
    ),
    sign_of(
        "a personal email address",
        "@",
        # Not the user in a URL, in `ssh name@host` or in `name@host:path`, nor a picture named `logo@2x.png`.
        r"(?<![\w.+/$-])(?<!ssh )(?P<mailbox>[\w.+-]{1,64}+)@(?!\dx\.)(?:[A-Za-z0-9-]{1,63}+\.){1,6}"
        r"[A-Za-z]{2,24}+(?![\w-]|\.\w|:\S)",
        lambda match: not _SHARED_MAILBOX.search(match["mailbox"]),
    ),
    sign_of(
        "a phone number",
        "+0|000-0000|000.0000|000 0000|00000 000",
        r"(?<![\w.+/-])(?:\+[1-9](?:[ ().-]{0,2}\d){9,14}"
        r"|(?:1[ -])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[ .-]\d{4}"
        r"|07\d{3} \d{3} ?\d{3})(?![\w-]|\.\d)",
        _is_personal_phone,
    ),
    sign_of("a pasted log", "00:00:00", rf"(?m)^(?:{_LOG_LINE}){{3,}}+"),
    sign_of(
        "a pasted stack trace",
        "traceback (|\tat |  at |goroutine 0",
        r"(?m)Traceback \(most recent call last\):\s{1,20}File .*+|^goroutine \d{1,9} \[running\]:"
        r"|^(?:[ \t]{1,12}+at .{1,300}?:\d{1,6}\)?\r?$\n?){3,}+",
    ),
    sign_of(
        "a pasted conversation",
        "user:|human:|customer:|me:|user*|human*|customer*|me*",
        rf"(?m)^{_ASKER}.*+\n(?:(?!{_ASKER}).*+\n){{0,20}}?{_ANSWERER}.*+",
    ),
    sign_of(
        "a pasted conversation",
        "0:00",
        r"(?m)^(?:\[(?:[\d/.-]{6,10},? )?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?\] "
        r"(?:<\w{1,30}>|[^:\n]{1,30}:) .*+\n?){3,}+",
    ),
]
