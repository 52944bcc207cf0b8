"""The sentence that says where a game was decided."""

import re

import pytest

from bots.analysts import Analysis, Blame, Judgement, Mistake
from bots.faults import Fault, FaultKind
from engines.protocol import CoopOutcome, DuelOutcome, GameInfo
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.modes.free_for_all import FreeForAll
from tournaments.modes.wording import told
from tournaments.play.analysis import summary
from tournaments.play.replays import Replay
from tournaments.play.reports import Report


def sentence(outcome, values, mistakes=(), fault=None, blame=Blame.AVOIDABLE):
    """Whole values are exact. A mistake is its index, its seat and its loss."""
    game = "multistacks" if isinstance(outcome, CoopOutcome) else "run"
    replay = Replay(game, "", ("act",) * len(values), 0, (), "", 1)
    analysis = Analysis(
        tuple(Judgement(value, isinstance(value, int), "best") for value in values),
        tuple(Mistake(index, seat, "this", "that", loss, blame=blame) for index, seat, loss in mistakes),
    )
    return summary(Report(replay, outcome, (fault,) if fault else (), (None, None)), analysis)


def test_a_mistake_that_was_given_back_is_not_where_the_game_turned():
    values, mistakes = [0.1, -0.8, 0.1, -0.4, -1], [(0, 0, 0.9), (1, 1, 0.9), (2, 0, 0.5)]

    assert re.search(
        "mattered most.* action 3.* White.*“this”", sentence(DuelOutcome((0, 1)), values, mistakes)
    )


@pytest.mark.parametrize(
    ("values", "seat", "loss", "words"),
    [
        ([0.1, -0.42], 0, 0.52, "White's chances fell from 55% to 29%."),
        ([-0.1, 0.42], 1, 0.52, "Brown's chances fell from 55% to 29%."),
        ([0.99, -0.99], 0, 1.98, "White's chances fell from 99% to 1%."),
        ([0.2, -1], 0, 1.2, "White's chances fell from 60% to 0%."),
        (
            [0, 1],
            1,
            1,
            "Brown's chances fell from 50% to 0%: with perfect play, a draw became a loss.",
        ),
    ],
)
def test_a_mistakes_cost_is_in_per_cent_for_the_player_who_made_it(values, seat, loss, words):
    game, made = find_game("run"), Mistake(0, seat, "this", "that", loss)
    analysis = Analysis(tuple(Judgement(value, isinstance(value, int), "") for value in values), (made,))

    assert mode_of(game).cost_text(game, analysis, made) == words


def test_in_a_free_for_all_the_values_tell_only_the_first_players_chances():
    made = Mistake(0, 2, "this", "that", 0.5)
    said = FreeForAll().cost_text(GameInfo(), Analysis((Judgement(0.1, False, ""),), (made,)), made)

    assert said == "Player 3's chances fell by about 25 percentage points."


@pytest.mark.parametrize(
    ("outcome", "words"),
    [
        (DuelOutcome((5, 3)), "5\N{EN DASH}3 cows"),
        (CoopOutcome(False, 16), "Lost, with 16 cards still in hand"),
        (CoopOutcome(False, 1), "Lost, with 1 card still in hand"),
        (CoopOutcome(False, 52), "Lost, with all 52 cards counted as not played"),
    ],
)
def test_a_score_in_a_list_has_its_label(outcome, words):
    game = find_game("multistacks" if isinstance(outcome, CoopOutcome) else "run")

    assert mode_of(game).score_text(game, outcome) == words


def test_in_a_draw_it_is_the_win_that_slipped():
    assert re.search("action 2.* Brown", sentence(DuelOutcome((1, 1)), [0, -1, 0], [(0, 0, 1), (1, 1, 1)]))


@pytest.mark.parametrize("scores", [(0, 1), (1, 1)])
def test_no_clear_mistake_is_said_only_where_none_is_listed(scores):
    values = [0.1, -0.8, 0.1, -0.1]
    said = sentence(DuelOutcome(scores), values, [(0, 0, 0.9)])

    assert re.search("action 1.* White.*“this”", said)
    assert "no clear mistake" not in said
    assert "no clear mistake" in sentence(DuelOutcome(scores), values)


def test_the_winners_mistakes_and_a_fault_blame_no_action():
    fault = Fault(0, FaultKind.CRASH, "Crashed.", "")

    assert re.search("White won.* 1 mistake", sentence(DuelOutcome((1, 0)), [0.9, 0.4], [(0, 0, 0.5)]))
    assert "White made an error" in sentence(DuelOutcome((0, 7)), [0.0, -0.5], [(0, 0, 0.5)], fault)


@pytest.mark.parametrize(
    ("values", "mistakes", "blame", "words"),
    [
        ([1, 1, -1], [(1, 0, 2)], Blame.AVOIDABLE, "action 2.* player 1 .*this.* better"),
        ([1, 1, -1], [(1, 0, 2)], Blame.LUCK, "luck.* action 2"),
        ([1, 1, -1], [(1, 0, 2)], Blame.UNKNOWN, "action 2.* cannot tell"),
        ([-1, -1], [], None, "No team"),
        ([1, 0.0, -1], [], None, "before action 1.* after action 2"),
        ([0.0, 0.0, -1], [], None, "after action 2.* cannot tell"),
    ],
)
def test_a_lost_deal_always_gets_a_word(values, mistakes, blame, words):
    assert re.search(words, sentence(CoopOutcome(False, 3), values, mistakes, blame=blame))


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("move e3 f2", "“move e3 to f2”, which captures a cow"),
        ("move e3 d2", "“move e3 to d2”"),
        ("move d4 c5", "“move d4 to c5”, which puts the cow next to an enemy cowboy"),
        ("score c7", "“score the cow on c7”"),
    ],
)
def test_an_action_of_run_says_what_it_wins_or_risks(action, words):
    position = ".w..../..b../..B.../.w.../..W.../..b../...... white 0,0 0,0 3-2 new"

    assert told(find_game("run"), position, action) == words


def test_a_removal_in_run_names_its_piece():
    blocked = "....../...../....../...../....../b..../w..... white 0,0 0,0 0-0 new"

    assert told(find_game("run"), blocked, "remove a1") == "“remove the piece on a1”, which gives up a cow"


@pytest.mark.parametrize(
    ("action", "effect"),
    [
        ("play JH 0", "moves the roles"),
        ("play 3C 1", ""),
        ("give 9C 1", "fits on 10♥ with that player's role"),
        ("give 3C 1", ""),
    ],
)
def test_an_action_of_multistacks_says_what_it_does_for_the_partners(action, effect):
    game = find_game("multistacks")
    state = game.parse("3C,9C,JH/2S,KD TH,4S,7S {AD,6C} same,alternate 0 play 0 standard")

    assert game.effect_in_words(state, action) == effect
