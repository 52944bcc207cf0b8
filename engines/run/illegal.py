"""Names the rule that an action breaks. Only the module `state` decides what is legal."""

from engines._tokens import quote
from engines.run.actions import PIECES, Action
from engines.run.board import BY_NAME, SIDES, START_ROWS, Cell, ahead, around, cells_of
from engines.run.notation import Fields


def explain(state: Fields, legal: list[Action], words: list[str]) -> str | None:
    match words:
        case ["place", "cow" | "cowboy" as piece, name]:
            return _no_cell(name) or _not_due(state, piece) or _place(state, piece, BY_NAME[name])
        case ["remove", "cow" | "cowboy" as piece]:
            return _not_due(state, piece) or _remove(legal, piece)
        case ["score" | "remove" as kind, name]:
            return _no_cell(name) or _from_board(state, legal, kind, BY_NAME[name], None)
        case ["move", name, target]:
            return _no_cell(name, target) or _from_board(state, legal, "move", BY_NAME[name], BY_NAME[target])
        case ["move", name, "to", target] if not _no_cell(name, target):
            return f"In code, write this action without 'to': move {name} {target}."
    return None


def _no_cell(*names: str) -> str | None:
    return next((f"{quote(name)} is not a cell." for name in names if name not in BY_NAME), None)


def _piece_at(state: Fields, cell: Cell) -> tuple[int, str] | None:
    return next(((at // 2, PIECES[at % 2]) for at, bits in enumerate(state.boards) if bits & cell.bit), None)


def _not_due(state: Fields, piece: str) -> str | None:
    due = state.phase.rstrip("*")
    if due in PIECES and due != piece:
        return f"A turn is one cow action and one cowboy action, and the {due} action is still due."
    kind = PIECES.index(piece)
    if not state.hands[state.player][kind] and not state.boards[2 * state.player + kind]:
        return f"You have no {piece} left."
    return None


def _place(state: Fields, piece: str, cell: Cell) -> str:
    if not state.hands[state.player][PIECES.index(piece)]:
        return f"You have no {piece} in hand."
    start_row = START_ROWS[state.player]
    if not cell.bit & start_row:
        return f"{cell} is not on {SIDES[state.player].title()}'s start row: {' '.join(cells_of(start_row))}."
    return f"{cell} is occupied, and placing never captures."


def _remove(legal: list[Action], piece: str) -> str:
    if any(action.piece == piece and action.kind != "remove" for action in legal):
        return f"You may remove a {piece} only when no other {piece} action is possible."
    return f"You may remove a {piece} from your hand only when you have no {piece} on the board."


def _from_board(state: Fields, legal: list[Action], kind: str, source: Cell, target: Cell | None) -> str:
    found = _piece_at(state, source)
    if found is None or found[0] != state.player:
        return f"You play {SIDES[state.player].title()} and have no piece on {source}."
    piece = found[1]
    if reason := _not_due(state, piece):
        return reason
    if kind == "remove":
        return _remove(legal, piece)
    reason = _step(state, piece, source, target) if target else _score(state, piece, source)
    return reason or f"You have a {piece} in hand, so one action of this turn must be a placement."


def _score(state: Fields, piece: str, source: Cell) -> str | None:
    if piece != "cow":
        return f"Only cows score, and {source} holds a cowboy."
    if ahead(source.bit, state.player):
        return f"A cow scores only from the farthest row, and {source} is not on that row."
    return None


def _step(state: Fields, piece: str, source: Cell, target: Cell) -> str | None:
    if not around(source.bit) & target.bit:
        return f"A piece moves one step, and {target} does not touch {source}."
    if piece == "cow" and not ahead(source.bit, state.player) & target.bit:
        return f"A cow moves only forward, and {target} is not ahead of {source}."
    occupant = _piece_at(state, target)
    if occupant and occupant[0] == state.player:
        return f"{target} holds a piece of your own."
    if occupant and piece == "cow":
        return f"{target} is occupied, and cows never capture."
    return None
