"""Mail, delivered to a real SMTP server."""

import ssl
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from aiosmtpd.smtp import AuthResult
from django.core.exceptions import ImproperlyConfigured
from django.db import connection

from governance.actions import members
from governance.models import Actor, PendingMail
from governance.rules.access import OPERATOR
from kbportal.mail.configuration import mail_settings
from tests.cast import REQUIRED, ok
from tests.certificates import self_signed
from tests.installations import wait_until
from tests.jobs import run_jobs

SENDER = "kbportal <kb@example.com>"


@pytest.fixture
def post(later, team, smtp, settings):
    """Mail is on, and mina has an address. `post()` runs the sweep and returns what it delivered."""
    settings.MAIL = mail_settings(smtp.url, SENDER, "23")
    Actor.objects.filter(name="mina").update(email="mina@example.com")

    def sweep():
        before = len(smtp.received)
        run_jobs("mail")
        return smtp.received[before:]

    return sweep


def test_a_reviewer_asked_for_by_name_is_mailed_once(team, post, later):
    Actor.objects.filter(name="raj").update(email="raj@example.com")
    claim = team.scout.propose("Refunds take five days.", reviewer="mina")
    team.scout.propose("Refunds take five days.", reviewer="mina")
    [mail] = post()
    assert mail.recipients == ["mina@example.com"]
    assert mail["Subject"] == "[kbportal] scout asks for your review in support"
    assert "Refunds take five days." in mail.text
    assert claim["url"] in mail.text
    later(hours=5)
    assert post() == []


def test_each_mail_links_to_the_page_that_turns_it_off(team, post, later, settings):
    team.scout.propose("Refunds take five days.", reviewer="mina")
    later(hours=23)
    mails = post()
    assert len(mails) == 2
    for mail in mails:
        path = mail.text.split(f"To turn these mails off: {settings.BASE_URL}")[1].strip()
        assert b"wants_mail" in team.mina.browser().get(path).content


def test_a_person_is_mailed_a_reviewers_question_unless_they_have_answered(team, post, later):
    claim = team.mina.propose("Invoices go out monthly.")
    ok(team.raj.post(f"/claims/{claim['id']}/comments", {"text": "Which day?"}))
    [mail] = post()
    assert "raj has a question for you" in mail["Subject"]
    assert "Which day?" in mail.text
    ok(team.raj.post(f"/claims/{claim['id']}/comments", {"text": "And for resellers?"}))
    ok(team.mina.post(f"/claims/{claim['id']}/comments", {"text": "The same."}))
    later(hours=1)
    assert post() == []


def test_the_digest_comes_once_a_day_and_only_when_there_is_work(team, post, later):
    later(hours=23)
    assert post() == []
    claim = team.scout.propose("Refunds take five days.")
    assert post() == []
    later(hours=23)
    assert post() == []
    later(hours=1)
    [mail] = post()
    assert mail["Subject"] == "[kbportal] 1 item waits for your review"
    assert "Proposals: 1" in mail.text
    assert claim["url"] in mail.text
    assert post() == []
    later(days=1)
    assert len(post()) == 1
    team.raj.approve(claim)
    later(days=1)
    assert post() == []


def test_one_digest_covers_the_spaces_that_a_person_reviews_and_no_other(team, post, later):
    team.scout.propose("Refunds take five days.")
    team.outsider.propose("Quotes hold for a month.")
    team.mina.grant("contributor", "sales")
    later(hours=23)
    [mail] = post()
    assert "Quotes" not in mail.text
    team.mina.grant("reviewer", "sales")
    later(days=1)
    [mail] = post()
    assert "Refunds" in mail.text
    assert "Quotes" in mail.text


def test_turning_mail_on_sends_no_old_requests(team, post, settings):
    configured, settings.MAIL = settings.MAIL, None
    team.scout.propose("Refunds take five days.", reviewer="mina")
    assert post() == []
    settings.MAIL = configured
    assert post() == []


