"""Each game here breaks one promise, or comes close to it and is fair."""

import random
from dataclasses import dataclass, field, replace
from hashlib import sha256

import pytest

from engines.promises import BrokenPromise, check_promises
from engines.promises.trial import Promise
from engines.protocol import CoopOutcome, DuelOutcome, Game, IllegalAction, Mode
from engines.registry import all_games


@dataclass(frozen=True)
class Bets:
    """Each seat has a secret number. In each round both bet in secret, and then a die is rolled."""

    secrets: tuple[int, int]
    seed: int
    turn: int = 0
    # Seat 0 has made this bet in the round.
    bet: int = 0
    score: int = 0
    note: object = field(default=None, compare=False)

    @property
    def player(self):
        return self.turn % 2

    @property
    def is_over(self):
        return self.turn == 6

    def legal_actions(self):
        return [] if self.is_over else ["bet 1", "bet 2", "bet 3"]

    def action(self, text):
        if (action := " ".join(text.lower().split())) not in self.legal_actions():
            raise IllegalAction("Bet 1 to 3.")
        return action

    def apply(self, action):
        bet = int(self.action(action)[-1])
        if self.player == 0:
            return replace(self, turn=self.turn + 1, bet=bet)
        die = sha256(f"{self.seed} {self.turn}".encode()).digest()[0] % 6
        return replace(self, turn=self.turn + 1, bet=0, score=self.score + (self.bet - bet) * (die + 1))

    def __str__(self):
        return " ".join(map(str, (*self.secrets, self.seed, self.turn, self.bet, self.score)))


class OldStyle(Game):
    """It has only what games had before each seat got a view."""

    mode = Mode.DUEL
    state = Bets

    def setup(self, rng, players, variant):
        return self.state((rng.randint(1, 9), rng.randint(1, 9)), rng.getrandbits(128))

    def parse(self, text):
        first, second, *rest = map(int, text.split())
        return self.state((first, second), *rest)

    def outcome(self, state):
        return DuelOutcome((state.score + state.secrets[0], state.secrets[1]))

    def forfeit(self, seat):
        return DuelOutcome((seat, 1 - seat))

    def picture(self, state):
        return {"secrets": list(state.secrets), "score": state.score}

    def view(self, state):
        return shown(state, None)


class NoReshuffle(OldStyle):
    def view_for(self, state, seat):
        return shown(state, seat)


class Fair(NoReshuffle):
    def reshuffle_for(self, state, seat, rng):
        view = self.view_for(state, seat)
        secrets = tuple(secret or rng.randint(1, 9) for secret in view.secrets)
        bet = view.bet or view.player * rng.randint(1, 3)
        return replace(view, secrets=secrets, seed=rng.getrandbits(128), bet=bet)


def shown(state, seat, **kept):
    secrets = tuple(secret * (owner == seat) for owner, secret in enumerate(state.secrets))
    return replace(state, **{"secrets": secrets, "seed": 0, "bet": state.bet * (seat == 0), **kept})


def game(base=Fair, **members):
    return type("Changed", (base,), members)()


def with_state(**members):
    """The class gets a name in this module, so that it can be pickled."""
    name = f"Bets{len(globals())}"
    globals()[name] = type(name, (Bets,), {"__module__": __name__, **members})
    return game(state=globals()[name])


def with_actions(*actions):
    return with_state(
        legal_actions=lambda self: [] if self.is_over else ["bet 1", *actions],
        action=lambda self, text: "bet 1",
    )


def changing(self, action):
    vars(self).update(vars(Bets.apply(self, action)))
    return self


def refusing(error):
    def action(self, text):
        if " ".join(text.lower().split()) not in self.legal_actions():
            raise error(self)
        return Bets.action(self, text)

    return action


def attached(view, state):
    vars(view)["whole"] = vars(state).get("whole", state)
    return view


def in_turn(self, state, seat=None):
    return shown(state, state.player, bet=0)


