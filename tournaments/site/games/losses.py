"""Why a version loses: its own worst mistakes, from the analyses of its recent losses."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Exists, OuterRef, Q

from bots.analysts import Analysis, Blame, Mistake
from bots.errors import UserError
from bots.site.models import Membership, Version
from engines.registry import find_game
from tournaments.modes.wording import chose, quoted
from tournaments.play.analysis import game_obstacle, summary
from tournaments.play.reports import Report
from tournaments.site.games import analyses
from tournaments.site.games.analyses import Progress, Stage
from tournaments.site.games.reports import reports_of
from tournaments.site.models import Match, Participation, Seat, StoredAnalysis, WinDrawLoss
from tournaments.site.models.match import with_result

MOST_LOSSES = 10
MOST_MISTAKES = 20


@dataclass(frozen=True, slots=True)
class Loss:
    match: Match
    progress: Progress
    # The summary says where the match turned, once it is analysed.
    summary: str


@dataclass(frozen=True, slots=True)
class OwnMistake:
    match: Match
    analysis: Analysis
    mistake: Mistake
    # This is the whole state before the action. A finished match's replay hides nothing either.
    position: str
    # The bot printed this while it chose the action.
    log: str


@dataclass(frozen=True, slots=True)
class Review:
    # These are the latest losses whose analysis was asked for, so new losses push no answer out of sight.
    losses: list[Loss]
    # The worst mistake comes first.
    mistakes: list[OwnMistake]
    # Asking now would queue this many analyses.
    unanalysed: int

    @property
    def waiting(self) -> list[Loss]:
        return [loss for loss in self.losses if loss.progress.stage is Stage.WAITING]


def obstacle(version: Version) -> str:
    if version.status != Version.Status.READY or not version.bot.game:
        return "This version has not passed its check, so it has lost no games."
    return game_obstacle(version.bot.game)


def recent_losses(version: Version, reader: User, only_asked_for: bool = False) -> list[Match]:
    """Returns public losses and losses in the reader's or their team's tests, the newest first."""
    if reason := obstacle(version):
        raise UserError(reason)
    public = Participation.objects.filter(bot=version.bot_id, version=version, result=WinDrawLoss.LOSS)
    teammates = Membership.objects.with_viewer(reader).filter(team=version.bot.author_id).values("user")
    # Retries are left out, or trying one mistake again and again would push the other losses out of sight.
    tests = Match.objects.filter(Q(owner=reader) | Q(owner__in=teammates), retry=None)
    tested = Seat.objects.filter(match=OuterRef("pk"), version=version, role=Seat.Role.ENTRANT)
    tests = tests.filter(Exists(tested.filter(with_result(WinDrawLoss.LOSS))))
    if only_asked_for:
        public = public.filter(match__in=StoredAnalysis.objects.values("match"))
        tests = tests.filter(analysis__isnull=False)
    wanted = Q(pk__in=list(public.order_by("-match_id").values_list("match", flat=True)[:MOST_LOSSES]))
    wanted |= Q(pk__in=list(tests.order_by("-pk").values_list("pk", flat=True)[:MOST_LOSSES]))
    matches = Match.objects.filter(wanted, rules_version=find_game(version.bot.game).rules_version)
    return list(matches.with_seats().order_by("-pk")[:MOST_LOSSES])


def waiting_for(version: Version, reader: User) -> list[Progress]:
    """Returns the progress of the losses in `Review.waiting`, without the cost of a whole review."""
    stages = map(analyses.progress_of, recent_losses(version, reader, only_asked_for=True))
    return [progress for progress in stages if progress.stage is Stage.WAITING]


def review(version: Version, reader: User) -> Review:
    """The review holds the version's logs, so the reader must be someone who may see them."""
    matches = recent_losses(version, reader, only_asked_for=True)
    reports = reports_of(matches, lambda bot: bot.pk == version.bot_id)
    losses, mistakes = [], list[OwnMistake]()
    for match in matches:
        progress, report = analyses.progress_of(match), reports[match.pk]
        losses.append(Loss(match, progress, summary(report, progress.analysis) if progress.analysis else ""))
        if progress.analysis:
            mistakes += _own_mistakes(version, match, report, progress.analysis)
    mistakes.sort(key=lambda own: (-own.mistake.loss, own.mistake.blame is Blame.UNKNOWN))
    unanalysed = sum(analyses.progress_of(match).may_be_asked_for for match in recent_losses(version, reader))
    return Review(losses, mistakes[:MOST_MISTAKES], unanalysed)


def _own_mistakes(version: Version, match: Match, report: Report, analysis: Analysis) -> Iterator[OwnMistake]:
    states = report.replay.states()
    for mistake in reversed(analysis.mistakes):  # Of two equal mistakes, the later was not made good.
        seat = report.seats[mistake.seat]
        if seat and match.seat_ids[mistake.seat] == version.pk and mistake.blame is not Blame.LUCK:
            log = "".join(text for index, text in seat.log if index == mistake.index)
            yield OwnMistake(match, analysis, mistake, str(states[mistake.index]), log)


def positions_file(version: Version, mistakes: Sequence[OwnMistake]) -> Iterator[str]:
    """Yields the lines of a file for `arena play --positions`. They hold no text that a user wrote."""
    yield f"# The mistakes of version {version.pk}, worst first. Give this file to arena play --positions.\n"
    if not mistakes:
        yield "# No mistake is known yet. Press 'Why does it lose?', and wait for the analyses.\n"
    written = set()
    for own in mistakes:
        if own.position not in written:
            written.add(own.position)
            game, made = find_game(own.match.game), own.mistake
            yield (
                f"\n# Game {own.match.pk}, action {made.index + 1}: {chose(game, made)}, "
                f"and {quoted(game, made.better)} was better.\n{own.position}\n"
            )
