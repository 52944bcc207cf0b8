from random import Random

import pytest

from benchmarks import multistacks_analyst
from bots.analysts import Blame
from bots.analysts.multistacks import analyse, blame
from bots.analysts.multistacks.fair_play import FairPlay
from bots.analysts.multistacks.search import Search
from engines.multistacks import GAME, MultiStacks

# Positions from games of house bots, each with the action that lost the deal.
LEAVES_NO_PLAY = (
    "AH,4D,8D,TC,JS,JH,QH/AS,8C,9D,TS,QS,QD,KH,KC 9H,2C,6H "
    "5H,9C,8S,KS,9S,7H,7C,QC,TH,AD,JC,4H,TD,5S,5C,JD,3D,6C,KD,2H,AC same,alternate 0 play 0 standard",
    "play 8D 0",
)
CUTS_THE_RING = (
    "3C,4H,6S,6C,8C,QD/2D,3H,5C,6D,9S,TH,JS,JC 4D,8D 5S,AD,7D,KS,7S same,alternate 1 draw 0 hard",
    "play 5C 0",
)
A_FAIR_GIFT = (
    "AC,3C,4S,7H,TC,JH,KH/AH,2H,2C,3H,5H,9H,KS 8S,JD "
    "4D,9C,5S,QH,AS,QD,2S,KD,JS,8D,TD,6C,3S,9D,TH,4C same,alternate 0 play 0 hard",
    "give 7H 1",
)
NEARLY_HOPELESS = [
    # From here `house:master` wins about 3 deals in 100, after this action and after the analyst's own.
    (
        "2H,2D,5H,5D,JS,QS/4D,4C,6D,6C,TH,KS 3C "
        "AH,6H,4S,3H,AD,7H,5C,TS,KH,TC,3S,JH,7D,9S alternate,same 1 play 0 stacks:1",
        "play 4C 0",
    ),
    # From here it wins 13 deals in 100 after this action, and 14 after the analyst's.
    (
        "4D,6D,7H,8D,9S,QS/AH,5C,6C,7S,7D,TC,KD QH "
        "5D,JC,8S,KC,TS,JS,TD,AS,2S,9D,AD,AC,4S,5S,4H,KS,QD,3S,3H,JD,6H,2D,QC,KH,2H,2C,3D "
        "alternate,same 1 play 0 stacks:1",
        "end",
    ),
]


def mistake_in(position, played):
    state = MultiStacks.parse(position)
    (mistake,) = analyse([state, state.apply(played)], [played]).mistakes
    return state, mistake


def wins_in_sight(state, action, piles=20):
    rng = Random(0)
    samples = [state.sample(rng) for _ in range(piles)]
    return sum(bool(Search(sample).solve(sample.apply(action), 10_000).winnable) for sample in samples)


@pytest.mark.parametrize("case", [LEAVES_NO_PLAY, CUTS_THE_RING])
def test_an_action_that_loses_with_most_piles_is_avoidable(case):
    state, mistake = mistake_in(*case)
    assert mistake.blame is Blame.AVOIDABLE
    assert wins_in_sight(state, mistake.played) + 10 <= wins_in_sight(state, mistake.better)


def test_an_action_that_wins_with_as_many_piles_as_the_better_one_was_unlucky():
    state, mistake = mistake_in(*A_FAIR_GIFT)
    assert mistake.blame is Blame.LUCK
    assert wins_in_sight(state, mistake.played) >= wins_in_sight(state, mistake.better) > 0


@pytest.mark.parametrize(("position", "played"), NEARLY_HOPELESS)
def test_at_a_nearly_hopeless_table_the_blame_is_unknown(position, played):
    assert mistake_in(position, played)[1].blame is Blame.UNKNOWN


def test_with_more_stacks_a_low_estimate_does_not_excuse_an_action():
    # `house:master` wins 4 deals in 100 after it, and 61 after the better one.
    position = (
        "2H,3S,4S,4C,5H,7D,8S,QH/AS,2S,2C,5S,9C,TD,JC,QS TC,8D "
        "AH,8C,4D,KH,AC,KD,7C,3H,TS,8H,QC,9S,3C,KC,6S,JD,9H alternate,same 1 draw 1 hard"
    )
    assert mistake_in(position, "play 9C 0")[1].blame is Blame.AVOIDABLE


def test_too_few_piles_leave_the_blame_unknown(monkeypatch):
    monkeypatch.setattr(blame, "PILES", (2,))
    assert mistake_in(*A_FAIR_GIFT)[1].blame is Blame.UNKNOWN


def test_an_action_that_loses_with_any_pile_is_avoidable_even_if_fair_play_never_wins(monkeypatch):
    monkeypatch.setattr(FairPlay, "chance", lambda *_: 0.0)
    assert mistake_in(*CUTS_THE_RING)[1].blame is Blame.AVOIDABLE
    assert mistake_in(*A_FAIR_GIFT)[1].blame is Blame.UNKNOWN


def test_fair_play_takes_no_notice_of_cards_that_it_does_not_draw():
    deal = GAME.setup(Random(0), 2, "hard")
    fields = str(deal).split()
    pile = fields[2].split(",")
    fields[2] = ",".join(pile[:-10] + pile[:-11:-1])
    twin = MultiStacks.parse(" ".join(fields))
    start = deal.action("start 0")
    assert twin != deal
    assert 0 < FairPlay().chance(deal, start) == FairPlay().chance(twin, start) < 1


@pytest.mark.slow
def test_the_benchmark_resumes_from_the_results_that_it_kept(tmp_path, capsys):
    options = ["--bots", "greedy", "--games", "1", "--piles", "0", "--keep", str(tmp_path / "kept")]
    multistacks_analyst.main(options)
    first = capsys.readouterr().out
    multistacks_analyst.main(options)
    assert capsys.readouterr().out == first
    assert all(count in first for count in ("3 lost", "0 as dealt", "0 not pinned"))
