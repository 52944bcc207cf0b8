"""OpenSpiel's games. The slow tests sweep all of them."""

import pickle
import subprocess
import sys
from contextlib import suppress
from itertools import chain, islice, pairwise
from random import Random

import pyspiel
import pytest

from arena.viewer.parts import static_folder
from bots.house import house_bundle, house_names
from bots.house.spiel_search._search import search
from bots.intake import read_upload
from bots.limits import Limits
from bots.starter import starter_source
from engines import IllegalAction, registry
from engines.promises import check_promises
from engines.protocol import Mode
from engines.registry import UnknownGame, find_game
from engines.spiel import Position, _packing, position
from engines.spiel.games import hosted
from tests.sources import bot_source
from tournaments.play.deals import Deal, deal
from tournaments.play.referee import play

REFUSED = {
    "only one player": "2048 blackjack catch cliff_walking crossword deep_sea morpion_solitaire pathfinding "
    "solitaire stones_and_gems",
    "mean-field": "mfg_crowd_modelling mfg_crowd_modelling_2d mfg_dynamic_routing mfg_garnet",
    "seed cannot repeat": "bridge_uncontested_bidding negotiation tarok",
    "share one score": "coin_game coop_box_pushing hanabi lewis_signaling matrix_coordination tiny_bridge_2p "
    "tiny_hanabi trade_comm",
    "tried again in secret": "dark_hex dark_hex_ir phantom_go phantom_ttt phantom_ttt_ir",
    "has folded": "repeated_leduc_poker",
}
REASONS = {name: reason for reason, names in REFUSED.items() for name in names.split()}
HOSTED = sorted(
    {kind.short_name for kind in pyspiel.registered_games() if kind.default_loadable} - {*REASONS}
)


@pytest.fixture(autouse=True)
def every_game_is_offered(monkeypatch):
    offered = registry.plugins()
    opened = registry.Plugins(dict(offered.games), dict(offered.engines), {}, may_grow=True)
    monkeypatch.setattr(registry, "_plugins", opened)


@pytest.fixture
def match(sandbox, bundles):
    """Plays sources and house bots on a site set to Python only. The last of them fills the other seats."""

    def match(name, *bots):
        game = find_game(name)
        folders = [
            bundles.add(house_bundle(name, bot) if bot.isidentifier() else read_upload("a.py", bot.encode()))
            for bot in bots
        ]
        seats = max(game.table_sizes)
        folders += folders[-1:] * (seats - len(bots))
        return play(deal(game, "test", seats), folders, sandbox, Limits(native_code=False), range(seats))

    return match


def random_states(name, seed=0):
    rng = Random(seed)
    yield (state := hosted(name).setup(rng, 0, ""))
    while not state.is_over:
        yield (state := state.apply(rng.choice(state.legal_actions())))


@pytest.mark.parametrize(
    ("name", "mode", "seats", "sides"),
    [
        ("connect_four", Mode.DUEL, 2, (0, 1)),
        ("spades", Mode.DUEL, 4, (0, 1, 0, 1)),
        ("hearts", Mode.FREE_FOR_ALL, 4, (0, 1)),
    ],
)
def test_the_mode_follows_from_the_players(name, mode, seats, sides):
    game = find_game(f"spiel_{name}")
    assert (game.mode, game.table_sizes, game.sides) == (mode, (seats,), sides)


@pytest.mark.parametrize(
    ("name", "reason"), [("catch", "one player"), ("misere", "needs parameters"), ("ludo", "no game called")]
)
def test_a_game_is_refused_with_its_reason(name, reason):
    with pytest.raises(UnknownGame, match=reason):
        find_game(f"spiel_{name}")


