import re

import pytest
from django.apps import apps
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from arena.accounts import links, people
from arena.accounts.models import Link
from arena.api import api
from arena.course import cloning, decisions, forming, sources, teams
from arena.course.models import Student
from arena.services import erasing, moderation, uploading
from arena.web.urls import urlpatterns
from bots.errors import UserError
from bots.site import uploads
from bots.site.models import Author, Bot, StoredBundle, Version
from bots.site.versions import find_version
from engines.registry import find_game
from tests.clients import api_client, opened
from tests.course import import_list
from tests.live import PASSWORD
from tests.played import ended_table, extended_assignment, in_hours
from tests.sources import TALKER, bot_source
from tournaments.formats.gauntlet import Gauntlet
from tournaments.site.contests import copying, entries, setup
from tournaments.site.contests.progress import note_on
from tournaments.site.games import human_games, matches
from tournaments.site.ladder import membership
from tournaments.site.models import HumanGame, Job, Match, Rating, SeatLog, Tournament

RUN = find_game("run")


def everything(world):
    """The text of every table, and of every page and API route as an organiser sees it."""
    teacher = world.user("teacher")
    client = api_client(teacher)
    client.force_login(teacher)
    own_versions = Version.objects.exclude(bot__author=Author.objects.house())
    ids = {
        "bots": own_versions.values_list("bot", flat=True).distinct(),
        "versions": own_versions.values_list("pk", flat=True)[:2],
        "matches": Match.objects.filter(status="finished").order_by("pk").values_list("pk", flat=True)[:2],
        "tournaments": Tournament.objects.values_list("pk", flat=True),
        "tables": HumanGame.objects.filter(owner=teacher).values_list("pk", flat=True),
        "users": User.objects.values_list("pk", flat=True),
        "teams": Author.objects.teams().values_list("pk", flat=True),
        "class": Student.objects.values_list("pk", flat=True),
    }
    routes = [f"/{pattern.pattern}" for pattern in urlpatterns]
    routes += [path for path, methods in api.get_openapi_schema()["paths"].items() if "get" in methods]
    addresses = set()
    for route in routes:
        route = re.sub(r"<slug:game_name>|{game}", "run", route)
        kind = re.search(r"(\w+)/(<int:pk>|{id})", route)
        addresses.update(
            [route.replace(kind[2], str(pk)) for pk in ids.get(kind[1], ())] if kind else [route]
        )
    filled = sorted(address for address in addresses if not re.search("[<{]", address))
    texts = {address: opened(client.get(address).getvalue()) for address in filled}
    for model in apps.get_models():
        values = (value for row in model._base_manager.values_list() for value in row)
        texts[model.__name__] = " ".join(
            opened(bytes(one)) if isinstance(one, bytes | memoryview) else str(one) for one in values
        )
    return texts


def places_with(word, texts):
    return {place for place, text in texts.items() if word in text.casefold()}


@pytest.mark.slow
def test_a_hidden_name_is_gone_from_every_page_route_and_table(world, browse, call):
    teacher, person = world.user("teacher", organiser=True), world.user("rude-person")
    own = world.upload("rude-person", "Rude bot")
    membership.change_bot(own.bot, summary="A rude summary")
    people.set_policy(team_size=2)
    team = forming.found(person, "Rude team")
    shared = world.upload("rude-person", "Shared")
    cup = world.finish(world.tournament(own, shared, "house:random"))
    entries.disqualify(cup.entrants.get(version=own), "rude-person/Rude bot broke the rules.", teacher)
    copying.ask(cup, sources.groups_of(sources.to_compare(cup)))
    human_games.start_human_game(teacher, RUN, [None, own])
    world.worker.drain()
    world.refit()
    setup.start_series(person, own, shared)
    setup.start_comparison(person, shared, own)
    world.submit("rude-person", "Shared")
    waiting = world.tournament(own, bots=[shared.bot])
    assert "Rude team" in note_on(waiting)
    assert "Rude team" in browse().get(cup.get_absolute_url()).text  # Now it is cached.

    assert (
        call("teacher", "patch", f"/bots/{own.bot_id}", hide_name=True).json()["name"] == f"Bot-{own.bot_id}"
    )
    assert call("teacher", "patch", f"/teams/{team.pk}", name="Larks").json()["name"] == "Larks"
    assert browse("teacher").post(f"/organise/users/{person.pk}", {"hide_name": "yes"}).status_code == 302

    texts = everything(world)
    assert places_with("rude", texts) == set()
    assert places_with("larks", texts) > {"Author", "/bots", f"/api/v1/tournaments/{cup.pk}/sources.zip"}
    label = f"user-{person.pk}/Bot-{own.bot_id} v1"
    assert Tournament.objects.get(kind="series").name == f"{label} against Larks/Shared v1, to 7"
    assert label in opened(browse().get(f"/tournaments/{cup.pk}/games.csv").getvalue())


