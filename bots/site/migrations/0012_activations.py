"""Activations are stored. Earlier releases kept only the time of each version's last one."""

from typing import Any

from django.conf import settings
from django.db import migrations, models


def keep_roll_backs(apps: Any, schema_editor: Any) -> None:
    """A version that is active although a later upload has passed its check was activated by hand."""
    versions, activation = apps.get_model("bots", "Version").objects, apps.get_model("bots", "Activation")
    later = versions.filter(
        bot=models.OuterRef("bot"), status="ready", created_at__gt=models.OuterRef("created_at")
    )
    rolled_back = versions.filter(
        models.Exists(later), bot__active=models.F("pk"), activated_at__isnull=False
    )
    activation.objects.bulk_create(
        activation(version_id=pk, received_at=at) for pk, at in rolled_back.values_list("pk", "activated_at")
    )
    if schema_editor.connection.vendor == "postgresql":
        # It refuses to index a table whose foreign keys have checks still to come.
        schema_editor.connection.check_constraints()


class Migration(migrations.Migration):
    dependencies = [
        ("bots", "0011_one_rule_for_benching"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            "Activation",
            [
                ("id", models.BigAutoField("ID", auto_created=True, primary_key=True, serialize=False)),
                ("version", models.ForeignKey("bots.version", models.CASCADE, related_name="activations")),
                (
                    "sent_by",
                    models.ForeignKey(settings.AUTH_USER_MODEL, models.SET_NULL, null=True, related_name="+"),
                ),
                ("received_at", models.DateTimeField()),
            ],
        ),
        migrations.RunPython(keep_roll_backs, migrations.RunPython.noop),
    ]
