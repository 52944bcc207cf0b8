from dataclasses import dataclass, replace
from random import Random

import pytest

from engines.promises import check_promises
from engines.protocol import IllegalAction, Mode, RankedOutcome, history_for
from engines.simultaneous import SimultaneousGame

# Their texts hold the very signs that a turn's text is made of.
MOVES = ("pay 0;|?", "pay 1")


@dataclass(frozen=True)
class Purses:
    """Each seat pays from a secret purse for three turns. One with an empty purse is out."""

    coins: tuple[int, ...]
    turns: int = 3

    def choices(self, seat):
        return MOVES if self.turns and self.coins[seat] else ()

    def after(self, moves):
        coins = (coins - (moves.get(seat) == "pay 1") for seat, coins in enumerate(self.coins))
        return Purses(tuple(coins), self.turns - 1)

    def __str__(self):
        return "|".join(map(str, (*self.coins, self.turns)))


class Paying(SimultaneousGame):
    mode = Mode.FREE_FOR_ALL
    table_sizes = (3, 5)

    def start(self, rng, players, variant):
        return Purses(tuple(rng.randint(1, 4) for _ in range(players)))

    def parse_position(self, text):
        *coins, turns = map(int, text.split("|"))
        return Purses(tuple(coins), turns)

    def visible(self, position, seat):
        coins = (coins if owner == seat or not coins else -1 for owner, coins in enumerate(position.coins))
        return replace(position, coins=tuple(coins))

    def fill_in(self, position, rng):
        return replace(position, coins=tuple(rng.randint(1, 4) if n < 0 else n for n in position.coins))

    def outcome(self, state):
        return RankedOutcome(state.position.coins)

    def picture(self, state):
        return {"coins": state.position.coins}


class PayingInSecret(Paying):
    shows_last_moves = False


GAME = Paying()
START = GAME.parse("1|2|3|3 |?;?;?|012|")


def played(*actions):
    states = [START]
    for action in actions:
        states.append(states[-1].apply(action))
    return states


@pytest.mark.parametrize("game", [GAME, PayingInSecret()])
def test_a_game_with_private_parts_keeps_every_promise(game):
    assert check_promises(game, cpu_seconds=0.1).doubts == {}


def test_a_move_is_hidden_until_the_last_is_in_and_never_enters_the_history():
    actions = ["pay 1", MOVES[0], "pay 1"]
    states = played(*actions)

    assert GAME.view_for(states[2], 1).moves == {0: None, 1: MOVES[0]}
    assert GAME.view(states[2]).moves == {0: None, 1: None}
    assert GAME.view(states[3]).last == tuple(actions)
    assert PayingInSecret().view_for(states[3], 2).last == (None, None, "pay 1")
    assert history_for(GAME, states, actions, 1) == [None, MOVES[0], None]


def test_a_seat_that_is_out_is_skipped():
    states = played(*["pay 1"] * 6)

    assert [state.player for state in states[:-1]] == [0, 1, 2, 1, 2, 2]
    assert (states[5].last, states[6].is_over) == ((None, "pay 1", "pay 1"), True)
    with pytest.raises(IllegalAction, match="over"):
        states[6].apply("pay 1")


def test_the_last_to_move_must_guess_the_other_moves_to_look_ahead():
    view = GAME.view_for(played("pay 1", "pay 1")[-1], 2)

    with pytest.raises(ValueError, match=r"position\.after"):
        view.apply("pay 1")
    guesses = {GAME.reshuffle_for(view, 2, Random(seed)).apply("pay 1").last for seed in range(30)}
    assert len(guesses) == 4


@pytest.mark.parametrize("tail", ["", "|?;?|01|", "|?;?;?|013|", "|?;?;?|10|", "|?;?;?|01|pay 1;pay 1"])
def test_a_text_with_impossible_seats_is_refused(tail):
    with pytest.raises(ValueError, match=r"seat|int"):
        GAME.parse(f"1|2|3|3 {tail}")


def test_a_history_holds_plain_text_and_not_the_engines_own_objects():
    class Rich(str):
        secret = "ace"

    telling = type("Telling", (type(GAME),), {"seen_by": lambda self, state, action, seat: action})()
    state = GAME.setup(Random(1), 3, "")

    assert {type(history_for(telling, [state], [Rich("pay")], seat)[0]) for seat in (0, 1)} == {str}
