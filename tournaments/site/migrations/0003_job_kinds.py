from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.utils import timezone


def sort_jobs(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Waiting jobs get their kind and game, and a lane that was named after an account is its author's."""
    jobs = apps.get_model("tournaments", "Job").objects
    jobs.filter(version__isnull=False).update(kind="check")
    for kind, subject in (("match", "match"), ("turn", "table")):
        for game in set(jobs.exclude(**{subject: None}).values_list(f"{subject}__game", flat=True)):
            jobs.filter(**{f"{subject}__game": game}).update(kind=kind, game=game)
    lanes = {
        f"author {user}" if user else "house": f"author {author}"
        for author, user in apps.get_model("bots", "Author").objects.values_list("pk", "user")
    }
    moved = list(jobs.exclude(lane__startswith="tournament"))
    for job in moved:
        job.lane = lanes.get(job.lane, job.lane)
    jobs.bulk_update(moved, ["lane"], batch_size=200)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0002_formats"), ("bots", "0002_authors")]

    operations = [
        migrations.RenameModel("Scale", "SiteGame"),
        migrations.AddField("sitegame", "next_fit_at", models.DateTimeField(default=timezone.now)),
        migrations.AddField("worker", "kinds", models.CharField(default="", max_length=200)),
        migrations.AddField("worker", "games", models.TextField(default="")),
        migrations.AddField(
            "job",
            "kind",
            models.CharField(
                choices=[("check", "check"), ("match", "match"), ("turn", "turn"), ("fit", "fit")],
                default="",
                max_length=10,
            ),
            preserve_default=False,
        ),
        migrations.AddField(
            "job", "game", models.CharField(blank=True, default="", max_length=40), preserve_default=False
        ),
        migrations.RunPython(sort_jobs, migrations.RunPython.noop),
        migrations.AddConstraint(
            "job", models.UniqueConstraint("game", condition=models.Q(kind="fit"), name="one_fit_at_a_time")
        ),
    ]
