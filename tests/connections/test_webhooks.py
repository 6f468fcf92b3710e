"""Webhooks, against receivers on loopback. Every other address is only ever classified, never connected to."""

import gzip
import io
import json
import socket
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.utils import timezone
from standardwebhooks import Webhook as Verifier

from governance.actions import deliveries, members, webhooks
from governance.actions.upkeep import mark_withheld
from governance.models import Actor, Delivery, Job, Webhook, WebhookSecret
from governance.rules import addresses
from governance.rules.access import OPERATOR
from governance.rules.webhooks import RETRY_PAUSES
from kbportal import environment
from kbportal.backups.saving import save
from kbportal.webhooks import client
from kbportal.webhooks.sending import send_webhooks
from tests.cast import Member, ok
from tests.jobs import run_jobs

PAGE = "/s/support/webhooks"
HOURS = "We open at nine on weekdays."
KEY = "whsec_" + "A" * 43 + "="


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append((dict(self.headers), self.rfile.read(int(self.headers["Content-Length"]))))
        self.server.may_answer.wait(60)
        self.send_response(self.server.status)
        for header in self.server.reply_headers.items():
            self.send_header(*header)
        self.end_headers()

    def log_message(self, *args):
        pass


class Receiver(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.got, self.status, self.reply_headers, self.may_answer = [], 204, {}, threading.Event()
        self.may_answer.set()
        self.url = f"http://receiver.test:{self.server_port}/secret-path"
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    @property
    def bodies(self):
        return [json.loads(body) for _, body in self.got]

    def handle_error(self, *args):
        """The sender may have stopped waiting."""


@pytest.fixture
def listen(settings, monkeypatch):
    """Makes receivers. Every name resolves to loopback, which the operator has listed."""
    settings.WEBHOOK_NETWORKS = [ip_network("127.0.0.1")]
    found = (socket.AF_INET, socket.SOCK_STREAM, socket.IPPROTO_TCP, "")
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, port, *a, **k: [(*found, ("127.0.0.1", port))])
    with ExitStack() as stack:

        def made():
            server = stack.enter_context(Receiver())
            stack.callback(server.shutdown)
            stack.callback(server.may_answer.set)
            return server

        yield made


@pytest.fixture
def receiver(listen):
    return listen()


def add(admin, receiver, format="standard", actions=()):
    return webhooks.add_webhook(admin.space, "Desk", receiver.url, format, actions, by=admin.caller)


def send():
    run_jobs(deliveries.JOB)


def shown(team):
    return team.ada.browser().get(PAGE).text


@pytest.mark.parametrize(
    "ip",
    [
        *(
            "127.0.0.1",
            "0.0.0.0",
            "10.1.2.3",
            "172.16.0.1",
            "192.168.1.1",
            "169.254.169.254",
            "100.100.100.200",
        ),
        *(
            "192.0.0.192",
            "168.63.129.16",
            "198.18.0.1",
            "224.0.0.1",
            "255.255.255.255",
            "::",
            "::1",
            "fe80::1%1",
        ),
        *(
            "fd00:ec2::254",
            "fec0::1",
            "ff0e::1",
            "::ffff:10.0.0.1",
            "::10.0.0.1",
            "64:ff9b::a00:1",
            "2002:a00:1::",
        ),
    ],
)
def test_addresses_that_are_not_public_are_classed_as_private(ip):
    assert addresses.why_not_connect(ip, "https", []) == addresses.PRIVATE


def test_public_addresses_need_https_and_listed_ones_do_not():
    for ip in ("8.8.8.8", "::ffff:8.8.8.8", "64:ff9b::808:808", "2606:4700::1"):
        assert addresses.why_not_connect(ip, "https", []) == ""
        assert addresses.why_not_connect(ip, "http", []) == addresses.UNENCRYPTED
    listed = [ip_network("10.1.0.0/16")]
    assert addresses.why_not_connect("10.1.2.3", "http", listed) == ""
    assert addresses.why_not_connect("10.2.2.3", "https", listed) == addresses.PRIVATE


def test_what_is_plainly_wrong_is_not_saved():
    for url in (
        "example.com",
        "file:///etc/hosts",
        "https://",
        "https://a:b/",
        "https://2130706433/",
        "https://a/\n",
    ):
        assert addresses.why_not_save(url, []) == addresses.NOT_A_URL
    assert addresses.why_not_save("https://example.com@[::1]/", []) == addresses.PRIVATE
    assert addresses.why_not_save("http://example.com/", []) == addresses.UNENCRYPTED
    assert addresses.why_not_save("https://example.com/hook?a=b", []) == ""


