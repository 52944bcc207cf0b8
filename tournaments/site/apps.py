from django.apps import AppConfig
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.backends.signals import connection_created
from django.db.migrations import Migration, RunPython
from django.db.models.signals import pre_migrate


class TournamentsConfig(AppConfig):
    name = "tournaments.site"
    label = "tournaments"  # Database tables, migrations and backups are named after this label.

    def ready(self) -> None:
        connection_created.connect(_limit_idle_transactions)
        pre_migrate.connect(_finish_each_in_its_transaction, sender=self)


def _limit_idle_transactions(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A frozen worker must not keep its locks for longer than its lease."""
    if connection.vendor == "postgresql":
        # This is a statement because PgBouncer refuses the setting as a start-up option.
        milliseconds = int(max(settings.ARENA_LEASE_SECONDS, 5) * 1000)
        connection.connection.execute(f"SET idle_in_transaction_session_timeout = {milliseconds}")


def _run_deferred_statements(_: object, schema_editor: BaseDatabaseSchemaEditor) -> None:
    while schema_editor.deferred_sql:
        schema_editor.execute(str(schema_editor.deferred_sql.pop(0)), None)


def _finish_each_in_its_transaction(plan: list[tuple[Migration, bool]], **_: object) -> None:
    """Django records a migration only after its commit if it left statements for the end, as for an index.

    After a kill in between, every later run would fail at what is already there.
    """
    for migration, _is_backwards in plan:
        migration.operations = [*migration.operations, RunPython(_run_deferred_statements, RunPython.noop)]
