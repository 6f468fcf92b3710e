"""Credentials in known formats, and the placeholders that only look like them."""

import re
from collections.abc import Iterable

from detect_secrets.plugins.aws import AWSKeyDetector
from detect_secrets.plugins.azure_storage_key import AzureStorageKeyDetector
from detect_secrets.plugins.github_token import GitHubTokenDetector
from detect_secrets.plugins.gitlab_token import GitLabTokenDetector
from detect_secrets.plugins.pypi_token import PypiTokenDetector
from detect_secrets.plugins.sendgrid import SendGridDetector
from detect_secrets.plugins.square_oauth import SquareOAuthDetector
from detect_secrets.plugins.stripe import StripeDetector

from governance.rules.screening.signs import Sign, sign_of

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


def is_placeholder(value: str) -> bool:
    return bool(_TEMPLATE.fullmatch(value) or _FILLER.search(value))


def _is_real_token(match: re.Match[str]) -> bool:
    return not (_FILLER.search(match[0]) or _WORDS.fullmatch(match[0]))


def holds_real_value(match: re.Match[str]) -> bool:
    return not is_placeholder(match["value"])


def _token(kind: str, clues: str, *patterns: str) -> Sign:
    # A token starts a word, or follows an escape such as \n or %3D in pasted JSON or a link.
    start = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2}))"
    return sign_of(kind, clues, f"{start}(?:{'|'.join(patterns)})", _is_real_token)


def _patterns(denylist: Iterable[re.Pattern[str]]) -> list[str]:
    return [pattern.pattern for pattern in denylist]


CREDENTIALS = [
    sign_of(
        "a private key",
        "private key",
        # The first line alone is how manuals describe a key file. Only key material after it is a leak.
        r"BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)? ?-*+(?:[\s>\"'+,#]|\\[nr]){0,80}+"
        r"(?:[A-Za-z-]{1,20}: [^\n\\]{0,100}+(?:[\s>]|\\[nr]){1,80}+){0,5}+(?P<value>[A-Za-z0-9+/]{16,80})",
        holds_real_value,
    ),
    sign_of("a private key", "private-lines", r"Private-Lines: \d{1,3}\s{1,80}+[A-Za-z0-9+/]{16}"),
    _token("a private key", "age-secret-key-", r"AGE-SECRET-KEY-1[A-Z0-9]{58}"),
    _token("a kbportal token", "kbp_", r"kbp_[\w-]{43}"),
    _token("an AWS access key", "akia|asia|abia|acca|a0t", _patterns(AWSKeyDetector.denylist)[0] + r"\b"),
    sign_of(
        "an AWS secret key",
        "secret",
        r"(?i:secret[_ -]?access[_ -]?key|aws[_ -]?secret(?:[_ -]?key)?)[\"' :=]{1,20}+"
        r"(?P<value>[A-Za-z0-9/+]{40})(?![A-Za-z0-9/+])",
        holds_real_value,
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
    sign_of(
        "a signed web token (JWT)",
        ".eyj",
        r"(?<=[\w-]{13})\.eyJ[\w-]{10,}+\.(?P<value>[\w-]{20,100})",
        # The sample on jwt.io, which manuals copy, is known by the start of its signature.
        lambda match: holds_real_value(match) and not match["value"].startswith("SflKxwRJSMeKKF2QT4"),
    ),
    sign_of(
        "a URL with a password",
        "://",
        # Digits and then a slash or the like are a port. People paste passwords with @ and / unescaped.
        r"://[^\s/:?#\"'\[]{0,128}+:(?!(?:\d{1,5}|[$<{][\w{]{1,30}[>}]{0,2}|(?i:port))[/?#,;\"')\]|<])"
        r"(?P<value>[^\s@\"]{1,256}+(?:@[^\s@/?,\"]{1,64}+(?=@))?)@(?!sha256:)[\w\[<${@]",
        holds_real_value,
    ),
]
