from engines._bits cimport Bits


cdef class Numbered(str):
    cdef public int _serial, _code
    cdef public Bits _flips
