from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def note_pins(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Once a tournament with a deadline has started, its named versions cannot be told from the others."""
    tournaments = apps.get_model("tournaments", "Tournament").objects
    entrants = apps.get_model("tournaments", "Entrant").objects.exclude(version=None).order_by("pk")
    for pk in list(
        tournaments.filter(models.Q(deadline=None) | models.Q(started_at=None)).values_list("pk", flat=True)
    ):
        named = list(entrants.filter(tournament=pk).values_list("version", flat=True))
        tournaments.filter(pk=pk).update(pinned_versions=named)


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0006_shares")]

    operations = [
        migrations.CreateModel(
            "WebServer",
            [
                ("name", models.CharField(max_length=300, primary_key=True, serialize=False)),
                ("seen_at", models.DateTimeField()),
                ("handled_before", models.DateTimeField()),
            ],
        ),
        migrations.AddField("tournament", "pinned_versions", models.JSONField(default=list)),
        migrations.RunPython(note_pins, migrations.RunPython.noop),
    ]
