"""Makes matches and queues them."""

from collections.abc import Iterable

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.site.models import Author, Version
from bots.site.versions import anchor_version, game_played_by, require_playable, versions_by_id
from engines.protocol import Table
from engines.registry import find_game
from tournaments.job_kinds import JobKind
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture, require_tables, seating
from tournaments.play.results import Lineup
from tournaments.site import queue
from tournaments.site.games.positions import read_position
from tournaments.site.games.rated import is_rated, standard_clock
from tournaments.site.models import Job, Match


def schedule(
    fixtures: Iterable[Fixture], priority: int, lane: str, first_pk: int | None = None, **fields: object
) -> list[Match]:
    """`fields` are those of Match that all the fixtures share. Their ids count up from any `first_pk`."""
    matches = [Match.of(fixture, **{"clock": standard_clock()} | fields) for fixture in fixtures]
    players = {player for match in matches for player in match.seat_ids}
    bots = {pk: version.bot for pk, version in versions_by_id(players).items()}
    authors = {pk: bot.author for pk, bot in bots.items()}
    for number, match in enumerate(matches):
        match.pk = first_pk and first_pk + number
        match.is_rated = is_rated(match, authors[match.first_id], authors[match.second_id])
        match.is_unlisted |= bots[match.first_id].is_hidden or bots[match.second_id].is_hidden
    Match.objects.bulk_create(matches)
    jobs = [
        Job(
            kind=JobKind.MATCH,
            game=match.game,
            match_id=match.pk,
            tournament_id=match.tournament_id,
            is_trusted=all(authors[player].is_trusted for player in match.seat_ids),
        )
        for match in matches
    ]
    queue.enqueue(jobs, priority, lane)
    return matches


def drop_unplayed(matches: QuerySet[Match]) -> None:
    """A worker that is playing one finds its job gone, and stores nothing."""
    # Locking the jobs first waits for results that are being stored this instant.
    jobs = Job.objects.filter(match__in=matches).select_for_update()
    Match.objects.filter(pk__in=list(jobs.values_list("match", flat=True))).delete()


@transaction.atomic
def start_test(
    person: User,
    version: Version,
    other: Version | None = None,
    table: Table | None = None,
    position: str = "",
) -> Match:
    """One private, unrated match: against the anchor by default, or in co-op with copies of itself.

    A position sets its own table, and the version takes the seat that is to act in it.
    """
    game = find_game(game_played_by(version))
    other = other or (version if game.is_coop else anchor_version(game))
    require_playable(other, game.name)
    seat = 0
    if position:
        state = read_position(game, position)
        table, seat, position = Table(game.players_in(state)), state.player, str(state)
    players, variant = table or Table(min(game.table_sizes))
    require_tables(game, [players], variant)
    lineup = (Lineup.SELF if other == version else Lineup.PARTNER) if game.is_coop else Lineup.DUEL
    seats = seating(version.pk, other.pk, players, seat)
    fixture = Fixture(seats, new_secret(), lineup=lineup, lead_seat=seat, variant=variant, position=position)
    lane = queue.author_lane(Author.objects.of(person).pk)
    return schedule([fixture], Job.Priority.TEST, lane, kind=Match.Kind.TEST, game=game.name, owner=person)[0]
