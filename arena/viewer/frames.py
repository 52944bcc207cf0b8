"""Turns a game's document into what the viewer draws. The engine derives every board."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from bots.limits import Clock
from engines.protocol import Game, State
from engines.registry import find_game
from tournaments.play.replays import Replay

Json = dict[str, Any]


def frame_of(game: Game[State], state: Any) -> Json:
    """It is made from the view, so it can be sent while the game goes on."""
    view = game.view(state)
    return {
        "picture": game.picture(view),
        "position": str(view),
        "player": None if state.is_over else state.player,
        "swing": round(game.swing(view), 3),
    }


def film_of(document: Mapping[str, Any], winnable: Sequence[bool | None] = ()) -> Json:
    """`document` is shaped like `reports.game_json`, and `winnable` is `Game.winnable` of its positions.

    Frame n is the position after n actions, and step n is the action that leaves it.
    """
    replay = Replay.from_json(document)
    game, states = find_game(replay.game), replay.states()
    names = document.get("labels") or document["seats"]
    logs = _logs(document.get("seat_records") or ())
    frames = [frame_of(game, state) for state in states]
    steps = [
        {"action": action, "seat": state.player, "logs": logs.get(index, [])}
        for index, (action, state) in enumerate(zip(replay.actions, states, strict=False))
    ]
    for frame, could_win in zip(frames, winnable, strict=False):
        frame["winnable"] = could_win
    if replay.clock:
        _add_clocks(replay, frames, steps, len(names))
    blunder, postmortem = _postmortem(winnable, replay.actions, bool(document.get("won")))
    return {
        "game": game.name,
        "title": game.title,
        "coop": game.is_coop,
        "seats": [{"name": name, "side": game.seat_name(seat)} for seat, name in enumerate(names)],
        "opening": replay.opening,
        "frames": frames,
        "steps": steps,
        "first_logs": logs.get(-1, []),
        # Printed while choosing an action that never came.
        "last_logs": logs.get(len(steps), []),
        "fault": document.get("fault"),
        "result": result_text(game, document),
        "blunder": blunder,
        "postmortem": postmortem,
    }


def result_text(game: Game[State], outcome: Mapping[str, Any]) -> str:
    """From the fields of `results.outcome_json`. Empty while there is no result."""
    if scores := outcome.get("scores"):
        if outcome["winner"] is None:
            return f"A draw, with {scores[0]} {game.unit} each."
        winner = game.seat_name(outcome["winner"]).capitalize()
        return f"{winner} wins by {max(scores)} {game.unit} to {min(scores)}."
    if outcome.get("won") is None:
        return ""
    return "The team wins." if outcome["won"] else f"The team loses: {outcome['cards_left']} {game.unit}."


def _logs(records: Sequence[Mapping[str, Any] | None]) -> dict[int, list[Json]]:
    by_action = defaultdict(list)
    for seat, record in enumerate(records):
        for index, text in record["log"] if record else ():
            by_action[index].append({"seat": seat, "text": text})
    return by_action


def _add_clocks(replay: Replay, frames: list[Json], steps: list[Json], players: int) -> None:
    clock = Clock.parse(replay.clock)
    left = [clock.base] * players
    frames[0]["clocks"] = left.copy()
    for index, (step, spent_ms) in enumerate(zip(steps, replay.times_ms, strict=False)):
        if index >= replay.opening:
            left[step["seat"]] += clock.increment - spent_ms / 1000
            step["ms"] = spent_ms
        frames[index + 1]["clocks"] = [round(max(0, seconds), 2) for seconds in left]


def _postmortem(winnable: Sequence[bool | None], actions: Sequence[str], won: bool) -> tuple[int | None, str]:
    """The step that threw the game away, if that is known, and the finding in words."""
    alive = [index for index, verdict in enumerate(winnable) if verdict]
    lost = [index for index, verdict in enumerate(winnable) if verdict is False]
    if won or not (alive or lost):
        return None, ""
    if not lost:
        return None, f"The game could still be won after action {alive[-1]}."
    if not alive:
        is_known = lost[0] < len(actions)
        return None, f"From action {lost[0]} on, no play could have won it." * is_known
    if lost[0] == alive[-1] + 1:
        return alive[-1], f"Action {lost[0]} ({actions[alive[-1]]}) threw away a game that could be won."
    return None, f"It could still be won after action {alive[-1]}, and no longer after action {lost[0]}."
