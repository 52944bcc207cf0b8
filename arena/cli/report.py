"""Shows local games and their standings: as tables, as JSON, or saved to files."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import Any

import click

from arena.cli.session import Session
from arena.cli.terminal import plain, print_table
from bots.errors import UserError
from engines.protocol import CoopOutcome, Format
from tournaments.formats.standings import coop_standings, duel_standings
from tournaments.play.referee import Record
from tournaments.play.reports import record_json
from tournaments.play.results import Result

_LISTED_GAMES = 12
_EXPLAINED_FAULTS = 3
_LOG_LINES = 8


def rating_text(row: Mapping[str, Any]) -> list[str]:
    return [f"{row['rating']:.0f}", f"{row['low']:.0f} to {row['high']:.0f}"]


def rate_text(rate: Mapping[str, Any]) -> str:
    return f"{rate['rate']:.0%} ({rate['low']:.0%} to {rate['high']:.0%})" if rate["games"] else "-"


class Report:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._games: list[tuple[list[str], Record]] = []
        self.results: list[Result] = []

    def add(self, seats: list[str], record: Record, *results: Result) -> None:
        self._games.append((seats, record))
        self.results += results

    def standings(self, players: Sequence[int]) -> list[dict[str, Any]]:
        rank = duel_standings if self._session.game.format is Format.DUEL else coop_standings
        rows: list[dict[str, Any]] = [dict(row) for row in rank(self.results, players)["rows"]]
        return [{"name": self._session.names[row.pop("player")]} | row for row in rows]

    def print_json(self, standings: list[dict[str, Any]], **more: object) -> None:
        """Without measured times, so that the same seed prints the same text."""
        games = [record_json(*game) for game in self._games]
        for game in games:
            del game["times_ms"]
            for seat in game["seat_records"]:
                del seat["readings"]
        session = self._session
        click.echo(
            json.dumps(
                {"game": session.game.name, "seed": session.seed, "games": games, "standings": standings}
                | more
            )
        )

    def print_games(self) -> None:
        if len(self._games) <= _LISTED_GAMES:
            rows = [
                [n, ", ".join(seats), self._result_text(seats, record)]
                for n, (seats, record) in enumerate(self._games, 1)
            ]
            print_table(["Game", "Seats", "Result"], rows, text_columns=[1, 2])
            click.echo()

    def _result_text(self, seats: list[str], record: Record) -> str:
        outcome, game = record.outcome, self._session.game
        if isinstance(outcome, CoopOutcome):
            text = "won" if outcome.won else f"lost, {game.unit}: {outcome.cards_left}"
        else:
            verdict = "draw" if outcome.winner is None else f"{seats[outcome.winner]} wins"
            text = f"{outcome.scores[0]}-{outcome.scores[1]}, {verdict}"
        return f"{text} ({seats[record.fault.seat]}: {record.fault.kind})" if record.fault else text

    def print_standings(self, standings: list[dict[str, Any]]) -> None:
        if self._session.game.format is Format.DUEL:
            header = ["Points", "Won", "Drawn", "Lost", f"{self._session.game.unit.capitalize()} +/-"]
            cells = [
                [f"{r['points']:g}", r["wins"], r["draws"], r["losses"], f"{r['margin']:+}"]
                for r in standings
            ]
        else:
            header = ["Self-play", "With partner", self._session.game.unit.capitalize()]
            cells = [
                [rate_text(r["self_play"]), rate_text(r["with_partner"]), r["cards_left"]] for r in standings
            ]
        rows = [
            [row["rank"], row["name"], row["games"], *figures, row["faults"], *rating_text(row)]
            for row, figures in zip(standings, cells, strict=True)
        ]
        print_table(["#", "Bot", "Games", *header, "Faults", "Elo", "95% interval"], rows)

    def print_faults_and_seed(self) -> None:
        """The first fault of each bot and kind, with the end of its log."""
        seen: Counter[tuple[str, str]] = Counter()
        for number, (seats, record) in enumerate(self._games, 1):
            if not (fault := record.fault):
                continue
            seen[key := (seats[fault.seat], fault.message)] += 1
            if seen[key] == 1 and len(seen) <= _EXPLAINED_FAULTS:
                log = "".join(text for _, text in record.seats[fault.seat].log).splitlines()[-_LOG_LINES:]
                lines = [fault.detail, *(["It printed:", indent("\n".join(log), "  ")] if log else [])]
                heading = f"\n{seats[fault.seat]}, in game {number}: {fault.message}\n"
                click.echo(plain(heading + indent("\n".join(lines), "  ")))
        click.echo(plain(f"\nThe same games again: --seed {self._session.seed}"))

    def save(self, html: Path | None, lines: Path | None) -> None:
        try:
            if lines:
                lines.write_text("".join(json.dumps(record_json(*game)) + "\n" for game in self._games))
            if html:
                from arena.viewer.offline import offline_html

                shown = next((game for game in self._games if game[1].fault), self._games[0])
                html.write_text(offline_html(record_json(*shown)), encoding="utf-8", errors="replace")
        except OSError as error:
            raise UserError(
                f"{error.filename} cannot be written: {error.strerror}. Choose another place."
            ) from None
