import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("tournaments", "0007_deadlines"),
    ]

    operations = [
        migrations.AlterField(
            model_name="job",
            name="kind",
            field=models.CharField(
                choices=[
                    ("check", "check"),
                    ("match", "match"),
                    ("turn", "turn"),
                    ("fit", "fit"),
                    ("analysis", "analysis"),
                ],
                max_length=10,
            ),
        ),
        migrations.AlterField(
            model_name="job",
            name="priority",
            field=models.PositiveSmallIntegerField(
                choices=[
                    (0, "Urgent"),
                    (1, "Test"),
                    (2, "Tournament"),
                    (3, "Comparison"),
                    (4, "Placement"),
                    (5, "Spare"),
                    (6, "Analysis"),
                ]
            ),
        ),
        migrations.CreateModel(
            name="StoredAnalysis",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("findings", models.JSONField(null=True)),
                ("error", models.TextField(blank=True)),
                (
                    "match",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analysis",
                        to="tournaments.match",
                    ),
                ),
                (
                    "table",
                    models.OneToOneField(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="analysis",
                        to="tournaments.table",
                    ),
                ),
            ],
            options={
                "verbose_name_plural": "stored analyses",
            },
        ),
        migrations.AddField(
            model_name="job",
            name="analysis",
            field=models.OneToOneField(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="job",
                to="tournaments.storedanalysis",
            ),
        ),
    ]
