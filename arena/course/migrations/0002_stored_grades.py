"""Each tournament that has started gets submissions that hold the grades it has given.

Release 0.2 worked those out on every request. This is a frozen copy of its rule.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django.db import migrations
from django.db.models import Q
from django.db.models.functions import Coalesce


def convert(apps: Any, schema_editor: Any) -> None:
    contests = apps.get_model("tournaments", "Tournament").objects.filter(
        purpose__in=["contest", "assignment"]
    )
    settled = contests.filter(Q(started_at__isnull=False) | Q(repeats__isnull=False))
    for pk in list(settled.values_list("pk", flat=True)):
        _store_submissions(apps, contests.get(pk=pk))
    _give_waiting_reports_their_versions(apps)
    if schema_editor.connection.vendor == "postgresql":
        # It refuses to alter a table whose foreign keys have checks still to come.
        schema_editor.connection.check_constraints()


def _cutoff(tournament: Any) -> Any:
    return tournament.deadline or tournament.starts_at


def _extensions(tournament: Any) -> Any:
    return tournament.children.filter(purpose="extension").exclude(status="cancelled").order_by("pk")


def _credited(apps: Any, contest: Any, own: dict[int, int]) -> Iterator[tuple[int, int | None, int, bool]]:
    """Yields each person with their team, the author whose grade they get, and whether they submitted alone."""
    first = contest.repeats or contest
    members = apps.get_model("bots", "Membership").objects.order_by("pk")
    at_deadline = members.filter(joined_at__lte=_cutoff(first)).exclude(left_at__lte=_cutoff(first))
    teams = dict(at_deadline.values_list("user", "team"))
    until = dict(_extensions(first).values_list("author", "starts_at"))
    played_late = set(_extensions(first).exclude(started_at=None).values_list("author", flat=True))
    entered = {pk for one in (first, contest) for pk in one.entrants.values_list("bot__author", flat=True)}
    by_a_member: dict[int, int] = {}
    for person, team in teams.items():
        if own.get(person) in entered:
            by_a_member.setdefault(team, own[person])
    joined = {
        member.user_id: member.team_id
        for member in members.filter(team__in=until)
        if member.joined_at <= until[member.team_id] <= (member.left_at or until[member.team_id])
    }
    for person in {*teams, *own, *joined}:
        alone, team = own.get(person), teams.get(person)
        if alone and alone in played_late:
            yield person, team, alone, team is not None
        elif author := next((one for one in (team, alone) if one in entered or one in played_late), None):
            yield person, team, author, False
        elif team:
            yield person, team, by_a_member.get(team, team), False
        elif person in joined:
            yield person, joined[person], joined[person], False


def _grades(tournament: Any) -> dict[int, float]:
    """Returns the grades in the stored standings, by version."""
    stored = getattr(tournament, "stored_standings", None)
    summary = stored.summary if stored else {}
    rows = summary.get("rows", [])
    if tournament.kind == "knockout":
        ranks = [row["rank"] for row in rows]
        below = [len(ranks) - rank - (ranks.count(rank) - 1) / 2 for rank in ranks]
        is_decided = rows and summary["ties"][-1]["decided_by"]
        shares = {
            row["player"]: count / max(1, len(rows) - 1)
            for row, count in zip(rows, below, strict=True)
            if is_decided
        }
    elif tournament.kind == "swiss":
        scores = zip(rows, summary.get("expected_scores", []), strict=True)
        shares = {row["player"]: score for row, score in scores if row["games"]}
    else:
        shares = {
            row["player"]: row.get("points", row["wins"]) / row["games"] for row in rows if row["games"]
        }
    if tournament.settings.get("milestones"):
        return {
            card["player"]: card["mark"] for card in summary.get("scorecards", []) if card["player"] in shares
        }
    return {player: round(100 * share, 1) for player, share in shares.items()}


def _attempts(contest: Any) -> dict[int, list[list[Any]]]:
    """Returns each author's entries, with their `grade`: those in time, and then those of each extension."""
    attempts = defaultdict[int, list[list[Any]]](list)
    for place in (contest, *_extensions(contest).exclude(started_at=None)):
        grades, by_author = _grades(place), defaultdict(list)
        entries = place.entrants.exclude(bot__author__kind="house").select_related("bot", "version")
        for entry in entries.defer("version__log", "version__detail").order_by("pk"):
            earns_nothing = entry.is_disqualified or entry.version_id is None
            entry.grade, entry.until = 0.0 if earns_nothing else grades.get(entry.version_id), place.deadline
            by_author[entry.bot.author_id].append(entry)
        for author, own in by_author.items():
            if not any(entry.is_disqualified for earlier in attempts[author] for entry in earlier):
                attempts[author].append(own)
    return attempts


def _store_submissions(apps: Any, contest: Any) -> None:
    submission, link, accepted, student = (
        apps.get_model("course", name)
        for name in ("Submission", "SubmittedEntry", "AcceptedVersion", "Student")
    )
    own = dict(apps.get_model("bots", "Author").objects.exclude(user=None).values_list("user", "pk"))
    attempts, cutoff = _attempts(contest), _cutoff(contest)
    extended = set(_extensions(contest).values_list("author", flat=True))
    credited = {person: rest for person, *rest in _credited(apps, contest, own)}
    listed = set(student.objects.values_list("pk", flat=True))
    late = {person for person, author in own.items() if author in extended}
    rows, links = [], []
    for person in {*credited, *listed, *late}:
        team, author, is_alone = credited.get(person, (None, None, False))
        tries = attempts.get(author or 0, [])
        if not (tries or person in late or team in extended or (person in listed and contest.deadline)):
            continue
        best = max(tries[-1], key=lambda entry: entry.grade or 0) if tries else None
        row = submission(contest=contest, user_id=person, team_id=team, is_alone=is_alone, entry=best)
        row.deadline = max(cutoff, (best and best.until) or cutoff)
        # What the staff handed in late stands, unless something newer is sent under an extension.
        row.counts_from = (
            best.tournament.starts_at if best and best.tournament.parent_id and not best.until else cutoff
        )
        row.earned = None if contest.started_at is None else best.grade if best else 0.0
        rows.append(row)
        links += [
            link(
                submission=row,
                attempt=number,
                is_alone=is_alone,
                entry=entry,
                received_at=entry.version and entry.version.created_at,
            )
            for number, entries in enumerate(tries, 1)
            for entry in entries
        ]
    submission.objects.bulk_create(rows)
    link.objects.bulk_create(links)
    versions = {
        one.entry.version_id for one in links if one.entry.version_id and contest.purpose == "assignment"
    }
    accepted.objects.bulk_create(accepted(contest=contest, version_id=pk) for pk in versions)
    if contest.purpose == "assignment" or any(row.entry and row.user_id in listed for row in rows):
        graded = Q(pk=contest.pk) | Q(parent=contest, purpose="extension")
        type(contest).objects.filter(graded).update(keeps_logs=True)


def _give_waiting_reports_their_versions(apps: Any) -> None:
    """A report on copying that was asked for compares each entry's version, or else its bot's active one."""
    for report in apps.get_model("tournaments", "CopyReport").objects.filter(job__isnull=False):
        entries = report.tournament.entrants.exclude(bot__author__kind="house")
        wanted = entries.values_list(Coalesce("version", "bot__active"), "bot__author")
        report.wanted = [list(row) for row in wanted if row[0]]
        report.save(update_fields=["wanted"])


class Migration(migrations.Migration):
    dependencies = [("course", "0001_initial")]
    run_before = [("tournaments", "0023_no_repeats")]

    operations = [migrations.RunPython(convert, migrations.RunPython.noop)]
