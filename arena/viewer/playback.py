"""Turns a report into the JSON that the viewer draws. The engine derives every board."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from bots.limits import Clock
from bots.sandbox.log import LOADING
from engines.protocol import Game, GameInfo, State
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.play.analysis import points_of
from tournaments.play.replays import Json, Replay
from tournaments.play.reports import Report, SeatReport


def frame_of(game: Game[State], state: State) -> Json:
    """Draws a position from the players' view, so that the frame can be sent while the match goes on."""
    view = game.view(state)
    return {
        "picture": game.picture(view),
        "position": str(view),
        "player": None if state.is_over else state.player,
        "swing": round(game.swing(view), 3),
    }


def playback_of(report: Report, winnable: Sequence[bool | None] = ()) -> Json:
    """Returns a finished match's playback. `winnable` holds `Game.winnable` for each position."""
    return playback_so_far(report.replay, report.names, report, winnable)


def playback_so_far(
    replay: Replay, names: Sequence[str], report: Report | None = None, winnable: Sequence[bool | None] = ()
) -> Json:
    """Returns the playback. Frame n is the position after n actions, and step n is the next action."""
    game, states = find_game(replay.game), replay.states()
    mode = mode_of(game)
    logs = _logs(report.seats if report else ())
    frames = [frame_of(game, state) for state in states]
    steps: list[Json] = [
        {"action": action, "seat": state.player, "logs": logs.get(index, [])}
        for index, (action, state) in enumerate(zip(replay.actions, states, strict=False))
    ]
    for frame, could_win in zip(frames, winnable, strict=False):
        frame["winnable"] = could_win
    if replay.clock:
        for frame, clocks in zip(frames, _clocks(replay, states, len(names)), strict=False):
            frame["clocks"] = clocks
        for step, spent_ms in list(zip(steps, replay.times_ms, strict=False))[replay.opening :]:
            step["ms"] = spent_ms
    is_won = report is not None and points_of(report, 0) == 1
    blunder, postmortem = _postmortem(winnable, replay.actions, is_won)
    return {
        "game": game.name,
        "title": game.title,
        "mode": game.mode,
        "graph_ends": mode.graph_ends(game),
        "seats": [
            {"name": name, "side": game.seat_name(seat), "label": mode.seat_label(game, seat, name)[0]}
            for seat, name in enumerate(names)
        ],
        "opening": replay.opening,
        "frames": frames,
        "steps": steps,
        "first_logs": logs.get(LOADING, []),
        # A bot printed these lines while choosing an action that never came.
        "last_logs": logs.get(len(steps), []),
        "charts": _charts(game, report) if report else [],
        "fault": asdict(report.fault) if report and report.fault else None,
        "result": mode.result_sentence(game, report.outcome) if report else "",
        "blunder": blunder,
        "postmortem": postmortem,
    }


def moment(index: int) -> str:
    """Names the position after that many actions. Wherever people read them, actions count from 1."""
    return f"after action {index}" if index else "at the start"


def _logs(seats: Sequence[SeatReport | None]) -> dict[int, list[Json]]:
    by_action: defaultdict[int, list[Json]] = defaultdict(list)
    for number, seat in enumerate(seats):
        for index, text in seat.log if seat else ():
            by_action[index].append({"seat": number, "text": text})
    return by_action


def _charts(game: GameInfo, report: Report) -> list[Json]:
    """Returns the charts. A value stands at the position after its action, as that action's log does."""
    lines: defaultdict[tuple[str, str], dict[int, float]] = defaultdict(dict)
    for number, seat in enumerate(report.seats):
        _, owner = mode_of(game).seat_label(game, number, report.names[number] if report.names else "")
        for name, values in seat.charts.items() if seat else ():
            for index, value in values.items():
                lines[owner, name][min(index + 1, len(report.replay.actions))] = value
    has_one_owner = len({owner for owner, _ in lines}) == 1
    return [
        {"label": name if has_one_owner else f"{name} ({owner})", "points": sorted(points.items())}
        for (owner, name), points in lines.items()
    ]


def _clocks(replay: Replay, states: Sequence[State], players: int) -> Iterator[list[float]]:
    """Yields, for each position, the seconds that each seat has left."""
    clock = Clock.parse(replay.clock)
    left = [clock.base] * players
    yield left.copy()
    for index, (state, spent_ms) in enumerate(zip(states, replay.times_ms, strict=False)):
        if index >= replay.opening:
            left[state.player] += clock.increment - spent_ms / 1000
        yield [round(max(0, seconds), 2) for seconds in left]


def _postmortem(winnable: Sequence[bool | None], actions: Sequence[str], won: bool) -> tuple[int | None, str]:
    """Returns the step that threw the game away, if that is known, and a sentence with the finding."""
    alive = [index for index, verdict in enumerate(winnable) if verdict]
    lost = [index for index, verdict in enumerate(winnable) if verdict is False]
    if won or not (alive or lost):
        return None, ""
    if not lost:
        return None, f"The game could still be won {moment(alive[-1])}."
    if not alive:
        is_news = lost[0] < len(actions)
        return None, f"No play could have won it {moment(lost[0])}." if is_news else ""
    if lost[0] == alive[-1] + 1:
        return alive[-1], f"Action {lost[0]} ({actions[alive[-1]]}) threw away a game that could be won."
    return None, f"It could still be won {moment(alive[-1])}, and no longer {moment(lost[0])}."
