"""Makes matches and queues them."""

from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet

from bots.errors import UserError
from bots.site.models import Version
from bots.site.versions import anchor_version, game_played_by, require_playable
from engines.protocol import Format, Game
from engines.registry import find_game
from tournaments.formats.round_robin import Fixture
from tournaments.play.deals import new_secret
from tournaments.play.results import Lineup
from tournaments.site.jobs import queue
from tournaments.site.models import Job, Match


def standard_clock() -> str:
    return str(settings.ARENA_LIMITS.clock)


def schedule(
    fixtures: Iterable[Fixture], priority: int, lane: str, may_rate: bool, **fields: Any
) -> list[Match]:
    """`fields` are those of Match that all the fixtures share."""
    fixtures = list(fixtures)
    players = {player for fixture in fixtures for player in (fixture.first, fixture.second)}
    owners = dict(Version.objects.filter(pk__in=players).values_list("pk", "bot__owner"))
    fields.setdefault("clock", standard_clock())

    def is_rated(fixture: Fixture) -> bool:
        owner = owners[fixture.first]
        is_friendly = fixture.lineup is Lineup.DUEL and owner is not None and owner == owners[fixture.second]
        return may_rate and not is_friendly and fixture.lineup is not Lineup.CROSS

    matches = Match.objects.bulk_create(
        Match(
            first_id=fixture.first,
            second_id=fixture.second,
            lineup=fixture.lineup,
            players=fixture.players,
            lead_seat=fixture.lead_seat,
            secret=fixture.secret,
            deal=fixture.deal,
            is_rated=is_rated(fixture) and fields["clock"] == standard_clock(),
            **fields,
        )
        for fixture in fixtures
    )
    jobs = [
        Job(
            match_id=match.pk,
            tournament_id=match.tournament_id,
            is_trusted=owners[match.first_id] is None and owners[match.second_id] is None,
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


def table_size(game: Game[Any], players: int | None) -> int:
    checked_sizes(game, [] if players is None else [players])
    return players or min(game.table_sizes)


def checked_sizes(game: Game[Any], sizes: Sequence[int]) -> list[int]:
    if wrong := set(sizes) - set(game.table_sizes):
        allowed = ", ".join(map(str, game.table_sizes))
        raise UserError(f"{game.title} has no table of {min(wrong)}. Its tables seat {allowed}.")
    return sorted(set(sizes))


def checked_variant(game: Game[Any], variant: str) -> str:
    if variant and variant not in game.variants:
        raise UserError(f"{game.title} has no variant {variant[:20]!r}. Leave it out.")
    return variant


@transaction.atomic
def start_test(
    owner: User, version: Version, other: Version | None = None, players: int | None = None
) -> Match:
    """One private, unrated game: against the anchor by default, or in co-op with copies of itself."""
    game = find_game(game_played_by(version))
    other = other or (anchor_version(game) if game.format is Format.DUEL else version)
    require_playable(other, game.name)
    if game.format is Format.DUEL:
        lineup = Lineup.DUEL
    else:
        lineup = Lineup.SELF if other == version else Lineup.PARTNER
    fixture = Fixture(version.pk, other.pk, new_secret(), "", lineup, table_size(game, players))
    lane = queue.author_lane(owner.pk)
    return schedule(
        [fixture], Job.Priority.URGENT, lane, False, kind=Match.Kind.TEST, game=game.name, owner=owner
    )[0]
