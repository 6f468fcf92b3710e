import signal
import subprocess
import threading

import pytest
import redis
from django.test import Client
from django.urls import reverse

from governance.actions import links, members, tokens
from governance.rules.access import OPERATOR
from kbportal import throttle
from kbportal.counters import Counters
from tests.cast import PASSWORD, ok, refused
from tests.installations import wait_until
from tests.programs import program


@pytest.fixture
def mina(team):
    links.set_password(links.link_for("mina", by=OPERATOR), PASSWORD)
    return team.mina


def log_in(password=PASSWORD, name="mina", address="192.0.2.1", browser=None):
    return (browser or Client()).post(
        reverse("login"), {"name": name, "password": password}, REMOTE_ADDR=address
    )


def test_a_token_past_its_limit_is_told_how_long_to_wait(team, settings, later):
    settings.TOKEN_REQUESTS_PER_MINUTE = 3
    for _ in range(3):
        ok(team.scout.get("/me"))
    later(seconds=20)
    response = team.scout.get("/me")
    refused(response, 429, "rate_limited")
    assert 30 < int(response["Retry-After"]) <= 40
    ok(team.scribe.get("/me"))
    team.scout.token, spent = tokens.issue_token("scout", "second", by=OPERATOR), team.scout.token
    ok(team.scout.get("/me"))
    later(seconds=int(response["Retry-After"]))
    team.scout.token = spent
    ok(team.scout.get("/me"))


def test_the_default_limit_leaves_room_for_500_requests_a_second(settings):
    assert settings.TOKEN_REQUESTS_PER_MINUTE > 500 * 60


def test_after_five_wrong_passwords_even_the_right_one_waits_a_minute(mina, later):
    assert [log_in("wrong").status_code for _ in range(6)] == [422] * 5 + [429]
    response = log_in()
    assert response.status_code == 429
    later(seconds=int(response["Retry-After"]))
    assert int(response["Retry-After"]) <= 60
    assert log_in().status_code == 302


def test_a_name_that_does_not_exist_is_limited_alike(team):
    assert [log_in(name="nobody").status_code for _ in range(6)] == [422] * 5 + [429]


def test_logging_in_often_is_not_limited(mina):
    assert {log_in().status_code for _ in range(8)} == {302}


def test_one_stranger_does_not_lock_a_person_out(mina):
    for _ in range(40):
        log_in("wrong", address="198.51.100.7")
    assert log_in().status_code == 302


def test_strangers_at_many_addresses_are_stopped_but_not_the_persons_own_browser(mina):
    own = Client()
    log_in(browser=own)
    own.post(reverse("logout"))
    for number in range(throttle.FAILURES_A_NAME):
        assert log_in("wrong", address=f"198.51.100.{number}").status_code == 422
    assert log_in("wrong", address="198.51.100.200").status_code == 429
    assert log_in(browser=own).status_code == 302


def test_a_browser_known_for_one_person_earns_no_guesses_at_another(mina):
    own = Client()
    log_in(browser=own)
    for _ in range(5):
        log_in("wrong", name="ada")
    assert log_in("wrong", name="ada", browser=own).status_code == 429


def test_one_address_cannot_try_a_password_on_every_name(team):
    statuses = [log_in(name=f"name{n}").status_code for n in range(throttle.FAILURES_AN_ADDRESS + 1)]
    assert statuses[-2:] == [422, 429]


def test_guessing_at_one_time_links_is_limited(team, later):
    secret = links.link_for("mina", by=OPERATOR)
    statuses = [Client().get(f"/welcome/guess{n}") for n in range(throttle.FAILURES_AN_ADDRESS + 1)]
    assert [response.status_code for response in statuses[-2:]] == [404, 429]
    later(seconds=int(statuses[-1]["Retry-After"]))
    assert Client().get(f"/welcome/{secret}").status_code == 200


def test_a_log_in_ends_with_deactivation_and_does_not_return_with_the_person(team):
    seen, unseen = team.mina.browser(), team.mina.browser()
    assert unseen.get("/", follow=True).wsgi_request.user.is_authenticated
    members.set_active("mina", False, by=OPERATOR)
    assert not seen.get("/", follow=True).wsgi_request.user.is_authenticated
    members.set_active("mina", True, by=OPERATOR)
    assert not unseen.get("/", follow=True).wsgi_request.user.is_authenticated
    assert team.mina.browser().get("/", follow=True).wsgi_request.user.is_authenticated


@pytest.fixture
def redis_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("redis")
    command = [program("redis-server", "redis-server"), "--port", "0", "--unixsocket", folder / "socket"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL) as server:
        wait_until((folder / "socket").exists, "Redis")
        server.url = f"unix://{folder}/socket"
        yield server
        server.kill()


def shared_count(server, key):
    with redis.from_url(server.url) as client:
        return int(client.get(f"kbportal:rate:{key}") or 0)


def test_processes_share_their_counts_through_redis(redis_server):
    first, second = Counters(redis_server.url), Counters(redis_server.url)
    assert [first.take({"key": 1000}) for _ in range(1000)] == [0] * 1000
    wait_until(lambda: shared_count(redis_server, "key") == 1000, "the first count")
    calls = []
    wait_until(lambda: calls.append(1) or second.take({"key": 1000}), "the second to learn of it")
    assert len(calls) < 500


@pytest.mark.parametrize("outage", [signal.SIGSTOP, signal.SIGKILL])
def test_with_redis_hanging_or_gone_a_process_keeps_its_own_count(redis_server, outage, monkeypatch, caplog):
    senders, send = set(), redis.connection.AbstractConnection.send_packed_command

    def watched(*args, **options):
        senders.add(threading.current_thread())
        return send(*args, **options)

    monkeypatch.setattr(redis.connection.AbstractConnection, "send_packed_command", watched)
    counters = Counters(redis_server.url)
    counters.take({"key": 3})
    wait_until(lambda: senders, "the first exchange")
    redis_server.send_signal(outage)
    wait_until(
        lambda: counters.take({"other": 10_000}) or "Redis is not answering" in caplog.text, "the outage"
    )
    assert [bool(counters.take({"key": 3})) for _ in range(3)] == [False, False, True]
    assert threading.current_thread() not in senders
