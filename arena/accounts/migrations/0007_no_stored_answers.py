from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("arena", "0006_sessions")]

    operations = [
        migrations.RemoveIndex("sentform", "kept_answers"),
        migrations.RemoveField("sentform", "answer"),
        migrations.AddField("sentform", "leads_to", models.TextField(default="")),
    ]
