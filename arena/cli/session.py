"""What the local commands share: the bots named on the command line, and a way to play them."""

import re
import secrets
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import tee
from pathlib import Path
from typing import Any, Self, TypeVar

import click

from arena.cli.terminal import json_option, progress_bar, warn
from arena.operations import environment
from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.errors import UserError
from bots.house import PREFIX, house_bundle, house_names, listed_names
from bots.intake import read_path
from bots.limits import Clock
from bots.machine_code import file_with_machine_code
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from bots.sandbox.selftest import is_linux, proven_launcher
from engines.protocol import Game, State
from engines.registry import UnknownGame, all_games, find_game
from tournaments.formats.base import Field, Format
from tournaments.formats.standings import Standings
from tournaments.play import local
from tournaments.play.check import identify
from tournaments.play.cores import usable_cores
from tournaments.play.fixtures import Fixture
from tournaments.play.reports import Report
from tournaments.play.results import Result

F = TypeVar("F", bound=Callable[..., Any])


def parsed_by(
    parse: Callable[[str], object],
) -> Callable[[click.Context, click.Parameter, str | None], object]:
    def callback(_: click.Context, __: click.Parameter, text: str | None) -> object:
        try:
            return None if text is None else parse(text)
        except ValueError as error:
            raise click.BadParameter(str(error)) from None

    return callback


