# Signed, so that `~` and `-` mean what they do in Python.
ctypedef long long Bits

cdef extern from *:
    """
    /* Cython infers long for a Python int. Where that is narrower, the source runs as it is. */
    typedef char long_holds_a_set[sizeof(long) == 8 ? 1 : -1];
    static inline int bits_length(long long bits) { return bits ? 64 - __builtin_clzll(bits) : 0; }
    /* What CPython's tuplehash gives for a state of Run, without making the tuple and its ints. */
    static inline long fields_hash(long a, long b, long c, long d, long e, long f, long g,
                                   PyObject *phase, PyObject *scores) {
        unsigned long lanes[9] = {a, b, c, d, e, f, g, PyObject_Hash(phase), PyObject_Hash(scores)};
        unsigned long sum = 2870177450012600261UL;
        for (int at = 0; at < 9; at++) {
            sum += lanes[at] * 14029467366897019727UL;
            sum = (sum << 31 | sum >> 33) * 11400714785074694791UL;
        }
        sum += 9 ^ 2870177450012600261UL ^ 3527539UL;
        return sum == -1UL ? 1546275796 : sum;
    }
    """
    int length "bits_length"(Bits bits)
    int count "__builtin_popcountll"(Bits bits)
    long hash_of "fields_hash"(long, long, long, long, long, long, long, object, object)
