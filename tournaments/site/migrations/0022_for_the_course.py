from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0021_seats_and_purposes")]

    operations = [
        migrations.AddField("Tournament", "keeps_logs", models.BooleanField(default=False, db_default=False)),
        migrations.AddField("CopyReport", "wanted", models.JSONField(default=list)),
    ]
