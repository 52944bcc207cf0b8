cimport cython

from engines cimport _bits
from engines._bits cimport Bits

cdef object Action, DRAW, END, STUCK
cdef list GIFTS_TO, OPENS, PLAYS, SEATS, STARTS, _BITS, _OTHER_SEATS
cdef dict FOLLOWERS
cdef int HAND_LIMIT, JACK


@cython.no_gc
@cython.freelist(64)
cdef class MultiStacks:
    cdef readonly tuple _hands, _tops, _roles
    cdef readonly bytes _order
    cdef readonly str _phase
    cdef readonly Bits _pile
    cdef readonly int _player, _given, _stuck, _limit

    @cython.locals(hand=Bits, fitting=Bits, followers=list, gifts=list, stack=int, seat=int, takers=int)
    cpdef list legal_actions(self)

    @cython.locals(after=MultiStacks, kind=str)
    cpdef MultiStacks apply(self, action)

    @cython.locals(copy=MultiStacks)
    cdef MultiStacks _copy(self)

    cpdef tuple _fields(self)
