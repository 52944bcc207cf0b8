cimport cython

from engines._bits cimport Bits

cdef int RANKS


@cython.final
cdef class Ring:
    cdef readonly long work
    cdef Bits tops
    cdef bytearray loose, bare

    @cython.locals(rank=int, first_top=int)
    cpdef bint can_clear(self, Bits cards, Bits tops, int unopened)

    @cython.locals(from_above=int)
    cdef bint _enter(self, int rank, int ranks_left, int unopened, bint leads_down)

    @cython.locals(rank=int, unmatched=int, below=int, wanting=int, step=int)
    cdef int _left_loose(self)


@cython.locals(rank=int)
cpdef long unevenness(Bits cards, Bits tops)
