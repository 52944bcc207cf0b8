"""Imports a class list into the site, either completely or not at all."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.db import transaction

from arena.accounts import people
from arena.accounts.models import Policy
from arena.course import students, teams
from arena.course.account_names import draw_name
from arena.course.models import Student
from arena.course.planning import Plan, make_plan
from arena.course.reading import Reading
from bots.errors import UserError
from bots.site.models import Author, Membership
from tournaments.site.contests import renaming

MOST_PROBLEMS_SHOWN = 20


def require_sound(plan: Plan) -> None:
    if plan.problems:
        more = len(plan.problems) - MOST_PROBLEMS_SHOWN
        lines = [*plan.problems[:MOST_PROBLEMS_SHOWN], *([f"And {more:,} more."] if more > 0 else [])]
        raise UserError("\n".join([*lines, "Nothing was imported."]))


@transaction.atomic
def import_people(reading: Reading, drop_missing: bool = False) -> Plan:
    """Returns what was done. With `drop_missing`, whoever is not in the sheet has dropped the course."""
    policy = Policy.locked()
    plan = make_plan(reading, drop_missing)
    require_sound(plan)
    if plan.closes_site:
        is_open = policy.sign_up == Policy.SignUp.OPEN
        people.set_policy(sign_up=Policy.SignUp.CLOSED if is_open else None, publishing=False)
    Author.objects.bulk_create(plan.new_teams)
    _rename_teams(plan.renamed_teams)
    _give_accounts(plan)
    Student.objects.bulk_create(
        [step.after for step in plan.steps],
        update_conflicts=True,
        unique_fields=["user"],
        update_fields=[field.name for field in Student._meta.concrete_fields if not field.primary_key],
    )
    teams.move({step.after.pk: step.team.pk if step.team else None for step in plan.steps})
    for step in plan.steps:
        if step.before and step.account:
            step.after.user = students.attach(step.before, step.account)
    listed = [step.after.pk for step in plan.steps if step.person.team]
    Membership.objects.current().filter(user__in=listed).update(is_imported=True)
    if drop_missing:
        students.set_dropped([student.pk for student in plan.missing], True)
    return plan


def _rename_teams(renamed: list[Author]) -> None:
    """Saves the teams' new names. A team that has bots may be on scoreboards, which are then redrawn."""
    names = {team.pk: team.name for team in renamed}
    with_bots = list(Author.objects.filter(pk__in=names).exclude(bots=None))
    wanted = set(names.values())
    # A team gives up its name before another team takes that name.
    for stored in with_bots:
        if stored.name in wanted:
            renaming.set_author_name(stored, f"team:{stored.pk}")
    for stored in with_bots:
        renaming.set_author_name(stored, names[stored.pk])
    Author.objects.bulk_update(renamed, ["name", "listed_as"])


def _give_accounts(plan: Plan) -> None:
    taken, no_password = teams.taken_names(), make_password(None)
    new = [step for step in plan.steps if step.before is None]
    users = [step.account or User(password=no_password) for step in new]
    for step, user in zip(new, users, strict=True):
        if user.pk is None:
            user.username = draw_name(taken, step.after.full_name)
            taken.add(user.username)
    User.objects.bulk_create([user for user in users if user.pk is None])
    for step, user in zip(new, users, strict=True):
        step.after.user = user
