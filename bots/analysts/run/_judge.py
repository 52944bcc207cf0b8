"""Guesses the margin that a game will end with: the lead so far, plus a weighted sum of terms."""

from bots.analysts.run._terms import COW, FIRST, SPOTS
from bots.house.run._chase import shadow
from engines import _bits
from engines.run import CELLS, Cell, ahead, around
from engines.run import state as rules
from engines.run.state import Run

_COW_BY_HUNTERS_AND_SPOT = FIRST["cow_by_hunters_and_spot"]
_COWBOY_BY_SPOT = FIRST["cowboy_by_spot"]
_HUNTING_BY_SPOT = FIRST["hunting_by_spot"]
_ESCORTING_BY_SPOT = FIRST["escorting_by_spot"]
_COWS_BY_POSSES = FIRST["cows_by_posses"]
_HERDS = FIRST["herds"]
_POSSE_BY_ALL_COWS = FIRST["posse_by_all_cows"]
_HAND = FIRST["hand"]
_CHASED_BY_HUNTERS = FIRST["chased_by_hunters"]
_COW_BY_HELP = FIRST["cow_by_help"]
_COW_BY_PERIL = FIRST["cow_by_peril"]
_SAFE_STEPS = FIRST["safe_steps"]
_DOOMED_COWS = FIRST["doomed_cows"]
_DOOMED_COWBOYS = FIRST["doomed_cowboys"]
_DOOMED_COWBOY_PER_COW = FIRST["doomed_cowboy_per_cow"]
_TRADE = FIRST["trade"]
_ROOM = FIRST["room"]


def _geography(cell: Cell, seat: int) -> tuple[int, ...]:
    spot = 3 * (7 - cell.row if seat else cell.row - 1) + abs(cell.column - 5) // 2
    reach = around(cell.bit)
    return cell.bit, spot, ahead(cell.bit, seat), reach, around(reach), shadow(cell, 1 - seat)


# The tables go by `64 * seat + _bits.length(cell.bit)`.
_FACTS = {64 * seat + cell.number + 1: _geography(cell, seat) for seat in (0, 1) for cell in CELLS}
_COLUMNS = list(zip(*[_FACTS.get(at, (0,) * 6) for at in range(128)], strict=True))
_BIT = _COLUMNS[0]
_SPOT = _COLUMNS[1]
_AHEAD = _COLUMNS[2]
_REACH = _COLUMNS[3]
_RANGE = _COLUMNS[4]
_SHADOW = _COLUMNS[5]


def lead(state: Run) -> int:
    """In cows scored, for the side to act."""
    white_lead = state._scores % rules._ONE_FOR_BROWN - state._scores // rules._ONE_FOR_BROWN
    return -white_lead if state._player else white_lead


def herd(cows: int, hand: int) -> int:
    return _bits.count(cows) + (hand & rules._COWS_HELD)


class Side:
    """One side's pieces, and the cells that its cowboys bear on."""

    def survey(self, seat: int, cows: int, cowboys: int, hand: int) -> None:
        self.tables = 64 * seat
        self.cows = cows
        self.cowboys = cowboys
        self.hand = hand
        self.herd = herd(cows, hand)
        self.posse = _bits.count(cowboys) + (hand >> 3)
        once = twice = thrice = near = 0
        # A cowboy in hand can still be placed in front of any cow.
        shade = shade_twice = -1 if hand & rules._COWBOYS_HELD else 0
        while cowboys:
            at = self.tables + _bits.length(cowboys)
            cowboys -= _BIT[at]
            thrice |= twice & _REACH[at]
            twice |= once & _REACH[at]
            once |= _REACH[at]
            near |= _RANGE[at]
            shade_twice |= shade & _SHADOW[at]
            shade |= _SHADOW[at]
        self.reach, self.reach_twice, self.reach_thrice, self.range = once, twice, thrice, near
        # From these cells a cow cannot outrun one of the cowboys, or two.
        self.shadow, self.shadow_twice = shade, shade_twice

    def wins_against(self, other: "Side") -> int:
        """The cells where it makes the last capture of an exchange."""
        singly = self.reach & ~other.reach
        return singly | self.reach_twice & ~other.reach_twice | self.reach_thrice & ~other.reach_thrice


