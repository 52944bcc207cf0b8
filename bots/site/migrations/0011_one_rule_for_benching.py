from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("bots", "0010_built_on")]

    operations = [migrations.RemoveField("version", "knows_tight_tables")]
