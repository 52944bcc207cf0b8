cimport cython

from engines cimport _bits
from engines._bits cimport Bits
from engines.run cimport state as rules
from engines.run.state cimport Run

cdef int COW, SPOTS
cdef int _COW_BY_HUNTERS_AND_SPOT, _COWBOY_BY_SPOT, _HUNTING_BY_SPOT, _ESCORTING_BY_SPOT, _COWS_BY_POSSES
cdef int _HERDS, _POSSE_BY_ALL_COWS, _HAND, _CHASED_BY_HUNTERS, _COW_BY_HELP, _COW_BY_PERIL, _SAFE_STEPS
cdef int _DOOMED_COWS, _DOOMED_COWBOYS, _DOOMED_COWBOY_PER_COW, _TRADE, _ROOM
cdef int[128] _SPOT
cdef Bits[128] _BIT, _AHEAD, _REACH, _RANGE, _SHADOW

cdef int lead(Run state) noexcept
cdef int herd(Bits cows, int hand) noexcept


@cython.final
cdef class Side:
    cdef int tables, hand, herd, posse
    cdef Bits cows, cowboys, reach, reach_twice, reach_thrice, range, shadow, shadow_twice

    cdef inline void survey(self, int seat, Bits cows, Bits cowboys, int hand) noexcept
    cdef inline Bits wins_against(self, Side other) noexcept


@cython.final
cdef class Judge:
    cdef int[774] weights, tally
    cdef Side acting, waiting
    cdef bint is_tallying
    cdef int sign

    cpdef int margin(self, Run state) noexcept
    cdef inline int weigh(self, int term, int times) noexcept
    cdef int prospects(self, Side own, Side enemy, int role) noexcept
    cdef inline int cowboys_worth(self, Side own, Side enemy) noexcept
    cdef inline int cows_worth(self, Side own, Side enemy, int role, Bits danger) noexcept
