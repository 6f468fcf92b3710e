"""The job runner, with kinds of work made for the test."""

import subprocess
import sys
from datetime import timedelta

import pytest
import redis
from django.utils import timezone

from deploy import services
from governance.actions import jobs
from governance.errors import Unavailable
from governance.models import Job
from kbportal.runner import Kind, Runner
from tests.installations import wait_until
from tests.programs import program

pytestmark = pytest.mark.usefixtures("db")


def test_steps_are_shared_between_kinds_and_then_between_spaces():
    done = []

    def steps(letter, count):
        def work(space_id):
            for _ in range(count):
                done.append(f"{letter}{space_id}")
                yield

        return Kind(work)

    for kind, space_id in (("long", 1), ("long", 2), ("short", 3)):
        jobs.queue(kind, space_id)
    Runner({"long": steps("a", 3), "short": steps("b", 2)}).run()
    assert (done, Job.objects.count()) == (["a1", "b3", "a2", "b3", "a1", "a2", "a1", "a2"], 0)


def test_work_queued_while_its_job_runs_is_not_lost():
    runs = []

    def work():
        runs.append(1)
        if len(runs) == 1:
            jobs.queue("work")

    jobs.queue("work")
    Runner({"work": Kind(work)}).run()
    assert len(runs) == 2


def test_periodic_work_runs_at_first_and_then_by_its_period_across_restarts_and_clock_jumps(later):
    runs = []

    def runs_after_a_restart(**span):
        later(**span)
        Runner({"daily": Kind(lambda: runs.append(1), timedelta(days=1))}).run()
        return len(runs)

    assert [runs_after_a_restart(hours=hours) for hours in (0, 13, 13, -2400, 13, 13)] == [1, 1, 2, 3, 3, 4]


@pytest.mark.parametrize("error", [Unavailable("Chroma is down"), ValueError()])
def test_a_failing_job_is_tried_again_after_a_pause_and_holds_up_no_other(time_machine, error):
    # The first pause is only a second, so the clock stands still.
    time_machine.move_to(timezone.now(), tick=False)
    done = []

    def fail_once():
        done.append("tried")
        if done.count("tried") == 1:
            raise error

    runner = Runner({"failing": Kind(fail_once), "other": Kind(lambda: done.append("other"))})
    jobs.queue("failing")
    jobs.queue("other")
    runner.run()
    assert done == ["tried", "other"]
    time_machine.shift(2)
    runner.run()
    assert (done, Job.objects.count()) == (["tried", "other", "tried"], 0)


def test_a_job_passes_to_another_worker_only_when_its_lease_ends_or_is_handed_back(later):
    starts = []

    def endless():
        starts.append(1)
        while True:
            yield

    first, second = Runner({"endless": Kind(endless)}), Runner({"endless": Kind(endless)})
    jobs.queue("endless")
    first.step()
    for _ in range(3):
        later(seconds=20)
        first.renew_leases()
        assert not second.step()
    later(seconds=40)
    assert second.step()
    first.renew_leases()
    assert not first.step()
    second.hand_back()
    assert (first.step(), len(starts)) == (True, 3)


def test_on_a_shared_redis_beat_keeps_to_its_own_keys_and_a_few_messages(tmp_path):
    program("redis-server", "redis-server")
    script = (
        "import django, time; django.setup(); from kbportal.server import workers; workers.BEAT_SECONDS = 0.01\n"
        "with workers.running_beat(): time.sleep(600)"
    )
    with services.redis_server(tmp_path) as server:
        server.wait_until_ready()
        env = {
            "DJANGO_SETTINGS_MODULE": "kbportal.settings",
            "KB_DATA_DIR": str(tmp_path / "data"),
            "KB_REDIS_URL": server.url,
            "CELERY_BROKER_URL": server.url.removesuffix("/0") + "/5",
        }
        client = redis.from_url(server.url)
        with subprocess.Popen([sys.executable, "-c", script], env=env) as beat:
            try:
                wait_until(
                    lambda: client.info("commandstats").get("cmdstat_llen", {}).get("calls", 0) > 200, "beats"
                )
            finally:
                beat.kill()
        assert client.llen("kbportal:kbportal") == 3
        assert all(key.startswith(b"kbportal:") for key in client.scan_iter())
        assert list(client.info("keyspace")) == ["db0"]
