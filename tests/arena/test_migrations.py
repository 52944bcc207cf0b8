from django.core.management import call_command


def test_the_migrations_match_the_models(db, capsys):
    call_command("makemigrations", check=True, dry_run=True)

    assert "No changes" in capsys.readouterr().out
