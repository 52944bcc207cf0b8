import copy
import pickle
import runpy
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engines import IllegalAction
from engines._numbered import Numbered
from engines.multistacks import CARDS, GAME, HAND_LIMIT, ROLES, Action, MultiStacks, fits
from engines.multistacks import state as rules

TABLE = "2S,7H,9D/3C/AS,AH,AD,AC,KS,KH,KD,KC 8S,JD,5H,5D 4C,QH up,same,down,alternate"
FULL_PILE = ",".join(CARDS[9:])


def games(test):
    tables = given(seed=st.integers(0, 2**32), table=st.sampled_from(GAME.tables))
    return settings(max_examples=25, derandomize=True, deadline=None)(tables(test))


@games
def test_cards_are_conserved_and_every_game_ends(seed, table):
    players, variant = table
    rng = Random(seed)
    state, buried = GAME.setup(rng, players, variant), []
    # Between two of the 51 plays lie at most the gifts, an end, and everyone else being stuck.
    for _ in range(1 + 43 + 51 * (2 * players + 1)):
        action = rng.choice(state.legal_actions())
        if action.kind == "play":
            assert fits(action.card, state.tops[action.stack], state.roles[state.player])
            buried.append(state.tops[action.stack])
        state = state.apply(action)
        hands = [state.hand(seat) for seat in range(players)]
        held = [card for hand in hands for card in hand]
        assert sorted([*held, *state.tops, *state.pile, *buried]) == sorted(CARDS)
        assert state.cards_left == len(held)
        assert max(map(len, hands)) <= HAND_LIMIT
        assert len(state.tops) <= state.max_stacks == GAME.limits[table]
        if state.is_over:
            break
    assert state.is_over
    assert state.won != (len(state.stuck) == players)


@games
def test_a_view_holds_nothing_of_the_piles_order(seed, table):
    players, variant = table
    rng = Random(seed)
    state = GAME.setup(rng, players, variant)
    while not state.is_over:
        one, other = state.view(), state.sample(rng).view()
        assert (one, hash(one), repr(one), pickle.dumps(one)) == (
            other,
            hash(other),
            repr(other),
            pickle.dumps(other),
        )
        assert state.sample(Random(0)) == one.sample(Random(0))
        state = state.apply(rng.choice(state.legal_actions()))


def test_drawing_from_a_view_points_to_sample():
    state = MultiStacks.parse(f"{TABLE} 0 draw 0 standard")
    assert "4C" in state.apply("draw").hand(0)
    with pytest.raises(ValueError, match="sample"):
        state.view().apply("draw")
    drawn = {state.view().sample(Random(seed)).apply("draw").pile for seed in range(20)}
    assert drawn == {("4C",), ("QH",)}


def test_the_texts_that_replays_store_stay_as_they_are():
    state = MultiStacks.deal(2, CARDS, ["alternate", "same"], hard=True)
    assert str(state) == f"AS,AH,AD,AC/2S,2H,2D,2C 3S {FULL_PILE} alternate,same 0 start 0 hard"
    later = MultiStacks.parse("9D,7H/-/3C 8S QH,4C up,same,down,alternate 0 draw 0 standard")
    later = later.apply("play 9D 0").apply("give 7H 1")
    assert str(later) == "-/7H/3C 9D QH,4C up,same,down,alternate 0 give:1 0 standard"
    assert str(later.view()) == "-/7H/3C 9D {4C,QH} up,same,down,alternate 0 give:1 0 standard"


@pytest.mark.parametrize(
    ("role", "top", "card", "expected"),
    [
        ("up", "KS", "AH", True),
        ("down", "2S", "AH", True),
        ("down", "AS", "KH", True),
        ("up", "KS", "2H", False),
        ("up", "8S", "7H", False),
        ("same", "8S", "7C", True),
        ("same", "8S", "9H", False),
        ("alternate", "8S", "9H", True),
        ("alternate", "8S", "8H", False),
    ],
)
def test_a_card_fits_by_rank_and_role(role, top, card, expected):
    assert fits(card, top, role) is expected


@pytest.mark.parametrize(
    ("player", "roles", "spare"),
    [
        (0, ("alternate", "up", "same"), "down"),
        (1, ("down", "alternate", "same"), "up"),
        (2, ("down", "up", "alternate"), "same"),
    ],
)
def test_at_a_table_of_three_the_player_of_a_jack_takes_the_spare(player, roles, spare):
    state = MultiStacks.parse(f"JS/JH/JD 5S - up,same,down,alternate {player} draw 0 standard")
    after = state.apply(f"open {state.hand(player)[0]}")
    assert (after.roles, after.spare) == (roles, spare)


