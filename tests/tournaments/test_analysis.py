"""The sentence that says where a game turned."""

import re

import pytest

from bots.analysts import Analysis, Blame, Judgement, Mistake
from bots.faults import Fault, FaultKind
from engines.protocol import CoopOutcome, DuelOutcome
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

    assert re.search("turned.* action 3.* white.* this", sentence(DuelOutcome((0, 1)), values, mistakes))


def test_in_a_draw_it_is_the_win_that_slipped():
    assert re.search("action 2.* brown", sentence(DuelOutcome((1, 1)), [0, -1, 0], [(0, 0, 1), (1, 1, 1)]))


@pytest.mark.parametrize("scores", [(0, 1), (1, 1)])
def test_no_clear_mistake_is_said_only_where_none_is_listed(scores):
    values = [0.1, -0.8, 0.1, -0.1]
    said = sentence(DuelOutcome(scores), values, [(0, 0, 0.9)])

    assert re.search("action 1.* white.* this", said)
    assert "no clear mistake" not in said
    assert "no clear mistake" in sentence(DuelOutcome(scores), values)


def test_the_winners_mistakes_and_a_fault_blame_no_action():
    fault = Fault(0, FaultKind.CRASH, "Crashed.", "")

    assert re.search("White won.* 1 mistake", sentence(DuelOutcome((1, 0)), [0.9, 0.4], [(0, 0, 0.5)]))
    assert "fault of white" in sentence(DuelOutcome((0, 7)), [0.0, -0.5], [(0, 0, 0.5)], fault)


@pytest.mark.parametrize(
    ("values", "mistakes", "blame", "words"),
    [
        ([1, 1, -1], [(1, 0, 2)], Blame.AVOIDABLE, "action 2.* 0 .*this.* better"),
        ([1, 1, -1], [(1, 0, 2)], Blame.LUCK, "luck.* action 2"),
        ([1, 1, -1], [(1, 0, 2)], Blame.UNKNOWN, "action 2.* unknown"),
        ([-1, -1], [], None, "No play"),
        ([1, 0.0, -1], [], None, "before action 1.* after action 2"),
        ([0.0, 0.0, -1], [], None, "after action 2.* unknown"),
    ],
)
def test_a_lost_deal_always_gets_a_word(values, mistakes, blame, words):
    assert re.search(words, sentence(CoopOutcome(False, 3), values, mistakes, blame=blame))