BROKEN = {
    "an error": (Promise.RUNS, game(swing=lambda self, state: 1 / 0)),
    "no hash": (Promise.VALUE, with_state(__hash__=None)),
    "equal by identity": (Promise.VALUE, with_state(__eq__=object.__eq__, __hash__=object.__hash__)),
    "changes in place": (Promise.VALUE, with_state(apply=changing)),
    "no pickle": (Promise.VALUE, game(view=lambda self, state: shown(state, None, note=lambda: 0))),
    "two lines": (Promise.TEXT, with_state(__str__=lambda self: Bets.__str__(self).replace(" ", "\n"))),
    "loses a field": (Promise.TEXT, game(parse=lambda self, text: replace(Fair().parse(text), score=0))),
    "own luck": (Promise.REPEATS, game(setup=lambda self, *_: Fair().setup(random.Random(), 2, ""))),
    "dice from nowhere": (
        Promise.REPEATS,
        with_state(apply=lambda self, action: replace(Bets.apply(self, action), seed=random.getrandbits(99))),
    ),
    "an action twice": (Promise.LEGAL, with_actions("bet 1")),
    "a long action": (Promise.LEGAL, with_actions("x" * 201)),
    "an action of two lines": (Promise.LEGAL, with_actions("bet\n2")),
    "stuck": (Promise.LEGAL, with_state(legal_actions=lambda self: ["bet 1"] * (self.turn < 3))),
    "acts after the end": (Promise.LEGAL, with_state(legal_actions=lambda self: ["bet 1"])),
    "minds the case": (
        Promise.ACTION,
        with_state(action=lambda self, text: Bets.action(self, text if text.islower() else "")),
    ),
    "takes anything": (Promise.ACTION, with_actions()),
    "a wrong error": (Promise.ACTION, with_state(action=refusing(KeyError))),
    "seats from 1": (Promise.PLAYER, with_state(player=property(lambda self: self.turn % 2 + 1))),
    "endless": (Promise.ENDS, with_state(is_over=False)),
    "another mode's outcome": (Promise.OUTCOME, game(outcome=lambda self, state: CoopOutcome(True, 0))),
    "no number": (Promise.OUTCOME, game(outcome=lambda self, state: DuelOutcome((0, float("nan"))))),
    "a forfeit wins": (Promise.FORFEIT, game(forfeit=lambda self, seat: DuelOutcome((1, 0)))),
    "a set in the picture": (Promise.PICTURE, game(picture=lambda self, state: {"score": {state.score}})),
    "a wide swing": (Promise.SWING, game(swing=lambda self, state: state.score)),
    "a large view": (Promise.SIZE, game(view=lambda self, state: shown(state, None, note="x" * 60_000))),
    "fewer actions in the view": (
        Promise.SAME_ACTIONS,
        with_state(legal_actions=lambda self: Bets.legal_actions(self)[: 3 if self.seed else 2]),
    ),
    "reshuffles its own hand": (
        Promise.RESHUFFLE,
        game(reshuffle_for=lambda self, state, seat, rng: Fair().reshuffle_for(state, None, rng)),
    ),
    "shows what it reshuffles": (
        Promise.RESHUFFLE,
        game(
            view_for=lambda self, state, seat: shown(state, seat, secrets=state.secrets),
            reshuffle_for=lambda self, *given: Fair().reshuffle_for(*given),
        ),
    ),
    "a secret that the text leaves out": (
        Promise.HIDDEN_FIELD,
        game(NoReshuffle, view_for=lambda self, state, seat: shown(state, seat, note=state.secrets)),
    ),
    "a secret in no field": (
        Promise.HIDDEN_FIELD,
        game(view_for=lambda self, state, seat: attached(shown(state, seat), state)),
    ),
    "the seed in a view": (
        Promise.LUCK,
        game(NoReshuffle, view_for=lambda self, state, seat: shown(state, seat, seed=state.seed)),
    ),
    "dice and no view": (Promise.LUCK, game(OldStyle, view=Game.view)),
    "a public hand": (Promise.PUBLIC, game(view=lambda self, state: shown(state, 0))),
    "the same with no reshuffle": (
        Promise.PUBLIC,
        game(NoReshuffle, view=lambda self, state: shown(state, 0)),
    ),
    "a view that hides nothing": (
        Promise.PUBLIC,
        game(NoReshuffle, view=lambda self, state: replace(state, seed=0)),
    ),
    "a view_for that hides nothing": (
        Promise.OWN_VIEW,
        game(
            NoReshuffle,
            setup=lambda *_: Bets((1, 1), 0),
            view=lambda self, state: state,
            view_for=lambda self, state, seat: state,
        ),
    ),
    "a seed from randint": (
        Promise.LUCK,
        game(OldStyle, view=Game.view, setup=lambda self, rng, *_: Bets((1, 1), rng.randint(5, 10**6))),
    ),
    "the hand of the seat to act": (
        Promise.OWN_VIEW,
        game(OldStyle, view=in_turn, seen_by=lambda self, *_: None),
    ),
    "view_for forgets the seat": (Promise.OWN_VIEW, game(NoReshuffle, view_for=in_turn)),
    "a secret action and no view": (
        Promise.OWN_VIEW,
        game(OldStyle, view=Game.view, seen_by=lambda self, *_: None, setup=lambda *_: Bets((1, 1), 0)),
    ),
    "a secret bet in the history": (Promise.HISTORY, game(seen_by=lambda self, state, action, seat: action)),
    "the same with only view": (Promise.HISTORY, OldStyle()),
    "a hand in the history": (Promise.HISTORY, game(seen_by=lambda self, state, *_: str(state.secrets))),
    "a telling refusal": (Promise.ERRORS, with_state(action=refusing(IllegalAction))),
}


@pytest.mark.parametrize(("promise", "broken"), BROKEN.values(), ids=BROKEN)
def test_a_broken_promise_is_named_with_a_position_and_a_fix(promise, broken):
    with pytest.raises(BrokenPromise, match=r"(?s)Position: .*Fix: ") as raised:
        check_promises(broken)

    assert raised.value.promise is promise, raised.value


def test_every_promise_has_a_game_that_breaks_it():
    assert {promise for promise, _ in BROKEN.values()} == set(Promise)


def open_second_bets(self, state, action, seat):
    return action if state.player else None


@pytest.mark.parametrize(
    ("fair", "doubts"),
    [
        (Fair(), []),
        (game(seen_by=open_second_bets), []),
        (NoReshuffle(), [Promise.RESHUFFLE]),
        (game(setup=lambda self, rng, *_: Bets((1, 2), rng.getrandbits(32))), [Promise.LUCK]),
    ],
)
def test_a_fair_game_passes_with_notes_on_what_is_left_open(fair, doubts):
    assert list(check_promises(fair).doubts) == doubts


@pytest.mark.parametrize("ours", all_games().values(), ids=all_games())
def test_with_no_time_to_spare_one_match_is_still_played_at_each_table(ours):
    trial = check_promises(ours, cpu_seconds=0)

    assert (trial.matches, trial.doubts) == (len(ours.tables), {})
