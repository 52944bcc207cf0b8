"""Matches get seats, an audience and a reason for being unrated. Tournaments get a purpose and settings.

It is one transaction, so a kill leaves the database as it was. The database itself converts the matches, so
their number does not matter to memory.
"""

import re
from typing import Any

from django.conf import settings
from django.db import migrations, models
from django.db.models import Case, Exists, Max, OuterRef, Q, Value, When
from django.db.models.expressions import RawSQL

_AT_TABLES = ("variant", "openings", "tables", "table_sizes")
_GAUNTLET = (*_AT_TABLES, "rounds", "against", "milestones", "most_games")
_SETTINGS = {
    "round_robin": (*_AT_TABLES, "rounds", "cross_play"),
    "swiss": (*_AT_TABLES, "rounds"),
    "knockout": (*_AT_TABLES, "rounds", "target", "third_place", "sealed"),
    "gauntlet": _GAUNTLET,
    "practice": _GAUNTLET,
    "comparison": (*_AT_TABLES, "gain"),
    "series": ("variant", "openings", "target"),
}
_OLD_TOURNAMENT_FIELDS = sorted({"partner", "summary"}.union(*_SETTINGS.values()))
_OLD_MATCH_FIELDS = [
    *("first", "second", "lead_seat"),
    *("is_rated", "was_rated", "is_unlisted"),
    *("points", "margin", "score"),
]
_ERASED_REASON = "Its author was erased."


def convert(apps: Any, schema_editor: Any) -> None:
    _convert_tournaments(apps, schema_editor)
    _convert_reasons(apps)
    _fill_seats(apps, schema_editor)
    _convert_flags(apps)
    if schema_editor.connection.vendor == "postgresql":
        # It refuses to alter a table whose foreign keys have checks still to come.
        schema_editor.connection.check_constraints()


def _convert_tournaments(apps: Any, schema_editor: Any) -> None:
    schema_editor.execute(
        "INSERT INTO tournaments_storedstandings (tournament_id, summary) "
        "SELECT id, summary FROM tournaments_tournament"
    )
    tournaments = apps.get_model("tournaments", "Tournament").objects.defer("summary")
    for pk in list(tournaments.values_list("pk", flat=True)):
        one = tournaments.get(pk=pk)
        one.settings = {name: getattr(one, name) for name in _SETTINGS.get(one.kind, ())}
        one.settings["partner"] = one.partner_id
        if one.parent_id:
            one.purpose, one.given_name = "practice" if one.kind == "practice" else "extension", ""
        elif one.kind in ("comparison", "series"):
            one.purpose, one.given_name = "challenge", ""
        else:
            one.purpose = "assignment" if one.milestones else "contest"
        if one.status != "cancelled":
            one.cancelled_because = ""
        one.save(update_fields=["settings", "purpose", "given_name", "cancelled_because"])


def _convert_reasons(apps: Any) -> None:
    """This is a frozen copy of `parts_of` in `bots.site.naming_text`."""
    bots = apps.get_model("bots", "Bot").objects.filter(is_draft=False, is_hidden=False)
    labels = {
        f"{author_name}/{name}": [{"author": author}, "/", {"bot": pk}]
        for pk, name, author, author_name in bots.values_list("pk", "name", "author", "author__name")
        if author_name
    }
    entrants = apps.get_model("tournaments", "Entrant").objects
    # These are the site's own words, so they name no bot, whatever a bot is called.
    entrants.filter(reason=_ERASED_REASON).update(reason_parts=[_ERASED_REASON])
    for entrant in entrants.exclude(reason__in=["", _ERASED_REASON]):
        bot, text = entrant.bot, entrant.reason
        names: dict[str, Any] = {
            bot.name: [{"bot": bot.pk}],
            bot.author.name: [{"author": bot.author_id}],
            **labels,
        }
        found = {name.lower(): part for name, part in names.items() if name and name.lower() in text.lower()}
        longest_first = "|".join(map(re.escape, sorted(found, key=len, reverse=True))) or "(?!)"
        pieces = enumerate(re.split(rf"(?<![\w/])({longest_first})(?!\w)", text, flags=re.IGNORECASE))
        named = (found.get(piece.lower(), [piece]) if at % 2 else [piece] for at, piece in pieces)
        entrant.reason_parts = [part for parts in named for part in parts if part]
        entrant.save()