def test_the_author_cannot_undo_a_rename(world, call):
    bot, other = world.submit("ada", "Rude").bot, world.submit("ada", "Other").bot
    call("teacher", "patch", f"/bots/{bot.pk}", name="Polite")

    for target, change in (
        (bot, {"name": "Anything"}),
        (bot, {"summary": "Rude"}),
        (other, {"name": "R.U.D.E"}),
    ):
        refusal = call("ada", "patch", f"/bots/{target.pk}", **change)
        assert (refusal.status_code, "An organiser has" in refusal.json()["detail"]) == (400, True)
    assert call("ada", "patch", f"/bots/{bot.pk}", name_locked=False).status_code == 403
    assert str(world.submit("ada", "rude")) == "ada/Polite v2"
    teams.assign(world.user("ada"), "Larks")
    with pytest.raises(UserError, match="removed that name"):
        world.submit("ada", "Rude")
    assert str(world.submit("bob", "Rude")) == "bob/Rude v1"

    call("teacher", "patch", f"/bots/{bot.pk}", name_locked=False)
    assert call("ada", "patch", f"/bots/{bot.pk}", name="Kind").json()["name"] == "Kind"


def test_a_renamed_person_is_told_the_new_name_and_no_one_gets_the_old(world, call):
    rude = people.create_user("rude", PASSWORD)
    assert "taken" in call("teacher", "patch", f"/users/{rude.pk}", name="Teacher").json()["detail"]

    assert call("teacher", "patch", f"/users/{rude.pk}", name="polite").json()["name"] == "polite"

    def log_in(name, password=PASSWORD):
        return Client().post("/login", {"name": name, "password": password})

    assert "polite" in log_in("rude").text
    assert "polite" not in log_in("rude", "a guess").text
    assert log_in("polite").status_code == 302
    people.set_policy(team_size=2)
    assert call("teacher", "post", "/users", name="RUDE").status_code == 400
    for take in (
        lambda: people.sign_up("Rude", PASSWORD),
        lambda: people.create_user("Rude"),
        lambda: forming.found(rude, "rude"),
    ):
        with pytest.raises(UserError, match="removed that name"):
            take()


def test_importing_the_class_list_again_does_not_bring_a_teams_name_back(db):
    sheet = "Name,Student number,Team\nAda Lovelace,007,Rude"
    import_list(sheet)
    team = Author.objects.teams().get()
    moderation.hide_team_name(team)

    import_list(sheet)

    assert Author.objects.teams().get().name == f"Team-{team.pk}"


def test_suspending_ends_sessions_tokens_and_links_for_good(world, browse, call):
    ada = people.create_user("ada", PASSWORD)
    session, link = browse("ada"), links.make_link(Link.Kind.PASSWORD, ada)
    script = api_client(ada)
    bystander, credentials = browse("bob"), {"name": "ada", "password": PASSWORD}

    assert call("teacher", "patch", f"/users/{ada.pk}", suspended=True).json()["suspended"]
    assert "suspended" in Client().post("/login", credentials).text
    assert call("teacher", "post", f"/users/{ada.pk}/password-link").status_code == 400
    browse("teacher").post(f"/organise/users/{ada.pk}/suspend", {"suspended": "no"})

    answers = session.get("/account"), script.get("/api/v1/me"), Client().get(link), bystander.get("/account")
    assert [answer.status_code for answer in answers] == [302, 401, 400, 200]
    assert Client().post("/login", credentials).status_code == 302


def test_the_last_organiser_who_can_log_in_stays(world, call):
    teacher, absent = world.user("teacher", organiser=True), world.user("absent", organiser=True)
    moderation.set_suspended(absent, True)

    for method, body in (("patch", {"suspended": True}), ("patch", {"organiser": False}), ("delete", {})):
        assert (
            "needs an organiser" in call("teacher", method, f"/users/{teacher.pk}", **body).json()["detail"]
        )


def ratings():
    return {row.pk: (round(row.rating, 6), round(row.low, 6), row.games) for row in Rating.objects.all()}


