from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0017_self_play")]

    operations = [migrations.AddField("webserver", "limits", models.JSONField(default=dict))]
