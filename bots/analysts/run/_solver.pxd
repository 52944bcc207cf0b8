cimport cython

from bots.analysts.run cimport _judge
from bots.analysts.run._judge cimport Judge
from engines.run.state cimport Run

cdef int _MOST_ACTIONS, _TRIED, _DEEPEST


@cython.final
cdef class Solver:
    cdef Judge judge
    cdef dict proved
    cdef int promise[12800]
    cdef readonly long nodes
    cdef long last_node

    cpdef action_for(self, Run state, int result, preferred)

    @cython.locals(by_counting=int)
    cdef inline int bounds(self, Run state)
    cdef bint reaches(self, Run state, int goal, int ply)
    cdef bint any_action_reaches(self, Run state, int goal, int ply)