def test_erasing_leaves_no_name_source_or_log_and_moves_no_rating(world, browse, call):
    person, teacher = world.user("hush-person"), world.user("teacher", organiser=True)
    Student.objects.create(user=person, student_id="hush-007", full_name="Hush Name")
    own, rival = world.upload("hush-person", "Hush bot", TALKER), world.upload("bob", "Rival")
    matches.start_test(person, uploads.save_draft(own.bot.author, "run", f"{TALKER}# A draft."))
    crashed = world.finish(world.tournament(own, rival, clock="99"))
    cup = world.finish(world.tournament(own, rival, "house:random"))
    copying.ask(cup, sources.groups_of(sources.to_compare(cup)))
    ended_table(person)
    world.refit()
    world.worker.drain()
    human_games.start_human_game(teacher, RUN, [own, None])
    comparison = setup.start_comparison(person, own, rival)
    matches.start_test(world.user("bob"), rival, own)
    pending = world.submit("hush-person", "Hush bot", f"{TALKER}# Later.")
    before, standings, games = ratings(), cup.summary, Match.objects.filter(unrated_because="").count()
    folder = world.worker._host.folder(own.pk)

    assert call("hush-person", "delete", f"/users/{person.pk}").status_code == 403
    assert "class list" in browse("hush-person").get("/account/erase").text
    assert call("teacher", "delete", f"/users/{person.pk}").status_code == 204

    assert not Job.objects.exists()
    assert places_with("hush", everything(world)) == set()
    assert not SeatLog.objects.exists()
    world.worker.beat()
    assert not folder.exists()
    world.refit()
    for changed in (cup, comparison, pending):
        changed.refresh_from_db()
    assert (ratings(), cup.summary, Match.objects.filter(unrated_because="").count()) == (
        before,
        standings,
        games,
    )
    assert (comparison.status, comparison.set_up_by, pending.status) == (
        "cancelled",
        "an erased account",
        "rejected",
    )
    label = f"erased:{own.bot.author_id}/Bot-{own.bot_id} v1"
    assert label in opened(browse().get(f"/tournaments/{crashed.pk}/games.csv").getvalue())
    for route, body in (
        ("/series", {"game": "run", "entrants": [own.pk, rival.pk]}),
        (f"/versions/{own.pk}/activate", {}),
    ):
        assert "was erased" in call("teacher", "post", route, **body).json()["detail"]
    assert call("teacher", "patch", f"/bots/{own.bot_id}", retired=False).status_code == 400
    assert cloning.clone(teacher, cup).entrants.count() == 2


def test_tournaments_go_on_without_an_erased_bot_and_blame_no_one(world):
    teacher, greedy = world.user("teacher", organiser=True), find_version("house:greedy", "run")
    own, rival, late = (
        world.upload(name, "Bot", bot_source(top=f"# {name}")) for name in ("ada", "bob", "cy")
    )
    closed = world.tournament(own, rival, deadline=in_hours(24))
    Tournament.objects.filter(pk=closed.pk).update(deadline=timezone.now(), starts_at=timezone.now())
    world.finish(closed)
    started_late = decisions.choose_version(closed, late.bot.author, late, teacher, timezone.now())
    running = world.tournament(own, rival, greedy)
    coming = world.tournament(own, bots=[rival.bot], deadline=in_hours(24))

    erasing.erase_person(world.user("ada"))

    later = decisions.choose_version(closed, late.bot.author, late, teacher, timezone.now())
    for tournament in (running, started_late, later):
        assert world.finish(tournament).games_done == tournament.games_total == 2
    assert {row.player for row in running.rows} == {rival.pk, greedy.pk}
    assert [entrant.bot for entrant in coming.entrants.all()] == [rival.bot]
    assert not Match.objects.filter(fault_seat__isnull=False).exists()
    assert not Job.objects.filter(failures__gt=0).exists()


def test_the_author_of_a_reference_that_is_in_use_cannot_be_erased(world):
    reference, teacher = world.upload("helper", "Reference"), world.user("teacher", organiser=True)
    format = Gauntlet(game=RUN, against=[reference.pk])
    setup.create(teacher, setup.Settings(name="Lab", format=format, deadline=in_hours(24)))

    with pytest.raises(UserError, match="reference bot in Lab"):
        erasing.erase_person(world.user("helper"))

    assert Version.objects.get(pk=reference.pk).bundle.unpack().files


def test_what_a_teammate_shares_or_another_sent_too_is_kept(world):
    ada, bob = world.user("ada"), world.user("bob")
    own, twin = world.submit("ada", "Own", TALKER), world.submit("cy", "Twin", TALKER)
    team = teams.assign(ada, "Larks")
    teams.assign(bob, "Larks")
    shared = uploading.submit_source(ada, "Shared", bot_source(), timezone.now())
    world.worker.drain()
    test = matches.start_test(ada, find_version(shared.pk, "run"))
    assignment, extension = extended_assignment(world, "ada")

    erasing.erase_person(ada)

    for changed in (own, twin, shared, test, team, extension):
        changed.refresh_from_db()
    assert [bool(version.bundle.unpack().files) for version in (own, twin, shared)] == [False, True, True]
    assert (str(shared), shared.sent_by, test.owner, extension.status) == (
        "Larks/Shared v1",
        None,
        bob,
        "open",
    )

    erasing.erase_person(bob)

    shared, extension = Version.objects.get(pk=shared.pk), assignment.children.get()
    assert (str(shared), shared.is_erased) == (f"erased:{team.pk}/Bot-{shared.bot_id} v1", True)
    assert extension.status == "cancelled"


