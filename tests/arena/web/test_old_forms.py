"""A form that was opened earlier changes only what its user changed."""

from dataclasses import replace
from datetime import UTC, datetime

from arena.accounts import people
from arena.accounts.models import Policy
from arena.course import teams
from arena.services import actions, moderation
from bots.site.models import CodePolicy
from bots.site.versions import find_version
from engines.protocol import Table
from tests.course import enrol
from tests.open_form import OpenForm
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.knockout import Knockout
from tournaments.formats.milestones import Milestone
from tournaments.formats.round_robin import RoundRobin
from tournaments.formats.swiss import Swiss
from tournaments.site.contests import controls, editing
from tournaments.site.models import Tournament

DEADLINE = datetime(2090, 5, 1, 12, 0, 30, tzinfo=UTC)


def test_an_old_access_page_leaves_the_site_private(teacher):
    form = OpenForm(teacher, "/organise", "sign_up")
    people.set_policy("closed", private=True, publishing=False, native_code=True)

    assert form.send(team_size=3).status_code == 302

    policy, code = Policy.current(), CodePolicy.current()
    assert (policy.team_size, policy.sign_up, policy.is_private) == (3, "closed", True)
    assert (code.publishing, code.native_code) == (False, True)
    OpenForm(teacher, "/organise", "sign_up").send(private=[])
    assert not Policy.current().is_private


def test_making_the_site_private_ends_open_sign_up_until_an_organiser_chooses_it(teacher):
    OpenForm(teacher, "/organise", "sign_up").send(private="on")
    assert (Policy.current().is_private, Policy.current().sign_up) == (True, "invitation")

    OpenForm(teacher, "/organise", "sign_up").send(sign_up="open")
    assert (Policy.current().is_private, Policy.current().sign_up) == (True, "open")


def test_a_refused_form_keeps_its_users_change_and_shows_the_others(teacher):
    form = OpenForm(teacher, "/organise", "sign_up")
    people.set_policy(private=True)

    again = OpenForm(teacher, "/organise", "sign_up", page=form.send(team_size=1, sign_up="closed"))

    assert (again.values["team_size"], again.values["private"]) == (["1"], ["on"])
    again.send(team_size=2)
    assert (Policy.current().sign_up, Policy.current().is_private) == ("closed", True)


def test_old_pages_bring_back_no_hidden_name_and_no_former_team(world, teacher):
    student, bot = enrol(), world.submit("ada", "Rude").bot
    ada, team = world.user("ada"), teams.assign(student.user, "Rude team")
    bot_form = OpenForm(teacher, bot.get_absolute_url(), "summary")
    others = [
        OpenForm(teacher, f"/organise/users/{ada.pk}", "name"),
        OpenForm(teacher, f"/organise/teams/{team.pk}", "name"),
        OpenForm(teacher, f"/organise/class/{student.pk}", "team"),
    ]
    actions.change_bot(world.user("teacher"), bot, hide_name=True)
    moderation.hide_person_name(ada)
    moderation.hide_team_name(team)

    answers = [bot_form.send(summary="Polite"), *(form.send() for form in others)]

    assert [answer.status_code for answer in answers] == [302] * 4
    for stored in (bot, ada):
        stored.refresh_from_db()
    assert (bot.name, bot.summary, ada.username) == (f"Bot-{bot.pk}", "Polite", f"user-{ada.pk}")
    assert teams.team_of(student.user).name == f"Team-{team.pk}"


def every_kind():
    greedy, planner = find_version("house:greedy", "run").pk, find_version("house:planner", "multistacks").pk
    coop, table = {"game": "multistacks"}, Table(2, "hard")
    return [
        {"kind": RoundRobin, "openings": False},
        {"kind": Swiss},
        {"kind": Knockout, "target": 9, "third_place": True, "sealed": True},
        {"kind": Gauntlet, "against": [greedy], "milestones": [Milestone(80, 1 / 3, greedy, None)]},
        coop | {"kind": RoundRobin, "table_sizes": [2, 3], "variant": "hard", "cross_play": False},
        coop | {"kind": Swiss},
        coop | {"kind": Gauntlet, "against": [planner], "table_sizes": [2]},
        coop | {"kind": Gauntlet, "tables": [Table(3), table], "milestones": [Milestone(50, 2, None, table)]},
    ]


def test_an_old_edit_page_changes_one_term_of_any_kind_of_tournament(world, teacher):
    def changed_meanwhile(settings):
        format = replace(settings.format, rounds=3)
        if isinstance(format, Knockout):
            format = replace(format, sealed=False)
        if isinstance(format, Gauntlet):
            format = replace(format, milestones=[one._replace(percent=60) for one in format.milestones])
        return replace(settings, format=format, deadline=DEADLINE.replace(day=9), time_zone="Asia/Tokyo")

    for settings in every_kind():
        cup = world.tournament(deadline=DEADLINE, description="One\n\ntwo", **settings)
        form = OpenForm(teacher, f"/tournaments/{cup.pk}/edit", "rounds")
        editing.edit(cup, world.user("teacher"), "Renamed", "Reworded", changed_meanwhile)
        before = Tournament.objects.filter(pk=cup.pk).values().get()

        assert form.send(entries_per_author=2).status_code == 302, settings

        assert Tournament.objects.filter(pk=cup.pk).values().get() == before | {"entries_per_author": 2}, (
            settings
        )


def test_a_new_time_is_meant_in_the_zone_that_the_page_showed(world, teacher):
    cup = world.tournament(deadline=DEADLINE)
    form = OpenForm(teacher, f"/tournaments/{cup.pk}/edit", "rounds")
    editing.edit(
        cup, world.user("teacher"), new_settings=lambda settings: replace(settings, time_zone="Asia/Tokyo")
    )

    form.send(deadline="2090-05-02T18:00")

    cup.refresh_from_db()
    assert (cup.deadline, cup.time_zone) == (datetime(2090, 5, 2, 18, tzinfo=UTC), "Asia/Tokyo")


def test_an_edit_page_from_before_the_start_can_still_rename_it(world, teacher):
    cup = world.tournament("house:random", "house:greedy", deadline=DEADLINE)
    form = OpenForm(teacher, f"/tournaments/{cup.pk}/edit", "rounds")
    controls.start_now(cup, datetime.now(UTC))

    assert form.send(name="Renamed").status_code == 302
    assert Tournament.objects.get(pk=cup.pk).name == "Renamed"
