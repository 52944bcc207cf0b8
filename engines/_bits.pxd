# Signed, so that `~` and `-` mean what they do in Python.
ctypedef long long Bits

cdef extern from *:
    """
    /* Cython infers long for a Python int. Where that is narrower, the source runs as it is. */
    typedef char long_holds_a_set[sizeof(long) == 8 ? 1 : -1];
    static inline int bits_length(long long bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }
    """
    int length "bits_length"(Bits bits)
    int count "__builtin_popcountll"(Bits bits)
