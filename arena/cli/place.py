"""`arena place`, which rates a bot on the site's scale from games on this machine."""

import json
from typing import Any, cast

import click

from arena.cli.options import COUNT, Options, match_options
from arena.cli.printer import Printer, rating_text
from arena.cli.references import is_house
from arena.cli.session import Session
from arena.cli.terminal import plain, print_table, warn
from bots.house import house_names, is_listed
from bots.words import counted
from engines.protocol import GameInfo
from tournaments.formats.placing import Placing, PlacingStandings
from tournaments.modes import mode_of
from tournaments.play.reports import Report
from tournaments.play.results import Lineup
from tournaments.play.table_names import table_code, table_title
from tournaments.ratings import matchmaking
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.built_on import rank_rule

_HEADINGS = {Lineup.SELF: "In self-play", Lineup.STRANGER: "With strangers"}


@click.command()
@click.argument("bot")
@click.option(
    "--games",
    type=COUNT,
    default=200,
    show_default=True,
    help=f"The most, and in co-op as many again with strangers. It stops at ±{matchmaking.NARROW:.0f}.",
)
@match_options
def place(bot: str, games: int, **options: Any) -> None:
    """Rate BOT on the site's scale, against the house."""
    placed: dict[Lineup, PlacingStandings] = {}
    reports: list[Report] = []
    with Session([bot], Options(**options)) as session:
        house = {name: session.house_bot(name) for name in house_names(session.game.name)}
        pools = pools_of(session.game)
        for pool in pools:
            format = session.format(Placing, pool=pool, house=house, games=games)
            played, standings = session.play_out(format, [0], is_last=pool is pools[-1])
            placed[pool.lineup] = cast(PlacingStandings, standings)
            reports += played
        _print(bot, placed, session, reports)


def _print(bot: str, placed: dict[Lineup, PlacingStandings], session: Session, reports: list[Report]) -> None:
    main, *others = placed.values()
    printer = Printer(session, reports, main)
    label = session.built_on(0)
    notes = [printer.faults_text(), *_caveats(bot, main, session)]
    if label:
        notes.append(f"It is built on {label}. {rank_rule(label)}")
    if session.options.as_json:
        with_strangers = {"with_strangers": _as_json(session.game, others[0]) if others else None}
        more = {"below_scale": main.is_below_scale, "built_on": label} | printer.about_the_run()
        click.echo(
            json.dumps(
                _as_json(session.game, main)
                | (with_strangers if Lineup.STRANGER in mode_of(session.game).lineups else {})
                | more
            )
        )
        printer.print_profiles()
        warn("\n".join(notes).strip())
        return
    for lineup, standings in placed.items():
        (rating, interval), count = rating_text(standings.estimate), standings.estimate.games
        found = f"{rating} (95% interval: {interval}) after {counted(count, 'game')}"
        click.echo(f"{_HEADINGS.get(lineup, 'Rating')}: {found if count else 'no game was played'}.")
        if rows := [
            [table_title(session.game, table), record.games, record.wins, record]
            for table, record in standings.records.items()
        ]:
            print_table(["Difficulty", "Games", "Won", "Share (95% interval)"], rows, text_columns=[0])
            click.echo()
    printer.print_times()
    click.echo(plain("\n".join([*notes, f"The same games again: --seed {session.seed}"])))


def _as_json(game: GameInfo, placed: PlacingStandings) -> dict[str, object]:
    records = [
        {"table": table_code(game, table), "games": record.games, "wins": record.wins}
        for table, record in placed.records.items()
    ]
    return {**placed.estimate.as_json(), **({"difficulties": records} if game.is_coop else {})}


def _caveats(bot: str, placed: PlacingStandings, session: Session) -> list[str]:
    pool, caveats = pools_of(session.game)[0], []
    scale = ", ".join(f"house:{name} {rating:.0f}" for name, rating in pool.bots.items() if is_listed(name))
    caveats.append(f"On this scale: {scale}.")
    if placed.is_below_scale:
        caveats.append(
            f"It wins under {matchmaking.LOWEST_SHARE:.0%} against the lowest mark, "
            "so it cannot be rated closely."
        )
    if not is_house(bot):
        caveats.append(
            f"A bot that uses its clock ({session.limits.clock}) is as strong as its machine is fast, "
            "so a site may rate it higher or lower."
        )
    return caveats
