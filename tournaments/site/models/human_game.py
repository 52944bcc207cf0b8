from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from bots.errors import UserError
from engines.protocol import Outcome, State
from engines.registry import find_game
from tournaments.play.referee import resume
from tournaments.play.replays import Replay


class HumanGame(models.Model):
    """An unrated match between a person and bots."""

    owner = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="human_games")
    game = models.CharField(max_length=40)
    rules_version = models.PositiveIntegerField()
    # Each seat has a version's id, and the person's seat has None.
    seats = models.JSONField()
    # The secret and the set-up are hidden until the end.
    secret = models.CharField(max_length=64)
    setup = models.TextField()
    actions = models.JSONField(default=list)
    is_over = models.BooleanField(default=False)
    # If a bot's fault ended the match, this holds the fields of the `Fault`.
    fault = models.JSONField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"table {self.pk}"

    def get_absolute_url(self) -> str:
        return reverse("table", args=[self.pk])

    @property
    def human_seat(self) -> int:
        return int(self.seats.index(None))

    @property
    def replay(self) -> Replay:
        """The replay's set-up hides nothing, so the person may see it only at the end."""
        untimed = (0,) * len(self.actions)
        return Replay(self.game, self.setup, tuple(self.actions), 0, untimed, "", self.rules_version)

    def position(self) -> tuple[State, list[str]]:
        """Returns the full state, and the actions as the engine's own objects."""
        if obstacle := self.replay.obstacle:
            raise UserError(obstacle)
        return resume(find_game(self.game), self.setup, self.actions)

    def outcome(self) -> Outcome | None:
        if not self.is_over:
            return None
        game = find_game(self.game)
        return game.forfeit(self.fault["seat"]) if self.fault else game.outcome(self.position()[0])
