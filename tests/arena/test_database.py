import os

from django.core.management import call_command
from django.db import connection


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)

    assert "No changes" in capsys.readouterr().out


def test_the_suite_runs_on_the_database_that_was_asked_for(db):
    assert connection.vendor == ("postgresql" if os.environ.get("ARENA_TEST_DATABASE_URL") else "sqlite")
