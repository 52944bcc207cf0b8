"""Shows local matches and their standings: as tables, as JSON, or as a replay."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict
from textwrap import indent

import click

from arena.cli.files import write_text
from arena.cli.session import Session
from arena.cli.terminal import plain, print_table
from arena.cli.timing import print_cpu_times, print_profiles
from bots.words import counted
from tournaments.formats.base import Format
from tournaments.formats.standings import Standings
from tournaments.modes import mode_of
from tournaments.modes.coop import CoopRow
from tournaments.modes.rows import Row
from tournaments.play.reports import Report
from tournaments.ratings import Estimate, chance_text

_LISTED_MATCHES = 12
_EXPLAINED_FAULTS = 3
_LOG_LINES = 8
RATING_HEADER = ("Elo", "Likely range", "Better than next")
ABOUT_BETTER_THAN_NEXT = '"Better than next" is the chance that a bot is really stronger than the one below.'


def rating_text(row: Row | Estimate) -> list[str]:
    return [f"{row.rating:.0f}", "fixed" if row.low == row.high else f"{row.low:.0f} to {row.high:.0f}"]


def labelled(name: str, built_on: str | None) -> str:
    return f"{name} (built on {built_on})" if built_on else name


class Printer:
    def __init__(self, session: Session, reports: Sequence[Report], standings: Standings) -> None:
        self._session, self._reports, self._standings = session, reports, standings

    def show(self, *parts: Callable[[], None]) -> None:
        """Prints either JSON, or these parts with the times, faults and seed. Then it writes `--html`."""
        try:
            if self._session.options.as_json:
                self._print_json()
                self.print_profiles()
            else:
                for part in parts:
                    part()
                self.print_times()
                self.print_faults_and_seed()
        finally:  # The replay is saved even if the reader of a pipe has left.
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
            print_table(["Game", "Players", "Result"], rows, text_columns=[1, 2])
            click.echo()

    def _result_text(self, report: Report) -> str:
        game = self._session.game
        text = mode_of(game).result_line(game, report.outcome, report.names)
        return text + "".join(f" ({report.names[fault.seat]}: {fault.kind})" for fault in report.faults)

    def print_standings(self, with_elo: bool = True) -> None:
        game, names = self._session.game, self._session.names
        figures = [row.figures(game) for row in self._standings.rows]
        header = list(max(figures, key=len, default=()))
        rows = [
            [
                *(row.rank, labelled(names[row.player], self._session.built_on(row.player))),
                *(row.games, *(own.get(heading, "-") for heading in header), row.faults),
                *(rating_text(row) if with_elo else ()),
                chance_text(row.better_than_next),
            ]
            for row, own in zip(self._standings.rows, figures, strict=True)
        ]
        last = RATING_HEADER if with_elo else RATING_HEADER[-1:]
        print_table(["#", "Bot", "Games", *header, "Errors", *last], rows)
        click.echo(ABOUT_BETTER_THAN_NEXT)
        if with_elo:
            click.echo("These ratings (Elo) compare only these bots. Each likely range is a 95% interval.")
        click.echo("For a rating on the site's scale, run arena place BOT.")

    def print_tournament(self, format: Format) -> None:
        header, rows = format.breakdown(self._standings, self._session.names)
        if not header:
            self.print_standings()
            return
        text_columns = [place for row in rows[:1] for place, cell in enumerate(row) if isinstance(cell, str)]
        if format.is_seeded:  # A knockout's winner and bracket matter most, so they come first.
            self.print_decision()
            click.echo()
            print_table(header, rows, text_columns)
            click.echo()
            self.print_standings()
        else:
            self.print_standings()
            click.echo()
            print_table(header, rows, text_columns)

    def print_friendly(self) -> None:
        """Prints the standings. A co-op team's bots all have the same row, so a team gets one line."""
        if isinstance(team := self._standings.rows[0], CoopRow):
            rate = team.self_play
            click.echo(f"The team won {team.wins} of {counted(team.games, 'game')}.")
            click.echo(
                f"Details: That is {team.share:.0%}. "
                f"The likely range (a 95% interval) is {rate.low:.0%} to {rate.high:.0%}."
            )
        else:
            # An Elo among so few bots says no more than the score, and would be taken for the site's rating.
            self.print_standings(with_elo=False)

    def print_decision(self) -> None:
        click.echo(plain(self._standings.sentence(self._session.names)))

    def print_times(self) -> None:
        """Prints the CPU times and profiles of the bots that the command named."""
        print_cpu_times(self._reports, self._session.names[: len(self._session.references)])
        self.print_profiles()

    def print_profiles(self) -> None:
        session = self._session
        if session.options.profile:
            bundles = dict(zip(session.names, map(session.bundle, session.references), strict=False))
            print_profiles(self._reports, bundles, err=session.options.as_json)

    def print_faults_and_seed(self) -> None:
        click.echo(
            plain(f"{self.faults_text()}\nTo play the same games again, add --seed {self._session.seed}")
        )

    def faults_text(self) -> str:
        """Describes each bot's first fault of each kind, with the end of the bot's log."""
        text = ""
        seen: Counter[tuple[str, str]] = Counter()
        faults = [(at, report, one) for at, report in enumerate(self._reports, 1) for one in report.faults]
        for number, report, fault in faults:
            seen[key := (report.names[fault.seat], fault.message)] += 1
            if seen[key] == 1 and len(seen) <= _EXPLAINED_FAULTS:
                log = report.printed(fault.seat).splitlines()[-_LOG_LINES:]
                lines = [fault.detail, *(["The bot printed:", indent("\n".join(log), "  ")] if log else [])]
                heading = f"\n{report.names[fault.seat]}, in game {number}: {fault.message}\n"
                text += heading + indent("\n".join(lines), "  ") + "\n"
        return text

    def _save_html(self) -> None:
        if (path := self._session.options.html) and self._reports:
            from arena.viewer.offline import offline_html

            shown = next((report for report in self._reports if report.fault), self._reports[0])
            write_text(path, offline_html(shown))
