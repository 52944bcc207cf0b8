from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0004_sent_forms")]

    operations = [
        migrations.AddField(
            "link", "token", models.ForeignKey("arena.apitoken", models.SET_NULL, null=True, related_name="+")
        ),
    ]
