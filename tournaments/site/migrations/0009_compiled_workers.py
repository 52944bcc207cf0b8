from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0008_analyses")]

    operations = [migrations.AddField("worker", "is_compiled", models.BooleanField(default=False))]
