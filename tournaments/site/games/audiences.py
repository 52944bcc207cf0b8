"""Gives each new match its audience. `visible_to` in `arena.services.access` says who belongs to each."""

from tournaments.site.models import Match, Tournament

Audience = Match.Audience


def audience_of(kind: str, tournament: Tournament | None, has_hidden_bot: bool) -> Audience:
    if kind == Match.Kind.TEST:
        return Audience.TESTER
    if tournament and tournament.format.sealed:
        return Audience.NO_ONE
    if has_hidden_bot:
        return Audience.STAFF
    if tournament and tournament.is_assignment:
        return Audience.ENTRANT
    return Audience.TOURNAMENT if tournament and tournament.parent_id else Audience.EVERYONE