def test_a_flood_of_requests_makes_a_few_mails_that_account_for_all(team, post, later):
    mails = []
    for number in range(40):
        team.scout.propose(f"Warehouse {number} closes at six.", reviewer="mina")
        mails += post()
        later(minutes=1)
    later(hours=4)
    mails += post()
    counts = [mail["Subject"].split()[1] for mail in mails]
    assert len(mails) <= 7
    assert sum(int(count) if count.isdigit() else 1 for count in counts) == 40
    assert max(mail.text.count("/claims/") for mail in mails) == 10


def test_mail_waits_out_an_outage(team, post, later, smtp):
    smtp.stop()
    team.scout.propose("Refunds take five days.", reviewer="mina")
    later(hours=23)
    assert post() == []
    smtp.start()
    later(minutes=2)
    assert len(post()) == 2
    later(minutes=10)
    assert post() == []


def test_a_refused_address_holds_up_nobody_else_and_can_be_put_right(team, post, later, smtp):
    Actor.objects.filter(name="raj").update(email="raj@example.com")
    smtp.unknown.add("mina@example.com")
    team.scout.propose("Refunds take five days.", reviewer="mina")
    team.scout.propose("Invoices go out monthly.", reviewer="raj")
    assert [mail["To"] for mail in post()] == ["raj@example.com"]
    Actor.objects.filter(name="mina").update(email="mina.k@example.com")
    later(hours=1)
    assert [mail["To"] for mail in post()] == ["mina.k@example.com"]


def test_workers_that_sweep_at_once_send_one_mail(transactional_db, team, post, smtp):
    team.scout.propose("Refunds take five days.", reviewer="mina")

    def sweep(_):
        run_jobs("mail")
        connection.close()

    with ThreadPoolExecutor(4) as workers:
        list(workers.map(sweep, range(4)))
    assert len(smtp.received) == 1


@pytest.mark.parametrize(
    "meanwhile",
    [
        lambda team, claim: Actor.objects.update(wants_mail=False),
        lambda team, claim: members.remove_grant("mina", "support", by=OPERATOR),
        lambda team, claim: team.mina.grant("contributor"),
        lambda team, claim: members.set_active("mina", False, by=OPERATOR),
        lambda team, claim: team.raj.approve(claim),
    ],
    ids=["turned off", "grant removed", "no longer a reviewer", "deactivated", "decided by a colleague"],
)
def test_what_is_no_longer_theirs_is_not_mailed(team, post, later, meanwhile):
    meanwhile(team, team.scout.propose("Refunds take five days.", reviewer="mina"))
    later(hours=23)
    assert post() == []
    assert not PendingMail.objects.exists()


@pytest.mark.parametrize(
    "fields",
    [
        {"sensitivity": "sensitive"},
        {"audience": "agent", "topics": ["security"]},
        {"audience": "selected", "shared_with": ["scribe"]},
        {"title": "Zanzibar pays by card 4539 1488 0343 6467"},
    ],
)
def test_confidential_text_stays_out_of_mail(team, post, later, fields):
    claim = team.raj.propose("Zanzibar gets a discount.", reviewer="mina", **fields)
    Actor.objects.filter(name="raj").update(email="raj@example.com")
    ok(team.ada.post(f"/claims/{claim['id']}/comments", {"text": "Why Zanzibar?"}))
    later(hours=23)
    mails = post()
    assert len(mails) == 3
    for mail in mails:
        assert claim["url"] in mail.text
        assert "Zanzibar" not in mail.text + mail["Subject"]


def test_claim_text_is_inert_and_visible(team, post):
    title = "=1+1 <script>x</script> javascript:go() hx-post=/x https://phish.example\r\nBcc: eve@example.com"
    claim = team.mina.propose("Refunds take five days.")
    team.scout.propose("Invoices go out monthly.", title=title.partition("eve")[0], reviewer="mina")
    ok(team.raj.post(f"/claims/{claim['id']}/comments", {"text": f"{title}\n.\n\u202egnp.exe"}))
    [mail] = post()
    assert (mail.recipients, mail["Bcc"], mail.get_content_type()) == (
        ["mina@example.com"],
        None,
        "text/plain",
    )
    assert (
        mail.text.count("“=1+1 <script>x</script> javascript:go() hx-post=/x https[:]//phish.example Bcc:")
        == 2
    )
    assert "[U+202E]gnp.exe" in mail.text


