"""Label codes of a long table."""

from libc.stdint cimport int8_t, int16_t, int32_t, int64_t

ctypedef fused code_t:
    int8_t
    int16_t
    int32_t
    int64_t


def renumber(const code_t[::1] codes, code_t[::1] new_code, int64_t[::1] order, code_t[::1] out):
    """Number the codes by first appearance, and return how many there are.

    Codes run from -1 to len(new_code) - 2, and new_code must start as all -1. `order` receives
    the old code of each new one.
    """
    cdef Py_ssize_t i, slot, count = 0
    with nogil:
        for i in range(codes.shape[0]):
            slot = codes[i] + 1
            if new_code[slot] < 0:
                new_code[slot] = <code_t>count
                order[count] = codes[i]
                count += 1
            out[i] = new_code[slot]
    return count
