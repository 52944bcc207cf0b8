"""`arena place`, which rates a bot on the site's scale from games on this machine."""

import json
from typing import Any, cast

import click

from arena.cli.numbers import COUNT
from arena.cli.options import Options, match_options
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

_HEADINGS = {Lineup.SELF: "Self-play rating", Lineup.STRANGER: "Rating with unknown partners"}


_PLACE_DETAILS = """
A bot that searches until its time runs out is stronger on a faster machine. The site may rate such a bot
higher or lower.

\b
With --json, the members are:
  rating, low, high  The rating and its likely range (a 95% interval).
  games              The number of games played for this rating.
  difficulties       In co-op, a row for each difficulty, with table,
                     games and wins.
  with_strangers     In co-op, all of the above for the rating with
                     unknown partners.
  below_scale        True if the bot is too weak to be rated closely.
  built_on           The house bot that the bot is built on, or null.

The members "game", "seed" and "interrupted" are the same as for arena play.
"""


@click.command(epilog=_PLACE_DETAILS)
@click.argument("bot")
@click.option(
    "--games",
    type=COUNT,
    default=200,
    show_default=True,
    help="Play at most this many games for each rating. The command stops sooner if it knows the rating to "
    f"within {matchmaking.NARROW:.0f} Elo points.",
)
@match_options
def place(bot: str, games: int, **options: Any) -> None:
    """Estimate the rating that a bot would get on the site.

    BOT plays against the house bots on your own machine. House bots are equally strong on every machine, so
    the rating is on the site's scale.

    In a co-op game BOT gets two ratings: one for playing with copies of itself (self-play), and one for
    playing with unknown partners.

    \b
    Example:
      arena place mine.py
    """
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
        notes.append(f"The bot is built on {label}. {rank_rule(label)}")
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
        found = f"{rating} (likely range: {interval}) after {counted(count, 'game')}"
        click.echo(f"{_HEADINGS.get(lineup, 'Rating')}: {found if count else 'no game was played'}.")
        if rows := [
            [table_title(session.game, table), record.games, record.wins, record]
            for table, record in standings.records.items()
        ]:
            print_table(["Difficulty", "Games", "Won", "Win rate (likely range)"], rows, text_columns=[0])
            click.echo()
    printer.print_times()
    click.echo(plain("\n".join([*notes, f"To play the same games again, add --seed {session.seed}"])))


def _as_json(game: GameInfo, placed: PlacingStandings) -> dict[str, object]:
    records = [
        {"table": table_code(game, table), "games": record.games, "wins": record.wins}
        for table, record in placed.records.items()
    ]
    return {**placed.estimate.as_json(), **({"difficulties": records} if game.is_coop else {})}


def _caveats(bot: str, placed: PlacingStandings, session: Session) -> list[str]:
    pool, caveats = pools_of(session.game)[0], []
    scale = ", ".join(f"house:{name} {rating:.0f}" for name, rating in pool.bots.items() if is_listed(name))
    caveats.append("A likely range is a 95% interval.")
    caveats.append(f"The house bots' ratings on this scale: {scale}.")
    if placed.is_below_scale:
        caveats.append(
            f"The bot wins under {matchmaking.LOWEST_SHARE:.0%} of its games even at the bottom of the "
            "scale, so it cannot be rated closely."
        )
    if not is_house(bot):
        caveats.append(
            f"The clock was {session.limits.clock.in_words}. A bot that uses all its time is stronger "
            "on a faster machine, so a site may rate it higher or lower."
        )
    return caveats
