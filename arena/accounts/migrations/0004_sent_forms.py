from django.db import migrations, models
from django.utils import timezone


class Migration(migrations.Migration):
    dependencies = [("arena", "0003_course")]

    operations = [
        migrations.CreateModel(
            name="SentForm",
            fields=[
                ("digest", models.CharField(max_length=64, primary_key=True, serialize=False)),
                ("received_at", models.DateTimeField()),
                ("claimed_at", models.DateTimeField(db_index=True, default=timezone.now)),
                ("is_answered", models.BooleanField(default=False)),
                ("answer", models.BinaryField(null=True)),
            ],
            options={
                "indexes": [
                    models.Index(
                        condition=models.Q(answer__isnull=False), fields=["claimed_at"], name="kept_answers"
                    )
                ]
            },
        ),
    ]
