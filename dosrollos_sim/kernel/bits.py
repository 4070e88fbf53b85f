"""Operations on 64-bit words.

Python's integers do not wrap and numba's signed ones must not overflow, so all arithmetic that can
reach the top bit goes through here. `jit.intrinsics` gives each function its machine instruction.
"""

_WORD = 2**64 - 1


def plus(a: int, b: int) -> int:
    return (a + b) & _WORD


def times(a: int, b: int) -> int:
    return a * b & _WORD


def fold(a: int, b: int) -> int:
    """Returns the two halves of the 128-bit product, xor-ed."""
    product = a * b
    return (product >> 64) ^ (product & _WORD)


def scale(word: int, n: int) -> int:
    """Reads the word as a fraction of 1 and returns that fraction of n, rounded down."""
    return word * n >> 64


def complement(mask: int) -> int:
    return mask ^ _WORD


def count(mask: int) -> int:
    return mask.bit_count()


def lowest(mask: int) -> int:
    """Returns the position of the lowest set bit of a mask that is not 0."""
    return (mask & -mask).bit_length() - 1


def highest(mask: int) -> int:
    """Returns the position of the highest set bit of a mask that is not 0."""
    return mask.bit_length() - 1


def only_lowest(mask: int) -> int:
    return mask & -mask


def without_lowest(mask: int) -> int:
    return mask & (mask - 1)


def through_lowest(mask: int) -> int:
    """Returns the lowest set bit and all bits below it; of 0, all bits."""
    return mask ^ (mask - 1)


def wide(number: int) -> int:
    """Returns the number as a signed 64-bit integer. Narrow fields are unsigned, and would wrap in a subtraction."""
    return number


def either(condition: object, yes: int, no: int) -> int:
    """`yes if condition else no`, compiled without a branch, for conditions that no CPU can predict."""
    return yes if condition else no


def unlikely(mask: int) -> int:
    """Returns the mask itself. Tells the compiler that it is seldom other than 0."""
    return mask
