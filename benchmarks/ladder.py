"""Uploads real bots to a real site, to see how soon their intervals are narrow and whether they hold.

`python -m benchmarks.ladder [GAME...]`. Every round uploads each bot as a new version and waits until the
ladder rests. A bot's long-run rating is fitted to the games of all its versions together.
"""

import argparse
import json
import re
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import fmean, median
from typing import NamedTuple

from benchmarks.ladder_bots import BOTS
from tests.live import LiveSite, answer, upload, wait_for
from tests.plugins import install_little_games, with_games
from tournaments.ratings import Estimate
from tournaments.ratings.results_csv import read_results

SETTINGS = {"ARENA_PLACEMENTS_PER_DAY": "1000", "ARENA_RATE_FACTOR": "100"}
EARLY_GAMES = 80
QUIET_SECONDS = 3


class Placed(NamedTuple):
    name: str
    # The last that the site showed with at most `EARLY_GAMES`.
    early: Estimate
    at_rest: Estimate
    with_strangers: Estimate | None
    is_below_scale: bool


def await_rest(organiser):
    """The seconds until the workers last had anything to do."""
    began = last_busy = time.monotonic()

    def is_resting():
        nonlocal last_busy
        status = answer(organiser.get("/status"))
        if status["running"] or any(status["queue"].values()) or not status["workers_alive"]:
            last_busy = time.monotonic()
        time.sleep(0.2)
        return time.monotonic() - last_busy > QUIET_SECONDS

    wait_for(is_resting, "the ladder to rest", seconds=7200)
    return last_busy - began


def estimate_in(document):
    return document and Estimate(*(document[name] for name in ("rating", "low", "high", "games")))


def place(organiser, game, bots, authors):
    versions = {name: upload(authors[name], name, bot.bundle.pack(), "bot.zip") for name, bot in bots.items()}
    await_rest(organiser)
    rows = {row["version"]: row for row in answer(organiser.get(f"/ratings/{game}"))["items"]}
    for name, version in versions.items():
        row, points = (
            rows[version["id"]],
            answer(organiser.get(f"/versions/{version['id']}/record"))["ratings"],
        )
        early = [point for point in points if point["games"] <= EARLY_GAMES][-1]
        yield Placed(name, *map(estimate_in, (early, row, row["with_strangers"])), row["below_scale"])


def long_run(export):
    """By a bot's name, for each track."""
    file = read_results(re.sub(rb"author\d+/([^,]+?) v\d+", rb"\1", export))
    fits = [pool.fit(file.results, file.players.values(), file.players) for pool in file.board.pools]
    return [{name: fitted[player].rating for name, player in file.players.items()} for fitted in fits]


def largest_difference_from_export(site, organiser, game):
    """Between the leaderboard and `arena rate` on its export, in Elo. Infinite if their rows differ."""
    (site.folder / "games.csv").write_bytes(organiser.get(f"/ratings/{game}/games.csv").content)
    rebuilt = json.loads(site.run("rate", "games.csv", "--json", check=True).stdout)["standings"]
    shown = answer(organiser.get(f"/ratings/{game}"))["items"]
    if [row["label"] for row in shown] != [row["name"] for row in rebuilt]:
        return float("inf")
    pairs = list(zip(shown, rebuilt, strict=True))
    pairs += [
        (one["with_strangers"], other["with_strangers"]) for one, other in pairs if one["with_strangers"]
    ]
    return max(abs(one[name] - other[name]) for one, other in pairs for name in ("rating", "low", "high"))


def report(placed, truths):
    by_name = defaultdict(list)
    for one in placed:
        by_name[one.name].append(one)
    for name, own in sorted(by_name.items(), key=lambda bot: truths[0][bot[0]]):
        second = [one.with_strangers for one in own if one.with_strangers]
        print(
            f"{name}, placed {len(own)} times: {truths[0][name]:.0f}; {widths([one.early for one in own])}; "
            f"at rest {widths([one.at_rest for one in own])}"
            + (f"; with strangers {truths[1][name]:.0f}, {widths(second)}" if second else "")
            + f"; below the scale {sum(one.is_below_scale for one in own)} times"
            * any(one.is_below_scale for one in own)
        )
    repeated = [one for one in placed if len(by_name[one.name]) > 1]
    for when, truth in zip(("early", "at_rest", "with_strangers"), [truths[0], *truths], strict=False):
        found = [(getattr(one, when), truth[one.name]) for one in repeated]
        if held := [estimate.low <= rating <= estimate.high for estimate, rating in found]:
            print(f"{when}: {fmean(held):.1%} of {len(held)} intervals hold the long-run rating")


def widths(estimates):
    reaches = [estimate.reach for estimate in estimates]
    games = median(estimate.games for estimate in estimates)
    return f"±{median(reaches):.0f} (at most ±{max(reaches):.0f}) after {games:.0f} games"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", nargs="*", metavar="GAME", help=f"of {', '.join(BOTS)}; by default all")
    parser.add_argument("--rounds", type=int, default=8)
    parser.add_argument("--keep", type=Path, help="a new folder to leave the site's data in")
    options = parser.parse_args()
    games = options.games or list(BOTS)
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(exist_ok=True)
        plugins = with_games(install_little_games(folder / "games")) if "nim" in games else {}
        with LiveSite(folder, settings=SETTINGS | plugins) as site:
            began, organiser = time.monotonic(), site.client("organiser", organiser=True)
            print(
                f"A new site is at rest after {time.monotonic() - began + await_rest(organiser):.0f} s",
                flush=True,
            )
            people = site.authors(12)
            for game in games:
                bots, placed = {f"{game} {name}": bot for name, bot in BOTS[game]().items()}, []
                authors = dict(zip(bots, people, strict=False))
                for _ in range(options.rounds):
                    placed += place(organiser, game, bots, authors)
                    bots = {name: bot for name, bot in bots.items() if not bot.is_slow}
                report(placed, long_run(organiser.get(f"/ratings/{game}/games.csv").content))
                difference = largest_difference_from_export(site, organiser, game)
                print(f"arena rate on the export differs by at most {difference:.4f} Elo\n", flush=True)


if __name__ == "__main__":
    main()
