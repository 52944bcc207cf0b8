"""The commands that play and rate on this machine, with no site."""

import json
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import click

from arena.cli.report import Report, rate_text, rating_text
from arena.cli.session import Options, Session, contest_options
from arena.cli.terminal import json_option, plain, print_table, progress_bar, warn
from bots.errors import UserError
from engines.protocol import Format
from tournaments import ratings
from tournaments.formats import sprt
from tournaments.formats.round_robin import SERIES_CAP, Fixture, Plan, comparison_plan, round_robin
from tournaments.play.deals import deal, deal_number, derive
from tournaments.play.results import Lineup, Result, points_and_margin
from tournaments.ratings.results_csv import BadResults, read_results


def _safe_to_write(_: click.Context, __: click.Parameter, path: Path | None) -> Path | None:
    if path and not path.parent.is_dir():
        raise click.BadParameter(f"There is no folder {path.parent}.")
    if path and path.exists() and path.suffix.lower() not in (".html", ".htm", ".json", ".jsonl"):
        raise click.BadParameter(
            f"That would overwrite {path}. Name a .html or .jsonl file after the option."
        )
    return path


_COUNT = click.IntRange(1, 1_000_000)
_output = click.Path(dir_okay=False, writable=True, path_type=Path)
_html_option = click.option(
    "--html",
    type=_output,
    callback=_safe_to_write,
    help="Save a replay that opens offline: of the first fault, or game 1.",
)
_save_option = click.option(
    "--save",
    type=_output,
    callback=_safe_to_write,
    help="Save every game as JSON Lines, which arena debug reads.",
)
_sizes_option = click.option(
    "--players", type=int, multiple=True, help="A table size; repeat for several.  [default: all]"
)


def _play_out(
    session: Session,
    fixtures: Iterable[Fixture],
    most: int,
    judge: Callable[[list[Result]], str | None] = lambda _: "",
) -> Report:
    """`judge` sees the results so far. It returns a new remark to show, if it has one, or None to stop."""
    report = Report(session)
    with progress_bar() as bar, closing(session.play(islice(fixtures, most), most)) as games:
        task = bar.add_task("", total=most)
        for seats, record, result in games:
            report.add(seats, record, result)
            if (remark := judge(report.results)) is None:
                break
            bar.update(task, advance=1, description=remark or None)
    return report


def _checked_sizes(session: Session, sizes: Sequence[int]) -> list[int]:
    if wrong := set(sizes) - set(session.game.table_sizes):
        allowed = " or ".join(map(str, session.game.table_sizes))
        raise click.UsageError(f"{session.game.title} is for {allowed} players, not {min(wrong)}.")
    return sorted(set(sizes))


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT BOT...")
@click.option("--games", type=_COUNT, help="How many.  [default: 2]")
@click.option("--series", type=_COUNT, metavar="TOTAL", help="Play on until one duellist has this total.")
@_html_option
@_save_option
@contest_options
def play(
    bots: Sequence[str],
    games: int | None,
    series: int | None,
    html: Path | None,
    save: Path | None,
    **options: Any,
) -> None:
    """Play games. Two duellists change colours; in a co-operative game each BOT is a seat."""
    if games and series:
        raise click.UsageError("A series ends by itself. Give --games or --series, not both.")
    with Session(bots, Options(**options)) as session:
        _checked_sizes(session, [len(bots)])
        is_duel = session.game.format is Format.DUEL
        if series and not is_duel:
            raise click.UsageError(f"{session.game.title} is co-operative, so it has no series.")
        most = SERIES_CAP if series else games or 2
        report, more = _duel(session, most, series) if is_duel else (_team(session, most), {})
        standings = report.standings(
            sorted({result.first for result in report.results}) if not is_duel else [0, 1]
        )
        if session.options.as_json:
            report.print_json(standings, **more)
        else:
            report.print_games()
            if is_duel:
                report.print_standings(standings)
            else:
                team = standings[0]["self_play"]
                click.echo(f"The team won {team['wins']} of {team['games']}: {rate_text(team)}.")
            if series:
                click.echo(plain(_series_text(bots, more["series"])))
            report.print_faults_and_seed()
        report.save(html, save)


def _duel(session: Session, most: int, target: int | None) -> tuple[Report, dict[str, Any]]:
    fixtures = round_robin(Plan(session.game, most, not session.options.no_openings), [0, 1], 0, session.seed)
    if target is None:
        return _play_out(session, fixtures, most), {}

    def score(results: list[Result]) -> sprt.SeriesScore:
        return sprt.series(results, (0, 1), target, SERIES_CAP)

    report = _play_out(session, fixtures, most, lambda results: None if score(results).finished else "")
    return report, {"series": asdict(score(report.results))}


def _series_text(names: Sequence[str], score: dict[str, Any]) -> str:
    totals = f"{max(score['totals'])} to {min(score['totals'])}"
    if score["winner"] is None:
        return f"\nNo one reached the total in {score['games']} games. The series ends undecided, {totals}."
    return f"\n{names[score['winner']]} wins the series, {totals}, in {score['games']} games."


