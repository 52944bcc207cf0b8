from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0012_positions")]

    operations = [migrations.AddField("tournament", "gain", models.FloatField(null=True))]
