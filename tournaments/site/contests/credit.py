"""Whose result each person gets in a tournament. The grades and what a student sees both come from here."""

from collections import defaultdict
from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db.models import Q

from bots.site.models import Author, Membership
from tournaments.site.models import Tournament


def credited_authors(tournament: Tournament, only: User | None = None) -> dict[int, Author]:
    """Maps each person, or `only` one, to an author that took part, or else their team at the deadline."""
    # Grading again must not follow teams that have changed since the first deadline.
    contest = tournament.repeats or tournament
    members = Membership.objects.at(contest.cutoff).select_related("team").order_by("pk")
    late = Membership.objects.select_related("team")
    people = Author.objects.filter(user__isnull=False)
    if only:
        members = members.filter(team__in=members.filter(user=only).values("team"))
        late, people = (
            late.filter(user=only),
            people.filter(Q(user=only) | Q(user__in=members.values("user"))),
        )
    teams = {member.user_id: member.team for member in members}
    own = {author.user_id or 0: author for author in people}
    extended = dict(contest.extensions().values_list("author", "starts_at"))
    entered = {
        pk for one in {contest, tournament} for pk in one.entrants.values_list("bot__author", flat=True)
    }
    members_entries = defaultdict(list)
    for person, team in teams.items():
        if person in own and own[person].pk in entered:
            members_entries[team.pk].append(own[person])
    joined = {
        member.user_id: member.team
        for member in late.filter(team__in=extended)
        if member.joined_at <= extended[member.team_id] <= (member.left_at or extended[member.team_id])
    }

    def choices(person: int) -> Iterator[Author]:
        alone, team = own.get(person), teams.get(person)
        if alone and alone.pk in extended:  # Staff have decided about this very person.
            yield alone
        yield from (
            author for author in (team, alone) if author and (author.pk in entered or author.pk in extended)
        )
        if team:
            # A bot that a member entered before joining has taken the team's place.
            yield from members_entries[team.pk]
            yield team
        elif person in joined:  # A student who enrolled late is one such person.
            yield joined[person]

    everyone = [only.pk] if only else {*teams, *own, *joined}
    return {person: author for person in everyone if (author := next(choices(person), None))}
