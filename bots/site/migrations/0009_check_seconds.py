from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0008_moderation")]

    operations = [migrations.AddField("version", "check_seconds", models.FloatField(null=True))]