def _fill_seats(apps: Any, schema_editor: Any) -> None:
    """`first` sat at `lead_seat`, and the points were its. A duel's score and margin were seat 0's."""
    most = apps.get_model("tournaments", "Match").objects.aggregate(most=Max("players", default=1))["most"]
    numbers = " UNION ALL ".join(f"SELECT {number} AS n" for number in range(most))
    schema_editor.execute(
        f"""
        INSERT INTO tournaments_seat (match_id, number, version_id, role, points, score, fault_kind)
        SELECT id, n,
            CASE WHEN n = lead_seat THEN first_id ELSE second_id END,
            CASE WHEN n <> lead_seat AND (kind = 'test' OR lineup IN ('partner', 'stranger'))
                THEN 'partner' ELSE 'entrant' END,
            CASE WHEN lineup = 'duel' AND n <> lead_seat THEN 1 - points ELSE points END,
            CASE WHEN lineup <> 'duel' THEN margin WHEN n = 0 THEN score ELSE score - margin END,
            CASE WHEN n = fault_seat THEN fault_kind ELSE '' END
        FROM tournaments_match CROSS JOIN ({numbers}) AS numbers
        WHERE n < players
        """
    )


def _convert_flags(apps: Any) -> None:
    def ids(app: str, model: str, *conditions: Q, **more: object) -> Any:
        return apps.get_model(app, model).objects.filter(*conditions, **more).values("pk")

    def in_tournament(**conditions: object) -> Q:
        return Q(tournament__in=ids("tournaments", "Tournament", **conditions))

    def is_out(side: str) -> Q:
        """The database lists the disqualified once, and does not search a large field for every match."""
        out = "SELECT tournament_id, version_id FROM tournaments_entrant WHERE is_disqualified"
        return Q(RawSQL(f"(tournament_id, {side}_id) IN ({out})", (), models.BooleanField()))

    hidden = ids("bots", "Version", bot__is_hidden=True)
    is_sealed = Q(is_unlisted=True) & in_tournament(sealed=True)
    audiences = {
        "tester": Q(kind="test"),
        "everyone": Q(is_unlisted=False),
        "no_one": is_sealed,
        "staff": Q(first__in=hidden) | Q(second__in=hidden),
        "entrant": in_tournament(purpose="assignment"),
    }
    has_partner = Q(lineup="partner")
    lost_its_partner = has_partner & in_tournament(against=[], partner=None)
    rivals = ids("bots", "Version", ~Q(bot__author__kind="house"), pk=OuterRef("first"))
    is_among_own = Q(lineup="duel") & Exists(rivals.filter(bot__author__bots__versions=OuterRef("second")))
    reasons = {
        "": Q(is_rated=True),
        "taken_out": Q(was_rated=True),
        "void": is_out("first") | (~has_partner & is_out("second")) | lost_its_partner,
        "cancelled": in_tournament(status="cancelled"),
        "sealed": is_sealed & Q(clock=str(settings.ARENA_LIMITS.clock)) & ~is_among_own,
    }

    def first_true(cases: dict[str, Any], otherwise: str) -> Case:
        return Case(*(When(test, then=Value(name)) for name, test in cases.items()), default=Value(otherwise))

    # The new columns' defaults are right for a public, rated match.
    others = Q(is_unlisted=True) | Q(is_rated=False) | Q(kind="test")
    apps.get_model("tournaments", "Match").objects.filter(others).update(
        audience=first_true(audiences, "tournament"), unrated_because=first_true(reasons, "unsuited")
    )


