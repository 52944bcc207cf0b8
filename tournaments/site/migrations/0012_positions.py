from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0011_copying")]

    operations = [
        migrations.AddField("match", "position", models.TextField(blank=True, db_default="", default=""))
    ]
