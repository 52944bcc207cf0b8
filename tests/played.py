"""Games and tournaments in a state that a test chooses, stored as the site would store them."""

from datetime import timedelta

from django.utils import timezone

from arena.course import extensions
from arena.course.models import Student
from bots.site.versions import find_version
from engines.registry import find_game
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import Milestone
from tournaments.play.deals import new_secret
from tournaments.play.fixtures import Fixture
from tournaments.play.replays import Replay
from tournaments.play.reports import Report, SeatReport
from tournaments.play.results import Lineup
from tournaments.site.contests import setup
from tournaments.site.games import human_games, matches, storing
from tournaments.site.models import Job, Match


def in_hours(count):
    return timezone.now() + timedelta(hours=count)


def stored_match(seats, setup, actions, logs=((), ()), lineup=Lineup.DUEL, **fields):
    game = find_game(seats[0].bot.game)
    fixture = Fixture(tuple(version.pk for version in seats), new_secret(), lineup=lineup)
    fields = {"kind": Match.Kind.LADDER, "game": game.name} | fields
    (match,) = matches.schedule([fixture], Job.Priority.SPARE, "", **fields)
    Job.objects.filter(match=match).delete()
    replay = Replay(game.name, setup, tuple(actions), 0, (0,) * len(actions), match.clock, game.rules_version)
    printed = tuple(SeatReport(0, list(log)) for log in logs)
    report = Report(replay, game.outcome(replay.states()[-1]), (), printed, cpu_seconds=(0, 0))
    storing.store([storing.Played(match, report)])
    return match


def ended_table(person, game="run"):
    """Both sides took their last legal action throughout."""
    table = human_games.start_human_game(person, find_game(game), [None, find_version("house:random", game)])
    state = table.resumed().state
    while not state.is_over:
        table.actions.append(str(state.legal_actions()[-1]))
        state = state.apply(state.legal_actions()[-1])
    human_games.move_on(table)
    return table


def extended_assignment(world, student):
    """An open one, and the extension that it gives this student, who is on the class list."""
    teacher, greedy = world.user("teacher", organiser=True), find_version("house:greedy", "run").pk
    Student.objects.get_or_create(user=world.user(student), defaults={"student_id": "007", "full_name": "Jo"})
    format = Gauntlet(game=find_game("run"), against=[greedy], milestones=[Milestone(80, 5, greedy)])
    deadline = in_hours(24)
    assignment = setup.create(teacher, setup.Settings(name="Lab", format=format, deadline=deadline))
    return assignment, extensions.grant(
        assignment, world.author(student), deadline + timedelta(days=1), teacher
    )


def sealed_knockout(world):
    return world.finish(
        world.tournament("house:random", "house:greedy", kind=Knockout, target=1, sealed=True)
    )


def disqualified_from(tournament):
    bot = find_version("house:master", tournament.game).bot
    return tournament.entrants.create(bot=bot, is_disqualified=True, reason_parts=["It copied."])
