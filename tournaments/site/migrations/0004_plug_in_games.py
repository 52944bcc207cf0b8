from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def describe_games(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Enough to show a game that is never installed again. Installing one describes it in full."""
    matches = apps.get_model("tournaments", "Match").objects
    matches.filter(status="finished").update(rules_version=1)
    for game in apps.get_model("tournaments", "SiteGame").objects.all():
        lineup = matches.filter(game=game.pk).values_list("lineup", flat=True).first()
        mode = "duel" if lineup in (None, "duel") else "coop"
        game.description = {"title": game.pk, "summary": "", "anchor": "", "mode": mode}
        game.save()


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0003_job_kinds")]

    operations = [
        migrations.AddField("sitegame", "is_installed", models.BooleanField(default=True)),
        migrations.AddField("sitegame", "description", models.JSONField(default=dict)),
        migrations.AddField("match", "rules_version", models.PositiveIntegerField(null=True)),
        migrations.AddField(
            "table", "rules_version", models.PositiveIntegerField(default=1), preserve_default=False
        ),
        migrations.RunPython(describe_games, migrations.RunPython.noop),
    ]
