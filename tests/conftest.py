import os
from contextlib import suppress
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.db import OperationalError
from django.db.backends.base.operations import BaseDatabaseOperations
from django.utils import timezone
from hypothesis import is_hypothesis_test

from deploy import services
from kbportal import throttle
from retrieval.index import chroma

QUICK_FOLDERS = {"rules", "governance", "matching", "retrieval", "importing"}
SLOW_FIXTURES = {"installation", "transactional_db", "live_server"}
SLOW_IMPORTS = {"Installation", "PROMISES"}
DROP_TRIGGERS = {
    "sqlite": ["DROP TRIGGER IF EXISTS event_no_update", "DROP TRIGGER IF EXISTS event_no_delete"],
    "postgresql": ["DROP TRIGGER IF EXISTS event_no_change ON governance_event"],
}


def pytest_configure():
    services.unwind_on_signals()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        uses = {"db", "transactional_db", "live_server", "django_db_setup"}.intersection(item.fixturenames)
        if uses or item.get_closest_marker("django_db"):
            item.add_marker("database")
        if _is_quick(item):
            item.add_marker("quick")


def _is_quick(item):
    """It runs in this process, on examples written by hand, and commits nothing. Only governance's use the database."""
    mark = item.get_closest_marker("django_db")
    return not (
        item.path.parent.name not in QUICK_FOLDERS
        or (item.get_closest_marker("database") and item.path.parent.name != "governance")
        or SLOW_FIXTURES.intersection(item.fixturenames)
        or SLOW_IMPORTS.intersection(vars(item.module))
        or is_hypothesis_test(item.obj)
        or (mark and mark.kwargs.get("transaction"))
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("KB_TEST_FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"A skip counts as a failure here: {report.longrepr}"
    return report


@pytest.fixture(scope="session", autouse=True)
def _let_committing_tests_empty_the_event_log():
    triggers = import_module("governance.migrations.0002_append_only_events").TRIGGERS
    flush = BaseDatabaseOperations.execute_sql_flush

    def flush_past_the_triggers(operations, statements):
        vendor = operations.connection.vendor
        emptying = [*DROP_TRIGGERS[vendor], *statements, *triggers[vendor]]
        # On PostgreSQL it can deadlock with the last request of a browser that has just been closed.
        for _ in range(5):
            with suppress(OperationalError):
                return flush(operations, emptying)
        return flush(operations, emptying)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseDatabaseOperations, "execute_sql_flush", flush_past_the_triggers)
        yield


@pytest.fixture(autouse=True)
def _forget_failed_attempts():
    throttle.counters.cache_clear()


@pytest.fixture
def team(db, request):
    """The cast, in a test that is rolled back. Ask for `transactional_db` too if other threads must see it."""
    from tests.cast import Team

    if "later" in request.fixturenames:
        request.getfixturevalue("later")
    yield Team()
    chroma.drop([], current="")


@pytest.fixture
def auto(team):
    """The cast, with their space in auto mode."""
    team.set_policy(mode="auto")
    return team


@pytest.fixture
def later():
    """`later(days=91)` moves the clock on. It starts just after midnight, so no day ends by chance."""
    with time_machine.travel(
        (timezone.now() + timedelta(1)).replace(hour=0, minute=1, second=0)
    ) as traveller:
        yield lambda **span: traveller.shift(timedelta(**span))


@pytest.fixture
def installation(tmp_path):
    from tests.installations import Installation

    made = Installation(tmp_path / "data")
    yield made
    made.stop()
