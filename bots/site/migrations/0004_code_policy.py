from django.db import migrations, models
from django.db.backends.base.schema import BaseDatabaseSchemaEditor
from django.db.migrations.state import StateApps


def keep_native_code(apps: StateApps, schema_editor: BaseDatabaseSchemaEditor) -> None:
    """A site that has run has versions, if only the house's. A new one has none yet."""
    if apps.get_model("bots", "Version").objects.exists():
        apps.get_model("bots", "CodePolicy").objects.create(pk=1, native_code=True, is_inherited=True)


class Migration(migrations.Migration):
    dependencies = [("bots", "0003_ruler")]

    operations = [
        migrations.CreateModel(
            "CodePolicy",
            [
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("native_code", models.BooleanField(default=False)),
                ("is_inherited", models.BooleanField(default=False)),
            ],
            {"verbose_name_plural": "code policies"},
        ),
        migrations.RunPython(keep_native_code, migrations.RunPython.noop),
    ]
