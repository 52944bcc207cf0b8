from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("bots", "0009_check_seconds")]

    operations = [
        migrations.AddField(
            "version", "built_on", models.CharField(blank=True, db_default="", default="", max_length=70)
        ),
        migrations.AddField(
            "version", "is_origin_known", models.BooleanField(db_default=False, default=False)
        ),
    ]
