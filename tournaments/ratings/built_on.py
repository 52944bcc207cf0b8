"""A version that is built on a house bot has a label, and must beat that bot's rating to take a rank."""

from collections.abc import Mapping
from functools import partial

from bots.house import PREFIX, house_bundle, house_names, is_listed
from bots.similarity.borrowing import Files, Origin, origin_among
from engines.protocol import GameInfo
from tournaments.ratings.anchors import pools_of


def ratings_to_beat(game: GameInfo) -> dict[str, float]:
    """Returns by label the ratings of the listed house bots above the anchor bot, the weakest first."""
    fixed = pools_of(game)[0].bots
    return {
        PREFIX + name: fixed[name]
        for name in sorted(filter(is_listed, fixed), key=fixed.__getitem__)
        if fixed[name] > fixed[game.anchor]
    }


def find_origin(game: GameInfo, files: Files) -> Origin:
    return origin_among(game.name, [label.removeprefix(PREFIX) for label in ratings_to_beat(game)], files)


def label_of(game: GameInfo, files: Mapping[str, bytes]) -> str:
    """Names the house bot that these files are built on, or returns an empty string."""
    readers = {path: partial(bytes, content) for path, content in files.items() if path.endswith(".py")}
    return find_origin(game, readers).house_bot


def label_of_copies(game: GameInfo, house_name: str) -> str:
    """Returns the label that a copy of this house bot gets. It is empty if the game has no such bot."""
    is_there = house_name in house_names(game.name)
    return label_of(game, house_bundle(game.name, house_name).files) if is_there else ""


def rank_rule(label: str) -> str:
    """Tells a bot's author what this label means."""
    return (
        f"The bot gets a rank on the leaderboard only when it is clearly stronger than {label}: "
        "the whole likely range of its rating must be above that house bot's rating."
    )


def note_for_copier(label: str) -> str:
    """Warns a person who starts from code with this label. With no label, the note is empty."""
    return label and f"A bot that keeps most of this code is labelled as built on {label}. {rank_rule(label)}"
