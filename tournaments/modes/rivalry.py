"""What the modes share in which bots play against each other: duels and free-for-alls."""

from collections.abc import Callable, Collection, Sequence

from bots.analysts import Blame, Judgement, Mistake
from engines.protocol import GameInfo, Score, Table
from tournaments.modes.base import CellT, GameMode, OutcomeT, RowT
from tournaments.modes.wording import percent_of, upper_first
from tournaments.play.fixtures import Opposition
from tournaments.play.results import Lineup, Result
from tournaments.ratings import expected_score

# A comparison looks for a gain of this many Elo points, unless it is given another gain.
USUAL_GAIN = 50


class Rivalry(GameMode[OutcomeT, RowT, CellT]):
    entrants_per_match = 2
    words = {
        "against": "against",
        "opponent": "opponent",
        "references": "reference bots",
        "usual_other": "house:{game.anchor}",
        "local_other": "house:{game.anchor}",
        "other_to_try": "Against",
        "unrated_too": ", and never between two bots of one author",
        "rating": "Rating",
        "score": "Score",
        "drawn": "drawn",
        "shared": "",
        "easiest": "of its games against the weakest house bot",
        "crosstable": "Crosstable",
        "about_record": "",
        "about_match_up": "",
        "swiss_rank": "how strong each opponent is",
        "swiss_scale": "The rating comes from this tournament's games alone, and the average is 1500. "
        "Stronger bots get stronger opponents",
        "chance": "Chances",
    }

    def usual_other(self, game: GameInfo) -> str:
        return game.anchor

    def lineup_of(self, one: int, other: int) -> Lineup:
        return self.lineups[0]

    def oppositions(self, references: Sequence[int], tables: Sequence[Table]) -> list[Opposition]:
        return [Opposition(reference) for reference in references]

    def gauntlet_trial(self, result: Result, references: Collection[int]) -> tuple[int, Opposition]:
        if result.second in references:
            return result.first, Opposition(result.second)
        return result.second, Opposition(result.first)

    def margin(self, own_score: Score, other_score: Score) -> Score:
        return own_score - other_score

    def score_gain(self, elo: float | None) -> float:
        return expected_score(elo or USUAL_GAIN) - 0.5

    def score_curve(self, results: Sequence[Result]) -> Callable[[float], float]:
        return expected_score

    def gain_text(self, elo: float | None) -> str:
        return f"{elo or USUAL_GAIN:g} Elo"

    def seat_label(self, game: GameInfo, seat: int, name: str) -> tuple[str, str]:
        return name, game.seat_name(seat)

    def chance_name(self, game: GameInfo, seat: int) -> str:
        return f"{game.seat_name(seat)}'s chances"

    def judgement_text(self, game: GameInfo, judged: Judgement) -> str:
        name, percent = self.chance_name(game, 0), percent_of(judged.value, judged.exact)
        if judged.exact:
            return f"With perfect play, {name} are {percent}."
        return f"{upper_first(name)} are about {percent}."

    def blame_words(self, mistake: Mistake) -> tuple[str, str]:
        labels = {Blame.AVOIDABLE: "big mistake" if mistake.loss >= 1 else "mistake", Blame.LUCK: "bad luck"}
        return labels.get(mistake.blame, "possible mistake"), ""
