"""Fills an empty database from a backup, in the backup's own schema, which is then migrated like any other."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from django.core.management.color import no_style
from django.db import connection, models
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader

from governance.db.writing import insert_values, writing
from governance.errors import Conflict, Invalid
from governance.models import Actor, Space
from kbportal.backups import archive, schema

STORED_AS_IN_JSON = (
    *(models.IntegerField, models.FloatField, models.BooleanField, models.ForeignKey),
    *(models.CharField, models.TextField, models.JSONField),
)


def restore(path: Path) -> archive.Header:
    """All of the rows are stored, or none. Follow it with the migrations that are due, and a new index."""
    header = archive.header_of(path)
    if not header:
        raise Invalid(f"{path} is not a file that kbportal backup wrote, or its start is damaged.")
    loader = MigrationLoader(connection)
    schema.refuse_newer(loader, header.migrations, "This backup")
    archive.check_whole(path)
    _drop_empty_tables(loader)
    _migrate_to(header.migrations)
    _fill(schema.models_after(loader, header.migrations), archive.chunks_of(path))
    return header


def holds_data() -> bool:
    """Whatever else is stored belongs to a space or an actor."""
    tables = connection.introspection.table_names()
    return any(model._meta.db_table in tables and model.objects.exists() for model in (Space, Actor))


def _refuse_to_overwrite() -> None:
    if holds_data():
        raise Conflict(
            "This installation is not empty, and restore never overwrites data. "
            "Point KB_DATA_DIR at a new folder, or KB_DATABASE_URL at a new database."
        )


def _drop_empty_tables(loader: MigrationLoader) -> None:
    """Any earlier command has made them, perhaps with a later schema than the backup's."""
    known = {
        model._meta.db_table for model in schema.models_after(loader, loader.applied_migrations).values()
    }
    cascade = " CASCADE" if connection.vendor == "postgresql" else ""
    with connection.constraint_checks_disabled(), writing(), connection.cursor() as cursor:
        _refuse_to_overwrite()
        for table in {*known, "django_migrations"}:
            cursor.execute(f'DROP TABLE IF EXISTS "{table}"{cascade}')


def _migrate_to(migrations: Sequence[schema.MigrationName]) -> None:
    executor = MigrationExecutor(connection)
    graph = executor.loader.graph
    wanted = {step for name in migrations if name in graph.nodes for step in graph.forwards_plan(name)}
    everything = executor.migration_plan(graph.leaf_nodes(), clean_start=True)
    executor.migrate(None, [step for step in everything if (step[0].app_label, step[0].name) in wanted])


def _fill(model_named: dict[str, Any], chunks: Iterable[archive.Chunk]) -> None:
    # While a row names a later one, SQLite would search a whole table at every insert. So check at the end.
    with connection.constraint_checks_disabled(), writing(), connection.cursor() as cursor:
        _refuse_to_overwrite()
        for chunk in chunks:
            _insert(model_named[chunk.model], chunk)
        # Of no model, so that a restore cut short after this answers 503, not "nothing found".
        model_named["retrieval.IndexState"].objects.create(id=1, model_identity="")
        connection.check_constraints()
        for statement in connection.ops.sequence_reset_sql(no_style(), list(model_named.values())):
            cursor.execute(statement)
        if connection.vendor == "postgresql":
            cursor.execute("ANALYZE")


def _insert(model: Any, chunk: archive.Chunk) -> None:
    fields = [model._meta.get_field(name) for name in chunk.columns]
    rows: Any = chunk.rows
    with connection.cursor() as cursor:
        for position, field in enumerate(fields):
            for row in () if isinstance(field, STORED_AS_IN_JSON) else rows:
                if row[position] is not None:
                    row[position] = field.get_db_prep_save(field.to_python(row[position]), cursor.db)
        columns = tuple(field.column for field in fields)
        if connection.vendor != "postgresql":
            insert_values(model, columns, rows)
            return
        names = ", ".join(map(connection.ops.quote_name, columns))
        with (
            connection.wrap_database_errors,
            cursor.copy(f'COPY "{model._meta.db_table}" ({names}) FROM STDIN') as copy,
        ):
            for row in rows:
                copy.write_row(row)
