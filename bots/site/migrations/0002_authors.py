from django.conf import settings
from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps
from django.db.models.functions import Lower
from django.utils import timezone


def make_authors(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Each account that owned a bot becomes an author, and the bots with no owner are the house's."""
    Author, Bot = apps.get_model("bots", "Author"), apps.get_model("bots", "Bot")
    for user, name in Bot.objects.values_list("owner", "owner__username").distinct().order_by("owner"):
        if user is None:
            author = Author.objects.create(kind="house", is_trusted=True)
        else:
            author = Author.objects.create(kind="person", name=name, user_id=user)
        Bot.objects.filter(owner=user).update(author=author)
    # PostgreSQL alters no table that has checks pending.
    schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [("bots", "0001_initial"), migrations.swappable_dependency(settings.AUTH_USER_MODEL)]

    operations = [
        migrations.CreateModel(
            "Author",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("kind", models.CharField(choices=[("person", "Person"), ("house", "House")], max_length=10)),
                ("name", models.CharField(blank=True, max_length=150)),
                ("is_trusted", models.BooleanField(default=False)),
                (
                    "user",
                    models.OneToOneField(
                        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+"
                    ),
                ),
            ],
            {
                "constraints": [
                    models.UniqueConstraint("kind", condition=models.Q(kind="house"), name="one_house")
                ]
            },
        ),
        migrations.RemoveConstraint("bot", "one_name_per_owner"),
        migrations.RemoveConstraint("bot", "one_house_name"),
        migrations.RenameField("bot", "is_scratch", "is_draft"),
        migrations.AddField(
            "bot", "author", models.ForeignKey("bots.author", models.PROTECT, null=True, related_name="bots")
        ),
        migrations.RunPython(make_authors, migrations.RunPython.noop),
        migrations.AlterField(
            "bot", "author", models.ForeignKey("bots.author", models.PROTECT, related_name="bots")
        ),
        migrations.RemoveField("bot", "owner"),
        migrations.AddConstraint(
            "bot",
            models.UniqueConstraint("author", Lower("name"), "game", "is_draft", name="one_name_per_author"),
        ),
        # An arrival lasts only as long as its request, and none outlives an upgrade.
        migrations.DeleteModel("Arrival"),
        migrations.CreateModel(
            "Arrival",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("received_at", models.DateTimeField(default=timezone.now)),
                ("author", models.ForeignKey("bots.author", models.CASCADE, related_name="+")),
            ],
        ),
    ]