def test_openspiel_is_imported_only_on_request_and_its_absence_is_explained():
    code = (
        "import sys; from engines.registry import all_games, find_game; all_games()\n"
        "assert not {'pyspiel', 'engines.spiel'} & {*sys.modules}\n"
        "sys.modules['pyspiel'] = None; find_game('spiel_nim')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "UnknownGame: OpenSpiel is not installed" in done.stderr


@pytest.mark.parametrize("name", ["nim", "amazons", "goofspiel", "matching_pennies_3p", "euchre"])
def test_states_and_views_come_back_from_text_and_from_a_pickle(name):
    game = hosted(name)
    for state in islice(random_states(name), 90):
        for value in (state, game.view(state), game.view_for(state, 0), game.view_for(state, state.player)):
            for twin in (game.parse(str(value)), pickle.loads(pickle.dumps(value))):
                assert twin in {value}
                assert twin.legal_actions() == value.legal_actions()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("tic_tac_toe", ""),
        ("tic_tac_toe", "4 4"),
        ("tic_tac_toe", "-1"),
        ("tic_tac_toe", "9" * 30),
        ("tic_tac_toe", "0 3 1 4 2 5"),
        ("tic_tac_toe", "4 ?"),
        ("tic_tac_toe", "packed:AAAA"),
        pytest.param("tic_tac_toe", "packed:" + _packing.pack(b" " * 10**6), id="too-long"),
        ("matrix_rps", "start ? ?"),
        ("matrix_rps", "3"),
        ("kuhn_poker", "0"),
        ("kuhn_poker", "0 0"),
        ("kuhn_poker", "view:" + _packing.pack(b"7")),
        ("kuhn_poker", "view:" + _packing.pack(b'[2, false, [], "", "", "", []]')),
    ],
)
def test_a_wrong_position_is_refused_before_openspiel_sees_it(name, text, capfd):
    with pytest.raises(ValueError):
        hosted(name).parse(text)
    assert not capfd.readouterr().err


def test_actions_that_differ_only_in_case_end_in_their_numbers():
    state = hosted("chess").parse("start")
    for action in ["d4", "e6", "Bd2", "Bb4", "a3", "Bc3"]:
        state = state.apply(action)
    captures = [action for action in state.legal_actions() if action.lower().startswith("bxc3")]
    assert sorted(action[:6] for action in captures) == ["Bxc3 (", "bxc3 ("]
    assert [state.action_for(state.number_of(action.upper())) for action in captures] == captures
    with pytest.raises(IllegalAction, match="Legal now"):
        state.apply("bxc3")


def test_a_match_that_would_go_on_for_ever_is_a_draw(monkeypatch):
    monkeypatch.setattr(position, "MOST_MOVES", 6)
    *earlier, last = random_states("shogi")
    assert (len(earlier), last.legal_actions(), hosted("shogi").outcome(last).scores) == (6, [], (0, 0))


def test_a_forfeit_gives_the_whole_side_the_lowest_score():
    assert [hosted("euchre").forfeit(seat).scores for seat in range(4)] == [(-4, 4), (4, -4)] * 2


def test_a_view_can_be_searched_but_does_not_foretell_the_dice():
    game = hosted("pig")
    states = [game.setup(Random(seed), 2, "") for seed in range(30)]
    (pickled,) = {pickle.dumps(game.view(state)) for state in states}
    view = pickle.loads(pickled)
    assert len({state.apply("roll").moves for state in states}) == 6
    assert len({view.reshuffled(Random(seed)).apply("roll").moves for seed in range(30)}) == 6
    assert view.apply("roll") == view.apply("roll")
    view.spiel().apply_action(0)
    assert view.spiel().history() == []


def test_a_simultaneous_choice_is_hidden_until_the_turn_is_finished():
    game = hosted("oshi_zumo")
    start = game.parse("start")
    views = {pickle.dumps(game.view_for(start.apply(action), 1)) for action in start.legal_actions()}
    assert len(views) == 1
    assert game.seen_by(start, "[P0]Bid: 7", 1) is None
    assert game.view(start.apply("[P0]Bid: 7").apply("[P1]Bid: 3")).last_turn == ["[P0]Bid: 7", "[P1]Bid: 3"]


def test_a_seat_sees_its_own_card_and_no_other():
    game = hosted("kuhn_poker")
    one, other, changed = (game.view_for(game.parse(cards), 0) for cards in ("0 1", "0 2", "1 2"))
    assert pickle.dumps(one) == pickle.dumps(other)
    assert one.observation != changed.observation
    assert one.array.shape == game.array_shape
    assert (one.array != changed.array).any()
    assert game.view(game.parse("0 1")) == game.view(game.parse("1 2"))