def test_a_bad_list_of_networks_stops_the_start(monkeypatch):
    monkeypatch.setenv("KB_WEBHOOK_NETWORKS", "10.0.0.0/8, ::1")
    assert environment.networks("KB_WEBHOOK_NETWORKS") == [ip_network("10.0.0.0/8"), ip_network("::1")]
    monkeypatch.setenv("KB_WEBHOOK_NETWORKS", "chat.internal")
    with pytest.raises(ImproperlyConfigured, match="KB_WEBHOOK_NETWORKS"):
        environment.networks("KB_WEBHOOK_NETWORKS")


def test_the_guard_checks_the_address_that_is_connected_to(receiver, settings):
    assert client.post(receiver.url, KEY, "msg_1", b"{}").is_delivered
    settings.WEBHOOK_NETWORKS = []
    for url in (receiver.url, receiver.url.replace("receiver.test", "127.0.0.1"), "https" + receiver.url[4:]):
        assert client.post(url, KEY, "msg_1", b"{}").text == addresses.PRIVATE
    assert len(receiver.got) == 1


def test_neither_a_proxy_nor_a_redirect_takes_it_elsewhere(receiver, listen, monkeypatch):
    other = listen()
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        for spelling in (name, name.upper()):
            monkeypatch.setenv(
                spelling, "" if name == "no_proxy" else f"http://127.0.0.1:{other.server_port}"
            )
    receiver.status, receiver.reply_headers = 307, {"Location": other.url}
    result = client.post(receiver.url, KEY, "msg_1", b"{}")
    assert not result.is_delivered and "not followed" in result.text
    assert (len(receiver.got), other.got) == (1, [])


def test_a_silent_receiver_is_given_up_on(receiver, monkeypatch):
    monkeypatch.setattr(client, "TIMEOUT_SECONDS", 0.2)
    receiver.may_answer.clear()
    assert client.post(receiver.url, KEY, "msg_1", b"{}").text.startswith("No reply")


def test_events_go_out_signed_with_ids_and_links_and_no_text(team, receiver, monkeypatch):
    monkeypatch.setattr(deliveries, "MAX_PENDING", 1)
    team.scout.propose("The lift is slow.")
    assert not Job.objects.filter(kind=deliveries.JOB).exists()
    browser = team.ada.browser()
    page = browser.post(PAGE, {"do": "add", "name": "Desk", "format": "standard", "url": receiver.url}).text
    key = WebhookSecret.objects.get().key
    assert key in page
    claim = team.approved(HOURS, title="Hours on weekdays")
    team.outsider.propose("Discounts end in May.")
    assert Job.objects.filter(kind=deliveries.JOB).exists()
    send()
    sent = [Verifier(key).verify(body, headers) for headers, body in receiver.got]
    assert [(each["type"], each["data"]["claim_id"]) for each in sent] == [
        ("claim.proposed", claim["id"]),
        ("claim.approved", claim["id"]),
    ]
    assert "weekdays" not in str(receiver.got)
    [event] = ok(team.mina.get(sent[1]["data"]["event_url"].partition("/api/v1")[2]))["items"]
    assert (event["id"], event["action"]) == (sent[1]["data"]["id"], "approved")
    page = shown(team)
    assert page.count("Delivered") == 2 and key not in page and "secret-path" not in page


def test_a_failure_is_retried_under_the_same_id_when_the_receiver_says(team, receiver, later):
    add(team.ada, receiver, actions=["claim.approved"])
    team.approved(HOURS)
    receiver.status, receiver.reply_headers = 429, {"Retry-After": "600"}
    send()
    later(minutes=5)
    send()
    assert len(receiver.got) == 1 and "429 Too Many Requests" in shown(team)
    receiver.status = 200
    later(minutes=6)
    send()
    (first, body), (second, same) = receiver.got
    assert (first["webhook-id"], body) == (second["webhook-id"], same)
    assert Delivery.objects.get().delivered


@pytest.mark.parametrize(("status", "attempts", "why"), [(500, 10, "three days"), (410, 1, "answered 410")])
def test_a_receiver_that_is_gone_stops_it(team, receiver, later, status, attempts, why):
    add(team.ada, receiver)
    team.scout.propose(HOURS)
    receiver.status = status
    for _ in range(len(RETRY_PAUSES) + 2):
        send()
        later(hours=25)
    assert len(receiver.got) == attempts and why in shown(team)


def test_old_deliveries_are_forgotten(team, receiver, monkeypatch):
    monkeypatch.setattr(deliveries, "KEPT", 1)
    add(team.ada, receiver)
    for number in range(4):
        team.scout.observe(f"Call {number} was dropped.")
        send()
    kept = Delivery.objects.order_by("id").values_list("event__number", flat=True)
    assert list(kept) == [each["data"]["id"] for each in receiver.bodies[2:]]


