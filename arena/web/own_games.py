"""This module words the list of a person's own games against bots."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.viewer.playback import moment
from bots.site.versions import versions_by_id
from engines.protocol import GameInfo
from tournaments.modes import mode_of
from tournaments.play.results import win_draw_loss
from tournaments.site.models import HumanGame, Job

_RESULTS = {"win": ("won", "win"), "draw": ("drawn", ""), "loss": ("lost", "loss")}


@dataclass(frozen=True, slots=True)
class HumanGameRow:
    human_game: HumanGame
    side: str
    # Each bot is named once.
    bots: list[str]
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
            *_standing(game, human_game, jobs.get(human_game.pk)),
        )
        for human_game in games
    ]


def _standing(game: GameInfo, human_game: HumanGame, job_state: str | None) -> tuple[str, str, str]:
    if human_game.replay.obstacle:
        return "over" if human_game.is_over else "unfinished", "", "under earlier rules"
    if (outcome := human_game.outcome()) is None:
        so_far = moment(len(human_game.actions))
        if job_state == Job.State.ASIDE:
            return "held up", "error", so_far
        return "bot's turn" if job_state else "your turn", "pending", so_far
    mode, seat = mode_of(game), human_game.human_seat
    points = [result.points for result in mode.seat_results(outcome, len(human_game.seats))]
    is_cut_short = human_game.faults and not mode.has_many_rivals
    detail = "by a bot's fault" if is_cut_short else mode.own_score_text(game, outcome, seat)
    return *_RESULTS[win_draw_loss(points[seat], points)], detail