class Judge:
    def __init__(self, weights: list[int]) -> None:
        self.weights = weights
        self.acting = Side()
        self.waiting = Side()
        self.tally = [0 for _ in weights]
        self.is_tallying = False
        self.sign = 1

    def terms(self, state: Run) -> list[int]:
        """How often each weight counts in that position's margin."""
        self.tally = [0 for _ in self.weights]
        self.is_tallying = True
        self.margin(state)
        self.is_tallying = False
        return self.tally

    def margin(self, state: Run) -> int:
        """For the side to act."""
        if state._phase == rules._OVER:
            return COW * lead(state)
        self.acting.survey(state._player, state._cows, state._cowboys, state._hand)
        self.waiting.survey(1 - state._player, state._their_cows, state._their_cowboys, state._their_hand)
        role = 2 * (state._phase & rules._NEW) - 2
        self.sign = 1
        margin = COW * lead(state) + self.prospects(self.acting, self.waiting, role)
        self.sign = -1
        return margin - self.prospects(self.waiting, self.acting, role + 1)

    def weigh(self, term: int, times: int) -> int:
        if self.is_tallying:
            self.tally[term] += self.sign * times
        return self.weights[term] * times

    def prospects(self, own: Side, enemy: Side, role: int) -> int:
        danger = enemy.wins_against(own)
        all_cows = own.herd + enemy.herd
        odds = max(-2, min(2, own.posse - enemy.posse)) + 2
        doomed_cows = min(2, _bits.count(own.cows & danger))
        doomed_cowboys = min(2, _bits.count(own.cowboys & danger))
        chased = herd(own.cows & enemy.shadow, own.hand)
        return (
            self.cowboys_worth(own, enemy)
            + self.cows_worth(own, enemy, role, danger)
            + self.weigh(_COWS_BY_POSSES + 6 * own.posse + enemy.posse, own.herd)
            + self.weigh(_HERDS + 8 * own.herd + enemy.herd, 1)
            + self.weigh(_POSSE_BY_ALL_COWS + 15 * own.posse + all_cows, 1)
            + self.weigh(_HAND + own.hand, 1)
            + self.weigh(_CHASED_BY_HUNTERS + 6 * chased + enemy.posse, 1)
            + self.weigh(_DOOMED_COWS + 15 * role + 5 * doomed_cows + odds, 1)
            + self.weigh(_DOOMED_COWBOYS + 15 * role + 5 * doomed_cowboys + odds, 1)
            + self.weigh(_DOOMED_COWBOY_PER_COW + role, all_cows if doomed_cowboys else 0)
            + self.weigh(_TRADE + 5 * role + odds, 1 if own.cowboys & enemy.reach & ~danger else 0)
            + self.weigh(_ROOM + role, _bits.count(own.range & ~danger))
        )

    def cowboys_worth(self, own: Side, enemy: Side) -> int:
        worth = 0
        cowboys = own.cowboys
        while cowboys:
            at = own.tables + _bits.length(cowboys)
            cowboys -= _BIT[at]
            worth += self.weigh(_COWBOY_BY_SPOT + _SPOT[at], 1)
            worth += self.weigh(_HUNTING_BY_SPOT + _SPOT[at], enemy.herd)
            worth += self.weigh(_ESCORTING_BY_SPOT + _SPOT[at], own.herd)
        return worth

    def cows_worth(self, own: Side, enemy: Side, role: int, danger: int) -> int:
        safe = ~(own.cows | own.cowboys | enemy.cows | enemy.cowboys | danger)
        worth = all_steps = 0
        cows = own.cows
        while cows:
            at = own.tables + _bits.length(cows)
            cow = _BIT[at]
            cows -= cow
            hunters = 2 if cow & enemy.shadow_twice else 1 if cow & enemy.shadow else 0
            peril = 2 if cow & danger else 1 if cow & enemy.reach else 0
            # A cow that can score counts as one with three safe steps.
            steps = _bits.count(_AHEAD[at] & safe) if _AHEAD[at] else 3
            all_steps += steps
            worth += self.weigh(_COW_BY_HUNTERS_AND_SPOT + SPOTS * hunters + _SPOT[at], 1)
            worth += self.weigh(_COW_BY_PERIL + 12 * role + 4 * peril + steps, 1)
            worth += self.weigh(_COW_BY_HELP + 2 * (cow & enemy.range != 0) + (cow & own.range != 0), 1)
        # A cow must act every turn, so a side without a safe step loses one.
        must_step = 1 if own.cows and not own.hand & rules._COWS_HELD else 0
        return worth + self.weigh(_SAFE_STEPS + 8 * role + 4 * must_step + min(3, all_steps), 1)
