from django.apps.registry import Apps
from django.contrib.sessions.backends.db import SessionStore
from django.db import migrations, models


def move_sessions(apps: Apps, _: object) -> None:
    """Whoever is logged in stays so."""
    before, Session = apps.get_model("sessions", "Session").objects.all(), apps.get_model("arena", "Session")
    for row in before.values():
        if user_id := SessionStore().decode(row["session_data"]).get("_auth_user_id"):
            Session.objects.create(user_id=user_id, **row)
    before.delete()


class Migration(migrations.Migration):
    dependencies = [("arena", "0005_link_token"), ("sessions", "0001_initial")]

    operations = [
        migrations.CreateModel(
            name="Session",
            fields=[
                (
                    "session_key",
                    models.CharField("session key", max_length=40, primary_key=True, serialize=False),
                ),
                ("session_data", models.TextField("session data")),
                ("expire_date", models.DateTimeField("expire date", db_index=True)),
                ("user_id", models.IntegerField(db_index=True, null=True)),
            ],
            options={"verbose_name": "session", "verbose_name_plural": "sessions", "abstract": False},
        ),
        migrations.RunPython(move_sessions, migrations.RunPython.noop),
    ]
