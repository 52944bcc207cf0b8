cimport cython

from bots.analysts.multistacks cimport ring
from engines._bits cimport Bits
from engines.multistacks.state cimport MultiStacks

cdef long UNEVENNESS, UNOPENED_STACK, SAME_RANKS_AGAIN, PILE_LEFT_OVER, DRAW_PASSED_UP
cdef long FITTING_GIFT, NEAR_GIFT, FAR_GIFT, NEAR, _NUMBER_BITS, _LAST_NUMBER
cdef Bits _SPADES, _ONE
cdef dict FOLLOWERS, _PHASES, _ORDERS


@cython.final
@cython.no_gc
cdef class _Node:
    cdef _Node parent
    cdef object action
    cdef MultiStacks state
    cdef int left_over


cdef _Node _node(_Node parent, action, MultiStacks state, int left_over)


@cython.final
cdef class Search:
    cdef set lost
    cdef list last_cards


@cython.final
cdef class _Sweep:
    cdef Search search
    cdef ring.Ring ring
    cdef list nodes, queues
    cdef set seen
    cdef dict surveys
    cdef _Node win
    cdef long limit, steps

    cdef long work(self)

    @cython.locals(most=int, unplayed=int, entry=long, queue=list)
    cdef _Node run(self, MultiStacks state)

    @cython.locals(kind=str, last_taker=int, played=bint, can_draw=bint)
    cdef bint _expand(self, _Node node, int unplayed, long cost)

    @cython.locals(key=object, survey=list)
    cdef bint _survey(self, _Node node, MultiStacks state, int unplayed, long cost)

    @cython.locals(left_over=int, needed=Bits)
    cdef list _first_survey(self, Bits cards, Bits tops, int unopened, int least, int in_pile)

    cdef void _queue(self, _Node node, int unplayed, long cost)
    cdef bint _is_new(self, MultiStacks state)


cpdef bint can_play_out(MultiStacks state)

@cython.locals(hand=Bits)
cdef Bits _unplayed(MultiStacks state)

@cython.locals(top=Bits)
cdef Bits _on_top(MultiStacks state)

cdef Bits _rank_counts(Bits cards) noexcept
cdef Bits _colour_counts(Bits cards) noexcept

@cython.locals(key=object, turn=long, top=Bits)
cdef _essence(MultiStacks state)

@cython.locals(top=int, followers=list, rank=int, bit=Bits)
cdef long _gift_cost(MultiStacks state, gift)

cdef tuple _line(_Node node)
