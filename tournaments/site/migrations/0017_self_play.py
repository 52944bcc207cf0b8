"""A co-op round robin or comparison that named no tables also played each deal with the house partner.

One that is over keeps its `partner`, and with that its standings. One that is under way goes on as self-play.
Its games with the partner stay on view, and no longer count.
"""

from typing import Any

from django.db import migrations
from django.db.models import Q

_DEALS_PER_ROUND = 12
_CROSS_DEALS_PER_ROUND = 4
_LARGEST_CROSS_PLAY_FIELD = 8


def leave_the_partner_out(apps: Any, _: object) -> None:
    tournaments = apps.get_model("tournaments", "Tournament").objects.exclude(partner=None)
    with_partner = Q(kind__in=["round_robin", "comparison"], tables=[])
    for tournament in tournaments.filter(with_partner, status__in=["running", "paused"]):
        _go_on_as_self_play(tournament)
    # The scheduler may yet work out a cancelled comparison's verdict, which it can only do from self-play.
    is_over = Q(status="finished") | Q(status="cancelled", kind="round_robin")
    tournaments.exclude(with_partner & is_over).update(partner=None)


def _go_on_as_self_play(tournament: Any) -> None:
    entrants = list(tournament.entrants.exclude(version=None).order_by("pk"))
    deals, cross = _DEALS_PER_ROUND * len(entrants), _cross_games_per_round(tournament, entrants)
    rounds_past, place = divmod(tournament.cursor, 2 * deals + cross)
    if place >= 2 * deals:
        place -= deals
    else:
        deals_past, begun = divmod(place, 2 * len(entrants))
        is_completed = _complete_last_deal(tournament, entrants, served=(begun + 1) // 2)
        place = (deals_past + is_completed) * len(entrants)
    tournament.matches.filter(lineup="partner").exclude(status="finished").delete()
    tournament.cursor = rounds_past * (deals + cross) + place
    to_come = 0 if tournament.is_all_scheduled else tournament.rounds * (deals + cross) - tournament.cursor
    tournament.games_total = tournament.matches.count() + to_come
    tournament.revision += 1
    tournament.save()


def _cross_games_per_round(tournament: Any, entrants: list[Any]) -> int:
    """The game may have no table for two. Then no cross-play was made, though no one was disqualified."""
    size, wanted = len(entrants), tournament.cross_play
    wanted = size <= _LARGEST_CROSS_PLAY_FIELD if wanted is None else wanted
    is_past_first_deals = tournament.cursor > 2 * _DEALS_PER_ROUND * size
    is_missing = is_past_first_deals and not tournament.matches.filter(lineup="cross").exists()
    if not wanted or (is_missing and not any(entrant.is_disqualified for entrant in entrants)):
        return 0
    return size * (size - 1) // 2 * _CROSS_DEALS_PER_ROUND


def _complete_last_deal(tournament: Any, entrants: list[Any], served: int) -> bool:
    """Later deals are drawn in another way, so the other entrants get the deal that some have had already."""
    last = tournament.matches.filter(lineup="self").order_by("pk").last()
    if last is None or last.first_id not in [entrant.version_id for entrant in entrants[:served]]:
        return False
    shared = ["kind", "game", "lineup", "players", "variant", "with_opening", "clock", "secret", "deal"]
    for entrant in entrants[served:]:
        if entrant.is_disqualified:
            continue
        match = tournament.matches.create(
            first_id=entrant.version_id,
            second_id=entrant.version_id,
            is_rated=tournament.matches.filter(lineup="self", is_rated=True).exists(),
            **{name: getattr(last, name) for name in shared},
        )
        tournament.jobs.create(
            kind="match",
            game=match.game,
            match=match,
            priority=2,
            lane=f"tournament {tournament.pk}",
            is_trusted=entrant.bot.author.is_trusted,
            is_held=tournament.status == "paused",
        )
    return True


class Migration(migrations.Migration):
    dependencies = [("tournaments", "0016_sealed_ids")]

    operations = [migrations.RunPython(leave_the_partner_out, migrations.RunPython.noop)]
