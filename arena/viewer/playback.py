"""Turns a report into the JSON that the viewer draws. The engine derives every board."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple, cast

from bots.faults import Fault, is_stand_in, kind_in_words
from bots.limits import Clock
from bots.sandbox.log import LOADING
from bots.words import counted
from engines.protocol import Game, GameInfo, State, history_for
from engines.registry import find_game
from tournaments.modes import mode_of
from tournaments.modes.wording import quoted, upper_first
from tournaments.play.analysis import points_of
from tournaments.play.replays import Json, Replay
from tournaments.play.reports import Report, SeatReport


def frame_of(game: Game[State], state: State) -> Json:
    """Draws a position of a finished match. The seats' own secrets are out by then, and so are shown."""
    return frame_showing(game, state, state if game.has_private_views else game.view(state))


def frame_showing(game: Game[State], state: State, view: State) -> Json:
    return {
        "picture": game.picture(view),
        "position": str(view),
        "player": None if state.is_over else state.player,
        "swing": round(game.swing(view), 3),
    }


def playback_of(report: Report, winnable: Sequence[bool | None] = (), with_views: bool = True) -> Json:
    """Returns a finished match's playback. `winnable` holds `Game.winnable` for each position."""
    replay, game, states = report.replay, find_game(report.replay.game), report.replay.states()
    mode, seats = mode_of(game), range(len(report.seats))
    frames = [frame_of(game, state) for state in states]
    for frame, could_win in zip(frames, winnable, strict=False):
        frame["winnable"] = could_win
    blunder, postmortem = _postmortem(game, winnable, replay.actions, points_of(report, 0) == 1)
    by_place = sorted(seats, key=lambda seat: -points_of(report, seat)) if mode.has_many_rivals else []
    faults, result = list(report.faults), mode.result_sentence(game, report.outcome)
    if report.is_cut_short and faults[0].is_resignation:
        # The score of a forfeit would contradict the board.
        faults, result = [], f"{upper_first(game.seat_name(faults[0].seat))} resigned."
    shown = _Shown(frames, replay.actions, faults, _logs(report.seats))
    views = [_as_seen(game, states, replay, seat) for seat in seats if with_views and game.hides_actions]
    seen = (action for view in views for action in cast(list[str | None], view["actions"]))
    return add_words(_playback(replay, states, report.names, shown), game, seen) | {
        "views": views,
        "charts": _charts(game, report),
        "fault": asdict(faults[0]) if faults and report.is_cut_short else None,
        "result": result,
        "finishers": [[seat, mode.own_score_text(game, report.outcome, seat)] for seat in by_place],
        "blunder": blunder,
        "postmortem": postmortem,
    }


def playback_so_far(replay: Replay, names: Sequence[str], seat: int, faults: Sequence[Fault]) -> Json:
    """Returns what the person in that seat may know of a match that goes on."""
    game, states = find_game(replay.game), replay.states()
    frames = [frame_showing(game, state, game.view_for(state, seat)) for state in states]
    # A fault's detail may quote what that bot saw.
    told = [replace(fault, detail="") for fault in faults]
    shown = _Shown(frames, history_for(game, states, replay.actions, seat), told, {})
    return _playback(replay, states, names, shown)


def add_words(playback: Json, game: GameInfo, actions: Iterable[str | None]) -> Json:
    """Returns the playback with the game's words for these actions too. words.js looks them up."""
    worded = {action: game.action_in_words(action) for action in dict.fromkeys(actions) if action}
    known = cast(dict[str, str], playback.get("words", {}))
    return playback | {"words": known | {text: words for text, words in worded.items() if words != text}}


def _as_seen(game: Game[State], states: Sequence[State], replay: Replay, seat: int) -> Json:
    views = (game.view_for(state, seat) for state in states)
    return {
        "frames": [{"picture": game.picture(view), "position": str(view)} for view in views],
        "actions": history_for(game, states, replay.actions, seat),
    }


class _Shown(NamedTuple):
    frames: list[Json]
    actions: Sequence[str | None]
    faults: Sequence[Fault]
    logs: Mapping[int, list[Json]]


def _playback(replay: Replay, states: Sequence[State], names: Sequence[str], shown: _Shown) -> Json:
    """Frame n is the position after n actions, and step n is the next action."""
    game, (frames, actions, faults, logs) = find_game(replay.game), shown
    mode = mode_of(game)
    steps: list[Json] = [
        {"action": action, "seat": state.player, "logs": logs.get(index, [])}
        for index, (action, state) in enumerate(zip(actions, states, strict=False))
    ]
    for index in (
        index for index, state in enumerate(states[:-1]) if is_stand_in(faults, state.player, index)
    ):
        steps[index]["is_stand_in"] = True
    if replay.clock:
        for frame, clocks in zip(frames, _clocks(replay, states, len(names), faults), strict=False):
            frame["clocks"] = clocks
        for step, spent_ms in list(zip(steps, replay.times_ms, strict=False))[replay.opening :]:
            step["ms"] = spent_ms
    return add_words({}, game, actions) | {
        "game": game.name,
        "title": game.title,
        "mode": game.mode,
        "sides": game.sides,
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
        "faults": [asdict(fault) | {"label": kind_in_words(fault.kind)} for fault in faults],
        # A finished match has more to put in these.
        **dict.fromkeys(["views", "charts", "finishers"], ()),
        **dict.fromkeys(["result", "postmortem"], ""),
        **dict.fromkeys(["fault", "blunder"]),
    }


def moment(index: int, better: int = 0) -> str:
    """Names the position after that many actions. Wherever people read them, actions count from 1.

    With `better`, that many actions of the analyst's better line follow.
    """
    if better:
        return f"{counted(better, 'action')} into the better play for action {index + 1}"
    return f"after action {index}" if index else "at the start"


def fragment(index: int, better: int = 0) -> str:
    """Returns the end of a link that opens a replay at that `moment`. replay.js reads it."""
    return f"#before-{index + 1}-better-{better}" if better else f"#{index}"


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


def _clocks(
    replay: Replay, states: Sequence[State], players: int, faults: Sequence[Fault]
) -> Iterator[list[float]]:
    """Yields, for each position, the seconds that each seat has left."""
    clock = Clock.parse(replay.clock)
    left = [clock.base] * players
    yield left.copy()
    for index, (state, spent_ms) in enumerate(zip(states, replay.times_ms, strict=False)):
        if index >= replay.opening and not is_stand_in(faults, state.player, index):
            left[state.player] += clock.increment - spent_ms / 1000
        yield [round(max(0, seconds), 2) for seconds in left]


def _postmortem(
    game: GameInfo, winnable: Sequence[bool | None], actions: Sequence[str], won: bool
) -> tuple[int | None, str]:
    """Returns the step that threw the game away, if that is known, and a sentence with the finding."""
    alive = [index for index, verdict in enumerate(winnable) if verdict]
    lost = [index for index, verdict in enumerate(winnable) if verdict is False]
    if won or not (alive or lost):
        return None, ""
    if not lost:
        return None, f"The team could still win {moment(alive[-1])}."
    if not alive:
        is_news = lost[0] < len(actions)
        return None, f"The game was already impossible to win {moment(lost[0])}." if is_news else ""
    if lost[0] == alive[-1] + 1:
        played = quoted(game, actions[alive[-1]])
        return alive[-1], f"The team could still win until action {lost[0]}, {played}, which lost the game."
    return None, f"The team could still win {moment(alive[-1])}, but not {moment(lost[0])}."
