"""Plays random terms on the site, and compares every student's submission with a model of the rule."""

from collections import Counter
from contextlib import suppress
from random import Random

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from arena.course import decisions, extensions, grades, teams
from arena.services import submitting, uploading
from bots.errors import UserError
from bots.site.models import Author, Version
from bots.site.versions import find_version
from engines.registry import find_game
from tests.course import import_list
from tests.played import in_hours
from tournaments.formats.gauntlet import Gauntlet
from tournaments.formats.milestones import Milestone
from tournaments.site.contests import controls, setup
from tournaments.site.ladder import membership
from tournaments.site.models import Entrant, Job

now = timezone.now


class Model:
    """People and teams are named by their authors. An event is a sender and a version that has passed."""

    def __init__(self, people):
        self.team = dict.fromkeys(people)
        self.events, self.entered, self.extensions = [], {}, set()
        self.submitted, self.graded_with, self.since = None, {}, {}

    def at_deadline(self, person):
        """Returns each submitted bot's version, and whether the bots were entered."""
        team = self.team[person]
        groups = [[team], [one for one in self.team if self.team[one] == team]] if team else [[person]]
        last = {version.bot: version for _, version in self.events}
        for group in groups:
            if bots := [self.entered[author] for author in group if author in self.entered]:
                return {bot: last.get(bot) for bot in bots}, True
        for group in groups:
            if own := [version for _, version in self.events if version.bot.author in group]:
                return {own[-1].bot: own[-1]}, False
        return {}, False

    def close(self):
        self.submitted = {person: self.at_deadline(person) for person in self.team}
        self.team_then, self.graded_with = dict(self.team), dict(self.team)
        self.since = dict.fromkeys(self.team, len(self.events))

    def under(self, author):
        return [person for person in self.team if author in (person, self.graded_with[person])]

    def end_extension(self, author):
        self.extensions.remove(author)
        for person in self.under(author):
            before, is_entered = self.submitted[person]
            owners = {person, self.team_then[person], *(bot.author for bot in before)}
            fresh = [
                version
                for sender, version in self.events[self.since[person] :]
                if version.bot.author == author
                or (
                    version.bot in before
                    if author.is_team
                    else sender == person and version.bot.author in owners
                )
            ]
            can_upload = author.is_team or any(bot.author in (person, self.team[person]) for bot in before)
            if fresh and not (is_entered and can_upload):
                self.submit(person, author, {fresh[-1].bot: fresh[-1]}, False)
            else:
                self.submit(person, author, before | {v.bot: v for v in fresh if v.bot in before}, is_entered)
            if author.is_team and person not in self.extensions:
                self.since[person] = len(self.events)

    def submit(self, person, author, bots, is_entered):
        if set(bots.values()) - {None} != set(self.submitted[person][0].values()) - {None}:
            self.submitted[person] = {bot: version for bot, version in bots.items() if version}, is_entered
            self.graded_with[person] = self.graded_with[person] if author.is_team else None


