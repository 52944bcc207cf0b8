"""Scans of a set of bits. Compiled code gets the C in the .pxd only if it writes `_bits.length(...)`."""

length = int.bit_length
count = int.bit_count
