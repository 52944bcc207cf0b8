"""This module words a person's own games against bots: where each began, and how it stands."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.http import Http404

from arena.services import access
from arena.viewer.playback import fragment, moment
from bots.site.versions import versions_by_id
from engines.protocol import GameInfo, Outcome
from tournaments.modes import mode_of
from tournaments.play.results import win_draw_loss
from tournaments.site.models import HumanGame, Job, Match

_RESULTS = {"win": ("won", "win"), "draw": ("drawn", ""), "loss": ("lost", "loss")}
_VERDICTS = {"win": "You won.", "draw": "It is a draw.", "loss": "You lost."}


@dataclass(frozen=True, slots=True)
class Source:
    """The position in a replay from which a person plays on."""

    match: Match
    index: int
    better: int

    def __str__(self) -> str:
        return f"game {self.match.pk}, {moment(self.index, self.better)}"

    def get_absolute_url(self) -> str:
        return self.match.get_absolute_url() + fragment(self.index, self.better)


def source_of(human_game: HumanGame) -> Source | None:
    """There is none for a new game, nor if the match is deleted or its player may no longer see it."""
    if human_game.source_id is None or human_game.source_index is None:
        return None
    try:
        match = access.visible_match(human_game.owner, human_game.source_id)
    except Http404:
        return None
    return Source(match, human_game.source_index, human_game.source_better)


def verdict(game: GameInfo, human_game: HumanGame, outcome: Outcome | None) -> str:
    """Tells the person how the game ended for them. It is empty while they are still playing."""
    if human_game.has_resigned:
        return "You resigned."
    if outcome is None:
        return ""
    mode, result = mode_of(game), _result(game, human_game, outcome)
    if mode.has_many_rivals and result != "win":
        return f"You finished {mode.own_score_text(game, outcome, human_game.human_seat)}."
    return _VERDICTS[result]


@dataclass(frozen=True, slots=True)
class HumanGameRow:
    human_game: HumanGame
    side: str
    # Each bot is named once.
    bots: list[str]
    source: Source | None
    # The status is a word or two, and the tone is its CSS class. The detail is the score or the length.
    status: str
    tone: str
    detail: str


def human_game_rows(game: GameInfo, games: Sequence[HumanGame]) -> list[HumanGameRow]:
    versions = versions_by_id({pk for human_game in games for pk in human_game.seats if pk})
    jobs = dict(Job.objects.filter(human_game__in=games).values_list("human_game", "state"))
    return [
        HumanGameRow(
            human_game,
            game.seat_name(human_game.human_seat),
            [str(versions[pk]) for pk in dict.fromkeys(human_game.seats) if pk in versions],
            source_of(human_game),
            *_standing(game, human_game, jobs.get(human_game.pk)),
        )
        for human_game in games
    ]


def _standing(game: GameInfo, human_game: HumanGame, job_state: str | None) -> tuple[str, str, str]:
    if human_game.replay.obstacle:
        return "over" if human_game.is_over else "unfinished", "", "played under earlier rules"
    if human_game.has_resigned:
        return "resigned", "loss", moment(len(human_game.actions))
    if (outcome := human_game.outcome()) is None:
        so_far = moment(len(human_game.actions))
        if job_state == Job.State.ASIDE:
            return "could not be played", "error", so_far
        return "bot's turn" if job_state else "your turn", "pending", so_far
    mode, seat = mode_of(game), human_game.human_seat
    is_cut_short = human_game.faults and not mode.has_many_rivals
    detail = "because a bot made an error" if is_cut_short else mode.own_score_text(game, outcome, seat)
    status, tone = _RESULTS[_result(game, human_game, outcome)]
    # A bot played the first part of a game that was taken over, so the result is only partly the person's.
    return (f"{status} from there", "", detail) if human_game.is_taken_over else (status, tone, detail)


def _result(game: GameInfo, human_game: HumanGame, outcome: Outcome) -> str:
    points = [result.points for result in mode_of(game).seat_results(outcome, len(human_game.seats))]
    return win_draw_loss(points[human_game.human_seat], points)