class Term:
    """Does each step on the site, and tells the model. Checks get their verdicts without playing."""

    def __init__(self, seed):
        self.rng, self.teacher = Random(seed), User.objects.create(username="teacher", is_staff=True)
        sheet = "Name,ID\n" + "".join(f"P{'q' * number},s{number}\n" for number in range(4))
        self.people = [Author.objects.personal(student.user) for student in import_list(sheet)]
        boss = find_version("house:random", "run").pk
        format = Gauntlet(game=find_game("run"), against=[boss], milestones=[Milestone(50, 5, boss)])
        self.lab = setup.create(self.teacher, setup.Settings(name="Lab", format=format, deadline=in_hours(1)))
        self.model, self.keeps, self.disqualified = Model(self.people), set(), set()

    def own_versions(self, person):
        return list(
            Version.objects.filter(
                bot__author__in=Author.objects.including(person.user), status="ready"
            ).order_by("pk")
        )

    def upload(self, person):
        name = self.rng.choice("AB")
        author = uploading.uploading_author(person.user, name, is_hidden=False)
        version = uploading.store(author, name, "bot.py", b"pass", now(), person.user)
        Job.objects.filter(version=version).delete()
        version.status = "ready" if self.rng.random() < 0.8 else "rejected"
        version.save()
        if version.status == "ready":
            author.bots.filter(pk=version.bot_id).update(game="run")
            self.model.events.append((person, version))

    def roll_back(self, person):
        if versions := self.own_versions(person):
            membership.activate(version := self.rng.choice(versions), person.user, now())
            self.model.events.append((person, version))

    def enter(self, person):
        if not self.model.submitted and (versions := self.own_versions(person)):
            with suppress(UserError):  # The author, or a teammate, has entered another bot.
                entry = submitting.enter(person.user, self.lab, self.rng.choice(versions).bot, now())
                self.model.entered[entry.bot.author] = entry.bot

    def change_team(self, person):
        name, old = self.rng.choice(["Owls", "Larks", None]), self.model.team[person]
        if name and self.rng.random() < 0.5:
            import_list(f"ID,Team\n{person.user.student.student_id},{name}")
        else:
            teams.assign(person.user, name)
        self.model.team = {one: teams.team_of(one.user) for one in self.people}
        if self.model.team[person] != old:
            if (person, old, "extension") in self.keeps and old in self.model.extensions:
                self.model.extensions.add(person)
            self.keeps = {one for one in self.keeps if one[0] != person}

    def extend(self, person):
        author = submitting.find_author(self.lab, person.name, alone=self.rng.random() < 0.4)
        extensions.grant(self.lab, author, in_hours(2), self.teacher)
        if author not in self.model.extensions:
            self.model.extensions.add(author)
            members = (one for one in self.people if self.model.team[one] == author)
            stayed = (
                one for one in members if not self.model.submitted or (one, "at the deadline") in self.keeps
            )
            self.keeps |= {(one, author, "extension") for one in stayed}

    def close(self):
        controls.start_now(self.lab, now())
        self.lab.refresh_from_db()
        self.model.close()
        self.keeps |= {(person, "at the deadline") for person in self.people}

    def end_extension(self, _):
        if self.model.extensions:
            author = self.rng.choice(sorted(self.model.extensions, key=lambda one: one.pk))
            controls.start_now(self.lab.extensions().get(author=author, started_at=None), now())
            self.model.end_extension(author)

    def choose(self, person):
        versions = [one for one in self.own_versions(person) if one not in self.disqualified]
        if versions and person not in self.model.extensions:
            decisions.choose_version(
                self.lab, person, version := self.rng.choice(versions), self.teacher, now()
            )
            # Choosing what is submitted already does not bind the student to that bot.
            if self.model.submitted[person][0] != {version.bot: version}:
                self.model.submitted[person] = {version.bot: version}, True
            self.model.graded_with[person], self.model.since[person] = None, len(self.model.events)

    def disqualify(self, person):
        versions = [one for one in self.model.submitted[person][0].values() if one]
        if versions and not self.model.extensions:
            decisions.disqualify(Entrant.objects.get(version=versions[0]), "", self.teacher)
            self.disqualified.add(versions[0])

    def play(self, count, *steps):
        for _ in range(count):
            self.rng.choice(steps)(self.rng.choice(self.people))
            self.check()

    def check(self):
        lines = {line.student.pk: line for line in grades.grade_lines(self.lab) if line.student}
        for person in self.people:
            line = lines[person.user_id]
            bots, _ = self.model.submitted[person] if self.model.submitted else self.model.at_deadline(person)
            picks = line.work.graded if self.model.submitted else line.work.picks
            versions = set(bots.values()) - {None}
            assert {pick.version for pick in picks} - {None} == {version.pk for version in versions}
            if self.model.submitted and not line.work.extensions:
                # No game is played, so only a submission with nothing that counts has a grade.
                assert line.grade == (0 if versions <= self.disqualified else None)
        assert (
            max(Counter(Entrant.objects.exclude(version=None).values_list("version")).values(), default=1)
            == 1
        )


@pytest.mark.parametrize(
    "seed", [*range(3), *(pytest.param(seed, marks=pytest.mark.slow) for seed in (*range(3, 40), 79, 206))]
)
def test_a_random_term_follows_the_rule(db, seed):
    term = Term(seed)
    always = [term.upload, term.upload, term.upload, term.roll_back, term.change_team, term.extend]

    term.play(14, *always, term.enter, term.change_team)
    term.close()
    term.play(24, *always, term.end_extension, term.end_extension, term.choose, term.disqualify)
