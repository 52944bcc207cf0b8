import django.db.models.deletion
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def count_self_play(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    matches = apps.get_model("tournaments", "Match").objects.filter(status="finished", lineup="self")
    counted = (
        matches.exclude(kind="test")
        .values("lineup", "players", "variant", version_id=models.F("first"))
        .annotate(
            games=models.Count("pk"),
            wins=models.Count("pk", models.Q(points=1)),
            faults=models.Count("fault_seat"),
        )
    )
    tally = apps.get_model("tournaments", "TableTally")
    tally.objects.bulk_create(tally(**row) for row in counted)


class Migration(migrations.Migration):
    dependencies = [
        ("bots", "0003_ruler"),
        ("tournaments", "0004_plug_in_games"),
    ]

    operations = [
        migrations.CreateModel(
            name="StrangerRating",
            fields=[
                ("rating", models.FloatField()),
                ("low", models.FloatField()),
                ("high", models.FloatField()),
                ("games", models.PositiveIntegerField()),
                (
                    "version",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="with_strangers",
                        serialize=False,
                        to="bots.version",
                    ),
                ),
            ],
            options={
                "abstract": False,
            },
        ),
        migrations.AddField(
            model_name="rating",
            name="better_than_next",
            field=models.FloatField(null=True),
        ),
        migrations.AddField(
            model_name="rating",
            name="is_below_scale",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="rating",
            name="next_id",
            field=models.BigIntegerField(null=True),
        ),
        migrations.AddField(
            model_name="sitegame",
            name="scale",
            field=models.CharField(blank=True, max_length=40),
        ),
        migrations.AddField(
            model_name="sitegame",
            name="wanted_pairings",
            field=models.JSONField(default=list),
        ),
        migrations.AddField(
            model_name="tournament",
            name="tables",
            field=models.JSONField(default=list),
        ),
        migrations.AlterField(
            model_name="match",
            name="lineup",
            field=models.CharField(
                choices=[
                    ("duel", "duel"),
                    ("self", "self"),
                    ("partner", "partner"),
                    ("stranger", "stranger"),
                    ("cross", "cross"),
                ],
                max_length=10,
            ),
        ),
        migrations.CreateModel(
            name="TableTally",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("lineup", models.CharField(max_length=10)),
                ("players", models.PositiveSmallIntegerField()),
                ("variant", models.CharField(blank=True, max_length=20)),
                ("games", models.BigIntegerField(default=0)),
                ("wins", models.BigIntegerField(default=0)),
                ("faults", models.BigIntegerField(default=0)),
                (
                    "version",
                    models.ForeignKey(
                        db_index=False,
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="+",
                        to="bots.version",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "table tallies",
                "constraints": [
                    models.UniqueConstraint(
                        fields=("version", "lineup", "players", "variant"), name="one_table_tally"
                    )
                ],
            },
        ),
        migrations.RunPython(count_self_play, migrations.RunPython.noop),
    ]
