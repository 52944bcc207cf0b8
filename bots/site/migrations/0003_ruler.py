from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0002_authors")]

    operations = [
        migrations.AddField("bot", "is_listed", models.BooleanField(default=True)),
        # The versions that exist get the first default, and later ones the second.
        migrations.AddField("version", "knows_tight_tables", models.BooleanField(default=False)),
        migrations.AlterField("version", "knows_tight_tables", models.BooleanField(default=True)),
    ]