def _all_of(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


seat_options = _all_of(
    click.option(
        "--game", metavar="NAME", callback=parsed_by(find_game), help="The game, where no bot says."
    ),
    click.option(
        "--clock", metavar="5+0.05", callback=parsed_by(Clock.parse), help="CPU seconds a game + an action."
    ),
    click.option(
        "--no-sandbox", is_flag=True, help="Run the bots as ordinary processes, with all your rights."
    ),
    json_option,
)
match_options = _all_of(
    seat_options,
    click.option("--seed", metavar="S", help="The same seed gives the same deals.  [default: a new one]"),
    click.option("--jobs", type=click.IntRange(1), help="Games at once.  [default: one for each core]"),
)
tournament_options = _all_of(
    match_options,
    click.option(
        "--variant", default="", metavar="NAME", help="A variant of the game.  [default: the standard game]"
    ),
    click.option("--hard", is_flag=True, help="Short for --variant hard."),
    click.option(
        "--no-openings", is_flag=True, help="Begin duels at the first position, with no random actions."
    ),
)


@dataclass(frozen=True, kw_only=True)
class Options:
    game: Game[State] | None
    clock: Clock | None
    no_sandbox: bool
    as_json: bool
    seed: str | None = None
    variant: str = ""
    hard: bool = False
    no_openings: bool = False
    jobs: int | None = None

    @property
    def chosen_variant(self) -> str:
        return "hard" if self.hard else self.variant


def is_house(reference: str) -> bool:
    return reference.lower().startswith(PREFIX)


def bundle_of(reference: str, game: str) -> Bundle:
    if is_house(reference):
        return house_bundle(game, reference[len(PREFIX) :].lower())
    return read_path(Path(reference), environment.upload_limits())


class Session:
    """Players are places in `names`."""

    def __init__(self, references: Sequence[str], options: Options) -> None:
        self.names = list(references)
        self.options = options
        self.seed = options.seed or str(secrets.randbelow(10**9))
        self.limits = (
            replace(environment.limits(), clock=options.clock) if options.clock else environment.limits()
        )

    def __enter__(self) -> Self:
        own = {name: bundle_of(name, "") for name in self.names if not is_house(name)}
        self.notes = [note for bundle in own.values() for note in bundle.notes]
        self.launcher = self._choose_launcher(has_strangers=bool(own))
        self.bundles = BundleCache(capacity_bytes=2**62)
        try:
            for name, bundle in own.items():
                if file := file_with_machine_code(self.bundles.add(bundle)):
                    warn(
                        f"Warning: {name} seems to bring machine code, in {file}. It runs here, "
                        "but a site that is for Python only may refuse it."
                    )
            self.game = self._settle_game(own)
            self.folders = [
                self.bundles.add(own.get(name) or bundle_of(name, self.game.name)) for name in self.names
            ]
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.launcher.close()
        self.bundles.close()

    def format(self, format_type: Callable[..., Format], **terms: object) -> Format:
        """With these terms, and those that every command takes."""
        usual = {"variant": self.options.chosen_variant, "openings": not self.options.no_openings}
        format = format_type(game=self.game, **usual | terms)
        format.check()
        return format

    def play_out(self, format: Format, entrants: Sequence[int]) -> tuple[list[Report], Standings]:
        """Every match in playing order, and the final standings."""
        field = Field(entrants, self.seed, self._partner())
        most = format.most_matches(len(entrants))
        played: list[Report] = []
        results: list[Result] = []
        with progress_bar() as bar, closing(self._play(format, field, results, most)) as matches:
            task = bar.add_task("", total=most)
            for fixture, report in matches:
                played.append(report.named(self.names[player] for player in fixture.seats))
                results.append(fixture.result(report.outcome, report.fault))
                bar.advance(task)
                if format.stops_early and len(results) % format.matches_per_step == 0:
                    if (standings := format.standings(field, results)).is_decided:
                        break
                    bar.update(task, description=standings.remark)
        return played, format.standings(field, results)

    def _play(
        self, format: Format, field: Field, results: Sequence[Result], most: int
    ) -> Generator[tuple[Fixture, Report], None, None]:
        """The caller adds each result to `results`, which may settle further fixtures."""
        cores = min(most, self.options.jobs or usable_cores())
        scheduled = -1
        while scheduled < len(results) < most:
            scheduled = len(results)
            queued, finished = tee(format.next_fixtures(field, tuple(results), scheduled))
            with closing(
                local.play_all(map(self._task, queued), self.launcher, self.limits, cores)
            ) as reports:
                yield from zip(finished, reports, strict=True)

    def _task(self, fixture: Fixture) -> local.Task:
        untimed = [seat for seat, player in enumerate(fixture.seats) if is_house(self.names[player])]
        return local.Task(
            fixture.deal(self.game), [self.folders[player] for player in fixture.seats], untimed
        )

    def add_house_bot(self, name: str) -> int:
        """Its place."""
        self.names.append(PREFIX + name)
        self.folders.append(self.bundles.add(house_bundle(self.game.name, name)))
        return len(self.names) - 1

    def _partner(self) -> int:
        name = PREFIX + self.game.anchor
        return self.names.index(name) if name in self.names else self.add_house_bot(self.game.anchor)

    def _choose_launcher(self, has_strangers: bool) -> Launcher:
        if self.options.no_sandbox:
            return PortableLauncher(self.limits.memory_bytes)
        launcher, result = proven_launcher(self.limits)
        if not is_linux():
            warn(
                "Warning: the sandbox needs Linux, so bots run with all your rights. "
                "Play only bots that you trust."
            )
        elif has_strangers and not result.passed:
            raise UserError(
                f"The sandbox does not work here. {result.problem}\n"
                "For bots that you trust, add --no-sandbox."
            )
        return launcher

    def _settle_game(self, own: dict[str, Bundle]) -> Game[State]:
        claims = {"--game": self.options.game.name} if self.options.game else {}
        trouble = ""
        for name, bundle in own.items():
            verdict = identify(self.bundles.add(bundle), self.launcher, self.limits)
            # One that does not load goes on to lose its games, as long as it is clear which game is meant.
            if game := verdict.identity.game if verdict.identity else game_in_text(bundle):
                claims[name] = game
            else:
                trouble = trouble or f"{name}: {verdict.message}"
        if len(set(claims.values())) > 1:
            listed = ", ".join(f"{name} is for {game}" for name, game in claims.items())
            raise UserError(f"These do not play the same game: {listed}.")
        if claims:
            return find_game(next(iter(claims.values())))
        house = {name[len(PREFIX) :].lower() for name in self.names if is_house(name)}
        fitting = [game for game in all_games().values() if house <= set(house_names(game.name))]
        if house and len(fitting) == 1:
            return fitting[0]
        if trouble:
            raise UserError(trouble)
        if not fitting:
            known = "; ".join(f"{game}: {', '.join(listed_names(game))}" for game in all_games())
            raise UserError(f"No game has the house bots {', '.join(sorted(house))}. There are, for {known}.")
        raise click.UsageError(f"Say which game: {' or '.join(f'--game {game.name}' for game in fitting)}.")


def game_in_text(bundle: Bundle) -> str:
    stated = re.search(
        r"""^[ \t]+game\b[^=\n]*= *["'](.+?)["']""", "\n".join(bundle.sources().values()), re.MULTILINE
    )
    try:
        return find_game(stated[1]).name if stated else ""
    except UnknownGame:
        return ""
