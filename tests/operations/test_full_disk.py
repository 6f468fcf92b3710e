import os
import signal
import subprocess
from contextlib import suppress
from itertools import count

import pytest

from benchmarks.drill.run import inside
from tests.installations import Installation, wait_until
from tests.operations.desks import desks


@pytest.fixture
def disk(tmp_path):
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=48m", "tmpfs", folder]
    if os.geteuid() or subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("needs the right to mount a small tmpfs: run as root, on Linux")
    yield folder
    subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture
def cramped(disk, tmp_path):
    made = Installation(disk / "data")
    made.log = tmp_path / "server.log"
    yield made
    made.stop()


def fill(disk):
    with suppress(OSError), (disk / "ballast").open("ab", buffering=0) as ballast:
        while True:
            ballast.write(bytes(4096))


def test_a_nearly_full_disk_holds_chroma_back_until_there_is_room(disk, cramped):
    cramped.serve()
    desk = desks(cramped)[0]
    fill(disk)
    os.truncate(disk / "ballast", (disk / "ballast").stat().st_size - 2**20)
    article = desk.publish("The recycling is collected on Mondays.")
    assert article["id"] in desk.resolve("when is the recycling collected?").text
    assert (list(desk.health()["down"]), desk.health()["index_backlog"]) == (["disk"], 1)
    (disk / "ballast").unlink()
    wait_until(desk.is_settled, "Chroma to be filled")


def test_a_stopped_server_starts_on_a_full_disk_and_serves_reads(disk, cramped):
    cramped.serve()
    desk = desks(cramped)[0]
    article = desk.publish("The fire assembly point is the north car park.")
    wait_until(desk.is_settled, "the index")
    for how in (signal.SIGTERM, signal.SIGKILL, signal.SIGTERM):
        cramped.stop(how)
        fill(disk)
        cramped.serve()
        fill(disk)
        desk = desk._replace(url=cramped.url)
        assert article["id"] in desk.resolve("where is the fire assembly point?").text
        assert desk.call(f"/claims/{article['id']}").status_code == 200
        assert "disk" in desk.health()["down"]
    (disk / "ballast").unlink()
    desk.publish("The recycling is collected on Mondays.")
    wait_until(desk.is_settled, "the index")


def test_a_full_disk_is_named_and_damages_nothing(disk, cramped):
    cramped.serve()
    desk = desks(cramped)[0]
    article = desk.publish("The fire assembly point is the north car park.")
    fill(disk)

    stored = []
    for n in count():
        assert n < 500, "the disk never filled"
        if (reply := desk.propose(f"Locker {n} belongs to visitor {n}. " * 200)).is_error:
            break
        stored.append(reply.json()["id"])
    assert reply.status_code == 503
    assert "disk is full" in reply.json()["detail"]
    assert "disk" in desk.health()["down"]
    assert article["id"] in desk.resolve("where is the fire assembly point?").text
    refused = cramped.run("token", "agent-0", check=False)
    assert "disk is full" in refused.stderr
    assert "Traceback" not in refused.stderr

    (disk / "ballast").unlink()
    stored.append(desk.publish("The recycling is collected on Mondays.")["id"])
    wait_until(desk.is_settled, "the index")
    assert cramped.stop() == 0
    contents = inside(cramped.run, "print_contents()")
    assert set(contents["statements"]) == {article["id"], *stored}
    assert contents["index_faults"] == []
    cramped.run("verify")
