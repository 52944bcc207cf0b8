import re

from django.db import migrations
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def drop_what_expires(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """Which version keeps playing is added when a message is read."""
    versions = apps.get_model("bots", "Version").objects.using(schema_editor.connection.alias)
    stale = versions.filter(status="rejected", message__endswith=" keeps playing.")
    for pk, message in list(stale.values_list("pk", "message")):
        versions.filter(pk=pk).update(message=re.sub(r" ?Version \d+ keeps playing\.$", "", message))


class Migration(migrations.Migration):
    dependencies = [("bots", "0009_check_seconds")]

    operations = [migrations.RunPython(drop_what_expires, migrations.RunPython.noop)]
