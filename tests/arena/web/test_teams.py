"""What a team shares, and what joining and leaving change."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from arena.accounts import people
from arena.accounts.throttle import Rate, TooOften
from arena.course import forming, teams
from arena.services import access, actions, uploading
from bots.errors import UserError
from bots.site.models import Author, Bot, Membership
from bots.site.versions import find_version
from tests.course import import_list, team_inviting
from tests.sources import bot_source
from tournaments.site.contests import entries
from tournaments.site.ladder import membership


@pytest.fixture
def ada(db):
    return User.objects.create(username="ada")


@pytest.fixture
def bob(db):
    return User.objects.create(username="bob")


def send(person, name="Scorer"):
    return uploading.submit_source(person, name, bot_source(), timezone.now())


def test_a_club_sees_nothing_of_teams_or_a_class(browse):
    member, organiser = browse("ada"), browse("teacher", organiser=True)

    assert "My team" not in member.get("/").text
    assert "organiser makes" in member.post("/team", {"team": "Owls"}).text
    assert not {"Teams", "Class list"} & set(organiser.get("/organise").text.replace("<", ">").split(">"))


def test_a_team_fills_by_invitation_up_to_the_size(ada, bob):
    team, cy = team_inviting(bob, ada), User.objects.create(username="cy")
    with pytest.raises(UserError, match="invitation"):
        forming.join(cy, team)
    forming.invite(team, "CY")
    with pytest.raises(UserError, match="no place left"):
        forming.invite(team, User.objects.create(username="di").username)

    forming.join(bob, team)
    people.set_policy(team_size=2)

    with pytest.raises(UserError, match="is full"):
        forming.join(cy, team)
    with pytest.raises(UserError, match="Leave that team first"):
        forming.found(bob, "Another")


@pytest.mark.parametrize("name", ["BOB", "b\u200bob", "House", "larks", "ada/x", "house:x", "\u200b"])
def test_a_team_cannot_pass_for_another_author(ada, bob, name):
    team_inviting(bob, ada)

    with pytest.raises(UserError, match=r"taken|cannot contain a slash|empty"):
        forming.found(bob, name)
    with pytest.raises(UserError, match="taken"):
        people.create_user("LARKS")


def test_only_an_organiser_changes_a_team_that_an_organiser_made(ada):
    people.set_policy(team_size=3)
    team = teams.assign(ada, "Owls")

    with pytest.raises(UserError, match="only an organiser"):
        forming.leave(ada, team)
    teams.assign(ada, None)
    assert not Author.objects.teams().exists()


def test_members_share_bots_tests_and_comparisons_until_they_leave(world, browse, ada, bob):
    team = team_inviting(bob, ada)
    forming.join(bob, team)
    old, new = send(ada), send(bob, "scorer")
    world.worker.drain()
    old, new = (access.visible_version(ada, version.pk) for version in (old, new))
    draft_test = actions.test_source(bob, access.game_or_404("run"), bot_source())
    staffs_test = actions.test_version(world.user("teacher", organiser=True), new)
    comparison = actions.compare(bob, new, old)
    private = [f"/versions/{new.pk}/source.zip", draft_test.get_absolute_url()]

    assert str(new) == "Larks/Scorer v2"
    assert [browse("ada").get(path).status_code for path in private] == [200, 200]
    assert browse("ada").get(staffs_test.get_absolute_url()).status_code == 404
    assert access.manages(ada, comparison)
    assert " by bob" in browse("ada").get(new.get_absolute_url()).text
    assert "bob" not in browse("rival").get(new.bot.get_absolute_url()).text
    assert browse().get(f"/api/v1/versions/{new.pk}").json()["sent_by"] is None

    before = timezone.now()
    assert "team keeps" in browse("ada").get("/team").text
    browse("ada").post(f"/teams/{team.pk}/leave")
    assert [browse("ada").get(path).status_code for path in private] == [403, 404]
    assert Membership.objects.at(before).filter(user=ada, team=team).exists()
    forming.leave(bob, team)
    assert list(team.bots.public().values_list("name", "has_ladder_place")) == [("Scorer", False)]


def test_members_share_a_rate_limit_that_a_new_team_does_not_renew(ada, bob, settings):
    team = team_inviting(bob, ada)
    forming.join(bob, team)
    settings.ARENA_RATE_FACTOR = 0.001
    Rate.UPLOAD.spend_with_team(ada)

    with pytest.raises(TooOften, match="from your team"):
        Rate.UPLOAD.spend_with_team(bob)
    teams.assign(ada, "Owls")
    with pytest.raises(TooOften, match="from this account"):
        Rate.UPLOAD.spend_with_team(ada)


def test_joining_gives_no_further_place_or_entry_and_loses_no_hand_in(world, ada, bob):
    own, now = world.upload("bob", "Mine").bot, timezone.now()
    cup = world.tournament(deadline=now + timedelta(days=1))
    entries.enter(cup, own, now)
    team = team_inviting(bob, ada)
    shared = send(ada).bot
    entries.enter(cup, shared, now)
    with pytest.raises(UserError, match=r"both .*Cup"):
        forming.join(bob, team)
    with pytest.raises(UserError, match="no one"):
        forming.leave(ada, team)

    entries.withdraw(cup, shared, now)
    forming.join(bob, team)

    assert (send(bob, "mine").bot, send(bob).bot) == (own, shared)
    assert not Bot.objects.get(pk=own.pk).has_ladder_place
    with pytest.raises(UserError, match="team's bots"):
        membership.change_bot(own, has_ladder_place=True)
    with pytest.raises(UserError, match=r"bob .*already"):
        entries.enter(cup, shared, now)
    entries.withdraw(cup, own, now)
    entries.enter(cup, shared, now)
    with pytest.raises(UserError, match=r"Larks .*already"):
        entries.enter(cup, own, now)


def test_a_team_that_the_list_renames_is_renamed_in_titles_too(world):
    (ada,) = import_list("Name,ID,Team\nAda,1,Owls")
    version = world.upload(ada.user.username, "Scorer")
    series = actions.series(ada.user, version, find_version("house:random", "run"), 3)
    assert "Owls" in series.name

    import_list("Name,ID,Team\nAda,1,Larks")

    series.refresh_from_db()
    assert "Larks/Scorer" in series.name


def test_a_list_asks_once_whose_team_each_bot_is(ada):
    authors = [teams.assign(User.objects.create(username=f"p{n}"), f"Team {n}") for n in range(5)]
    teams.assign(ada, "Team 3")

    with CaptureQueriesContext(connection) as queries:
        assert [author.includes(ada) for author in authors] == [False, False, False, True, False]
    assert len(queries) == 1


def test_names_and_numbers_are_for_the_staff_alone(world, browse):
    ada, bob = import_list("Name,ID,Section,Team\nAda Lovelace,0012345,Lab Q,Owls\nBob B,0012346,Lab Q,Owls")
    version = send(ada.user)
    people.set_assistant(world.user("helper"), True)
    paths = ["/", "/team", "/bots", "/organise/class", "/organise/teams", version.get_absolute_url()]

    def seen_by(name):
        text = "".join(browse(name).get(path).text for path in paths)
        return [secret for secret in ("Lovelace", "0012345", "Lab Q") if secret in text]

    assert seen_by(bob.user.username) == []
    assert len(seen_by("helper")) == 3
    people.set_assistant(world.user("helper"), False)
    assert seen_by("helper") == []


def test_an_id_that_cannot_be_is_not_found(client, ada, bob):
    team, huge = team_inviting(bob, ada), 10**30
    client.force_login(ada)
    User.objects.filter(pk=ada.pk).update(is_staff=True)

    for path in (
        f"/teams/{huge}/join",
        f"/teams/{team.pk}/invitations/{huge}/end",
        f"/organise/class/{huge}",
    ):
        assert client.post(path).status_code == 404
