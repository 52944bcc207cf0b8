"""`arena retry`, which asks a bot again wherever a mistake was made in a file of games."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import click

from arena.cli import interruption
from arena.cli.analyse import analyse_all
from arena.cli.options import Options, analysis_jobs_option, no_sandbox_option
from arena.cli.references import is_house, namesakes
from arena.cli.session import Session
from arena.cli.terminal import json_option, plain, print_table, progress_bar, warn
from bots.analysts import Analysis, Blame, Mistake
from bots.errors import UserError
from bots.faults import BotFault, Fault
from bots.limits import Clock
from bots.sandbox.bot_process import BotProcess
from bots.words import counted
from engines.protocol import GameInfo
from engines.registry import find_game
from tournaments.play import referee
from tournaments.play.analysis import Retried, judge_instead, kind_of
from tournaments.play.live import LiveMatch
from tournaments.play.local import in_processes
from tournaments.play.reports import Report
from tournaments.play.saved import read_reports

_LISTED_POSITIONS = 10
_NOT_AVOIDED = {
    Retried.REPEATED: "same mistake",
    Retried.OTHER_MISTAKE: "another mistake",
    Retried.UNCLEAR: "unclear",
}


class _Attempt(NamedTuple):
    # The number is the match's position in the file.
    number: int
    report: Report
    analysis: Analysis
    made: Mistake
    answer: str | Fault

    def judge(self) -> Retried:
        if isinstance(self.answer, Fault):
            return Retried.FAULT
        return judge_instead(self.report, self.analysis, self.made, self.answer)

    def as_json(self, verdict: Retried) -> dict[str, Any]:
        made, answer = self.made, self.answer
        old = {name: getattr(made, name) for name in ("index", "seat", "played", "better", "loss")}
        action, fault = (None, answer.as_json()) if isinstance(answer, Fault) else (answer, None)
        new = {"kind": kind_of(made), "action": action, "fault": fault, "verdict": verdict}
        return {"number": self.number} | old | new


_RETRY_DETAILS = """
The games that were won are analysed too. A bot can learn a few positions and be no stronger, so confirm a
gain with arena compare. A mistake that is only just large enough to count may be judged either way.

BOT gets the same view, history, seed and clock as the earlier player. It follows the game from the start for
as long as it chooses the same actions. So an unchanged bot avoids no mistakes, unless its play depends on its
clock. Once BOT chooses differently, it is started again at the next mistake, with a full clock.

If no bot in FILE has the name or the file name of BOT, the mistakes of all your bots are retried. So a new
version may have a new name. House bots' mistakes are left out, unless only house bots played.

With --json, "mistakes" and "avoided" are the counts, and "of" lists whose mistakes were retried. Each of the
"positions" has the game's "number", the mistake's "index", "seat", "played", "better", "loss" and "kind", and
BOT's new "action" or its "fault". Its "verdict" is one of these:

\b
  avoided        The new action is not a mistake, or is only unlucky.
  repeated       The new action is the same as the old action.
  other_mistake  The new action is different, but it is a mistake too.
  unclear        The old action was proved wrong, but the new action could
                 not be proved right or wrong.
  fault          The bot crashed, ran out of time or chose an illegal
                 action.
