from tournaments.models.job import Job, Worker
from tournaments.models.match import Match, Recording, SeatLog, Side, Tally
from tournaments.models.rating import Placement, Rating, RatingPoint, Scale
from tournaments.models.table import Table
from tournaments.models.tournament import Entrant, Tournament

__all__ = [
    "Entrant",
    "Job",
    "Match",
    "Placement",
    "Rating",
    "RatingPoint",
    "Recording",
    "Scale",
    "SeatLog",
    "Side",
    "Table",
    "Tally",
    "Tournament",
    "Worker",
]
