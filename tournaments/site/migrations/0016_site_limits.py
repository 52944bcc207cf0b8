from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0015_out_of_ratings")]

    operations = [migrations.AddField("webserver", "limits", models.JSONField(default=dict))]
