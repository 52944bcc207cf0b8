from itertools import product

from tests.sources import bot_source
from tournaments.site.games import matches, records
from tournaments.site.games.search import Search
from tournaments.site.models import Match


def test_every_filter_agrees_with_looking_at_each_game(world):
    fragile = bot_source("assert self.seat or self.time_left < 30\nreturn state.legal_actions()[0]")
    first, second = world.upload("ada", "bot", fragile), world.upload("ada", "bot")
    other = world.upload("bob", "bot")
    tournament = world.tournament(first, second, other, "house:greedy", rounds=2, clock="60+0")
    matches.start_test(world.user("ada"), first)
    world.finish(tournament)
    games = list(Match.objects.exclude(kind="test").order_by("-pk"))

    def fits(game, opponent, result, fault):
        seat = game.versions.index(first)
        points = game.seat_list[seat].points
        return (
            opponent in (None, game.versions[1 - seat].bot_id)
            and result in ("", {1: "win", 0.5: "draw", 0: "loss"}[points])
            and (not fault or (game.fault_seat == seat and fault in ("any", game.fault_kind)))
        )

    for opponent, result, fault in product(
        [None, other.bot_id], ["", "win", "draw", "loss"], ["", "any", "crash", "memory"]
    ):
        expected = [game for game in games if first in game.versions and fits(game, opponent, result, fault)]
        wanted = {"version": first.pk, "opponent": opponent, "result": result, "fault": fault}
        for search, order in ((Search(**wanted), 1), (Search(tournament=tournament.pk, **wanted), -1)):
            assert (search.page(0, 99), search.count()) == (expected[::order], len(expected))

    own = [game for game in games if first.bot_id in [seat.bot_id for seat in game.versions]]
    assert (Search(bot=first.bot_id).page(0, 99), Search(bot=first.bot_id).count()) == (own, len(own))
    assert (Search().page(3, 5), Search().count(), Search(game="multistacks").count()) == (games[3:8], 24, 0)
    assert Search(fault="any").count() == len(Search(fault="crash").page(0, 99)) == 6
    record = records.overall_record(first)
    assert (record.games, record.wins + record.draws + record.losses, record.faults) == (12, 12, 6)
    assert [record.games for record in records.records_by_opponent(first)] == [4, 4, 4]
    assert records.faults_by_kind(first) == {"crash": 6}
