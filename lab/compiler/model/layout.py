"""Where things are in memory. The interpreter and compiled code both follow this.

Objects and statics are in one arena. A reference is a 32-bit offset into it, and 0 is null. Objects are
aligned to 8 bytes, and fresh memory is zero, since nothing is ever freed.
"""

# The arena starts with the thread's state, which is never an object. Each of these is a u32.
ALLOCATION_POINTER = 8
ALLOCATION_LIMIT = 12
HELD_LOCKS = 16
THREAD_STATE_SIZE = 4096

# An object.
LOCK_COUNT = 0
IDENTITY_HASH = 4
CLASS_ID = 8
HEADER_SIZE = 12
ARRAY_LENGTH = 12
ARRAY_ELEMENTS = 16
ALIGNMENT = 8

SIZE_OF = {"Z": 1, "B": 1, "C": 2, "S": 2, "I": 4, "F": 4, "J": 8, "D": 8, "L": 4, "[": 4}
"""Bytes in a field or an array element, by the first letter of its descriptor."""


def align(size: int, boundary: int = ALIGNMENT) -> int:
    return (size + boundary - 1) & -boundary


def array_size(element_descriptor: str, length: int) -> int:
    return align(ARRAY_ELEMENTS + length * SIZE_OF[element_descriptor[0]])