def test_the_picture_shows_who_is_stuck():
    state = MultiStacks.parse("2S/3C/4D 8S,JD,9H - up,same,down,alternate 2 draw 0 hard").apply("stuck")
    assert GAME.picture(state.apply("stuck")) == {
        "hands": [["2S"], ["3C"], ["4D"]],
        "stacks": ["8S", "JD", "9H"],
        "max_stacks": 3,
        "pile": 0,
        "roles": ["up", "same", "down"],
        "spare": "alternate",
        "stuck": [2, 0],
        "phase": "draw",
        "hard": True,
    }
    assert state.apply("stuck").apply("stuck").stuck == (2, 0, 1)


@pytest.mark.parametrize(
    ("turn", "text", "reason"),
    [
        ("0 draw", "play 7H 0", "7H .*8S.*'up'.*higher"),
        ("0 draw", "play 3C 0", "3C .*hand"),
        ("0 draw", "play 10H 0", "'10H' .*card"),
        ("0 draw", "play 9D 4", "'4' .*stack"),
        ("0 draw", "open 9D", "at most 4 stacks"),
        ("0 draw", "end", "must play a card"),
        ("0 draw", "give 9D 1", "must play a card"),
        ("1 draw", "stuck", "neither"),
        ("2 draw", "draw", "at most 8 cards"),
        ("0 draw", "start 1", "already started"),
        ("0 play", "draw", "cannot go back"),
        ("0 play", "stuck", "not stuck"),
        ("0 play", "give 9D 0", "another player"),
        ("0 play", "give 9D 2", "full"),
        ("0 play", "give 9D 3", "'3'"),
        ("0 give:1", "give 9D 1", "had one"),
        ("0 give:1", "play 9D 0", "cannot go back"),
    ],
)
def test_a_refusal_names_the_rule(turn, text, reason):
    with pytest.raises(IllegalAction, match=reason):
        MultiStacks.parse(f"{TABLE} {turn} 0 standard").apply(text)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "not a position"),
        ("2S/XX 8S - same,alternate 0 draw 0 hard", "'XX'"),
        ("2S/3C 8S 2S same,alternate 0 draw 0 hard", "2S is there twice"),
        ("2S 8S - same 0 draw 0 hard", "2, 3 or 4 players"),
        ("2S/3C 8S - up,down 0 draw 0 hard", "same, alternate"),
        ("2S/3C - - same,alternate 0 draw 0 hard", "1 to 2 stacks"),
        ("2S/3C 8S,8H,8D - same,alternate 0 draw 0 hard", "1 to 2 stacks"),
        (f"{','.join(CARDS[:9])}/- 8S - same,alternate 0 draw 0 hard", "at most 8 cards"),
        ("2S/3C 8S - same,alternate 2 draw 0 hard", "no seat 2"),
        ("2S/3C 8S - same,alternate 0 over 0 hard", "'over' exactly when"),
        ("-/- 8S - same,alternate 0 draw 0 hard", "'over' exactly when"),
        ("2S/3C 8S - same,alternate 0 start 0 hard", "at the start"),
        ("2S/3C 8S - same,alternate 0 give:0 0 hard", "another seat"),
        ("2S/3C 8S,8H - same,alternate 0 play 1 hard", "been played"),
        ("2S/3C 8S,8H - same,alternate 0 draw 3 hard", "only 2 players"),
        ("2S/3C 8S - same,alternate 0 draw 1 hard", "as stuck"),
    ],
)
def test_an_impossible_position_is_refused(text, reason):
    with pytest.raises(ValueError, match=reason):
        MultiStacks.parse(text)


@pytest.mark.parametrize("deck", [CARDS[1:], ("KC", *CARDS[1:]), (*CARDS, "AS")])
def test_a_deal_needs_each_card_once(deck):
    with pytest.raises(ValueError, match="52 cards"):
        MultiStacks.deal(2, deck, ["same", "alternate"])


@pytest.mark.parametrize(
    ("limit", "stacks", "ending"),
    [
        ({}, 5, "standard"),
        ({"stacks": 5}, 5, "standard"),
        ({"hard": True}, 4, "hard"),
        ({"stacks": 4}, 4, "hard"),
        ({"stacks": 2}, 2, "stacks:2"),
        ({"hard": True, "stacks": 1}, 1, "stacks:1"),
    ],
)
def test_every_limit_below_the_standard_one_is_hard_and_ends_the_text(limit, stacks, ending):
    state = MultiStacks.deal(4, CARDS, ROLES, **limit)
    assert (state.max_stacks, state.hard, str(state).split()[-1]) == (stacks, stacks < 5, ending)
    assert MultiStacks.parse(str(state)) == state
    assert any(action.kind == "open" for action in state.apply("start 0").legal_actions()) == (stacks > 1)