"""


@click.command(epilog=_RETRY_DETAILS)
@click.argument("bot")
@click.argument("file", type=click.Path(path_type=Path))
@click.option(
    "--of",
    metavar="NAME",
    help="Retry the mistakes of this bot in FILE.  "
    "[default: the bot with the same name as BOT, or else every bot that is not a house bot]",
)
@analysis_jobs_option
@no_sandbox_option
@json_option
def retry(bot: str, file: Path, of: str | None, **options: Any) -> None:
    """Count how many earlier mistakes a changed bot avoids.

    FILE holds games that arena play --save wrote. BOT chooses an action in each position where a mistake
    was made, and the new action is analysed.

    \b
    Example:
      arena retry mine.py games.jsonl
    """
    reports = read_reports(file, warn)
    names = _whose(reports, bot, of)
    chosen = {number: report for number, report in enumerate(reports, 1) if set(names) & set(report.names)}
    games = sorted({report.replay.game for report in chosen.values()})
    with Session([bot], Options(game=find_game(games[0]) if is_house(bot) else None, **options)) as session:
        if games != [session.game.name]:
            held = f"{bot} plays {session.game.name}, and {file} holds games of {' and '.join(games)}."
            raise UserError(f"{held} Give a file with games of {session.game.name} alone.")
        if not is_house(bot):
            session.parameters(session.references[0])  # This refuses a bot that does not load.
        try:
            positions = _retry_all(session, chosen, names)
        except (KeyboardInterrupt, click.Abort):
            warn("Stopped before every mistake was retried.")
            raise click.exceptions.Exit(interruption.EXIT_STATUS) from None
    avoided = sum(position["verdict"] is Retried.AVOIDED for position in positions)
    if session.options.as_json:
        counts = {"mistakes": len(positions), "avoided": avoided}
        click.echo(json.dumps(counts | {"of": names, "positions": positions}))
    elif positions:
        total = counted(len(positions), "mistake")
        click.echo(plain(f"{bot} avoids {avoided} of the {total} that {' and '.join(names)} made.\nDetails:"))
        _print_positions(session.game, positions)
    else:
        click.echo(plain(f"The analysis found no mistake by {' or '.join(names)} to retry."))


def _whose(reports: Sequence[Report], bot: str, of: str | None) -> list[str]:
    names = sorted({name for report in reports for name in report.names})
    if of is None:
        own = [name for name in names if not is_house(name)] or names
        return namesakes(bot, own) or own
    if of not in names:
        raise UserError(f"{of} plays in none of those games. Give --of one of these: {', '.join(names)}.")
    return [of]


def _retry_all(session: Session, chosen: dict[int, Report], names: Sequence[str]) -> list[dict[str, Any]]:
    """Returns a record of each mistake with the bot's new answer, in the order of the file."""
    analysed = analyse_all(chosen, session.driver.cores)
    if len(analysed) < len(chosen):
        raise KeyboardInterrupt
    attempts: list[_Attempt] = []
    with progress_bar() as bar:
        for number, report, analysis in bar.track(analysed, description="Asking the bot"):
            for seat in (seat for seat, name in enumerate(report.names) if name in names):
                own = [one for one in analysis.mistakes if one.seat == seat and one.blame is not Blame.LUCK]
                answers = dict(_answers(session, report, seat, [made.index for made in own]))
                attempts += [_Attempt(number, report, analysis, made, answers[made.index]) for made in own]
        attempts.sort(key=lambda attempt: (attempt.number, attempt.made.index))
        with closing(in_processes(_Attempt.judge, attempts, session.driver.cores)) as verdicts:
            judged = bar.track(verdicts, len(attempts), description="Analysing its new actions")
            return [attempt.as_json(verdict) for attempt, verdict in zip(attempts, judged, strict=True)]


def _answers(
    session: Session, report: Report, seat: int, indexes: Sequence[int]
) -> Iterator[tuple[int, str | Fault]]:
    """Yields the bot's answers in that seat, for the actions with these indexes and for some before them.

    One instance plays along for as long as it chooses what was played, so an unchanged bot repeats itself.
    Once it differs, its memory no longer fits the game, and a new instance joins at the next mistake.
    """
    replay, (player,), record = report.replay, session.players, report.seats[seat]
    live = LiveMatch(session.game, replay.setup, replay.actions[: replay.opening], len(report.names), "")
    limits = replace(session.limits, clock=Clock.parse(replay.clock)) if replay.clock else session.limits
    process, is_following = None, True
    with ExitStack() as running:
        for index in range(replay.opening, max(indexes, default=-1) + 1):
            played = live.state.action(replay.actions[index])
            if live.state.player == seat and (is_following or index in indexes):
                try:
                    if process is None:
                        process = BotProcess(
                            session.launcher,
                            player.folder,
                            limits,
                            game=replay.game,
                            libraries=player.libraries,
                            number=seat,
                            seed=record.seed if record else 0,
                            history=live.histories[seat],
                            overrides=player.overrides,
                            is_timed=player.is_timed,
                        )
                        referee.await_game(running.enter_context(closing(process)), live.game)
                    answer: str | Fault = str(referee.ask(process, live))
                except BotFault as failure:
                    answer = failure.fault
                yield index, answer
                if not (is_following := answer == str(played)):
                    running.close()
                    process = None
            live.take(played)


def _print_positions(game: GameInfo, positions: Sequence[dict[str, Any]]) -> None:
    left = [one for one in positions if one["verdict"] is not Retried.AVOIDED]
    rows = [
        [
            *(one["number"], one["index"] + 1),
            *(game.action_in_words(one[key]) if one[key] else "-" for key in ("played", "better", "action")),
            one["fault"]["kind"] if one["fault"] else _NOT_AVOIDED[one["verdict"]],
        ]
        for one in sorted(left, key=lambda one: -one["loss"])[:_LISTED_POSITIONS]
    ]
    if rows:
        print_table(["Game", "Action", "Played", "Better", "New action", "Verdict"], rows, range(2, 6))
        click.echo(f"To see all {len(left)} of these, add --json.\n" if len(left) > len(rows) else "")
    for one in [one for one in left if one["fault"]][:1]:
        where = f"In game {one['number']}, at action {one['index'] + 1}"
        click.echo(plain(f"{where}: {one['fault']['message']}\n{one['fault']['detail']}\n"))
    made, kept = (Counter(one["kind"] for one in some) for some in (positions, left))
    rows = [[kind, count, count - kept[kind]] for kind, count in made.most_common()]
    print_table(["Kind of mistake", "Mistakes", "Avoided"], rows, text_columns=[0])
