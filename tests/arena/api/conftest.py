from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from arena.accounts import links, people, tokens
from arena.accounts.models import Link
from bots.site import uploads
from bots.site.versions import find_version
from engines.registry import find_game
from tests.course import enrol, team_inviting
from tests.played import disqualified_from, ended_table, extended_assignment, sealed_knockout
from tests.routes import HUSH, SOURCE, USERS
from tests.sources import bot_source
from tournaments.site.models import Job
from tournaments.site.organising import setup
from tournaments.site.playing import matches, tables


@pytest.fixture
def clients(world):
    users = {name: world.user(name, organiser=name == "organiser") for name in USERS}
    people.set_assistant(users["assistant"], True)
    made = {name: tokens.make_token(user, "test")[1] for name, user in users.items()}
    return {"visitor": Client()} | {
        name: Client(headers={"Authorization": f"Bearer {token}"}) for name, token in made.items()
    }


@pytest.fixture
def ids(world, clients):
    owner, version = world.user("owner"), world.upload("owner", "bot", SOURCE)
    random = find_version("house:random", "run")
    test = matches.start_test(owner, version)
    played = world.finish(world.tournament(version, random, clock="60+0"))
    knockout = sealed_knockout(world)
    links.make_link(Link.Kind.INVITATION)
    assignment, extension = extended_assignment(world, "owner")
    objects = {
        "assignment": assignment,
        "extension": extension,
        "out": disqualified_from(assignment),
        "bot": version.bot,
        "version": version,
        "rejected": world.upload("owner", "bot", bot_source(f"print('{HUSH}'); raise ValueError('{HUSH}')")),
        "draft": uploads.save_draft(world.author("owner"), "run", SOURCE),
        "test": test,
        "played": played,
        "knockout": knockout,
        "entrant": played.entrants.first(),
        "match": played.matches.first(),
        "open": world.tournament(deadline=timezone.now() + timedelta(hours=1)),
        "comparison": setup.start_comparison(owner, version, random),
        "table": tables.start_table(owner, find_game("run"), [None, random]),
        "ended": ended_table(owner),
        "job": Job.objects.first(),
        "token": owner.tokens.get(),
        "user": owner,
        "other": world.user("other"),
        "unplayed": world.submit("owner", "unplayed").bot,
        "student": enrol(),
        "team": team_inviting(owner, world.user("other")),
        "invitation": links.invitations().get(),
    }
    return {name: found.pk for name, found in objects.items()}