@pytest.mark.parametrize("scheme", ["smtp+tls", "smtp+ssl"])
@pytest.mark.parametrize(("password", "not_offered"), [("p/ss", []), ("pä§§ 密", []), ("pä§§ 密", ["PLAIN"])])
def test_it_logs_in_over_tls_to_a_server_it_can_trust(
    team, post, later, smtp, settings, tmp_path, monkeypatch, scheme, password, not_offered
):
    def set_password(given):
        url = f"{scheme}://kb%40example.com:{quote(given, safe='')}@127.0.0.1:{smtp.port}"
        settings.MAIL = mail_settings(url, SENDER, "23")

    def check(*args):
        tried.append(tuple(args[-1]))
        return AuthResult(success=tried[-1] == (b"kb@example.com", password.encode()), handled=False)

    certificate, key = self_signed(tmp_path)
    context, tried = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    context.load_cert_chain(certificate, key)
    # The server only knows of the TLS that it started itself.
    tls = (
        {"tls_context": context}
        if scheme == "smtp+tls"
        else {"ssl_context": context, "auth_require_tls": False}
    )
    smtp.stop()
    smtp.start(authenticator=check, auth_exclude_mechanism=not_offered, **tls)
    set_password(password)
    team.scout.propose("Refunds take five days.", reviewer="mina")
    assert (post(), tried) == ([], [])
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    set_password(f"{password}?")
    later(minutes=2)
    assert post() == [] and tried
    set_password(password)
    later(minutes=5)
    assert len(post()) == 1


def test_nothing_is_sent_in_the_clear_to_a_server_that_does_not_offer_starttls(team, post, smtp, settings):
    settings.MAIL = mail_settings(f"smtp+tls://127.0.0.1:{smtp.port}", SENDER, "23")
    team.scout.propose("Refunds take five days.", reviewer="mina")
    assert post() == [] and PendingMail.objects.exists()


@pytest.mark.parametrize(
    ("values", "named"),
    [
        (("mail.example.com:25", SENDER), "KB_EMAIL_URL"),
        (("smtp://kb:hunter/2@mail.example.com", SENDER), "KB_EMAIL_URL"),
        (("smtp://mail.example.com", ""), "KB_EMAIL_FROM"),
        (("smtp://mail.example.com", SENDER, "24"), "KB_DIGEST_HOUR"),
    ],
)
def test_a_bad_setting_is_named_and_its_password_is_not(values, named):
    with pytest.raises(ImproperlyConfigured, match=named) as raised:
        mail_settings(*values)
    assert "hunter" not in str(raised.value)


def test_a_real_worker_sends_pending_mail_and_repeats_nothing_after_a_restart(installation, smtp):
    installation.env |= {"KB_EMAIL_URL": smtp.url, "KB_EMAIL_FROM": SENDER, "KB_DIGEST_HOUR": "0"}
    installation.run("space", "add", "ops")
    add = ("person", "add", "--space", "ops", "--role", "reviewer")
    assert "Write an address" in installation.run(*add, "raj", "--email", "raj", check=False).stderr
    installation.run(*add, "mina", "--email", "mina@example.com")
    installation.run(*add, "raj")
    installation.serve()
    proposal = {"scope": "ops", "statement": "We deploy on Tuesdays.", "reviewer": "mina", **REQUIRED}
    installation.client(installation.token("raj")).post("/claims", json=proposal).raise_for_status()
    wait_until(
        lambda: any("asks for your review" in mail["Subject"] for mail in smtp.received), "the request"
    )
    installation.stop()
    smtp.received.clear()

    installation.run(
        "person", "add", "omar", "--space", "ops", "--role", "admin", "--email", "omar@example.com"
    )
    installation.serve()
    # The sweep goes through people in order, so by omar's digest it has passed mina.
    wait_until(lambda: smtp.received, "the digest")
    assert [(mail["To"], mail["Subject"]) for mail in smtp.received] == [
        ("omar@example.com", "[kbportal] 1 item waits for your review")
    ]
