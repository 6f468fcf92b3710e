"""What is looked for in every text before it is stored.

A credential in a known format refuses the write. A weaker sign only shows a reviewer where to look.

Two habits keep this quick on any input. A pattern runs only if a literal clue to it is in the text.
And every repeat is bounded, or can start only at the edge of its run, so no stretch is scanned from each of
its characters.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice, zip_longest

import regex
from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.sendgrid import SendGridDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.stripe import StripeDetector

MAX_MARKS = 50


@dataclass(frozen=True)
class Mark:
    """`text[start:end]` looks like `kind`."""

    kind: str
    start: int
    end: int


def find_secret(text: str) -> str | None:
    """Name the kind of credential that the text holds, if any. The credential itself is never returned."""
    for sign in _clued(_CREDENTIALS, text):
        if next(sign.marks(text), None):
            return sign.kind
    return None


def find_marks(text: str) -> list[Mark]:
    """The places that a person should look at, in reading order."""
    by_sign = [sign.marks(text) for sign in _clued(_WEAKER_SIGNS, text)]
    if not (text.isascii() and text.isprintable()):
        by_sign += [_hidden_characters(text), _direction_changes(text)]
    # The signs take turns at the cap, so that a flood of one kind cannot hide another.
    in_turns = filter(None, chain.from_iterable(zip_longest(*by_sign)))
    return sorted(islice(in_turns, MAX_MARKS), key=lambda mark: (mark.start, mark.end))


@dataclass(frozen=True)
class _Sign:
    kind: str
    clues: list[str]  # one of these is in the outline of any text that the pattern matches
    pattern: re.Pattern[str]
    confirms: Callable[[re.Match[str]], object]

    def marks(self, text: str) -> Iterator[Mark]:
        return (
            Mark(self.kind, *match.span()) for match in self.pattern.finditer(text) if self.confirms(match)
        )


_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"000000000")


def _clued(signs: list[_Sign], text: str) -> list[_Sign]:
    # The outline is the text in lower-case ASCII with each digit a 0, so that a clue can be a number's shape.
    outline = text.encode("ascii", "replace").lower().translate(_DIGITS_TO_ZERO).decode()
    found = []
    for sign in signs:
        for clue in sign.clues:
            if clue in outline:
                found.append(sign)
                break
    return found


def _sign(
    kind: str, clues: str, pattern: str, confirms: Callable[[re.Match[str]], object] = lambda match: True
) -> _Sign:
    return _Sign(kind, clues.split("|"), re.compile(pattern, re.ASCII), confirms)


# Credentials

# Each of these is too long to turn up in a random token by chance.
_FILLER = re.compile(r"x{6}|X{6}|0{12}|your[-_]|YOUR[-_]|(?i:example|redacted|placeholder)")
_WORDS = re.compile(r"[a-z]{1,15}(?:[-_][a-z]{1,15})+|[A-Z]{1,15}(?:_[A-Z]{1,15})+")
_TEMPLATE = re.compile(
    r"""
      [$%\#]?[<\[{(]+(?:[A-Za-z_.-]*|.*[>\]})]s?)  # <token>, ${TOKEN}, or the first word of <your token>
    | \$(?:[A-Z_][A-Z0-9_]*|[a-z_]+|\d) | %[A-Z_]+% | %s  # $TOKEN, %TOKEN%, %s
    | [*xX.…•_\#-]+
    | (?i:my[-_][a-z_-]*(?:password|secret|token|key))
    | (?i:(?:(?:your|my|their|the|some|new|db|user|app|api|access|auth|secret|insert|enter)[-_]?){0,3}
          (?:pass(?:word|wd|phrase)?|pwd?|secret|token|key|pat|change[-_]?(?:me|it))(?:[-_]?here)?)
    | [A-Z_]+_(?:PASS(?:WORD)?|PWD|SECRET|TOKEN|KEY)
    """,
    re.VERBOSE,
)


def _is_placeholder(value: str) -> bool:
    return bool(_TEMPLATE.fullmatch(value) or _FILLER.search(value))


def _is_real_token(match: re.Match[str]) -> bool:
    return not (_FILLER.search(match[0]) or _WORDS.fullmatch(match[0]))


def _holds_real_value(match: re.Match[str]) -> bool:
    return not _is_placeholder(match["value"])


def _token(kind: str, clues: str, *patterns: str) -> _Sign:
    # A token starts a word, or follows an escape such as \n or %3D in pasted JSON or a link.
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    return _sign(kind, clues, f"{start}(?:{'|'.join(patterns)})", _is_real_token)


def _patterns(denylist: Iterable[re.Pattern[str]]) -> list[str]:
    return [pattern.pattern for pattern in denylist]


_CREDENTIALS = [
    _sign(
        "a private key",
        "private key",
        # The first line alone is how manuals describe a key file. Only key material after it is a leak.
        r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-*+(?:[\s>\"'+,#]|\\[nr]){0,80}+"
        r"(?:[A-Za-z-]{1,20}: [^\n\\]{0,100}+(?:[\s>]|\\[nr]){1,80}+){0,5}+(?P<value>[A-Za-z0-9+/]{16,80})",
        _holds_real_value,
    ),
    _sign("a private key", "private-lines", r"Private-Lines: \d{1,3}\s{1,80}+[A-Za-z0-9+/]{16}"),
    _token("a private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _token("a kbportal token", "kbp_", r"kbp_[\w-]{43}"),
    _token("an AWS access key", "akia|asia|abia|acca|a0t", _patterns(AWSKeyDetector.denylist)[0] + r"\b"),
    _sign(
        "an AWS secret key",
        "secret",
        r"(?i:secret[_ -]?access[_ -]?key|aws[_ -]?secret(?:[_ -]?key)?)[\"' :=]{1,20}+"
        r"(?P<value>[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])",
        _holds_real_value,
    ),
    _token("an Azure storage key", "accountkey=", *_patterns(AzureStorageKeyDetector.denylist)),
    _token(
        "a GitHub token",
        "ghp_|gho_|ghu_|ghs_|ghr_|github_pat_",
        *_patterns(GitHubTokenDetector.denylist),
        r"github_pat_\w{50,90}",
    ),
    _token(
        "a GitLab token",
        "glpat-|gldt-|glft-|glsoat-|glrt-|gr0000000|glcbt-|glimt-|glptt-|glagent-|gloas-",
        *_patterns(GitLabTokenDetector.denylist),
        r"glpat-[\w-]{51,300}",
    ),
    _token("an Anthropic API key", "sk-ant-", r"sk-ant-[a-z]{3,8}\d\d-[\w-]{32,120}"),
    _token("an OpenRouter API key", "sk-or-", r"sk-or-v1-[0-9a-f]{64}"),
    _token("an OpenAI API key", "sk-", r"sk-(?:proj|svcacct|admin)-[\w-]{32,200}", r"sk-[A-Za-z0-9]{32,64}"),
    _token("a Slack token", "xox|xapp-", r"(?:xox[abeoprs]|xapp)-\d{1,16}-[A-Za-z0-9-]{20,200}"),
    _token("a Slack webhook", "hooks.slack.com", r"hooks\.slack\.com/[a-z]{8,9}/(?:\w{1,20}/){2,3}\w{20,40}"),
    _token(
        "a Discord webhook", "/api/webhooks/", r"discord(?:app)?\.com/api/webhooks/\d{17,20}/[\w-]{60,80}"
    ),
    _token(
        "a Stripe key",
        "k_live_|k_test_|whsec_",
        *_patterns(StripeDetector.denylist),
        r"[rs]k_test_[A-Za-z0-9]{40,120}",  # the shorter test keys are those printed in Stripe's own manual
        r"whsec_[A-Za-z0-9]{32,64}",
    ),
    _token("a Google API key", "aiza", r"AIza[\w-]{35}"),
    _token("a Google OAuth credential", "gocspx-|ya00.", r"GOCSPX-[\w-]{28}", r"ya29\.[\w.-]{50,200}"),
    _token("a Hugging Face token", "hf_", r"hf_[A-Za-z0-9]{34}"),
    _token("a Groq API key", "gsk_", r"gsk_[A-Za-z0-9]{52}"),
    _token("an xAI API key", "xai-", r"xai-[A-Za-z0-9]{80}"),
    _token("an npm token", "npm_", r"npm_[A-Za-z0-9]{36}"),
    # The library's pattern has no upper bound, which is safe because a long run matches and is passed once.
    _token("a PyPI token", "pypi-age", *_patterns(PypiTokenDetector.denylist)),
    _token("a Docker Hub token", "dckr_", r"dckr_[po]at_[\w-]{27}"),
    _token("a SendGrid API key", "sg.", *_patterns(SendGridDetector.denylist)),
    _token("a Square secret", "sq0csp-", *_patterns(SquareOAuthDetector.denylist)),
    _token("a Shopify token", "shpat_|shpca_|shppa_|shpss_", r"shp(?:at|ca|pa|ss)_[0-9a-f]{32}"),
    _token("a DigitalOcean token", "_v0_", r"do[opr]_v1_[0-9a-f]{64}"),
    _token("a Vault token", "hvs.|hvb.", r"hv[sb]\.[\w-]{24,200}"),
    _token("a Grafana token", "glsa_", r"glsa_[A-Za-z0-9]{32}_[0-9a-f]{8}"),
    _token("an Atlassian token", "atatt0", r"ATATT3[\w=-]{100,200}"),
    _token("a Linear API key", "lin_api_", r"lin_api_[A-Za-z0-9]{40}"),
    _token("a Telegram bot token", "0:aa", r"(?:bot)?\d{8,10}:AA[\w-]{33}"),
    _sign(
        "a signed web token (JWT)",
        ".eyj",
        r"(?<=[\w-]{13})\.eyJ[\w-]{10,}+\.(?P<value>[\w-]{20,100})",
        # The sample on jwt.io, which manuals copy, is known by the start of its signature.
        lambda match: _holds_real_value(match) and not match["value"].startswith("SflKxwRJSMeKKF2QT4"),
    ),
    _sign(
        "a URL with a password",
        "://",
        # Digits and then a slash or the like are a port. People paste passwords with @ and / unescaped.
        r"://[^\s/:?#\"'\[]{0,128}+:(?!(?:\d{1,5}|[$<{][\w{]{1,30}[>}]{0,2}|(?i:port))[/?#,;\"')\]|<])"
        r"(?P<value>[^\s@\"]{1,256}+(?:@[^\s@/?,\"]{1,64}+(?=@))?)@(?!sha256:)[\w\[<${@]",
        _holds_real_value,
    ),
]


# Weaker signs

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
    if len(value) < 4 or value.lower() in _NO_VALUE or _is_placeholder(value) or _CODE.fullmatch(value):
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

_WEAKER_SIGNS = [
    _sign(
        "a password or key",
        "pass|pwd|secret|token|key",
        r"(?P<name>(?i:pass(?:word|wd|phrase|code)|_pass|pwd|(?<!:)secret|(?<!next)(?<!page)token"
        r"|(?:api|access|secret|private)[_ -]?key))[\"'*]{0,2}+"
        r"(?P<link> {0,8}+(?:=>|:=|[:=])\*{0,2} {0,8}+| is:? )"
        r"(?P<quote>[\"'`]?)(?P<value>[^\s\"'`,;]{4,200})",
        _is_password,
    ),
    _sign(
        "a password or key",
        "bearer |basic ",
        r"(?:Bearer|(?i:authorization): Basic) (?=[A-Za-z]{0,40}[0-9=])(?P<value>[\w.+/=-]{16,200})",
        _holds_real_value,
    ),
    _sign(
        "a card number",
        "0000000000000|0000 0000|0000-0000",
        r"(?<![\w./-])(?<!\d )(?:4\d{3}|5[1-5]\d\d|2[2-7]\d\d|3[04-8]\d\d|6[0245]\d\d)"
        r"(?:([ -]?)\d{4}\1\d{4}\1\d{4}|([ -]?)\d{6}\2\d{4,5})(?![\w-])",
        _is_card_number,
    ),
    _sign(
        "a bank account number",
        "00 |00000000",
        r"\b[A-Z]{2}\d\d(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){3,7}(?: \d{1,3})?)\b",
        _is_iban,
    ),
    _sign(
        "an identity number", "000-00-0000", r"(?<![\w-])(?!000|666|9)\d{3}-(?!00)\d\d-(?!0000)\d{4}(?![\w-])"
    ),
    _sign(
        "an identity number",
        "ssn|social security|passport|national i",
        r"(?i:\bSSN|social security|passport|national (?:id|insurance))(?i: number| no\.?)?(?: is)?[ :#]{1,4}"
        r"[A-Z]{0,2} ?\d(?: ?\d){5,11}",
    ),
    _sign(
        "a personal email address",
        "@",
        # Not the user in a URL, in `ssh name@host` or in `name@host:path`, nor a picture named `logo@2x.png`.
        r"(?<![\w.+/$-])(?<!ssh )(?P<mailbox>[\w.+-]{1,64}+)@(?!\dx\.)(?:[A-Za-z0-9-]{1,63}+\.){1,6}"
        r"[A-Za-z]{2,24}+(?![\w-]|\.\w|:\S)",
        lambda match: not _SHARED_MAILBOX.search(match["mailbox"]),
    ),
    _sign(
        "a phone number",
        "+0|000-0000|000.0000|000 0000|00000 000",
        r"(?<![\w.+/-])(?:\+[1-9](?:[ ().-]{0,2}\d){9,14}"
        r"|(?:1[ -])?(?:\([2-9]\d\d\) ?|[2-9]\d\d[.-])\d{3}[ .-]\d{4}"
        r"|07\d{3} \d{3} ?\d{3})(?![\w-]|\.\d)",
        _is_personal_phone,
    ),
    _sign("a pasted log", "00:00:00", rf"(?m)^(?:{_LOG_LINE}){{3,}}+"),
    _sign(
        "a pasted stack trace",
        "traceback (|\tat |  at |goroutine 0",
        r"(?m)Traceback \(most recent call last\):\s{1,20}File .*+|^goroutine \d{1,9} \[running\]:"
        r"|^(?:[ \t]{1,12}+at .{1,300}?:\d{1,6}\)?\r?$\n?){3,}+",
    ),
    _sign(
        "a pasted conversation",
        "user:|human:|customer:|me:|user*|human*|customer*|me*",
        rf"(?m)^{_ASKER}.*+\n(?:(?!{_ASKER}).*+\n){{0,20}}?{_ANSWERER}.*+",
    ),
    _sign(
        "a pasted conversation",
        "0:00",
        r"(?m)^(?:\[(?:[\d/.-]{6,10},? )?\d\d?:\d\d(?::\d\d)?(?: ?[AP]M)?\] "
        r"(?:<\w{1,30}>|[^:\n]{1,30}:) .*+\n?){3,}+",
    ),
]


# Hidden characters

_INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}\p{Cc}\uFFF9-\uFFFB]--[\t\n\r\f\p{Bidi_Control}]]"
_JOINING_SCRIPT = (
    r"[\p{scx=Arab}\p{scx=Syrc}\p{scx=Deva}\p{scx=Beng}\p{scx=Guru}\p{scx=Gujr}\p{scx=Orya}\p{scx=Taml}"
    r"\p{scx=Telu}\p{scx=Knda}\p{scx=Mlym}\p{scx=Sinh}\p{scx=Mymr}\p{scx=Khmr}\p{scx=Mong}]"
)
_RIGHT_TO_LEFT = r"[\p{bc=R}\p{bc=AL}]"


def _tags(letters: str) -> str:
    return "".join(chr(0xE0000 + ord(letter)) for letter in letters)


_INVISIBLE_RUN = regex.compile(rf"{_INVISIBLE}+", regex.V1)
_DIRECTION_RUN = regex.compile(r"\p{Bidi_Control}+")
# Each must account for a whole run of invisible characters, which leaves no room for a message beside it.
_ORDINARY_USE = regex.compile(
    rf"""
      \A\uFEFF                                                     # a byte order mark
    | (?<=\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}?)\uFE0F?\u200D(?=\p{{Extended_Pictographic}})
    | (?<=\p{{Extended_Pictographic}}|[\#*0-9])[\uFE0E\uFE0F]      # a symbol drawn as text or as emoji
    | (?<=\U0001F3F4)(?:{_tags("gbeng")}|{_tags("gbsct")}|{_tags("gbwls")})\U000E007F  # three flags
    | (?<={_JOINING_SCRIPT})[\u200C\u200D\u180B-\u180F]
    | (?<=\p{{Line_Break=Complex_Context}})\u200B                  # a word break in Thai and its like
    | (?<=\p{{Han}})[\uFE00-\uFE02\U000E0100-\U000E011F]           # a variant of an ideograph
    | (?<=\p{{L}})\u00AD(?=\p{{L}})                                # a hyphenation point
    | (?<={_RIGHT_TO_LEFT}.{{0,40}}?)[\u200E\u200F\u061C] | [\u200E\u200F\u061C](?=.{{0,40}}?{_RIGHT_TO_LEFT})
    """,
    regex.V1 | regex.VERBOSE,
)


def _hidden_characters(text: str) -> Iterator[Mark]:
    return _out_of_place("hidden characters", _INVISIBLE_RUN, text)


def _direction_changes(text: str) -> Iterator[Mark]:
    return _out_of_place("characters that change the text's direction", _DIRECTION_RUN, text)


def _out_of_place(kind: str, runs: "regex.Pattern[str]", text: str) -> Iterator[Mark]:
    for run in runs.finditer(text):
        use = _ORDINARY_USE.match(text, run.start())
        if not use or use.end() != run.end():
            yield Mark(kind, *run.span())