class AddMatchColumn(migrations.AddField):
    """On SQLite, Django would copy all the matches for each new column. `copy_matches` does so once."""

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        if schema_editor.connection.vendor == "sqlite":
            column = f"{self.name} varchar(10) NOT NULL DEFAULT '{self.field.get_default()}'"
            schema_editor.execute(f"ALTER TABLE tournaments_match ADD COLUMN {column}")
        else:
            super().database_forwards(app_label, schema_editor, from_state, to_state)


class RemoveMatchColumn(migrations.RemoveField):
    """On SQLite, the column stays until `copy_matches` leaves it behind."""

    def database_forwards(self, app_label: str, schema_editor: Any, from_state: Any, to_state: Any) -> None:
        if schema_editor.connection.vendor != "sqlite":
            super().database_forwards(app_label, schema_editor, from_state, to_state)


def copy_matches(apps: Any, schema_editor: Any) -> None:
    """Gives SQLite's table exactly the columns of the model, as Django does after a change of its own."""
    if schema_editor.connection.vendor == "sqlite":
        schema_editor._remake_table(apps.get_model("tournaments", "Match"))


def _choice(*values: str, **options: Any) -> models.Field[str, str]:
    choices = [(value, value.replace("_", " ").title()) for value in values]
    return models.CharField(max_length=10, choices=choices, **options)


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0020_plain_names"), ("bots", "0011_one_rule_for_benching")]

    operations = [
        migrations.CreateModel(
            "StoredStandings",
            [
                (
                    "tournament",
                    models.OneToOneField(
                        "tournaments.tournament",
                        models.CASCADE,
                        primary_key=True,
                        related_name="stored_standings",
                        serialize=False,
                    ),
                ),
                ("summary", models.JSONField()),
            ],
            {"verbose_name_plural": "stored standings"},
        ),
        migrations.CreateModel(
            "Seat",
            [
                ("id", models.BigAutoField(primary_key=True, serialize=False)),
                (
                    "match",
                    models.ForeignKey(
                        "tournaments.match", models.CASCADE, related_name="seats", db_index=False
                    ),
                ),
                ("number", models.PositiveSmallIntegerField()),
                (
                    "version",
                    models.ForeignKey("bots.version", models.PROTECT, related_name="+", db_index=False),
                ),
                ("role", _choice("entrant", "partner")),
                ("points", models.FloatField(null=True)),
                ("score", models.FloatField(null=True)),
                ("fault_kind", models.CharField(max_length=10, blank=True)),
            ],
            {
                "ordering": ["number"],
                "constraints": [
                    models.UniqueConstraint(fields=["match", "number"], name="one_seat_per_number")
                ],
                "indexes": [models.Index(fields=["version", "match"], name="seat_by_version")],
            },
        ),
        migrations.RenameField("Tournament", "name", "given_name"),
        migrations.AlterField("Tournament", "given_name", models.CharField(max_length=200, blank=True)),
        migrations.RenameField("Tournament", "note", "cancelled_because"),
        migrations.AddField(
            "Tournament",
            "purpose",
            _choice("contest", "assignment", "extension", "practice", "challenge", default="contest"),
            preserve_default=False,
        ),
        migrations.AddField("Tournament", "settings", models.JSONField(default=dict)),
        migrations.AddField("Entrant", "reason_parts", models.JSONField(default=list)),
        AddMatchColumn(
            "Match",
            "audience",
            _choice("everyone", "tournament", "entrant", "tester", "staff", "no_one", default="everyone"),
            preserve_default=False,
        ),
        AddMatchColumn(
            "Match",
            "unrated_because",
            _choice("unsuited", "sealed", "taken_out", "cancelled", "void", blank=True),
        ),
        migrations.RunPython(convert, migrations.RunPython.noop),
        *(migrations.RemoveField("Tournament", name) for name in _OLD_TOURNAMENT_FIELDS),
        migrations.RemoveField("Entrant", "reason"),
        *(RemoveMatchColumn("Match", name) for name in _OLD_MATCH_FIELDS),
        migrations.RunPython(copy_matches, migrations.RunPython.noop),
    ]
