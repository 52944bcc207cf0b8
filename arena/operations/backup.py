"""The whole site as one zip: a manifest, and each table as JSON Lines.

The manifest names the migrations that the rows belong to. A restore goes to that state, loads them, and
migrates on, so any later release reads the file, into either kind of database.
"""

import base64
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.color import no_style
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone
from django.utils.duration import duration_iso_string

from bots.errors import UserError

FORMAT = 1

_MANIFEST = "manifest.json"
_OWN_APPS = ("arena", "bots", "course", "mail", "tournaments")
# These tables describe the running processes, not the site.
_LEFT_OUT = {
    "arena.sentform",
    "arena.session",
    "arena.usage",
    "bots.arrival",
    "tournaments.lane",
    "tournaments.schedulerbeat",
    "tournaments.webserver",
    "tournaments.worker",
}
_ROWS_AT_ONCE = {"bots.storedbundle": 4, "tournaments.seatlog": 100}
_BYTES_AT_ONCE = 4_000_000

Targets = list[tuple[str, str]]
# This is the number of rows in each table, by its model's label.
Rows = dict[str, int]


def _models(executor: MigrationExecutor, targets: Targets) -> list[type[Model]]:
    return [
        model
        for model in executor.loader.project_state(targets).apps.get_models()
        if (model._meta.app_label in _OWN_APPS or model._meta.label_lower == "auth.user")
        and model._meta.label_lower not in _LEFT_OUT
    ]


def _known(executor: MigrationExecutor, targets: Targets, what: str) -> Targets:
    if not all(target in executor.loader.graph.nodes for target in targets):
        raise UserError(f"{what} is from a later release. Upgrade bot-arena first.")
    return targets


def database_in_words() -> str:
    if connection.vendor == "sqlite":
        return f"the data folder {settings.ARENA_DATA}"
    return f"the PostgreSQL database {connection.settings_dict['NAME']}"


def _has_rows(table: str) -> bool:
    """Uses no model, since the database may be empty or of an earlier release."""
    if table not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {table} LIMIT 1")
        return cursor.fetchone() is not None


def write_backup(path: Path) -> Rows:
    """Writes a backup, whole or not at all. The site may be running."""
    # Every site has house bots from its first start. Without them, a forgotten setting has led elsewhere.
    if not _has_rows("bots_version"):
        raise UserError(
            f"No site has run from {database_in_words()}. "
            "Give this command your site's ARENA_DATA or ARENA_DATABASE_URL."
        )
    executor = MigrationExecutor(connection)
    latest = dict(sorted(executor.loader.applied_migrations or ()))
    targets = _known(executor, list(latest.items()), "The database")
    models = {model._meta.label_lower: model for model in _models(executor, targets)}
    descriptor, draft = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file:
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, _snapshot():
                rows = {label: _dump(model, archive) for label, model in models.items()}
                manifest = {
                    "format": FORMAT,
                    "made": timezone.now().isoformat(),
                    "migrations": latest,
                    "rows": rows,
                }
                archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)
    return rows


@contextmanager
def _snapshot() -> Iterator[None]:
    """Shows the database as it is at one instant. On SQLite, `atomic` would block every writer meanwhile."""
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED" if is_sqlite else "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _dump(model: type[Model], archive: zipfile.ZipFile) -> int:
    label, key = model._meta.label_lower, model._meta.pk.attname
    rows, count = model._base_manager.order_by(key).values(), 0
    remaining = rows
    with archive.open(f"{label}.jsonl", "w", force_zip64=True) as file:
        while chunk := list(remaining[: _ROWS_AT_ONCE.get(label, 2000)]):
            file.write("".join(json.dumps(row, default=_as_text) + "\n" for row in chunk).encode())
            remaining, count = rows.filter(pk__gt=chunk[-1][key]), count + len(chunk)
    return count


def _as_text(value: object) -> str:
    """Returns the value in the form that its field's `to_python` reads."""
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, timedelta):
        return duration_iso_string(value)
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    raise TypeError(f"A backup cannot hold a {type(value).__name__}.")


def restore_backup(archive: zipfile.ZipFile, manifest: dict[str, Any]) -> Rows:
    """Restores an opened backup into a site with no accounts. The caller then migrates."""
    executor = MigrationExecutor(connection)
    targets = _known(executor, list(manifest["migrations"].items()), "This backup")
    _empty_the_site()
    executor.migrate(targets)
    models = _models(executor, targets)
    with transaction.atomic(), connection.cursor() as cursor:
        for model in models:
            _load(model, archive)
        # A sequence cannot be set below 1, and the ids of sealed matches are negative.
        counted = [
            one for one in models if one._meta.auto_field and one._base_manager.filter(pk__gt=0).exists()
        ]
        for statement in connection.ops.sequence_reset_sql(no_style(), counted):
            cursor.execute(statement)
    return dict(manifest["rows"])


@contextmanager
def opened_backup(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    """Opens a backup, and checks the whole file. It needs no settings, so no data folder is made yet."""
    try:
        archive = zipfile.ZipFile(path)
        manifest = json.loads(archive.read(_MANIFEST))
        if manifest["format"] > FORMAT:
            raise UserError("This backup is from a later release. Upgrade bot-arena first.")
        if archive.testzip() or not {f"{label}.jsonl" for label in manifest["rows"]} <= set(
            archive.namelist()
        ):
            raise zipfile.BadZipFile
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, json.JSONDecodeError):
        raise UserError(
            f"{path} is damaged, or is not a backup. Give a file that arena backup wrote."
        ) from None
    with archive:
        yield archive, manifest


def _empty_the_site() -> None:
    """Empties a site that has no accounts. Such a site holds only the house's own bots and matches."""
    # The tables are found by name, since an earlier release's database has tables that no model has now.
    prefixes = tuple(f"{app}_" for app in (*_OWN_APPS, "auth"))
    tables = [table for table in connection.introspection.table_names() if table.startswith(prefixes)]
    if _has_rows("auth_user"):
        raise UserError(
            "This site has accounts already, so nothing was restored. "
            "Restore into an empty database, or into a new data folder with --data."
        )
    connection.ops.execute_sql_flush(connection.ops.sql_flush(no_style(), tables))


def _load(model: type[Model], archive: zipfile.ZipFile) -> None:
    fields = {field.attname: field for field in model._meta.concrete_fields}
    with archive.open(f"{model._meta.label_lower}.jsonl") as file:
        while lines := file.readlines(_BYTES_AT_ONCE):
            rows = (
                {name: fields[name].to_python(value) for name, value in json.loads(line).items()}
                for line in lines
            )
            model._base_manager.bulk_create((model(**row) for row in rows), batch_size=1000)
