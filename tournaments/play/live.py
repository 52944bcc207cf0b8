"""A match in progress: the real state, what each seat has learnt of the actions, and who has faulted."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from bots.faults import Fault
from engines.protocol import Game, Outcome, State, history_entry
from tournaments.modes import mode_of
from tournaments.play.deals import stand_in_action


class LiveMatch:
    """The referee keeps one for a whole match. A person's game makes one again for each turn."""

    def __init__(
        self,
        game: Game[State],
        setup: str,
        actions: Iterable[str],
        players: int,
        secret: str,
        faults: Sequence[Fault] = (),
    ) -> None:
        """The referee's own actions, for seats that have faulted, are drawn from `secret`."""
        self.game, self.state, self.faults = game, game.parse(setup), list(faults)
        # The actions are the engine's own objects.
        self.actions: list[str] = []
        # Each seat has its `Bot.history`. Where no action is hidden, all seats share the list of actions.
        shared = cast(list[str | None], self.actions)
        self.histories = [[] if game.hides_actions else shared for _ in range(players)]
        self._mode, self._secret = mode_of(game), secret
        for text in actions:
            self.take(self.state.action(text))

    @property
    def is_over(self) -> bool:
        return self.state.is_over or (bool(self.faults) and not self._mode.has_many_rivals)

    def take(self, action: str) -> None:
        game, state = self.game, self.state
        if game.hides_actions:
            for seat, history in enumerate(self.histories):
                history.append(history_entry(game, state, action, seat))
        self.actions.append(action)
        self.state = state.apply(action)

    def note(self, fault: Fault) -> None:
        self.faults.append(replace(fault, index=len(self.actions)))

    def awaits_a_choice(self) -> bool:
        """Plays at random for the seats that have faulted, and tells whether another seat is then to act."""
        while not self.is_over:
            if not self.faults or all(fault.seat != self.state.player for fault in self.faults):
                return True
            self.take(stand_in_action(self._secret, self.state, len(self.actions)))
        return False

    def outcome(self) -> Outcome:
        return self._mode.final_outcome(self.game, self.state, [fault.seat for fault in self.faults])
