"""The list of a person's own games against bots."""

from collections.abc import Sequence
from dataclasses import dataclass

from arena.viewer.playback import moment
from bots.site.versions import versions_by_id
from engines.protocol import CoopOutcome, GameInfo
from tournaments.site.models import Job, Table


@dataclass(frozen=True, slots=True)
class TableRow:
    table: Table
    side: str
    # Each bot once.
    bots: list[str]
    # A word or two, the class that colours them, and the score or the length so far.
    status: str
    tone: str
    detail: str


def table_rows(game: GameInfo, tables: Sequence[Table]) -> list[TableRow]:
    versions = versions_by_id({pk for table in tables for pk in table.seats if pk})
    jobs = dict(Job.objects.filter(table__in=tables).values_list("table", "state"))
    return [
        TableRow(
            table,
            game.seat_name(table.human_seat),
            [str(versions[pk]) for pk in dict.fromkeys(table.seats) if pk in versions],
            *_standing(game, table, jobs.get(table.pk)),
        )
        for table in tables
    ]


def _standing(game: GameInfo, table: Table, job_state: str | None) -> tuple[str, str, str]:
    if table.replay.obstacle:
        return "over" if table.is_over else "unfinished", "", "under earlier rules"
    if (outcome := table.outcome()) is None:
        so_far = moment(len(table.actions))
        if job_state == Job.State.ASIDE:
            return "held up", "error", so_far
        return "bot's turn" if job_state else "your turn", "pending", so_far
    if isinstance(outcome, CoopOutcome):
        has_won, score = outcome.won, "" if outcome.won else game.amount(outcome.left)
    else:
        own, other = outcome.scores[table.human_seat], outcome.scores[1 - table.human_seat]
        has_won, score = own > other, f"{own}\N{EN DASH}{other}"
        if own == other:
            return "drawn", "", score
    detail = "by a bot's fault" if table.fault else score
    return ("won", "win", detail) if has_won else ("lost", "loss", detail)
