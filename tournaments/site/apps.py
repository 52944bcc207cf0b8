from django.apps import AppConfig
from django.conf import settings
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created


class TournamentsConfig(AppConfig):
    name = "tournaments.site"
    label = "tournaments"  # Database tables, migrations and backups are named after this label.

    def ready(self) -> None:
        connection_created.connect(_limit_idle_transactions)


def _limit_idle_transactions(connection: BaseDatabaseWrapper, **_: object) -> None:
    """A frozen worker must not keep its locks for longer than its lease."""
    if connection.vendor == "postgresql":
        # This is a statement because PgBouncer refuses the setting as a start-up option.
        milliseconds = int(max(settings.ARENA_LEASE_SECONDS, 5) * 1000)
        connection.connection.execute(f"SET idle_in_transaction_session_timeout = {milliseconds}")
