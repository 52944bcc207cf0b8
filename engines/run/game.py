"""What the arena needs to know about Run."""

from math import tanh
from random import Random

from engines.protocol import DuelOutcome, Game, Mode
from engines.run import notation
from engines.run.board import SIDES, neighbours, not_a_seat
from engines.run.state import Run


class RunGame(Game[Run]):
    name = "run"
    title = "Run"
    summary = "Drive your cows across the prairie, and guard them with cowboys. No luck, nothing hidden."
    mode = Mode.DUEL
    house = "bots.house.run"
    starter = "bots.starters.run"
    pages = "arena.games.run"
    analyst = "bots.analysts.run"
    anchor = "greedy"
    opening_length = 5
    unit = "cows"

    def setup(self, rng: Random, players: int, variant: str) -> Run:
        if players != 2 or variant:
            raise ValueError("Run is for two players and has no variants.")
        return Run.start()

    def parse(self, text: str) -> Run:
        return Run.parse(text)

    def outcome(self, state: Run) -> DuelOutcome:
        return DuelOutcome(state.scores)

    def forfeit(self, seat: int) -> DuelOutcome:
        if seat not in (0, 1):
            raise not_a_seat(seat)
        return DuelOutcome((notation.COWS, 0) if seat else (0, notation.COWS))

    def picture(self, state: Run) -> dict[str, object]:
        return {
            "cells": notation.letters([*state.bitboards(0), *state.bitboards(1)]),
            "hands": [list(state.hand(seat)) for seat in (0, 1)],
            "scores": list(state.scores),
            "phase": state.phase,
        }

    def seat_name(self, seat: int) -> str:
        if seat not in (0, 1):
            raise not_a_seat(seat)
        return SIDES[seat].capitalize()

    def action_in_words(self, action: str) -> str:
        match action.split():
            case ["place", piece, cell]:
                return f"place a {piece} on {cell}"
            case ["move", source, target]:
                return f"move {source} to {target}"
            case ["score", cell]:
                return f"score the cow on {cell}"
            case ["remove", "cow" | "cowboy" as piece]:
                return f"remove a {piece} from the hand"
            case ["remove", cell]:
                return f"remove the piece on {cell}"
        return action

    def effect_in_words(self, state: Run, action: str) -> str:
        chosen = state.action(action)
        if chosen.kind == "remove" and chosen.source:
            return f"gives up a {chosen.piece}"
        if not chosen.target:
            return ""
        if taken := state.piece_at(chosen.target):
            return f"captures a {taken[1]}"
        is_exposed = set(neighbours(chosen.target)) & set(state.cowboys(1 - state.player))
        return f"puts the {chosen.piece} next to an enemy cowboy" if is_exposed else ""

    def swing(self, state: Run) -> float:
        if state.is_over:
            return {0: 1.0, 1: -1.0, None: 0.0}[state.winner]
        return tanh((_promise(state, 0) - _promise(state, 1)) / 3)


def _promise(state: Run, seat: int) -> float:
    """Roughly, the cows that the seat can hope to score."""
    hand = state.hand(seat)
    steps = [7 - cell.row if seat else cell.row - 1 for cell in state.cows(seat)] + [0] * hand.cows
    cowboys = hand.cowboys + len(state.cowboys(seat))
    return state.scores[seat] + sum(0.5 + 0.06 * step for step in steps) + 0.7 * cowboys
