"""Shows local matches and their standings: as tables, as JSON, or as a replay."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from textwrap import indent
from typing import cast

import click

from arena.cli.files import write_text
from arena.cli.session import Session
from arena.cli.terminal import plain, print_table
from arena.cli.timing import print_cpu_times, print_profiles
from engines.protocol import CoopOutcome
from tournaments.formats.gauntlet import Gauntlet, GauntletStandings
from tournaments.formats.knockout import KnockoutStandings
from tournaments.formats.standings import CoopRow, DuelRow, Row, Standings, WinRate
from tournaments.play.reports import Report
from tournaments.ratings import Estimate, chance_text

_LISTED_MATCHES = 12
_EXPLAINED_FAULTS = 3
_LOG_LINES = 8
RATING_HEADER = ("Elo", "95% interval", "Better than next")


def rating_text(row: Row | Estimate) -> list[str]:
    return [f"{row.rating:.0f}", "pinned" if row.low == row.high else f"{row.low:.0f} to {row.high:.0f}"]


def labelled(name: str, built_on: str | None) -> str:
    return f"{name} (built on {built_on})" if built_on else name


def _rate_text(rate: WinRate) -> str:
    return f"{rate.rate:.0%} ({rate.low:.0%} to {rate.high:.0%})" if rate.games else "-"


def _figures(row: DuelRow | CoopRow, has_partner: bool) -> list[object]:
    if isinstance(row, DuelRow):
        return [f"{row.points:g}", row.wins, row.draws, row.losses, f"{row.margin:+}"]
    rates = [row.self_play, row.with_partner] if has_partner else [row.self_play]
    return [*map(_rate_text, rates), row.cards_left]


class Printer:
    def __init__(self, session: Session, reports: Sequence[Report], standings: Standings) -> None:
        self._session, self._reports, self._standings = session, reports, standings

    def show(self, *parts: Callable[[], None]) -> None:
        """JSON if that was asked for, or else these parts and what every run ends with. Then `--html`."""
        try:
            if self._session.options.as_json:
                self._print_json()
                self.print_profiles()
            else:
                for part in parts:
                    part()
                self.print_times()
                self.print_faults_and_seed()
        finally:  # The reader of a pipe may have left.
            self._save_html()

    def _print_json(self) -> None:
        matches = [report.as_json(with_times=False) for report in self._reports]
        names, more = self._session.names, asdict(self._standings)
        rows = [
            {"name": names[(player := row.pop("player"))], "built_on": self._session.built_on(player)} | row
            for row in more.pop("rows")
        ]
        del more["cross"], more["tie_breaks"]
        click.echo(json.dumps(self.about_the_run() | {"games": matches, "standings": rows} | more))

    def about_the_run(self) -> dict[str, object]:
        session = self._session
        return {"game": session.game.name, "seed": session.seed, "interrupted": session.driver.is_stopped}

    def print_matches(self) -> None:
        if 0 < len(self._reports) <= _LISTED_MATCHES:
            rows = [
                [n, ", ".join(report.names), self._result_text(report)]
                for n, report in enumerate(self._reports, 1)
            ]
            print_table(["Game", "Seats", "Result"], rows, text_columns=[1, 2])
            click.echo()

    def _result_text(self, report: Report) -> str:
        outcome, game = report.outcome, self._session.game
        if isinstance(outcome, CoopOutcome):
            text = "won" if outcome.won else f"lost, {game.unit}: {outcome.left}"
        else:
            verdict = "draw" if outcome.winner is None else f"{report.names[outcome.winner]} wins"
            text = f"{outcome.scores[0]}-{outcome.scores[1]}, {verdict}"
        return f"{text} ({report.names[report.fault.seat]}: {report.fault.kind})" if report.fault else text

    def print_standings(self) -> None:
        game, names = self._session.game, self._session.names
        header = ["Points", "Won", "Drawn", "Lost", f"{game.unit.capitalize()} +/-"]
        has_partner = self._standings.has_partner_games
        if game.is_coop:
            header = ["Self-play", *(["With partner"] if has_partner else []), game.unit.capitalize()]
        rows = [
            [
                *(row.rank, labelled(names[row.player], self._session.built_on(row.player))),
                *(row.games, *_figures(row, has_partner), row.faults),
                *(*rating_text(row), chance_text(row.better_than_next)),
            ]
            for row in self._standings.rows
        ]
        print_table(["#", "Bot", "Games", *header, "Faults", *RATING_HEADER], rows)

    def print_scorecards(self, gauntlet: Gauntlet) -> None:
        names, cards = self._session.names, cast(GauntletStandings, self._standings).scorecards
        rows = [
            [
                *(names[card.player], matchup.title(gauntlet.game, names.__getitem__), score.games),
                f"{score.share:.0%} ({score.low:.0%} to {score.high:.0%})",
            ]
            for card in cards
            for matchup, score in zip(gauntlet.matchups, card.scores, strict=True)
        ]
        click.echo()
        print_table(["Bot", "Playing", "Games", "Score"], rows, text_columns=[0, 1])

    def print_match_ups(self) -> None:
        names = self._session.names
        rows = [
            [
                match_up.title,
                " against ".join(names[player] for player in match_up.players if player is not None),
                "" if match_up.winner is None else f"{names[match_up.winner]} wins {match_up.outcome}",
            ]
            for match_up in cast(KnockoutStandings, self._standings).ties
            if match_up.games
        ]
        print_table(["Round", "Tie", "Result"], rows, text_columns=[0, 1, 2])
        click.echo()

    def print_team(self) -> None:
        team = next(row.self_play for row in self._standings.rows if isinstance(row, CoopRow))
        click.echo(f"The team won {team.wins} of {team.games}: {_rate_text(team)}.")

    def print_decision(self) -> None:
        click.echo(plain(self._standings.sentence(self._session.names)))

    def print_times(self) -> None:
        """Of the bots that were named."""
        print_cpu_times(self._reports, self._session.names[: len(self._session.references)])
        self.print_profiles()

    def print_profiles(self) -> None:
        session = self._session
        if session.options.profile:
            bundles = dict(zip(session.names, map(session.bundle, session.references), strict=False))
            print_profiles(self._reports, bundles, err=session.options.as_json)

    def print_faults_and_seed(self) -> None:
        click.echo(plain(f"{self.faults_text()}\nThe same games again: --seed {self._session.seed}"))

    def faults_text(self) -> str:
        """The first fault of each bot and kind, with the end of its log."""
        text = ""
        seen: Counter[tuple[str, str]] = Counter()
        for number, report in enumerate(self._reports, 1):
            if not (fault := report.fault):
                continue
            seen[key := (report.names[fault.seat], fault.message)] += 1
            if seen[key] == 1 and len(seen) <= _EXPLAINED_FAULTS:
                log = report.printed(fault.seat).splitlines()[-_LOG_LINES:]
                lines = [fault.detail, *(["It printed:", indent("\n".join(log), "  ")] if log else [])]
                heading = f"\n{report.names[fault.seat]}, in game {number}: {fault.message}\n"
                text += heading + indent("\n".join(lines), "  ") + "\n"
        return text

    def _save_html(self) -> None:
        if (path := self._session.options.html) and self._reports:
            from arena.viewer.offline import offline_html

            shown = next((report for report in self._reports if report.fault), self._reports[0])
            write_text(path, offline_html(shown))
