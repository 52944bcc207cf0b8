cimport cython

from bots.analysts.run._judge cimport Judge
from engines._numbered cimport Numbered
from engines.run cimport state as rules
from engines.run.state cimport Run

cdef int _INFINITY, _DEEPEST, _MOST_ACTIONS, _DRIFT, _TRIES
cdef long _CAPTURE


@cython.final
@cython.no_gc
cdef class Entry:
    cdef int depth, at_least, at_most
    cdef Numbered best


@cython.final
cdef class Search:
    cdef Judge judge
    cdef dict table
    cdef long record[1024]
    cdef long urgency[3840]
    cdef readonly long nodes
    cdef long last_node

    @cython.locals(entry=Entry, depth=int)
    cpdef tuple estimate(self, Run state, long nodes)

    cdef inline int value_after(self, Run state, Run after, int depth, int alpha, int beta, int ply)
    cdef int value(self, Run state, int depth, int alpha, int beta, int ply)
    cdef int best_guess(self, Run state, int beta, int ply)

    @cython.locals(entry=Entry, skipped=int)
    cdef int best_of(self, Run state, int depth, int alpha, int beta, int ply)

    @cython.locals(action=Numbered)
    cdef inline void rank(self, Run state, list actions, Numbered known_best, int ply)

    cdef inline Numbered take_next(self, list actions, int ply)
