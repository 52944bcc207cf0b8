"""Finds the version that someone names, and checks whether the version can play."""

from collections.abc import Collection, Sequence

from bots.errors import UserError
from bots.house import PREFIX
from bots.site.models import Author, Bot, Version
from engines.protocol import GameInfo
from engines.registry import all_games


def house_versions(game: str) -> list[Version]:
    """Returns the active version of each of the game's house bots, listed or not."""
    bots = Bot.objects.of_house().filter(game=game).select_related("active__bot__author").order_by("name")
    return [bot.active for bot in bots if bot.active]


def anchor_version(game: GameInfo) -> Version:
    return find_version(PREFIX + game.anchor, game.name)


def find_version(reference: int | str, game: str, even_hidden: bool = False) -> Version:
    """Finds a version by its id, or by a name of the form `house:NAME`."""
    text = str(reference).strip()
    if text.lower().startswith(PREFIX):
        house = {str(version.bot): version for version in house_versions(game)}
        if text.lower() in house:
            return house[text.lower()]
        listed = ", ".join(name for name, version in house.items() if version.bot.is_listed)
        raise UserError(f"There is no {text[:40]} for {game}. The house bots are: {listed}.")
    versions = Version.objects.select_related("bot__author").filter(bot__is_draft=False)
    if not even_hidden:
        versions = versions.filter(bot__is_hidden=False)
    if (
        text.isascii()
        and text.isdecimal()
        and len(text) < 19
        and (version := versions.filter(pk=text).first())
    ):
        return version
    raise UserError(f"There is no version {text[:40]!r}. Give a version's id, or house:NAME.")


def find_bots(ids: Sequence[int]) -> list[Bot]:
    found = Bot.objects.public().select_related("author", "active").in_bulk(ids)
    if missing := [pk for pk in ids if pk not in found]:
        raise UserError(f"There is no bot {missing[0]}. Give the id of a bot, not of a version.")
    return [found[pk] for pk in ids]


def require_installed(game: str) -> None:
    if game not in all_games():
        raise UserError(f"The game {game} is not installed on this site now, so it cannot be played.")


def require_playable(version: Version, game: str) -> None:
    if version.is_erased:
        raise UserError(f"{version} was erased with its author's account, so it cannot play. Choose another.")
    if version.status == Version.Status.PENDING:
        raise UserError(f"{version} is still being checked. Wait until it is ready.")
    if version.status == Version.Status.REJECTED:
        raise UserError(f"{version} was rejected by its check. Choose a version that is ready.")
    if version.bot.game != game:
        raise UserError(f"{version} plays {version.bot.game}, not {game}. Choose a bot of the same game.")
    require_installed(game)


def game_played_by(version: Version) -> str:
    require_playable(version, version.bot.game)
    return version.bot.game


def versions_by_id(ids: Collection[int]) -> dict[int, Version]:
    """Loads the versions with their bots and authors, but without the long texts of their checks."""
    return Version.objects.select_related("bot__author").defer("detail", "log").in_bulk(ids)


def authors_of(version_ids: Collection[int]) -> dict[int, Author]:
    return {pk: version.bot.author for pk, version in versions_by_id(version_ids).items()}
