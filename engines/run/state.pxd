cimport cython

from engines cimport _bits
from engines._bits cimport Bits
from engines._numbered cimport Numbered

cdef object Action
cdef list COW_STEPS, COWBOY_STEPS, COW_PLACEMENTS, COWBOY_PLACEMENTS, _HANDS, _SCORES
cdef dict _PHASE_NAMES
cdef tuple START_ROWS
cdef int BY_COWBOY, FROM_HAND, PLACES, SCORES
cdef int _COWS_HELD, _COWBOYS_HELD, _ONE_COWBOY, _ONE_FOR_BROWN
cdef int _OVER, _COW_IS_DUE, _COWBOY_IS_DUE, _NEW, _HAS_PLACED


@cython.freelist(64)
cdef class Run:
    cdef readonly Bits _cows, _cowboys, _their_cows, _their_cowboys
    cdef readonly int _hand, _their_hand, _player, _phase, _scores

    @cython.locals(bit=Bits, targets=Bits, moves=dict, steps=list, before=Py_ssize_t)
    cpdef list legal_actions(self)

    @cython.locals(bit=Bits, targets=Bits, moves=dict, steps=list, before=Py_ssize_t, other_places=bint)
    cdef list _actions_while_placing(self)

    @cython.locals(known=Numbered, after=Run, due=bint)
    cpdef Run apply(self, action)

    cpdef tuple _fields(self)
    cdef bint _equals(self, Run other) noexcept
