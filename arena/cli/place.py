"""`arena place`: a rating on the site's scale, from games on this machine."""

import json
from typing import Any, cast

import click

from arena.cli.printer import Printer, rating_text
from arena.cli.session import Options, Session, is_house, match_options
from arena.cli.terminal import plain, warn
from bots.house import house_names, is_listed
from tournaments.formats.placing import Placing, PlacingStandings
from tournaments.play.reports import Report
from tournaments.play.results import Lineup
from tournaments.ratings import matchmaking
from tournaments.ratings.ruler import tracks_of

_HEADINGS = {Lineup.DUEL: "Rating", Lineup.SELF: "In self-play", Lineup.STRANGER: "With strangers"}


@click.command()
@click.argument("bot")
@click.option(
    "--games",
    type=click.IntRange(1, 1_000_000),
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
        house = {name: session.add_house_bot(name) for name in house_names(session.game.name)}
        for track in tracks_of(session.game):
            played, standings = session.play_out(
                session.format(Placing, track=track, house=house, games=games), [0]
            )
            placed[track.lineup] = cast(PlacingStandings, standings)
            reports += played
    main, *others = placed.values()
    notes = [Printer(session, reports, main).faults_text(), *_caveats(bot, main, session)]
    if session.options.as_json:
        with_strangers = {"with_strangers": others[0].estimate.as_json() if others else None}
        more = {"below_scale": main.is_below_scale, "game": session.game.name, "seed": session.seed}
        click.echo(
            json.dumps(main.estimate.as_json() | (with_strangers if session.game.is_coop else {}) | more)
        )
        warn("\n".join(notes).strip())
        return
    for lineup, standings in placed.items():
        (rating, interval), count = rating_text(standings.estimate), standings.estimate.games
        played_text = f"{count} game{'s' * (count != 1)}"
        click.echo(f"{_HEADINGS[lineup]}: {rating} (95% interval: {interval}) after {played_text}.")
    click.echo(plain("\n".join([*notes, f"The same games again: --seed {session.seed}"])))


def _caveats(bot: str, placed: PlacingStandings, session: Session) -> list[str]:
    track, caveats = tracks_of(session.game)[0], []
    marks = ", ".join(f"house:{name} {rating:.0f}" for name, rating in track.bots.items() if is_listed(name))
    caveats.append(f"On this scale: {marks}.")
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
