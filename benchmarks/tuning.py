"""Spoils a house bot's evaluation, and measures how much of the damage `arena tune` repairs.

The bots count nodes, so every machine gets the same figures.

It spoils three weights of `house:champion@NODES=20`, and tunes them for 600 games with the default steps and
rate. Each bot then plays 300 other games against the unspoilt one. The strength comes back and the original
numbers do not: at this depth, any high price on a cowboy plays about as well.
"""

import argparse
import json
import subprocess
import sys
from typing import Any

from tournaments.ratings.win_rates import wilson_interval

# The champion on a small budget, so that games are quick.
SOUND = "house:champion@NODES=20"
# The sound values are 55, 130 and 0.9.
SPOILT = f"{SOUND},COW=110,COWBOY=30,ALL_BUT_TAKEN=0.2"
RANGES = ["COW=0:150", "COWBOY=0:250", "ALL_BUT_TAKEN=0:1.5"]


def arena(*words: object) -> Any:
    command = [sys.executable, "-m", "arena", *map(str, words), "--game", "run", "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def against_the_sound_bot(bot: str, games: int) -> str:
    rows = arena("play", bot, SOUND, "--games", games, "--seed", "measure")["standings"]
    (points,) = (row["points"] for row in rows if row["name"] == bot)
    low, high = wilson_interval(games, points)
    return f"scores {points / games:.1%} ({low:.1%} to {high:.1%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=600, help="to tune with")
    parser.add_argument("--measure", type=int, default=300, help="games against the sound bot")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"{SPOILT} {against_the_sound_bot(SPOILT, options.measure)}", flush=True)
    varied = [word for each in RANGES for word in ("--vary", each)]
    for seed in range(1, options.runs + 1):
        tuned = arena("tune", SPOILT, *varied, "--games", options.games, "--seed", seed)
        print(f"{tuned['bot']} {against_the_sound_bot(tuned['bot'], options.measure)}")
        print(f"  Its own check: {tuned['verdict']['sentence']}", flush=True)


if __name__ == "__main__":
    main()