def test_a_team_that_is_left_empty_keeps_only_what_a_former_member_sent(world):
    ada, bob = world.user("ada"), world.user("bob")
    teams.assign(ada, "Larks")
    teams.assign(bob, "Larks")
    for sender in (bob, ada):
        uploading.submit_source(sender, "Bot", bot_source(top=f"# {sender}"), timezone.now())
    teams.assign(bob, None)

    erasing.erase_person(ada)

    assert [(str(one), one.is_erased) for one in Version.objects.filter(bot__name="Bot").order_by("pk")] == [
        ("Larks/Bot v1", False),
        ("Larks/Bot v2", True),
    ]


@pytest.mark.slow
def test_erasing_takes_a_persons_own_reason_and_only_their_label_from_others(world):
    own, other = world.upload("ada", "late"), world.upload("bob", "Bot")
    cup = world.tournament(own, other, deadline=in_hours(24))
    entries.disqualify(cup.entrants.get(version=own), "Ada Lovelace (007) shared it.")
    entries.disqualify(cup.entrants.get(version=other), "A late copy of ada/late.")

    erasing.erase_person(world.user("ada"))

    label = Bot.objects.get(pk=own.bot_id).full_name
    assert cup.entrants.get(version=other).reason == f"A late copy of {label}."
    assert places_with("lovelace", everything(world)) == set()


def test_a_finished_entrys_reason_goes_with_its_erased_author(world):
    own = world.upload("ada", "author")
    cup = world.finish(world.tournament(own, "house:random"))
    entries.disqualify(cup.entrants.get(version=own), "Ada Lovelace (007) shared it.")

    erasing.erase_person(world.user("ada"))

    reason = cup.entrants.get(version=own).reason
    assert ("erased" in reason, "Lovelace" in reason, "007" in reason) == (True, False, False)


def test_no_bot_gets_a_name_that_does_not_show_but_one_that_has_it_takes_uploads(world, call):
    bot, unseen = world.submit("ada", "Bot").bot, "\N{ZERO WIDTH SPACE}"

    assert call("ada", "patch", f"/bots/{bot.pk}", name=unseen).status_code == 400
    with pytest.raises(UserError, match="only invisible characters"):
        world.submit("ada", unseen)
    Bot.objects.filter(pk=bot.pk).update(name=unseen)
    assert world.submit("ada", unseen).number == 2


def test_erasing_on_a_page_asks_for_the_password_or_the_name(world, browse):
    people.create_user("ada", PASSWORD)
    ada, teacher, page = (
        browse("ada"),
        browse("teacher", True),
        f"/organise/users/{world.user('bob').pk}/erase",
    )

    assert ada.post("/account/erase", {"password": "a guess"}).status_code == 400
    assert teacher.post(page, {"confirmation": "ada"}).status_code == 400
    assert User.objects.count() == 3
    assert "is erased" in ada.post("/account/erase", {"password": PASSWORD}, follow=True).text
    assert teacher.post(page, {"confirmation": "bob"}).status_code == 302
    assert [user.username for user in User.objects.all()] == ["teacher"]


def test_an_author_renames_a_bot_but_not_to_a_name_in_use(world, browse):
    bot, _ = world.submit("ada", "First").bot, world.submit("ada", "Second")

    def rename(name):
        return browse("ada").post(f"/bots/{bot.pk}/change", {"name": name, "summary": name}).status_code

    assert [rename(name) for name in ("Third", "SECOND", "house:mine", "")] == [302, 400, 400, 400]
    bot.refresh_from_db()
    assert (bot.name, bot.summary, bot.is_name_locked) == ("Third", "Third", False)


def test_only_a_bot_that_never_played_can_be_deleted(world, browse, call):
    tested, played, visited = (world.upload("ada", name, bot_source(top=f"# {name}")) for name in "ABC")
    matches.start_test(world.user("ada"), tested)
    world.finish(world.tournament(played, "house:random"))
    human_games.start_human_game(world.user("bob"), RUN, [None, visited])
    cup = world.tournament(bots=[tested.bot], deadline=in_hours(24))

    refusals = [
        call("ada", "delete", f"/bots/{one.bot_id}").json()["detail"] for one in (tested, played, visited)
    ]
    for refusal, told in zip(refusals, ("withdraw it first", "has played", "Someone else"), strict=True):
        assert told in refusal
    entries.withdraw(cup, tested.bot, timezone.now())

    assert browse("ada").post(f"/bots/{tested.bot_id}/delete").status_code == 302
    assert not Bot.objects.filter(pk=tested.bot_id).exists()
    assert not StoredBundle.objects.filter(pk=tested.bundle_id).exists()
