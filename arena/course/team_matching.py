"""Matches the teams of a class list to the teams on the site. Nothing here writes to the database."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from arena.course import teams
from bots.site import removed_names
from bots.site.models import Author, Membership
from bots.site.names import looks_like
from tournaments.site.contests.renaming import placeholder


class Listed(NamedTuple):
    """A team as the sheet has it."""

    name: str
    # For each of the team's rows, these hold the person's account and present team, or None.
    users: list[int | None]
    old_teams: list[Author | None]


@dataclass(slots=True)
class Matching:
    # `found` has the same keys as the `listed` teams that `Matcher` was given.
    found: dict[str, Author] = field(default_factory=dict)
    new: list[Author] = field(default_factory=list)
    renamed: list[Author] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class Matcher:
    """Matches teams by members before names, so that renumbering gives no team another team's bots."""

    def __init__(
        self,
        listed: Mapping[str, Listed],
        existing: Collection[Author],
        staying: Collection[int],
        with_bots: Collection[int],
    ) -> None:
        """`listed` is keyed by `looks_like`. A `staying` team keeps a member whom the sheet does not move."""
        self._listed, self._staying, self._with_bots = listed, staying, with_bots
        self._removed = removed_names.taken_from_authors(listed)
        self._sizes = Counter(old.pk for team in listed.values() for old in team.old_teams if old)
        self._by_name = {looks_like(team.name): team for team in existing if team.listed_as}
        self._by_name |= {looks_like(team.listed_as): team for team in existing if team.listed_as}
        # This holds the former members of each team that everyone has left.
        self._former = defaultdict[int, set[int]](set)
        left = Membership.objects.exclude(team__in=Membership.objects.current().values("team"))
        for team_id, user_id in left.values_list("team", "user"):
            self._former[team_id].add(user_id)

    def match(self) -> Matching:
        namesakes = {key: team for key in self._listed if (team := self._namesake(key))}
        found = {key: team for key in self._listed if (team := self._same_people(key, namesakes.get(key)))}
        spoken_for = set(found.values())
        for key, team in namesakes.items():
            if key not in found and team not in spoken_for and self._carries_on(team, self._listed[key]):
                found[key] = team
        displaced = sorted(set(namesakes.values()) - set(found.values()), key=lambda team: team.pk)
        unnamed = [key for key in self._listed if key not in found or not self._is_called(found[key], key)]
        matching = Matching(found, renamed=[found[key] for key in unnamed if key in found])
        taken = teams.taken_names() - {looks_like(team.name) for team in matching.renamed}
        for team in displaced:
            self._set_aside(matching, team, taken)
        for key in unnamed:
            self._name(matching, key, taken)
        return matching

    def _is_called(self, team: Author, key: str) -> bool:
        return key in (looks_like(team.name), looks_like(team.listed_as)) or self._removed.get(key) == team.pk

    def _namesake(self, key: str) -> Author | None:
        """Finds the team of that name. A team that formed itself counts only if a member is listed in it."""
        own = (team for team in self._listed[key].old_teams if team and self._is_called(team, key))
        return self._by_name.get(key) or next(own, None)

    def _same_people(self, key: str, namesake: Author | None) -> Author | None:
        old_teams = self._listed[key].old_teams
        team = old_teams[0]
        if team is None or team.pk in self._staying or old_teams != [team] * self._sizes[team.pk]:
            return None
        # If the team of that name keeps some of its members, these people join that team instead.
        return None if namesake and namesake.pk in self._staying else team

    def _carries_on(self, team: Author, listed: Listed) -> bool:
        """Tells whether the listed people may continue this team. Bots never pass to strangers."""
        return (
            team.pk not in self._with_bots
            or team.pk in self._staying
            or team in listed.old_teams
            or not self._former[team.pk].isdisjoint(listed.users)
        )

    def _set_aside(self, matching: Matching, team: Author, taken: set[str]) -> None:
        was = team.listed_as or team.name
        if looks_like(team.name) in self._listed:
            taken.discard(looks_like(team.name))
            team.name = placeholder(f"{team.name} (former)", {*taken, *self._listed}.__contains__)
            taken.add(looks_like(team.name))
        team.listed_as = team.name
        matching.renamed.append(team)
        if team.pk in self._with_bots:
            matching.notes.append(
                f"All members of {was} leave that team, so its name goes to another team. "
                f"The old team keeps its bots and results, under the name {team}."
            )

    def _name(self, matching: Matching, key: str, taken: set[str]) -> None:
        wanted = self._listed[key].name
        if key in self._removed:
            name = placeholder("Unnamed team", taken.__contains__)
            why = "an organiser has removed its name"
        else:
            name = teams.free_name(wanted, taken)
            why = "its name is taken, or holds a slash or a colon"
        if team := matching.found.get(key):
            matching.notes.append(f"The team {team} has the same members as {name}, and takes that name.")
        else:
            team = matching.found[key] = Author(kind=Author.Kind.TEAM)
            matching.new.append(team)
        if name != wanted:
            matching.notes.append(f"The team {wanted} is called {name} here, since {why}.")
        team.name, team.listed_as = name, wanted
        taken.add(looks_like(name))