@pytest.mark.parametrize(
    "limit", [{"stacks": 0}, {"stacks": 6}, {"stacks": 1.5}, {"hard": True, "stacks": 5}]
)
def test_a_limit_that_the_table_cannot_have_is_refused(limit):
    with pytest.raises(ValueError, match="limit"):
        MultiStacks.deal(4, CARDS, ROLES, **limit)


def outcome(call, *args):
    try:
        return repr(call(*args))
    except Exception as error:
        return type(error)


def everything_about(state):
    names = [name for name in dir(MultiStacks) if not name.startswith("_")]
    constants = [name for name in names if not callable(getattr(MultiStacks, name))]
    seats = [-5, -1, 0, 1, 3, 4, 2**70, 1.0, "0", None]
    return [
        *(outcome(getattr, state, name) for name in constants),
        *(outcome(method, seat) for method in (state.hand, state.playable) for seat in seats),
        *(
            outcome(method, junk)
            for method in (state.apply, state.action)
            for junk in ("END", "x", b"end", None)
        ),
        *map(outcome, (state.legal_actions, state.view, state.__str__)),
        *(outcome(state.sample, rng) for rng in (Random(0), None)),
    ]


@pytest.mark.parametrize("table", GAME.tables)
def test_the_engine_in_use_answers_as_its_source_does_even_after_illegal_actions(table):
    plain = runpy.run_path(str(Path(rules.__file__).with_name("state.py")))["MultiStacks"]
    rng = Random(str(table))
    for slips in (0, 0.1, 0.5):
        ours = GAME.setup(rng, *table)
        theirs = plain.parse(str(ours))
        for _ in range(40):
            assert everything_about(ours) == everything_about(theirs)
            if outcome(ours.legal_actions) in (IndexError, "[]"):
                break
            action = rng.choice(Action._made if rng.random() < slips else ours.legal_actions())
            result = outcome(ours.apply, action)
            assert result == outcome(theirs.apply, action)
            if isinstance(result, str):
                ours, theirs = ours.apply(action), theirs.apply(action)


JUNK = [
    None,
    -1,
    5,
    99,
    2**31,
    2**63,
    2**64,
    "give",
    b"\xff",
    (),
    (99,),
    (2**60, 2**62),
    (None, None),
    (1,) * 9,
]


def test_a_forged_pickle_raises_or_gives_nonsense():
    restore, fields = MultiStacks.parse(f"{TABLE} 0 play 0 standard").__reduce__()
    results = set()
    for at in range(len(fields)):
        for junk in JUNK:
            try:
                state = restore(*fields[:at], junk, *fields[at + 1 :])
            except (TypeError, OverflowError):
                continue
            results.add(outcome(state.legal_actions))
            results.update(outcome(state.apply, action) for action in Action._made[::25])
    assert {IndexError, TypeError} <= results


@pytest.mark.parametrize("kind", ["start", "play", "open", "give", "other", None])
def test_a_forged_action_leaves_the_position_as_it_was(kind):
    text = f"{TABLE} 0 play 0 standard"
    state = MultiStacks.parse(text)
    for junk in [value for value in JUNK if value not in (2**31, 2**63, 2**64)]:
        for card in (CARDS[0], junk):
            forged = Numbered.__new__(Action, "end")
            for name, value in {"kind": kind, "card": card, "stack": junk, "seat": junk}.items():
                object.__setattr__(forged, name, value)
            outcome(lambda action: state.apply(action).legal_actions(), forged)
    assert str(state) == text


def test_a_subclass_is_asked_for_its_own_legal_actions():
    class Resigned(MultiStacks):
        def legal_actions(self):
            return []

    with pytest.raises(IllegalAction, match="over"):
        Resigned().apply("draw")


def test_copies_are_equal_and_keep_the_order_of_the_pile():
    state = GAME.setup(Random(0), 3, "").apply("start 1")
    for twin in (copy.copy(state), copy.deepcopy(state), pickle.loads(pickle.dumps(state, 0))):
        assert (twin, hash(twin), twin.apply("draw")) == (state, hash(state), state.apply("draw"))
