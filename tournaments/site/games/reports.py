"""Puts the reports of finished matches together again from what was stored."""

from collections.abc import Callable, Sequence

from bots.site.models import Bot
from engines.protocol import Outcome
from tournaments.play.deals import seat_seeds
from tournaments.play.reports import Report, SeatReport
from tournaments.site.models import Match, Recording, SeatLog


def reports_of(
    matches: Sequence[Match], sees_secrets: Callable[[Bot], bool], with_logs: bool = True
) -> dict[int, Report]:
    """Returns the finished matches' reports by id. Matches loaded `with_seats` take only two queries."""
    shown = {match.pk: [sees_secrets(version.bot) for version in match.versions] for match in matches}
    recordings = Recording.objects.defer("winnable").in_bulk(list(shown))
    open_logs = SeatLog.objects.filter(
        match__in=[pk for pk, seats in shown.items() if with_logs and any(seats)]
    )
    logs = {(log.match_id, log.seat): log for log in open_logs}

    def report(match: Match, outcome: Outcome, recording: Recording) -> Report:
        seats = tuple(
            logs[match.pk, seat].unpack(seed) if (match.pk, seat) in logs else SeatReport(seed)
            for seat, seed in enumerate(seat_seeds(match.secret, match.players))
        )
        whole = Report(recording.replay, outcome, recording.faults_of(match), seats)
        return whole.named(version.bot for version in match.versions).showing(shown[match.pk])

    return {
        match.pk: report(match, match.outcome, recordings[match.pk])
        for match in matches
        if match.outcome and match.pk in recordings
    }
