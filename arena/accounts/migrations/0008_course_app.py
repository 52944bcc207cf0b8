"""The class list and the invitations to teams move to the course's app, which takes over their tables."""

from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("arena", "0007_no_stored_answers")]

    operations = [
        migrations.AlterModelTable("Student", "course_student"),
        migrations.AlterModelTable("TeamInvitation", "course_teaminvitation"),
        migrations.SeparateDatabaseAndState(
            state_operations=[migrations.DeleteModel("Student"), migrations.DeleteModel("TeamInvitation")]
        ),
    ]
