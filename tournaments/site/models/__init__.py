from tournaments.site.models.analysis import StoredAnalysis
from tournaments.site.models.copying import CopyReport, SimilarPair
from tournaments.site.models.game import SiteGame, known_game
from tournaments.site.models.job import Job, Lane, Worker
from tournaments.site.models.match import Match, Recording, SeatLog, Side, TableTally, Tally, WinDrawLoss
from tournaments.site.models.rating import Placement, Rating, RatingPoint, StrangerRating
from tournaments.site.models.table import Table
from tournaments.site.models.tournament import Change, Entrant, Tournament
from tournaments.site.models.web_server import WebServer

__all__ = [
    "Change",
    "CopyReport",
    "Entrant",
    "Job",
    "Lane",
    "Match",
    "Placement",
    "Rating",
    "RatingPoint",
    "Recording",
    "SeatLog",
    "Side",
    "SimilarPair",
    "SiteGame",
    "StoredAnalysis",
    "StrangerRating",
    "Table",
    "TableTally",
    "Tally",
    "Tournament",
    "WebServer",
    "WinDrawLoss",
    "Worker",
    "known_game",
]
