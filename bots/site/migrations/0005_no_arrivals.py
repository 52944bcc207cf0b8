from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("bots", "0004_code_policy")]

    operations = [migrations.DeleteModel("Arrival")]