def _team(session: Session, games: int) -> Report:
    """Bots that always share a table cannot be told apart, so each is credited with the team's results."""
    report, names = Report(session), session.names
    secrets = [derive(session.seed, f"team {number}") for number in range(games)]
    tasks = ((deal(session.game, secret, len(names), session.variant), session.folders) for secret in secrets)
    with progress_bar() as bar, closing(session.play_tasks(tasks, games)) as records:
        for record, secret in zip(bar.track(records, games, description=""), secrets, strict=True):
            points, margin = points_and_margin(record.outcome)
            faulted = names.index(names[record.fault.seat]) if record.fault else None
            shared = (points, deal_number(secret), Lineup.SELF, len(names), session.variant, margin, faulted)
            report.add(
                names, record, *(Result(bot, bot, *shared) for bot in sorted(set(map(names.index, names))))
            )
    return report


@click.command()
@click.argument("bots", nargs=-1, required=True, metavar="BOT...")
@click.option("--rounds", type=_COUNT, default=1, show_default=True)
@_sizes_option
@click.option(
    "--cross-play/--no-cross-play", default=None, help="Pairs share a table.  [default: up to 8 bots]"
)
@_html_option
@_save_option
@contest_options
def tournament(
    bots: Sequence[str],
    rounds: int,
    players: Sequence[int],
    cross_play: bool | None,
    html: Path | None,
    save: Path | None,
    **options: Any,
) -> None:
    """Play a round robin, as the site does."""
    with Session(bots, Options(**options)) as session:
        if session.game.format is Format.DUEL and len(bots) < 2:
            raise click.UsageError(f"A tournament of {session.game.title} needs two bots or more.")
        plan = Plan(
            session.game,
            rounds,
            not session.options.no_openings,
            _checked_sizes(session, players),
            cross_play,
        )
        fixtures = round_robin(plan, range(len(bots)), session.add_partner(), session.seed)
        report = _play_out(session, fixtures, plan.count_games(len(bots)))
        standings = report.standings(range(len(bots)))
        if session.options.as_json:
            report.print_json(standings)
        else:
            report.print_standings(standings)
            report.print_faults_and_seed()
        report.save(html, save)


@click.command()
@click.argument("new")
@click.argument("old")
@click.option(
    "--cap",
    type=_COUNT,
    default=sprt.DEFAULT_CAP,
    show_default=True,
    help="Most pairs or deals.",
)
@_sizes_option
@contest_options
def compare(new: str, old: str, cap: int, players: Sequence[int], **options: Any) -> None:
    """Is NEW better than OLD? Plays until it knows."""
    if options["no_openings"]:
        raise click.UsageError("A comparison needs openings, or it would count one game many times.")
    with Session([new, old], Options(**options)) as session:
        is_coop = session.game.format is Format.COOP
        size = sprt.games_per_sample(is_coop)
        plan = comparison_plan(session.game, cap, _checked_sizes(session, players))

        def verdict_on(results: list[Result]) -> sprt.Verdict:
            return sprt.compare(sprt.samples_of(results, is_coop), 0, is_coop, cap)

        def judge(results: list[Result]) -> str | None:
            if len(results) % size:
                return ""
            verdict = verdict_on(results)
            return (
                None
                if verdict.finished
                else f"{verdict.progress:.0%} of the evidence, {verdict.elo:+.0f} Elo"
            )

        report = _play_out(
            session, round_robin(plan, [0, 1], session.add_partner(), session.seed), cap * size, judge
        )
        verdict = verdict_on(report.results)
        if session.options.as_json:
            report.print_json(report.standings([0, 1]), verdict=asdict(verdict))
        else:
            click.echo(verdict.sentence)
            report.print_faults_and_seed()


@click.command()
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--anchor", metavar="NAME", help="Pin this bot at 1500.  [default: the bots average 1500]")
@json_option
def rate(file: Path, anchor: str | None, as_json: bool) -> None:
    """Rate duels from a CSV file with the columns white, brown, result and, if there is one, pair."""
    try:
        names, results = read_results(file.read_bytes())
    except OSError as error:
        raise UserError(f"{file} cannot be read: {error.strerror}.") from None
    except BadResults as error:
        raise UserError(f"{file}: {error}") from None
    spellings = Counter(unicodedata.normalize("NFKC", name).casefold().strip(" .") for name in names)
    if repeated := [name for name, count in spellings.items() if count > 1]:
        warn(
            f"Warning: these are spelt in several ways, and each is rated as a bot of its own: "
            f"{', '.join(repeated)}"
        )
    pinned = None if anchor is None else _find_name(anchor, names)
    fitted = ratings.fit(results, range(len(names)), pinned)
    standings = [{"name": names[player], **asdict(rating)} for player, rating in fitted.items()]
    standings.sort(key=lambda row: (-row["rating"], row["name"]))
    if as_json:
        click.echo(json.dumps({"standings": standings}))
        return
    rows = [[n, row["name"], row["games"], *rating_text(row)] for n, row in enumerate(standings, 1)]
    print_table(["#", "Bot", "Games", "Elo", "95% interval"], rows)
    if apart := [row["name"] for row in standings if not row["linked"]]:
        click.echo(
            plain(
                f"\nNo games link these to the rest, so they cannot be compared with it: {', '.join(apart)}"
            )
        )


def _find_name(wanted: str, names: list[str]) -> int:
    alike = [name for name in names if name.casefold() == wanted.strip().casefold()]
    if wanted not in names and len(alike) != 1:
        raise UserError(
            f"The anchor {wanted} has no games in the file. Choose one of: {', '.join(names[:20])}."
        )
    return names.index(wanted if wanted in names else alike[0])


COMMANDS = [play, tournament, compare, rate]
