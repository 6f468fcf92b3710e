import os
from datetime import timedelta
from importlib import import_module

import pytest
import time_machine
from django.db.backends.base.operations import BaseDatabaseOperations
from django.utils import timezone

from deploy import services
from kbportal import throttle
from retrieval.index import chroma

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
        flush(operations, [*DROP_TRIGGERS[vendor], *statements, *triggers[vendor]])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(BaseDatabaseOperations, "execute_sql_flush", flush_past_the_triggers)
        yield


@pytest.fixture(autouse=True)
def _forget_failed_attempts():
    throttle.counters.cache_clear()


@pytest.fixture
def team(db):
    """The cast, in a test that is rolled back. Ask for `transactional_db` too if other threads must see it."""
    from tests.cast import Team

    yield Team()
    for collection in chroma.client().list_collections():
        chroma.client().delete_collection(collection.name)


@pytest.fixture
def auto(team):
    """The cast, with their space in auto mode."""
    team.set_policy(mode="auto")
    return team


@pytest.fixture
def later():
    """`later(days=91)` moves the clock on."""
    with time_machine.travel(timezone.now()) as traveller:
        yield lambda **span: traveller.shift(timedelta(**span))


@pytest.fixture
def installation(tmp_path):
    from tests.installations import Installation

    made = Installation(tmp_path / "data")
    yield made
    made.stop()
