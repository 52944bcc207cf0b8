"""`arena analyse`, which finds the mistakes in a file of games."""

import json
import shlex
from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

import click

from arena.cli import interruption
from arena.cli.files import output_option, write_text
from arena.cli.numbers import WholeRange
from arena.cli.options import analysis_jobs_option
from arena.cli.terminal import json_option, plain, print_table, progress_bar, warn
from bots.analysts import Analysis, Blame, Mistake
from bots.errors import UserError
from bots.words import counted
from engines import compiled
from engines.protocol import GameInfo
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.modes.wording import percentage_points, quoted
from tournaments.play import analysis as analysts
from tournaments.play.cores import usable_cores
from tournaments.play.deals import position_to_play_on
from tournaments.play.local import in_processes
from tournaments.play.replays import Json
from tournaments.play.reports import Report
from tournaments.play.saved import numbered, read_reports

_LISTED_MISTAKES = 5
_CERTAINTY = {True: "proved", False: "estimated"}

# The number is the match's position in the file.
Analysed = tuple[int, Report, Analysis]


_ANALYSE_DETAILS = """
The command lists the worst mistakes of each game. Then it counts each bot's mistakes by kind, with the
costliest kind first. A kind is named after the first words of the played action and the better action, as in
"move instead of score". Bad luck does not count as a mistake.

With --bot, a game's summary and the replay of --html still cover every player. If you press Ctrl-C, the
command shows the games that are done.

With --json, "games" has these members for each game:

\b
  number     The game's place in the file, from 1.
  seats      The names of the players.
  summary    The mistake that mattered most, if any, in words.
  positions  For the position before each action: value, exact and best
             (the best action).
  mistakes   For each mistake: index (of the action, from 0), seat (the
             player, from 0), played, better, loss, blame, and line (how
             play goes on after the better action). A loss of 2 turns a
             sure win into a sure defeat.

The member "tally" has a row for each bot and kind, with "bot", "kind", "mistakes" and their total "loss".
"""


@click.command(epilog=_ANALYSE_DETAILS)
@click.argument("file", type=click.Path(path_type=Path))
@click.option("--number", type=WholeRange(1), help="Analyse only this game of the file, counted from 1.")
@click.option("--bot", metavar="NAME", help="Show only this bot's mistakes, in the games that it lost.")
@analysis_jobs_option
@output_option("--html", ".html", "Save the first game with its analysis, as a replay that opens offline.")
@output_option("--positions", ".txt", "Save the positions of the mistakes, for arena play --positions.")
@json_option
def analyse(
    file: Path,
    number: int | None,
    bot: str | None,
    jobs: int | None,
    html: Path | None,
    positions: Path | None,
    as_json: bool,
) -> None:
    """Find the mistakes in saved games.

    FILE is a game that you downloaded from the site as JSON, or a file that arena play --save wrote.

    \b
    Examples:
      arena analyse games.jsonl
      arena analyse games.jsonl --bot mine.py --html loss.html
      arena analyse games.jsonl --positions wrong.txt
    """
    if any(path and path.exists() and file.exists() and path.samefile(file) for path in (html, positions)):
        raise click.UsageError(f"That would overwrite {file}. Name another file after the option.")
    chosen = _choose(file, read_reports(file, warn), number, bot)
    analysed = analyse_all(chosen, jobs or usable_cores())
    tally = _tally(analysed, bot)
    if as_json:
        click.echo(json.dumps({"games": [_as_json(*game, bot) for game in analysed], "tally": tally}))
    else:
        for game in analysed:
            _print(file, *game, bot)
        _print_tally(file, tally)
    if html:
        from arena.viewer.offline import offline_html

        write_text(html, offline_html(analysed[0][1], analysis=analysed[0][2]))
    if positions:
        write_text(positions, _positions_text(analysed, bot))
    if len(analysed) < len(chosen):
        warn(f"Stopped after {len(analysed)} of {counted(len(chosen), 'game')}.")
        raise click.exceptions.Exit(interruption.EXIT_STATUS)


def analyse_all(chosen: dict[int, Report], cores: int) -> list[Analysed]:
    """Analyses the chosen matches. After Ctrl-C, it returns the analyses that are finished."""
    for report in chosen.values():
        analysts.analyst_of(report.replay.game)
    if not compiled.IS_COMPILED:
        warn(compiled.PLAIN_ADVICE)
    analysed: list[Analysed] = []
    found = in_processes(
        analysts.analyse, [report.replay for report in chosen.values()], min(len(chosen), cores)
    )
    with suppress(KeyboardInterrupt), progress_bar() as bar, closing(found):
        task = bar.add_task("Analysing", total=len(chosen))
        for (number, report), analysis in zip(chosen.items(), found, strict=True):
            analysed.append((number, report, analysts.without_stand_ins(analysis, report.faults)))
            bar.advance(task)
    if not analysed:
        raise click.Abort
    return analysed


