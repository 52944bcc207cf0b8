from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.utils import timezone

_USER = settings.AUTH_USER_MODEL


def _id() -> tuple[str, Any]:
    return "id", models.BigAutoField("ID", auto_created=True, primary_key=True, serialize=False)


def _optional(to: str, on_delete: Any = models.SET_NULL) -> Any:
    return models.ForeignKey(to, on_delete, null=True, related_name="+")


# The accounts' app has made these two tables.
_TAKEN_OVER = [
    migrations.CreateModel(
        "Student",
        [
            (
                "user",
                models.OneToOneField(
                    _USER, models.CASCADE, primary_key=True, related_name="student", serialize=False
                ),
            ),
            ("student_id", models.CharField(max_length=100, unique=True)),
            ("full_name", models.CharField(max_length=200)),
            ("section", models.CharField(blank=True, max_length=200)),
            ("email", models.CharField(blank=True, max_length=254)),
            ("login", models.CharField(blank=True, max_length=254)),
            ("has_dropped", models.BooleanField(default=False)),
            ("system", models.CharField(blank=True, max_length=20)),
            ("cells", models.JSONField(default=list)),
        ],
    ),
    migrations.CreateModel(
        "TeamInvitation",
        [
            _id(),
            ("team", models.ForeignKey("bots.author", models.CASCADE, related_name="invitations")),
            ("user", models.ForeignKey(_USER, models.CASCADE, related_name="team_invitations")),
        ],
        {"constraints": [models.UniqueConstraint("team", "user", name="one_invitation_per_team")]},
    ),
]


class Migration(migrations.Migration):
    dependencies = [
        ("arena", "0008_course_app"),
        ("bots", "0012_activations"),
        ("tournaments", "0022_for_the_course"),
        migrations.swappable_dependency(_USER),
    ]

    operations = [
        migrations.SeparateDatabaseAndState(state_operations=_TAKEN_OVER),
        migrations.CreateModel(
            "Submission",
            [
                _id(),
                (
                    "contest",
                    models.ForeignKey(
                        "tournaments.tournament", models.CASCADE, related_name="submissions", db_index=False
                    ),
                ),
                ("user", models.ForeignKey(_USER, models.CASCADE, related_name="submissions")),
                ("team", _optional("bots.author", models.PROTECT)),
                ("is_alone", models.BooleanField(default=False)),
                ("carried_over", _optional("bots.version")),
                ("deadline", models.DateTimeField(null=True)),
                ("counts_from", models.DateTimeField(null=True)),
                ("entry", _optional("tournaments.entrant")),
                ("earned", models.FloatField(null=True)),
                ("is_held", models.BooleanField(default=False)),
                ("set_grade", models.FloatField(null=True)),
                ("reason", models.CharField(blank=True, max_length=200)),
            ],
            {"constraints": [models.UniqueConstraint("contest", "user", name="one_submission_per_student")]},
        ),
        migrations.CreateModel(
            "SubmittedEntry",
            [
                _id(),
                (
                    "submission",
                    models.ForeignKey("course.submission", models.CASCADE, related_name="entries"),
                ),
                ("attempt", models.PositiveSmallIntegerField()),
                ("entry", models.ForeignKey("tournaments.entrant", models.CASCADE, related_name="submitted")),
                ("received_at", models.DateTimeField(null=True)),
                ("is_entered", models.BooleanField(default=True)),
                ("is_alone", models.BooleanField(default=False)),
            ],
            {"verbose_name_plural": "submitted entries"},
        ),
        migrations.CreateModel(
            "AcceptedVersion",
            [
                _id(),
                (
                    "contest",
                    models.ForeignKey(
                        "tournaments.tournament", models.CASCADE, related_name="+", db_index=False
                    ),
                ),
                ("version", models.ForeignKey("bots.version", models.CASCADE, related_name="+")),
            ],
            {
                "constraints": [
                    models.UniqueConstraint("contest", "version", name="one_acceptance_per_version")
                ]
            },
        ),
        migrations.CreateModel(
            "HistoryLine",
            [
                _id(),
                (
                    "submission",
                    models.ForeignKey("course.submission", models.CASCADE, related_name="history"),
                ),
                ("made_at", models.DateTimeField(default=timezone.now)),
                ("made_by", _optional(_USER)),
                ("version", _optional("bots.version")),
                ("text", models.TextField()),
            ],
        ),
    ]
