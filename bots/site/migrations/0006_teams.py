import django.db.models.deletion
import django.utils.timezone
from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def name_the_senders(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Before there were teams, only a bot's author could send a version of it."""
    bots = apps.get_model("bots", "Bot").objects.filter(pk=models.OuterRef("bot"))
    apps.get_model("bots", "Version").objects.update(sent_by=models.Subquery(bots.values("author__user")))
    if schema_editor.connection.vendor == "postgresql":
        # It cannot build the column's index while checks of these rows are pending.
        schema_editor.execute("SET CONSTRAINTS ALL IMMEDIATE")


class Migration(migrations.Migration):
    dependencies = [
        ("bots", "0005_no_arrivals"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.AddField(
            model_name="bot",
            name="is_hidden",
            field=models.BooleanField(default=False),
        ),
        migrations.AddField(
            model_name="version",
            name="sent_by",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.SET_NULL,
                related_name="+",
                to=settings.AUTH_USER_MODEL,
            ),
        ),
        migrations.AddField(
            model_name="author",
            name="listed_as",
            field=models.CharField(blank=True, max_length=150),
        ),
        migrations.AlterField(
            model_name="author",
            name="kind",
            field=models.CharField(
                choices=[("person", "Person"), ("team", "Team"), ("house", "House")], max_length=10
            ),
        ),
        migrations.CreateModel(
            name="Membership",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("joined_at", models.DateTimeField(default=django.utils.timezone.now)),
                ("left_at", models.DateTimeField(null=True)),
                ("is_imported", models.BooleanField(default=False)),
                (
                    "team",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.PROTECT,
                        related_name="memberships",
                        to="bots.author",
                    ),
                ),
                (
                    "user",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="memberships",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
            ],
            options={
                "constraints": [
                    models.UniqueConstraint(
                        models.F("user"), condition=models.Q(("left_at", None)), name="one_team_at_a_time"
                    )
                ],
            },
        ),
        migrations.RunPython(name_the_senders, migrations.RunPython.noop),
    ]
