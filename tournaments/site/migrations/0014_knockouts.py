from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0013_gain")]

    operations = [
        migrations.AddField("entrant", "seed", models.PositiveIntegerField(null=True)),
        migrations.AddField("recording", "cpu_seconds", models.JSONField(null=True)),
        migrations.AddField(
            "tournament", "third_place", models.BooleanField(db_default=False, default=False)
        ),
        migrations.AddField("tournament", "sealed", models.BooleanField(db_default=False, default=False)),
        migrations.AddField(
            "tournament",
            "seeded_from",
            models.ForeignKey(
                null=True, on_delete=models.PROTECT, related_name="+", to="tournaments.tournament"
            ),
        ),
        migrations.AddField(
            "tournament", "ties_revealed", models.PositiveIntegerField(db_default=0, default=0)
        ),
        migrations.AddField("tournament", "revealed_at", models.DateTimeField(null=True)),
    ]
