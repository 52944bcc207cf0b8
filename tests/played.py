"""Games whose every action a test chooses, stored as the site stores those that are played."""

from bots.site.models import Bot
from bots.site.versions import find_version
from engines.registry import find_game
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture
from tournaments.play.replays import Replay
from tournaments.play.reports import Report, SeatReport
from tournaments.play.results import Lineup
from tournaments.site.history import storing
from tournaments.site.models import Job, Match
from tournaments.site.playing import matches, tables


def stored_match(seats, setup, actions, logs=((), ()), lineup=Lineup.DUEL, **fields):
    game = find_game(seats[0].bot.game)
    fixture = Fixture(tuple(version.pk for version in seats), new_secret(), lineup=lineup)
    fields = {"kind": Match.Kind.LADDER, "game": game.name} | fields
    (match,) = matches.schedule([fixture], Job.Priority.SPARE, "", **fields)
    Job.objects.filter(match=match).delete()
    replay = Replay(game.name, setup, tuple(actions), 0, (0,) * len(actions), match.clock, game.rules_version)
    printed = tuple(SeatReport(0, list(log)) for log in logs)
    report = Report(replay, game.outcome(replay.states()[-1]), None, printed, cpu_seconds=(0, 0))
    storing.store([storing.Played(match, report)], lambda pk: Bot.objects.get(versions=pk).pk)
    return match


def ended_table(person, game="run"):
    """Both sides took their last legal action throughout."""
    table = tables.start_table(person, find_game(game), [None, find_version("house:random", game)])
    state, _ = table.position()
    while not state.is_over:
        table.actions.append(str(state.legal_actions()[-1]))
        state = state.apply(state.legal_actions()[-1])
    tables.move_on(table)
    return table
