"""The Multi-Stacks analyst on games that house bots lost: `python -m benchmarks.multistacks_analyst`.

To check the blame, `house:master` plays on to the end after the played action and after the better one, with
new orders of the pile. It should gain much where the mistake was avoidable, and little after bad luck.

The master shares its evaluation with the analyst's team, so this check is not wholly independent.
"""

import argparse
import json
import resource
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import pairwise
from math import sqrt
from pathlib import Path
from random import Random
from statistics import fmean, median, stdev

from benchmarks.house import FIRST_SEED, Z_95, Played, house_bot, play, play_multistacks, share
from bots.analysts import Blame, Mistake
from bots.analysts.multistacks import analyse
from engines.multistacks import GAME, MultiStacks

# Every table, with bots that lose there often enough.
TEAMS = {
    "random": [(2, ""), (4, "")],
    "greedy": [(2, ""), (3, ""), (4, "")],
    "planner": [
        (2, ""),
        (3, ""),
        (4, ""),
        (2, "hard"),
        (3, "hard"),
        (4, "hard"),
        (4, "stacks:3"),
        (4, "stacks:2"),
    ],
    "champion": [(2, "hard"), (3, "stacks:2"), (4, "stacks:1"), (3, "stacks:1"), (2, "stacks:1")],
    "master": [(2, "hard"), (4, "stacks:1"), (3, "stacks:1"), (2, "stacks:1")],
}


@dataclass(frozen=True, slots=True)
class Loss:
    bot: str
    players: int
    variant: str
    seed: int
    pinned_by_solver: bool  # By `GAME.winnable`, which every replay has.
    hopeless: bool  # Proven lost as it was dealt, so that no action lost it.
    blame: str | None  # None if the action that lost the deal was not found.
    seconds: float
    mebibytes: float  # The most that the process has held so far.
    # The master's share of wins after the played action and after the better one, if anything was hidden.
    replayed: Sequence[float] | None


def lost_games(bot: str, players: int, variant: str, first_seed: int) -> Iterator[tuple[int, Played]]:
    for seed in range(first_seed, first_seed + 1000):
        played = play_multistacks(house_bot(GAME.name, bot), players, variant, seed)
        if not played.states[-1].won:
            yield seed, played


def master_wins(state: MultiStacks, action: str, piles: int) -> float:
    seats = [house_bot(GAME.name, "master")] * state.players
    rng = Random(f"check {state}")
    starts = [state.sample(rng).apply(action) for _ in range(piles)]
    return fmean(play(GAME, start, seats, seed).states[-1].won for seed, start in enumerate(starts))


def replay(played: Played, mistake: Mistake, piles: int) -> list[float] | None:
    state = played.states[mistake.index]
    if not piles or state.pile_size < 2:
        return None
    return [master_wins(state, action, piles) for action in (mistake.played, mistake.better)]


def next_loss(bot: str, players: int, variant: str, first_seed: int, piles: int) -> Loss:
    seed, played = next(lost_games(bot, players, variant, first_seed))
    began = time.process_time()
    analysis = analyse(played.states, played.actions)
    seconds = time.process_time() - began
    mistake = next(iter(analysis.mistakes), None)
    return Loss(
        bot,
        players,
        variant,
        seed,
        pinned_by_solver=(True, False) in pairwise(GAME.winnable(played.states)),
        hopeless=analysis.positions[0].value == -1,
        blame=mistake and mistake.blame,
        seconds=seconds,
        mebibytes=resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
        replayed=mistake and replay(played, mistake, piles),
    )


def measure(bots: Sequence[str], games: int, piles: int, keep: Path | None) -> list[Loss]:
    lines = keep.read_text().splitlines() if keep and keep.exists() else []
    kept, losses = [Loss(**json.loads(line)) for line in lines], []
    for team in [(bot, *table) for bot in bots for table in TEAMS[bot]]:
        found = [loss for loss in kept if (loss.bot, loss.players, loss.variant) == team][:games]
        while len(found) < games:
            found.append(next_loss(*team, found[-1].seed + 1 if found else FIRST_SEED, piles))
            if keep:
                with keep.open("a") as file:
                    print(json.dumps(asdict(found[-1])), file=file)
        print(row(f"{team[0]}, {team[1]} players, {team[2] or 'standard'}", found), flush=True)
        losses += found
    return losses


def row(title: str, losses: Sequence[Loss]) -> str:
    blames, seconds = Counter(loss.blame for loss in losses), [loss.seconds for loss in losses]
    hopeless = sum(loss.hopeless for loss in losses)
    return (
        f"{title:<30}{len(losses):>4} lost: {hopeless} as dealt, {blames[None] - hopeless} not pinned down, "
        + ", ".join(f"{blames[blame]} {blame}" for blame in Blame)
        + f"; median {median(seconds):.2f} s, at most {max(seconds):.2f}"
    )


def check_of(blame: Blame, losses: Sequence[Loss]) -> str:
    pairs = [loss.replayed for loss in losses if loss.blame == blame and loss.replayed]
    if len(pairs) < 2:
        return f"{blame}: too few with a hidden pile to check"
    gains = [100 * (better - played) for played, better in pairs]
    margin = Z_95 * stdev(gains) / sqrt(len(gains))
    played, better = map(fmean, zip(*pairs, strict=True))
    return (
        f"{blame}, {len(pairs)} with a hidden pile: the master wins {played:.0%} after the played action and "
        f"{better:.0%} after the better one, {fmean(gains):+.0f} ± {margin:.0f}"
    )


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=8, help="lost by each bot at each of its tables")
    parser.add_argument("--piles", type=int, default=4, help="for checking each blame; 0 skips the check")
    parser.add_argument("--bots", nargs="+", choices=TEAMS, default=list(TEAMS))
    parser.add_argument(
        "--keep", type=Path, metavar="FILE", help="keeps the results, so that a run can resume"
    )
    options = parser.parse_args(argv)
    if options.games < 1 or options.piles < 0:
        parser.error("--games must be 1 or more, and --piles 0 or more")
    losses = measure(options.bots, options.games, options.piles, options.keep)
    print(row("All", losses))
    if thrown := [loss for loss in losses if not loss.hopeless]:
        print(f"Of the {len(thrown)} not lost as dealt, the action that lost is pinned down")
        print(f"  by the analyst in {share([loss.blame is not None for loss in thrown])}")
        print(f"  by the public solver in {share([loss.pinned_by_solver for loss in thrown])}")
    print(f"Memory of the whole process: at most {max(loss.mebibytes for loss in losses):.0f} MiB")
    for blame in Blame:
        print(check_of(blame, losses))


if __name__ == "__main__":
    main()
