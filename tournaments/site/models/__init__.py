from tournaments.site.models.game import SiteGame, known_game
from tournaments.site.models.job import Job, Worker
from tournaments.site.models.match import Match, Recording, SeatLog, Side, TableTally, Tally, WinDrawLoss
from tournaments.site.models.rating import Placement, Rating, RatingPoint, StrangerRating
from tournaments.site.models.table import Table
from tournaments.site.models.tournament import Entrant, Tournament

__all__ = [
    "Entrant",
    "Job",
    "Match",
    "Placement",
    "Rating",
    "RatingPoint",
    "Recording",
    "SeatLog",
    "Side",
    "SiteGame",
    "StrangerRating",
    "Table",
    "TableTally",
    "Tally",
    "Tournament",
    "WinDrawLoss",
    "Worker",
    "known_game",
]
