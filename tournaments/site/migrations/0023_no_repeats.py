"""The course's migration of stored grades reads this column first."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0022_for_the_course")]

    operations = [migrations.RemoveField("Tournament", "repeats")]
