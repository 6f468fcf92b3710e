"""Which migrations some data has had, and the models as they were then."""

from collections.abc import Collection
from typing import Any

from django.db.migrations.loader import MigrationLoader

from governance.errors import Conflict

MigrationName = tuple[str, str]

# These hold nothing of ours but log-ins, and may gain migrations with any release of Django.
DJANGO_APPS = ("auth", "contenttypes", "sessions")


def own(migrations: Collection[MigrationName]) -> list[MigrationName]:
    return sorted(name for name in migrations if name[0] not in DJANGO_APPS)


def refuse_newer(loader: MigrationLoader, migrations: Collection[MigrationName], what: str) -> None:
    squashed = {name for migration in loader.disk_migrations.values() for name in migration.replaces}
    if unknown := [name for name in own(migrations) if name not in loader.disk_migrations.keys() | squashed]:
        raise Conflict(
            f"{what} comes from a newer release of kbportal: this one does not know its migration "
            f"{'.'.join(unknown[0])}. Nothing was changed. Upgrade kbportal, then try again."
        )


def models_after(loader: MigrationLoader, migrations: Collection[MigrationName]) -> dict[str, Any]:
    state = loader.project_state([name for name in migrations if name in loader.graph.nodes])
    return {model._meta.label: model for model in state.apps.get_models(include_auto_created=True)}
