"""Two tiny games with hidden picks, whose scores are negative and not whole."""

from dataclasses import dataclass, replace

from engines.protocol import DuelOutcome, Game, IllegalAction, Mode, RankedOutcome

LAPS = 2


@dataclass(frozen=True)
class Picks:
    """Each seat has a secret bonus, and picks a secret number twice. A view has None for what it hides."""

    bonuses: tuple
    picks: tuple = ()

    @property
    def player(self):
        return len(self.picks) % len(self.bonuses)

    @property
    def is_over(self):
        return len(self.picks) == LAPS * len(self.bonuses)

    def legal_actions(self):
        return [] if self.is_over else [f"pick {number}" for number in range(4)]

    def action(self, text):
        if text not in self.legal_actions():
            raise IllegalAction(f"Pick from 0 to 3, in {self}.")
        return text

    def apply(self, action):
        return replace(self, picks=(*self.picks, int(self.action(action)[-1])))

    def score(self, seat):
        return (self.bonuses[seat] + sum(self.picks[seat :: len(self.bonuses)])) / 2 - 7

    def known_to(self, seat, otherwise=lambda: None):
        def kept(numbers):
            return tuple(n if at % len(self.bonuses) == seat else otherwise() for at, n in enumerate(numbers))

        return Picks(kept(self.bonuses), kept(self.picks))

    def __str__(self):
        return "/".join(
            "".join(str(n).replace("None", "?") for n in part) for part in (self.bonuses, self.picks)
        )


class _Picking(Game[Picks]):
    summary = "Pick high numbers."
    house = "tests.other_games.house"
    anchor = "random"

    def setup(self, rng, players, variant):
        return Picks(tuple(rng.randrange(8) for _ in range(players)))

    def parse(self, text):
        bonuses, picks = (tuple(None if n == "?" else int(n) for n in part) for part in text.split("/"))
        return Picks(bonuses, picks)

    def players_in(self, state):
        return len(state.bonuses)

    def picture(self, state):
        return {"text": str(state)}

    def view(self, state):
        return state.known_to(None)

    def view_for(self, state, seat):
        return state.known_to(seat)


class Crowd(_Picking):
    name, title, mode, table_sizes = "crowd", "Crowd", Mode.FREE_FOR_ALL, (3, 4, 8)

    def reshuffle_for(self, state, seat, rng):
        return state.known_to(seat, lambda: rng.randrange(4))

    def outcome(self, state):
        return RankedOutcome([state.score(seat) for seat in range(len(state.bonuses))])


class Pairs(_Picking):
    """It has no `reshuffle_for`, and partners learn each other's picks."""

    name, title, mode, sides = "pairs", "Pairs", Mode.DUEL, (0, 1, 1, 0)

    def seen_by(self, state, action, seat):
        return action if self.sides[seat] == self.sides[state.player] else None

    def outcome(self, state):
        return DuelOutcome((state.score(0) + state.score(3), state.score(1) + state.score(2)))

    def forfeit(self, seat):
        return DuelOutcome((0, -14) if self.sides[seat] else (-14, 0))


CROWD, PAIRS = Crowd(), Pairs()
