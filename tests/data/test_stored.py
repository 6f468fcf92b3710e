import pytest
from django.apps import apps

from tests.data.conftest import RELEASES, database_of, open_stored
from tests.data.expectations import check_serves_the_stored_data


def test_the_stored_data_has_a_row_of_every_model(stored):
    ours = [model for model in apps.get_models() if not model.__module__.startswith("django.")]
    with database_of(stored) as database:
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        filled = {table for table in tables if database.execute(f'SELECT 1 FROM "{table}"').fetchone()}
    missing = [model.__name__ for model in ours if model._meta.db_table not in filled]
    assert not missing, (
        "Give these a row in tests/data/make_stored.py, then: python -m tests.data.make_stored"
    )


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.stem)
def test_a_releases_database_is_migrated_and_served(another, dump):
    check_serves_the_stored_data(open_stored(another(), dump))


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.stem)
def test_a_releases_backup_is_restored_and_served(another, dump):
    installation = another()
    assert "The index is rebuilt" in installation.run("restore", dump.with_suffix(".backup")).stdout
    with database_of(installation) as database:
        assert database.execute("SELECT count(*) FROM retrieval_pendingclaim").fetchone() == (0,)
    check_serves_the_stored_data(installation)


def test_the_first_releases_data_is_migrated_and_served_on_postgresql(another, postgresql_url):
    """A restore loads the backup's own schema, so this runs every later migration on rows."""
    installation = another(KB_DATABASE_URL=postgresql_url)
    installation.run("restore", RELEASES[0].with_suffix(".backup"), "--no-wait")
    check_serves_the_stored_data(installation)


def test_an_upgrade_holds_back_what_the_first_release_did_not_catch(another):
    installation = open_stored(another(), RELEASES[0])
    edit = "UPDATE governance_claim SET statement = statement || ? WHERE key = ?"
    with database_of(installation) as database:
        database.execute(edit, [" <!-- staff only -->", "imported.md"])
        database.execute(edit, [" We must, legally.", "provisional"])
    installation.run("space", "add", "depot")
    with database_of(installation) as database:
        rows = database.execute("SELECT key, live, for_customers, protected FROM governance_claim")
        assert {("imported.md", 1, 0, 0), ("provisional", 0, 0, 1), ("refunds", 1, 1, 0)} <= set(rows)
