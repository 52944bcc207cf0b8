"""What the local commands share: the bots named on the command line, loaded and ready to play."""

import hashlib
import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from pprint import pformat
from typing import Self, TypeVar

import click

from arena.cli import interruption
from arena.cli.driver import Driver, Player
from arena.cli.options import Options
from arena.cli.references import Reference, game_in_text
from arena.cli.terminal import warn
from arena.operations import environment
from bots.bundle import Bundle
from bots.cache import BundleCache
from bots.errors import UserError
from bots.house import PREFIX, house_names, listed_names
from bots.machine_code import file_with_machine_code
from bots.overrides import AS_WRITTEN, Parameters, Values, split_values
from bots.sandbox.portable import PortableLauncher
from bots.sandbox.process import Launcher
from bots.sandbox.selftest import is_linux, proven_launcher
from bots.words import counted
from engines.protocol import Game, State
from engines.registry import all_games, find_game
from tournaments.formats.base import Draw, Format
from tournaments.formats.standings import Standings
from tournaments.play.check import identify
from tournaments.play.cores import usable_cores
from tournaments.play.reports import Report
from tournaments.play.save_file import SaveFile, holds_games
from tournaments.ratings.anchors import pools_of
from tournaments.ratings.built_on import label_of

F = TypeVar("F", bound=Format)


