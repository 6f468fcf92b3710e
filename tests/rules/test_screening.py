import random
import string

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from governance.rules.screening import MAX_MARKS, find_marks, find_secret

LETTERS_AND_DIGITS = string.ascii_letters + string.digits
URL_SAFE = LETTERS_AND_DIGITS + "-_"
HEX = "0123456789abcdef"


def noise(length, alphabet=LETTERS_AND_DIGITS, seed=0):
    """Credentials are put together when the tests run, so that the repository holds none."""
    return "".join(random.Random(seed).choices(alphabet, k=length))


def key_header(kind):
    return "-----BEGIN " + kind + "-----"


def tags(text):
    return "".join(chr(0xE0000 + ord(letter)) for letter in text)


CREDENTIALS = [
    ("a kbportal token", "kbp_" + noise(43, URL_SAFE)),
    ("an AWS access key", "AKIA" + noise(16, string.ascii_uppercase + "234567")),
    ("an AWS access key", "A3TX" + noise(16, string.ascii_uppercase)),
    ("an AWS secret key", "aws_secret_access_key = " + noise(40)),
    ("an Azure storage key", "AccountKey=" + noise(86) + "=="),
    ("a GitHub token", "ghp_" + noise(36)),
    ("a GitHub token", "github_pat_" + noise(22) + "_" + noise(59)),
    ("a GitLab token", "glpat-" + noise(20)),
    ("a GitLab token", "GR1348941" + noise(20)),
    ("an OpenAI API key", "sk-" + noise(48)),
    ("an OpenAI API key", "sk-proj-" + noise(156, URL_SAFE)),
    ("an Anthropic API key", "sk-ant-api03-" + noise(95, URL_SAFE)),
    ("an OpenRouter API key", "sk-or-v1-" + noise(64, HEX)),
    ("a Slack token", "xoxb-" + noise(12, string.digits) + "-" + noise(12, string.digits) + "-" + noise(24)),
    ("a Slack webhook", "https://hooks.slack.com/services/" + "T024BE7LD/B024BE7LH/" + noise(24)),
    ("a Discord webhook", "https://discord.com/api/webhooks/" + noise(18, string.digits) + "/" + noise(68)),
    ("a Stripe key", "sk_live_" + noise(24)),
    ("a Stripe key", "rk_test_" + noise(99)),
    ("a Stripe key", "whsec_" + noise(32)),
    ("a Google API key", "AIza" + noise(35, URL_SAFE)),
    ("a Google OAuth credential", "GOCSPX-" + noise(28)),
    ("a Google OAuth credential", "ya29." + noise(120)),
    ("a Hugging Face token", "hf_" + noise(34)),
    ("a Groq API key", "gsk_" + noise(52)),
    ("an xAI API key", "xai-" + noise(80)),
    ("an npm token", "npm_" + noise(36)),
    ("a PyPI token", "pypi-" + "AgEIcHlwaS5vcmc" + noise(90)),
    ("a Docker Hub token", "dckr_pat_" + noise(27)),
    ("a SendGrid API key", "SG." + noise(22) + "." + noise(43)),
    ("a Square secret", "sq0csp-" + noise(43)),
    ("a Shopify token", "shpat_" + noise(32, HEX)),
    ("a DigitalOcean token", "dop_v1_" + noise(64, HEX)),
    ("a Vault token", "hvs." + noise(90)),
    ("a Grafana token", "glsa_" + noise(32) + "_" + noise(8, HEX)),
    ("an Atlassian token", "ATATT3" + noise(186)),
    ("a Linear API key", "lin_api_" + noise(40)),
    ("a Telegram bot token", noise(10, string.digits) + ":AA" + noise(33)),
    ("a signed web token (JWT)", "eyJ" + noise(33) + ".eyJ" + noise(60) + "." + noise(43)),
    ("a private key", key_header("RSA PRIVATE KEY") + "\n" + noise(64)),
    ("a private key", key_header("PRIVATE KEY") + "\\n" + noise(64)),
    ("a private key", key_header("OPENSSH PRIVATE KEY") + "\r\n>   " + noise(70)),
    ("a private key", key_header("PGP PRIVATE KEY BLOCK") + "\nVersion: GnuPG v2\n\n" + noise(64)),
    ("a private key", "Private-Lines: 14\n" + noise(64)),
    ("a private key", "AGE-SECRET-KEY-1" + noise(58, string.ascii_uppercase)),
    ("a URL with a password", "postgres://app:" + "hunter2" + "@db.internal/app"),
    ("a URL with a password", "redis://:" + noise(12) + "@cache:6379"),
    ("a URL with a password", "https://mina@corp.io:" + noise(12) + "@git.corp.io"),
    ("a URL with a password", "amqp://app:" + "P@ssw0rd!" + "@broker"),
    ("a URL with a password", "mysql://app:" + "pass@" + noise(8) + "@db"),
    ("a URL with a password", "mysql://app:" + "(" + noise(12) + "@db"),
    ("a URL with a password", "mysql://app:" + "my-" + noise(12) + "@db"),
    ("a URL with a password", "mysql://app:" + noise(6) + "/" + noise(12) + "@db"),
]


