from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("arena", "0001_initial")]

    operations = [migrations.RenameModel("Token", "ApiToken")]