class Session:
    """The bots of one command. A player is an index into `players`, where the named bots come first.

    If the run was stopped, leaving the session says so and sets the exit status. So print before leaving.
    """

    def __init__(self, bots: Sequence[str], options: Options) -> None:
        self.options = options
        self.references = [Reference.parse(bot) for bot in bots]
        self.players: list[Player] = []
        self.limits = replace(environment.limits(), clock=options.clock or environment.limits().clock)
        self._file = SaveFile(options.save, options.resume, warn) if options.save else None
        self.seed = self._settle_seed()
        self._given_names = bots
        self._names: set[str] = set()
        self._house: dict[str, int] = {}
        # These four caches are keyed by `Reference.source`.
        self._bundles: dict[str, Bundle] = {}
        self._digests: dict[str, str] = {}
        self._libraries: dict[str, tuple[str, ...]] = {}
        self._parameters: dict[str, Parameters] = {}

    def __enter__(self) -> Self:
        own = {each.source: self.bundle(each) for each in self.references if not each.is_house}
        self.notes = [note for bundle in own.values() for note in bundle.notes]
        with ExitStack() as stack:
            self.launcher = stack.enter_context(closing(self._choose_launcher(own)))
            self.cache = stack.enter_context(closing(BundleCache(capacity_bytes=2**62)))
            for name, bundle in own.items():
                if file := file_with_machine_code(self.cache.add(bundle)):
                    warn(
                        f"Warning: {name} seems to hold compiled code, in {file}. The bot runs here, "
                        "but a site that is for Python only may refuse it."
                    )
            self.game = self._settle_game(own)
            for name, reference in zip(self._given_names, self.references, strict=True):
                self.add_player(self._unused(name), reference, self.values(reference))
            cores = self.options.jobs or usable_cores()
            self.driver = Driver(
                self.game, self.players, self.launcher, self.limits, cores, self.seed, self._file
            )
            stack.callback(self.driver.close)
            self._resources = stack.pop_all()
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        is_stopped = self.driver.is_stopped
        self._resources.close()
        if is_stopped and not error_type:
            advice = (
                "To carry on, give the same command with --resume."
                if self._file
                else "Next time, add --save FILE, so that you can resume a stopped run."
            )
            warn(f"Stopped after {counted(self.driver.games, 'game')}. {advice}")
            raise self.driver.failure or click.exceptions.Exit(interruption.EXIT_STATUS)

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    def bundle(self, reference: Reference) -> Bundle:
        if reference.source not in self._bundles:
            self._bundles[reference.source] = reference.bundle(self.game.name if reference.is_house else "")
        return self._bundles[reference.source]

    def built_on(self, player: int) -> str | None:
        """Returns the house bot whose code this player holds. Only the named bots are examined."""
        if player >= len(self.references) or (reference := self.references[player]).is_house:
            return None
        return label_of(self.game, self.bundle(reference).files) or None

    def parameters(self, reference: Reference) -> Parameters:
        if reference.source not in self._parameters:
            bundle = self.bundle(reference)
            verdict = identify(self.cache.add(bundle), self.launcher, self.limits, want_attributes=True)
            if not (identity := verdict.identity):
                raise UserError(verdict.message)
            bot_class, _, file = identity.bot_class.partition(" in ")
            self._parameters[reference.source] = Parameters(bundle, bot_class, file, identity.attributes)
        return self._parameters[reference.source]

    def values(self, reference: Reference) -> Values:
        with naming(reference):
            texts = split_values(reference.values) if reference.values else {}
            return self.parameters(reference).parse(texts) if texts else {}

    def bundle_with_values(self, reference: Reference) -> Bundle:
        """Returns the bot's files with its overrides written in, ready to send to a site."""
        if not (values := self.values(reference)):
            return self.bundle(reference)
        with naming(reference):
            return self.parameters(reference).written_in(values)

    def add_player(self, name: str, reference: Reference, values: Values) -> int:
        """Adds a player, and returns its index in `players`."""
        # At this width `pformat` sorts sets, whose order would otherwise differ from run to run.
        code = f"{self._digest(reference)} {pformat(values, width=1)}".encode(errors="replace")
        is_studied = not reference.is_house or (
            reference in self.references and all(each.is_house for each in self.references)
        )
        self._names.add(name)
        self.players.append(
            Player(
                name,
                self.cache.add(self.bundle(reference)),
                self.parameters(reference).overrides(values) if values else AS_WRITTEN,
                hashlib.sha256(code).hexdigest()[:16],
                is_timed=not reference.is_house,
                is_profiled=self.options.profile and is_studied,
                libraries=self._libraries.get(reference.source, ()),
            )
        )
        return len(self.players) - 1

    def house_bot(self, name: str) -> int:
        """Returns the player of a house bot that the command brings in by itself, and adds it only once."""
        if name not in self._house:
            self._house[name] = self.add_player(self._unused(PREFIX + name), Reference(PREFIX + name), {})
        return self._house[name]

    def format(self, format_type: Callable[..., F], **settings: object) -> F:
        """Makes a valid format from these settings and the options that every command takes."""
        usual = {"variant": self.options.chosen_variant, "openings": not self.options.no_openings}
        format = format_type(game=self.game, **usual | settings).suited_to(self._known_ratings())
        format.validate()
        return (
            replace(format, filler=self.house_bot(self.game.anchor))
            if format.mode.has_many_rivals
            else format
        )

    def play_out(
        self, format: Format, entrants: Sequence[int], is_last: bool = True
    ) -> tuple[list[Report], Standings]:
        """Plays the format out. After the command's last format, a resumed file must have no games left."""
        played = self.driver.play_out(format, Draw(entrants, self.seed))
        if self._file and is_last:
            self._file.require_all_taken()
        return played

    def _known_ratings(self) -> list[float]:
        """Returns the fixed ratings of the named bots, or an empty list unless every bot has one."""
        fixed = pools_of(self.game)[0].bots
        known = [fixed[one.house_name] for one in self.references if one.is_house and one.house_name in fixed]
        return known if len(known) == len(self.references) else []

    def _unused(self, name: str) -> str:
        unused, number = name, 1
        while unused in self._names:
            unused = f"{name}#{(number := number + 1)}"
        return unused

    def _digest(self, reference: Reference) -> str:
        """Hashes the bot's files, except the replays and games that commands write into its folder."""
        if reference.source not in self._digests:
            files = {
                path: content
                for path, content in self.bundle(reference).files.items()
                if not (path.endswith(".html") or holds_games(content))
            }
            self._digests[reference.source] = Bundle(files).digest
        return self._digests[reference.source]

    def _settle_seed(self) -> str:
        given, saved = self.options.seed, self._file.seed if self._file else None
        if given and saved and given != saved:
            raise UserError(
                f"{self.options.save} cannot be resumed: its games have the seed {saved}. Leave out --seed."
            )
        return given or saved or str(secrets.randbelow(10**9))

    def _choose_launcher(self, own: dict[str, Bundle]) -> Launcher:
        if self.options.no_sandbox:
            return PortableLauncher(self.limits.memory_bytes)
        likely = [self.options.game.name] if self.options.game else map(game_in_text, own.values())
        launcher, result = proven_launcher(self.limits, game=next(filter(None, likely), ""))
        if not is_linux():
            warn(
                "Warning: the sandbox needs Linux, so here a bot can do anything that you can. "
                "Play only bots that you trust."
            )
        elif own and not result.passed:
            raise UserError(
                f"The sandbox does not work here. {result.problem}\n"
                "For bots that you trust, add --no-sandbox."
            )
        return launcher

    def _settle_game(self, own: dict[str, Bundle]) -> Game[State]:
        claims = {"--game": self.options.game.name} if self.options.game else {}
        trouble = ""
        for name, bundle in own.items():
            verdict = identify(self.cache.add(bundle), self.launcher, self.limits)
            self._libraries[name] = verdict.libraries
            # A bot that does not load goes on to lose its games, as long as it is clear which game is meant.
            if game := verdict.identity.game if verdict.identity else game_in_text(bundle):
                claims[name] = game
            else:
                trouble = trouble or f"{name}: {verdict.message}"
        if len(set(claims.values())) > 1:
            listed = ", ".join(f"{name} is for {game}" for name, game in claims.items())
            raise UserError(f"These bots do not play the same game: {listed}.")
        if claims:
            return find_game(next(iter(claims.values())))
        house = {reference.house_name for reference in self.references if reference.is_house}
        fitting = [game for game in all_games().values() if house <= set(house_names(game.name))]
        if house and len(fitting) == 1:
            return fitting[0]
        if trouble:
            raise UserError(trouble)
        if not fitting:
            known = "; ".join(f"{game}: {', '.join(listed_names(game))}" for game in all_games())
            raise UserError(
                f"No game has the house bots {', '.join(sorted(house))}. "
                f"These are the house bots of each game. {known}."
            )
        raise click.UsageError(f"Say which game: {' or '.join(f'--game {game.name}' for game in fitting)}.")


@contextmanager
def naming(reference: Reference) -> Iterator[None]:
    """Adds the bot's name to any `UserError` that is raised inside the block."""
    try:
        yield
    except UserError as error:
        raise UserError(f"{reference.source}: {error}") from None