def test_a_slow_receiver_holds_up_no_other_space(team, listen):
    slow, quick = listen(), listen()
    slow.may_answer.clear()
    add(team.ada, slow)
    add(Member("sam", "person", "admin", space="sales"), quick)
    team.scout.propose(HOURS)
    steps = send_webhooks()
    next(steps)
    team.outsider.propose("Discounts end in May.")
    while not Delivery.objects.filter(delivered=True).exists():
        next(steps)
    assert len(quick.got) == 1 and Delivery.objects.get(webhook__space__name="support").attempts == 0
    slow.may_answer.set()
    list(steps)
    assert Delivery.objects.filter(delivered=True).count() == 2


@pytest.mark.parametrize(
    "end",
    [
        lambda noor: noor.grant("reviewer"),
        lambda noor: members.remove_grant("noor", "support", by=OPERATOR),
        lambda noor: members.set_active("noor", False, by=OPERATOR),
    ],
)
def test_it_stops_for_good_when_its_creators_role_ends(team, receiver, end):
    noor = Member("noor", "person", "admin")
    add(noor, receiver)
    end(noor)
    noor.grant("admin")
    members.set_active("noor", True, by=OPERATOR)
    team.scout.propose(HOURS)
    send()
    assert receiver.got == [] and "lost that role" in shown(team)


def test_it_pauses_while_its_creator_has_lapsed(team, receiver):
    add(Member("noor", "person", "admin"), receiver)
    team.scout.propose(HOURS)
    Actor.objects.filter(name="noor").update(lapses_at=timezone.now())
    send()
    assert receiver.got == [] and "has lapsed" in shown(team)
    Actor.objects.update(lapses_at=None)
    send()
    assert len(receiver.got) == 1


def test_no_backup_holds_its_secrets_and_the_page_says_what_to_do(team, receiver):
    webhook = add(team.ada, receiver, actions=["proposed"])
    save(file := io.BytesIO())
    saved = gzip.decompress(file.getvalue()).decode()
    assert "governance.Webhook" in saved
    assert not [part for part in (webhook.secret.key, "secret-path", "receiver.test") if part in saved]
    WebhookSecret.objects.all().delete()
    team.scout.propose(HOURS)
    send()
    assert receiver.got == [] and "restored from a backup" in shown(team)
    team.ada.browser().post(PAGE, {"do": "address", "webhook": webhook.id, "url": receiver.url})
    send()
    assert [each["type"] for each in receiver.bodies] == ["claim.proposed"]


def test_only_its_own_spaces_admins_work_it(team, receiver):
    webhook = add(team.ada, receiver)
    sam = Member("sam", "person", "admin", space="sales").browser()
    for operation in ("test", "retry", "address", "delete"):
        form = {"do": operation, "webhook": webhook.id, "url": receiver.url}
        assert sam.post("/s/sales/webhooks", form).status_code == 404
        assert team.mina.browser().post(PAGE, form).status_code == 403
    browser = team.ada.browser()
    for operation, receiver.status in (("test", 500), ("retry", 200)):
        browser.post(PAGE, {"do": operation, "webhook": webhook.id})
        send()
    assert [each["type"] for each in receiver.bodies] == ["webhook.test"] * 2
    browser.post(PAGE, {"do": "delete", "webhook": webhook.id})
    assert not Webhook.objects.exists()
    assert "deleted a webhook" in browser.get("/s/support/history").text


def test_a_channel_is_told_what_waits_in_no_more_words_than_a_mail(team, receiver, later):
    article = team.approved(HOURS)
    add(team.ada, receiver, "slack")
    team.critic.endorse(article, "contradict")
    team.scout.propose("Parcels leave on Mondays.", title="<!channel> *now* & <https://example.com|here>")
    team.scout.propose("Salaries are paid late.", sensitivity="sensitive")
    send()
    [message] = receiver.bodies
    assert "1 claim is newly disputed" in message["text"] and "2 new proposals wait" in message["text"]
    quoted = [block["elements"][0] for block in message["blocks"] if block["type"] == "context"]
    assert {each["type"] for each in quoted} == {"plain_text"}
    assert "“&lt;!channel&gt; *now* &amp; &lt;https[:]//example.com|here&gt;”" in [
        each["text"] for each in quoted
    ]
    assert str(message).count("*now*") == 1 and "Salaries" not in str(message)

    mark_withheld(team.row(article).id)
    team.approved("Tea costs two euros.")
    send()
    assert len(receiver.got) == 1
    for _ in range(2):
        later(minutes=10)
        send()
    [_, second] = receiver.bodies
    assert (
        second["text"].endswith("support: 1 article is withheld from customers>")
        and "\n" not in second["text"]
    )


def test_a_retry_leaves_out_what_was_redacted_meanwhile(team, receiver, later):
    add(team.ada, receiver, "slack")
    claim = team.scout.propose("The caller was Jo Bloggs.")
    receiver.status = 500
    send()
    ok(team.ada.post(f"/claims/{claim['id']}/redaction", {"reason": "It names a customer"}))
    later(minutes=2)
    send()
    assert len(receiver.got) == 1 and not Delivery.objects.exists()