def test_a_card_that_is_drawn_in_go_fish_stays_secret():
    game = hosted("go_fish")
    before, after = next(
        (one, two)
        for one, two in pairwise(random_states("go_fish"))
        if len(two.moves) == len(one.moves) + 2 and two.player != one.player
    )
    action = before.action_for(after.moves[-2])
    draws = [before.reshuffled(Random(seed)).apply(action) for seed in range(20)]
    misses = [state for state in draws if state.player == after.player]
    assert len({state.moves for state in misses}) > 5
    # Only a draw that completes a book is shown.
    assert (
        len({game.view_for(state, after.player) for state in misses if "booked" not in state.observation})
        == 1
    )


@pytest.mark.parametrize(
    ("name", "first", "replies"),
    [("dark_chess", "e3", ["h6", "Nc6"]), ("kriegspiel", "e2e3", ["h7h6", "b8c6"])],
)
def test_an_unseen_move_of_a_pawn_looks_like_that_of_a_knight(name, first, replies):
    game = hosted(name)
    one, other = (game.parse("start").apply(first).apply(reply) for reply in replies)
    assert game.view_for(one, one.player) == game.view_for(other, one.player)


def test_a_board_has_no_colour_codes():
    state = hosted("twixt").parse("start")
    assert "\x1b" in str(state.spiel())
    assert "\x1b" not in hosted("twixt").picture(state)["text"] + state.observation


def test_games_that_share_their_pages_share_one_static_folder():
    names = [find_game(name).name for name in ("spiel_nim", "spiel_pig", "run")]
    nim, pig, run = map(static_folder, names)
    assert nim == pig != run


def test_a_search_beats_the_starter_and_repeats_its_match(match):
    starter = starter_source(find_game("spiel_connect_four"))
    first, second = (match("spiel_connect_four", starter, "mcts1000") for _ in range(2))
    assert (first.fault, first.outcome.winner) == (None, 1)
    assert first.replay.actions == second.replay.actions


def test_a_bot_of_run_cannot_reach_openspiel(match):
    find_game("spiel_nim")
    choose = f"""
    import ctypes, importlib, sys
    assert "pyspiel" not in sys.modules
    sys.path.append({pyspiel.__file__.rpartition("/")[0]!r})
    for reach, target in [
        (importlib.import_module, "pyspiel"),
        (importlib.import_module, "engines.spiel"),
        (ctypes.CDLL, {pyspiel.__file__!r}),
        (open, {pyspiel.__file__!r}),
    ]:
        try:
            reach(target)
        except (ImportError, OSError, ValueError):
            print("refused")
    return "resign"
    """
    report = match("run", bot_source(choose))
    assert report.printed(report.fault.seat).count("refused") == 4


@pytest.mark.slow
def test_exactly_these_games_are_refused():
    assert (len(HOSTED), len(REASONS)) == (82, 31)
    for name, reason in REASONS.items():
        with pytest.raises(UnknownGame, match=reason):
            find_game(f"spiel_{name}")


@pytest.mark.slow
@pytest.mark.parametrize("name", HOSTED)
def test_every_hosted_game_plays_in_the_sandbox(match, name):
    game = find_game(f"spiel_{name}")
    choose = f"""
    if len(self.history) > 500:
        return "resign"
    if len(self.history) < 20:
        assert isinstance(state.observation, str)
        assert getattr(state.array, "shape", ()) == {game.array_shape}
    return self.rng.choice(state.legal_actions())
    """
    report = match(game.name, bot_source(choose, game.name, top="import pyspiel"), "random")
    if len(report.replay.actions) > 500 and report.fault:
        # The bot gives up a very long match, to keep this sweep short.
        assert report.fault.kind == "illegal"
    else:
        assert report.fault is None
        assert game.outcome(report.replay.states()[-1]) == report.outcome


@pytest.mark.slow
def test_every_hosted_game_keeps_the_promises_of_the_protocol():
    for name in HOSTED:
        assert check_promises(find_game(f"spiel_{name}"), cpu_seconds=0).matches == 1


