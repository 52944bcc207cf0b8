from django.conf import settings
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0019_one_stack_analyses")]

    operations = [
        migrations.RenameModel("Table", "HumanGame"),
        migrations.RenameModel("Side", "Participation"),
        migrations.RenameModel("Tally", "ResultCount"),
        migrations.RenameModel("TableTally", "TableResultCount"),
        migrations.AlterModelOptions("ResultCount", {}),
        migrations.AlterModelOptions("TableResultCount", {}),
        migrations.RenameField("Job", "table", "human_game"),
        migrations.RenameField("StoredAnalysis", "table", "human_game"),
        migrations.RenameField("Tournament", "pinned_versions", "locked_versions"),
        migrations.AlterField(
            "HumanGame",
            "owner",
            models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="human_games"),
        ),
    ]
