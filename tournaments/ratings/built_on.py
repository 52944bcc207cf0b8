"""A version that is built on a house bot has a label, and must beat that bot's rating to take a rank."""

from collections.abc import Mapping
from functools import partial

from bots.house import PREFIX, house_bundle, house_names, is_listed
from bots.similarity.borrowing import Files, Origin, origin_among
from engines.protocol import GameInfo
from tournaments.ratings.ruler import tracks_of


def ratings_to_beat(game: GameInfo) -> dict[str, float]:
    """Those of the named house bots that are stronger than the anchor, by label and the weakest first."""
    fixed = tracks_of(game)[0].bots
    return {
        PREFIX + name: fixed[name]
        for name in sorted(filter(is_listed, fixed), key=fixed.__getitem__)
        if fixed[name] > fixed[game.anchor]
    }


def find_origin(game: GameInfo, files: Files) -> Origin:
    return origin_among(game.name, [label.removeprefix(PREFIX) for label in ratings_to_beat(game)], files)


def label_of(game: GameInfo, files: Mapping[str, bytes]) -> str:
    """The house bot that a bot of these files is built on, or empty."""
    readers = {path: partial(bytes, content) for path, content in files.items() if path.endswith(".py")}
    return find_origin(game, readers).house_bot


def rank_rule(label: str) -> str:
    """What that label means for a bot, in words for its author."""
    return (
        f"A bot that holds most of the code of {label} is labelled as built on {label}. It gets a rank "
        f"on the leaderboard only when the whole 95% interval of its rating is above that of {label}."
    )


def rule_for_copies(game: GameInfo, house_name: str) -> str:
    """`rank_rule` for whoever starts from this house bot. Empty if a copy of it gets no label."""
    if house_name not in house_names(game.name):  # A site keeps a house bot that its game has dropped.
        return ""
    label = label_of(game, house_bundle(game.name, house_name).files)
    return label and rank_rule(label)
