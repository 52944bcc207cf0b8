"""A match can have a fault in each seat, and a worker can leave one game to others."""

from typing import Any

from django.db import migrations, models


def list_faults(apps: Any, schema_editor: Any) -> None:
    for game in apps.get_model("tournaments", "HumanGame").objects.filter(fault__isnull=False):
        if game.fault:
            game.stored_faults = [game.fault | {"index": len(game.actions)}]
            game.save(update_fields=["stored_faults"])
    if schema_editor.connection.vendor == "postgresql":
        # It refuses to alter a table whose foreign keys have checks still to come.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0023_no_repeats")]

    operations = [
        migrations.AddField("HumanGame", "stored_faults", models.JSONField(default=list)),
        migrations.RunPython(list_faults, migrations.RunPython.noop),
        migrations.RemoveField("HumanGame", "fault"),
        migrations.AddField("Seat", "fault", models.JSONField(null=True)),
        migrations.AddField("Worker", "mismatch", models.TextField(blank=True)),
        migrations.RemoveIndex("Match", "match_by_fault"),
        migrations.AlterField(
            "Match",
            "lineup",
            models.CharField(
                max_length=10,
                choices=[(name, name) for name in ("duel", "self", "partner", "stranger", "cross", "ranked")],
            ),
        ),
    ]
