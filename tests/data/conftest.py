import sqlite3
from contextlib import closing

import pytest

from deploy import services
from tests.data.make_stored import STORED
from tests.installations import Installation
from tests.programs import program

RELEASES = sorted(STORED.glob("*.sql"), key=lambda path: [int(part) for part in path.stem.split(".")])


def database_of(installation):
    return closing(sqlite3.connect(installation.folder / "kbportal.sqlite3", isolation_level=None))


def open_stored(installation, dump=None):
    installation.folder.mkdir()
    with database_of(installation) as database:
        database.execute("PRAGMA synchronous=OFF")
        database.executescript((dump or RELEASES[-1]).read_bytes().decode())
    return installation


@pytest.fixture
def another(tmp_path):
    """Makes empty installations."""
    made = []

    def another(**env):
        made.append(Installation(tmp_path / f"data{len(made)}", **env))
        return made[-1]

    yield another
    for installation in made:
        installation.stop()


@pytest.fixture
def stored(another):
    return open_stored(another())


@pytest.fixture
def postgresql_url():
    program("initdb", "postgresql")
    with services.scratch_folder() as folder, services.postgresql(folder, durable=False) as server:
        server.wait_until_ready()
        yield server.url
