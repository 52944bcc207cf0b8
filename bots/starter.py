"""The first bot that an author edits."""

from bots.house import house_bundle, written_for
from bots.single_file import CannotJoin, as_own, joined
from engines.parts import part_path
from engines.protocol import Game, State

_RANDOM_BOT = """from bots.api import Bot


class MyBot(Bot):
    game = "{game}"

    def choose(self, state):
        return self.rng.choice(state.legal_actions())
"""


def starter_source(game: Game[State]) -> str:
    """A game that brings no starter of its own begins from its anchor, joined with its helpers."""
    if game.starter:
        return written_for(game.name, part_path(game.starter).read_text(encoding="utf-8", errors="replace"))
    sources = {
        file: as_own(source) for file, source in house_bundle(game.name, game.anchor).sources().items()
    }
    try:
        return joined(sources, f"{game.anchor}.py")
    except CannotJoin:
        return _RANDOM_BOT.format(game=game.name)


def learner_sources(game: Game[State]) -> dict[str, str]:
    """Returns the files of a bot with its trainer, by name. Most games have none."""
    # The files import each other as an upload's do. The hyphen keeps them from being a package of ours.
    folder = part_path("bots.starters") / f"{game.name}-learner"
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.py"))}


def tutorial_text(game: Game[State]) -> str:
    """The Markdown file beside its starter, with the code that its docs teach. Empty if there is none."""
    path = part_path(game.starter).with_suffix(".md") if game.starter else None
    return path.read_text(encoding="utf-8", errors="replace") if path and path.is_file() else ""
