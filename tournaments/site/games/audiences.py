"""Gives each new match its audience. `visible_to` in `arena.accounts.access` says who belongs to each."""

from tournaments.site.models import Match, Tournament

Audience = Match.Audience


def audience_of(match: Match, has_hidden_bot: bool) -> Audience:
    tournament = match.tournament
    if match.kind == Match.Kind.TEST:
        return Audience.TESTER
    if tournament and tournament.format.sealed:
        return Audience.NO_ONE
    if has_hidden_bot:
        return Audience.STAFF
    if tournament and (tournament.is_assignment or tournament.parent_id):
        return private_audience(tournament)
    return Audience.EVERYONE


def private_audience(tournament: Tournament) -> Audience:
    """Returns the audience of a tournament's match that is not public and has no hidden bot."""
    return Audience.ENTRANT if tournament.is_assignment else Audience.TOURNAMENT
