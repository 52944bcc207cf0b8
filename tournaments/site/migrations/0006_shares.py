from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.utils import timezone

_PRIORITIES = [
    (0, "Urgent"),
    (1, "Test"),
    (2, "Tournament"),
    (3, "Comparison"),
    (4, "Placement"),
    (5, "Spare"),
]


def split_priorities(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """There were three: urgent, normal and spare."""
    jobs = apps.get_model("tournaments", "Job").objects
    jobs.filter(priority=2).update(priority=5)
    jobs.filter(priority=1, tournament=None).update(priority=4)
    jobs.filter(priority=1, lane__startswith="tournament").update(priority=2)
    jobs.filter(priority=1).update(priority=3)
    jobs.filter(priority=0, kind="match").update(priority=1)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0005_ruler")]

    operations = [
        migrations.RemoveIndex("job", "job_order"),
        migrations.RemoveIndex("job", "job_by_lane"),
        migrations.RemoveField("job", "turn"),
        migrations.AlterField("job", "priority", models.PositiveSmallIntegerField(choices=_PRIORITIES)),
        migrations.AddIndex(
            "job", models.Index(fields=["state", "priority", "lane", "id"], name="job_by_lane")
        ),
        migrations.RunPython(split_priorities, migrations.RunPython.noop),
        migrations.CreateModel(
            "Lane",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("priority", models.PositiveSmallIntegerField()),
                ("name", models.CharField(max_length=40)),
                ("start", models.FloatField(default=0)),
                ("finish", models.FloatField(default=0)),
                ("job_seconds", models.FloatField(default=1)),
                ("served_at", models.DateTimeField(default=timezone.now)),
            ],
            {"constraints": [models.UniqueConstraint(fields=["priority", "name"], name="one_lane")]},
        ),
        migrations.AddField("worker", "python", models.CharField(default="", max_length=40)),
        migrations.AddField("worker", "numpy", models.CharField(default="", max_length=40)),
    ]