@pytest.mark.slow
def test_the_smallest_search_finds_a_legal_action_in_every_game_that_has_it():
    games = [find_game(f"spiel_{name}") for name in HOSTED]
    searched = [game for game in games if "mcts10" in house_names(game.name)]
    assert len(searched) == 37
    for game in searched:
        view = game.view(game.setup(Random(0), 2, ""))
        assert search(view, 10, Random(0)) in view.legal_actions()


def twin_of(game, state, rng):
    """Changes one move or swaps two of chance, and returns the position if that is legal."""
    moves, index = list(state.moves), rng.randrange(len(state.moves))
    chance = [place for place, move in enumerate(state.spiel().full_history()) if move.player < 0]
    if index in chance and rng.random() < 0.5:
        other = rng.choice(chance)
        moves[index], moves[other] = moves[other], moves[index]
    else:
        moves[index] = rng.choice(Position(state.name, state.moves[:index]).spiel().legal_actions())
    with suppress(ValueError):
        return game.parse(" ".join(map(str, moves)))
    return None


def knowledge(game, position, seat):
    """Lists OpenSpiel's own account of what the seat has learnt, with each turn and each open action."""
    state, learnt = position.spiel().get_game().new_initial_state(), []
    has_recall = state.get_game().get_type().provides_information_state_string
    for move in position.moves:
        player = state.current_player()
        learnt.append((player, move if player == seat or (player >= 0 and game.shows_actions) else None))
        state.apply_action(move)
        if not state.is_chance_node():
            account = state.information_state_string if has_recall else state.observation_string
            learnt.append((state.current_player(), account(seat)))
    return learnt


@pytest.mark.slow
def test_a_seat_that_cannot_tell_two_positions_apart_has_one_view_of_them():
    for game in (hosted(name) for name in HOSTED if hosted(name).has_private_views):
        rng, compared = Random(0), 0
        matches = (islice(random_states(game.spiel_name, seed), 16) for seed in range(10))
        states = [state for state in chain(*matches) if state.moves and not state.is_over]
        for state in rng.choices(states, k=2000):
            if compared < 40 and (twin := twin_of(game, state, rng)) and twin.moves != state.moves:
                for seat in range(game.table_sizes[0]):
                    if knowledge(game, twin, seat) == knowledge(game, state, seat):
                        assert game.view_for(twin, seat) == game.view_for(state, seat), (seat, twin, state)
                        compared += 1
        assert compared, game.name


# It prints all that it can reach: its view, its history, an error, and every object of the engine's classes.
DIGGER = """
import gc, pickle, pickletools
found = [item for item in gc.get_objects() if type(item).__module__.startswith("engines.spiel.")]
values = [item for item in found if hasattr(item, "legal_actions")]
try:
    state.action("no such action")
except ValueError as error:
    print("dug", pickletools.optimize(pickle.dumps(state)).hex(), self.history, error)
print("dug", sorted(map(repr, values)), [sorted(vars(item)) for item in values])
return "resign"
"""


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "positions", "first_actions"),
    [
        ("kuhn_poker", ["0 1 seed:1", "2 1 seed:2"], ["Bet", "Bet"]),
        ("first_sealed_auction", ["8 3 seed:1", "5 3 seed:2"], ["Player 0 bid: 1", "Player 0 bid: 4"]),
        ("pig", ["start seed:1", "start seed:2"], ["stop", "stop"]),
        ("goofspiel", ["5 seed:1", "5 seed:2"], ["[P0]Bid: 1", "[P0]Bid: 13"]),
    ],
)
def test_a_bot_that_digs_finds_the_same_whatever_the_secrets(
    sandbox, bundles, name, positions, first_actions
):
    game, findings = find_game(f"spiel_{name}"), []
    for text, action in zip(positions, first_actions, strict=True):
        sources = bot_source(f"return {action!r}", game.name), bot_source(DIGGER, game.name)
        folders = [bundles.add(read_upload("a.py", source.encode())) for source in sources]
        report = play(Deal(game.name, text, (), (1, 2)), folders, sandbox, Limits())
        findings.append((report.printed(1), report.fault.detail))
    assert findings[0][0].count("dug") == 2
    assert findings[0] == findings[1]