def _choose(file: Path, reports: Sequence[Report], number: int | None, bot: str | None) -> dict[int, Report]:
    chosen = {number: numbered(file, reports, number)} if number else dict(enumerate(reports, 1))
    if bot is None:
        return chosen
    names = sorted({name for report in chosen.values() for name in report.names})
    if bot not in names:
        raise UserError(f"{bot} plays in none of those games. Give --bot one of these: {', '.join(names)}.")
    if lost := {place: report for place, report in chosen.items() if _has_lost(report, bot)}:
        return lost
    raise UserError(f"{bot} lost none of those games. Leave out --bot to analyse them anyway.")


def _has_lost(report: Report, bot: str) -> bool:
    return any(analysts.has_lost(report, seat) for seat, name in enumerate(report.names) if name == bot)


def _as_json(number: int, report: Report, analysis: Analysis, bot: str | None) -> dict[str, object]:
    summary = analysts.summary(report, analysis)
    shown = replace(analysis, mistakes=_made_by(report, analysis, bot))
    return {"number": number, "seats": report.names, "summary": summary} | shown.as_json()


def _made_by(report: Report, analysis: Analysis, bot: str | None) -> tuple[Mistake, ...]:
    return tuple(made for made in analysis.mistakes if bot in (None, report.names[made.seat]))


def _worst_first(report: Report, analysis: Analysis, bot: str | None) -> list[Mistake]:
    return sorted(_made_by(report, analysis, bot), key=lambda made: -made.loss)


def _print(file: Path, number: int, report: Report, analysis: Analysis, bot: str | None) -> None:
    game = find_game(report.replay.game)
    seats = ", ".join(f"{name} as {game.seat_name(seat)}" for seat, name in enumerate(report.names))
    click.echo(plain(f"Game {number}: {seats}\n{analysts.summary(report, analysis)}"))
    mode, mistakes = mode_of(game), _worst_first(report, analysis, bot)
    rows = [
        [
            *(made.index + 1, report.names[made.seat]),
            *map(game.action_in_words, (made.played, made.better)),
            _fall(game, analysis, made),
            mode.blame_words(made)[0]
            if game.is_coop
            else _CERTAINTY[analysts.is_proved(made, report, analysis)],
        ]
        for made in mistakes
    ]
    if rows:
        last = "Cause" if game.is_coop else "Certainty"
        header = ["Action", "Bot", "Played", "Better", mode.words["chance"], last]
        print_table(header, rows[:_LISTED_MISTAKES], text_columns=[1, 2, 3, 5])
    if len(rows) > _LISTED_MISTAKES:
        click.echo(f"To see all {len(rows)} mistakes, add --json or --html.")
    if mistakes:
        worst = mistakes[0]
        words = [file, report.names[worst.seat], "--number", number, "--action", worst.index + 1]
        click.echo(plain(f"To debug the worst mistake: arena debug {shlex.join(map(str, words))}"))
    click.echo()


def _fall(game: GameInfo, analysis: Analysis, made: Mistake) -> str:
    chances = mode_of(game).chances_around(analysis, made)
    if chances:
        return "from {} to {}".format(*chances)
    return f"down {percentage_points(made.loss)} percentage points"


def _tally(analysed: Sequence[Analysed], bot: str | None) -> list[Json]:
    """Counts each bot's mistakes by kind, with its costliest kind first. Bad luck is no mistake."""
    losses: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for _, report, analysis in analysed:
        for made in _made_by(report, analysis, bot):
            if made.blame is not Blame.LUCK:
                losses[report.names[made.seat], analysts.kind_of(made)].append(made.loss)
    return [
        {"bot": name, "kind": kind, "mistakes": len(lost), "loss": round(sum(lost), 3)}
        for (name, kind), lost in sorted(losses.items(), key=lambda item: (item[0][0], -sum(item[1])))
    ]


def _print_tally(file: Path, tally: Sequence[Json]) -> None:
    if not tally:
        click.echo("The analysis found no mistakes. Bad luck does not count as a mistake.")
        return
    rows = [
        [row["bot"], row["kind"], row["mistakes"], percentage_points(cast(float, row["loss"]))]
        for row in tally
    ]
    print_table(["Bot", "Kind of mistake", "Mistakes", "Percentage points lost"], rows, text_columns=[0, 1])
    click.echo(plain(f"To see which mistakes a changed bot avoids: arena retry BOT {shlex.quote(str(file))}"))


def _positions_text(analysed: Sequence[Analysed], bot: str | None) -> str:
    lines = []
    for number, report, analysis in analysed:
        game, states = find_game(report.replay.game), report.replay.states()
        for made in _worst_first(report, analysis, bot):
            if made.blame is not Blame.LUCK:
                better, played = quoted(game, made.better), quoted(game, made.played)
                note = f"# Game {number}, action {made.index + 1}: {better} was better than {played}."
                position = position_to_play_on(game, states[made.index])
                lines.append((made.loss, f"{note}\n{position}\n"))
    return "".join(text for _, text in sorted(lines, key=lambda line: -line[0]))
