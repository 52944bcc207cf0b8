from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0014_knockouts")]

    operations = [
        migrations.AddField("match", "was_rated", models.BooleanField(null=True)),
        migrations.AddField(
            "tournament", "is_out_of_ratings", models.BooleanField(db_default=False, default=False)
        ),
    ]