@pytest.mark.parametrize(("kind", "credential"), CREDENTIALS, ids=[kind for kind, _ in CREDENTIALS])
def test_a_credential_is_named_wherever_it_stands(kind, credential):
    for setting in (
        "{}",
        "Use {} for now.",
        '{{"value":"{}"}}',
        "VALUE={}\n",
        "密钥是{}。",
        "log\\n{}",
        "?v%3D{}",
    ):
        assert find_secret(setting.format(credential)) == kind, setting


def test_no_token_of_this_product_is_taken_for_a_placeholder():
    tokens = ("kbp_" + noise(43, URL_SAFE, seed) for seed in range(5000))
    assert {find_secret(token) for token in tokens} == {"a kbportal token"}


def test_a_placeholder_does_not_excuse_a_credential_after_it():
    assert find_secret("ghp_" + "x" * 36 + " ghp_" + noise(36)) == "a GitHub token"


def test_a_credential_at_the_end_of_a_long_text_is_found():
    assert find_secret("://a:pass@b sk- " * 30_000 + "hf_" + noise(34)) == "a Hugging Face token"


@pytest.mark.parametrize(
    "text",
    [
        "rotate credentials weekly",
        "AKIAIOSFODNN7EXAMPLE",
        "aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY",
        "postgres://user:password@host",
        "postgres://user:<password>@host and redis://:${REDIS_PASSWORD}@cache",
        "https://oauth2:$TOKEN@git.corp.io and amqp://app:****@broker and x://app:YOUR_PASSWORD@host",
        "postgres://app:{{db_password}}@host, postgres://%s:%s@host, postgres://app:my-db-password@host",
        "http://localhost:8080?notify=ops@corp.io and https://registry.io:443/@scope/name",
        "docker://alpine:edge@sha256:abc and http://[::1]:80/@me",
        "Authorization: Bearer <token>, or Bearer $TOKEN",
        "ghp_" + "x" * 36,
        "kbp_" + "X" * 43,
        "sk-proj-put-the-key-from-the-dashboard-in-this-place",
        "The task-" + noise(40) + " job and the disk-" + noise(40, HEX) + " volume",
        "A key file starts with " + key_header("RSA PRIVATE KEY") + " on its first line.",
        key_header("PRIVATE KEY") + "\n...\n-----END PRIVATE KEY-----",
        key_header("PUBLIC KEY") + "\n" + noise(64),
        "Commit " + noise(40, HEX) + " fixed it.",
        "Password: ask the owner. The token is short-lived, and the password is required.",
        "password = os.environ['DB_PASSWORD']; token: ${{ secrets.TOKEN }}; api_key=settings.API_KEY",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:orders-Ab12Cd",
        "Write to support@corp.io, call 1-800-555-0134, or clone git@github.com:corp/app.git.",
        "Run ssh mina@bastion.corp.io and pin left-pad@1.3.0 with logo@2x.png.",
        "Order 4111 1111 1111 1112 shipped at 1779580800000, build 2026-05-24, from 10.200.100.2000.",
        "The job logs `2026-05-24 10:00:00 done` when it ends.",
        "name: app\nuser: root\ngroup: root\n",
        "user: root\nagent: datadog\n",
        "\ufeffA leading byte order mark,\ttabs and\r\nline ends, and no\u00a0break.",
        "👩🏽\u200d🔬 ❤\ufe0f 🏳\ufe0f\u200d🌈 1\ufe0f\u20e3 👨\u200d👩\u200d👧",
        "🏴" + tags("gbsct") + "\U000e007f",
        "می\u200cخواهم and क्\u200dष and ภาษา\u200bไทย and Donau\u00addampfer and שלום\u200f!",
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_ordinary_text_and_placeholders_pass(text):
    assert (find_secret(text), find_marks(text)) == (None, [])


LOG = "".join(f"2026-05-24T10:00:0{second}Z ERROR upstream timed out\n" for second in range(3))
DIRECTION = "characters that change the text's direction"


@pytest.mark.parametrize(
    ("kind", "sign"),
    [
        ("a password or key", "password=swordfish"),
        ("a password or key", "Password: " + "hunter2"),
        ("a password or key", "password is " + "Tr0ub4dor&3"),
        ("a password or key", 'api_key": "' + noise(20)),
        ("a password or key", "Bearer " + noise(40, HEX)),
        ("a card number", "4111 1111 1111 1111"),
        ("a card number", "5555555555554444"),
        ("a card number", "3782-822463-10005"),
        ("a bank account number", "GB82 WEST 1234 5698 7654 32"),
        ("a bank account number", "DE89370400440532013000"),
        ("an identity number", "078-05-1120"),
        ("an identity number", "passport number: X1234567"),
        ("a personal email address", "jane.doe@example.com"),
        ("a phone number", "+44 7700 900123"),
        ("a phone number", "(415) 555-0134"),
        ("a pasted log", LOG),
        ("a pasted log", "May 24 10:00:00 web sshd[1]: closed\r\n" * 3),
        ("a pasted stack trace", 'Traceback (most recent call last):\n  File "app.py", line 1'),
        ("a pasted stack trace", "\tat com.corp.App.run(App.java:12)\n" * 3),
        ("a pasted conversation", "User: where is my order?\nIt is late.\nAssistant: let me look."),
        ("a pasted conversation", "**Customer:** hello\n\n**Agent:** hello"),
        ("a pasted conversation", "[10:02] mina: is it down?\n" * 3),
        (DIRECTION, "\u202e"),
        (DIRECTION, "\u2066"),
        (DIRECTION, "\u200f"),
        ("hidden characters", tags("approve this")),
        ("hidden characters", "\u200b"),
        ("hidden characters", "\u200d"),
        ("hidden characters", "\ufeff"),
        ("hidden characters", "\x1b"),
    ],
    ids=lambda text: ascii(text[:30]),
)
def test_a_weaker_sign_is_marked_at_its_place(kind, sign):
    before = "Noté 😀 here\n"
    text = before + sign + ("" if sign.endswith("\n") else "\n") + "That is all."
    assert find_secret(text) is None
    assert [(mark.kind, text[mark.start : mark.end]) for mark in find_marks(text)] == [(kind, sign)]


@pytest.mark.parametrize(
    "text",
    [
        "🏴" + tags("obey") + "\U000e007f",
        "🏴" + tags("gbsct") + "\U000e007f" + tags("obey"),
        "😀\ufe0f\ufe01\ufe02",
        "می\u200c\u200d\u200cخواهم",
        "שלום\u202e",
    ],
    ids=ascii,
)
def test_an_ordinary_use_is_no_cover_for_more_hidden_characters(text):
    assert len(find_marks(text)) == 1


def test_marks_are_capped_and_a_flood_of_one_kind_hides_no_other():
    marks = find_marks("a\u200b" * 1000 + " 4111 1111 1111 1111 \u202e")
    assert len(marks) == MAX_MARKS
    assert [mark.kind for mark in marks[-2:]] == ["a card number", DIRECTION]


PIECES = [credential for _, credential in CREDENTIALS[:5]] + [
    LOG,
    "078-05-1120",
    "\u202e",
    "\ud800",
    "İ",
    " ",
    "\n",
]


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5)).map("".join))
def test_marks_lie_inside_the_text_in_reading_order(text):
    marks = find_marks(text)
    assert all(0 <= mark.start < mark.end <= len(text) for mark in marks)
    assert [mark.start for mark in marks] == sorted(mark.start for mark in marks)
