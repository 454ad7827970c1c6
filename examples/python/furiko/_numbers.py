"""Numbers on their way to the library and back. mpmath is imported only when a result needs it."""

import functools
import math
import numbers
import operator
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction
from typing import Any, SupportsFloat

import numpy as np
from numpy.typing import NDArray

Number = SupportsFloat | str
Floats = NDArray[np.float64]
# Of floats in double, and otherwise of mpmath's numbers.
Array = NDArray[Any]

LARGEST_EXPONENT = 340_000  # of two, which is past the library's range
DIGIT_BITS = 48
CONSTANT_BITS = 4096


class Binary(float):
    """A float that means its own value, and not the decimal that prints it."""

    __slots__ = ()
    is_binary = True


def plain(x: Any) -> float | tuple[int, int, int]:
    """A float, or a numerator, a denominator, and the bits to which they have been rounded or else 0."""
    if isinstance(x, np.ndarray) and x.size == 1:
        x = x.flat[0]
    if isinstance(x, float):
        return float(x)
    if isinstance(x, np.floating) and np.isfinite(x):
        typed, kind = Decimal(str(x)).normalize(), np.finfo(type(x))
        is_short = len(typed.as_tuple().digits) <= kind.precision
        return (*typed.as_integer_ratio(), 0) if is_short else (*x.as_integer_ratio(), kind.nmant + 1)
    if isinstance(x, numbers.Integral | np.bool_):
        return int(x), 1, 0
    if isinstance(x, numbers.Rational):
        return int(x.numerator), int(x.denominator), 0
    if isinstance(x, np.floating):
        return float(x)
    if isinstance(x, Decimal):
        if not x.is_finite() or abs(x.adjusted()) * math.log2(10) > LARGEST_EXPONENT:
            raise ValueError(f"the number {x:.6} is out of range")
        return *x.as_integer_ratio(), 0
    if hasattr(x, "_mpf_"):
        # A constant such as mpmath.pi is called with the precision that is wanted of it.
        bits = CONSTANT_BITS if callable(x) else 0
        is_negative, mantissa, exponent, length = (x(prec=bits) if bits else x)._mpf_
        if length < 0 or abs(exponent + length) > LARGEST_EXPONENT:
            raise ValueError(f"the number {x} is out of range")
        return (-1) ** is_negative * int(mantissa) << max(exponent, 0), 1 << max(-exponent, 0), bits
    raise TypeError(f"a real number is needed, but this is {x!r:.60}")


def as_fraction(x: Any) -> Fraction:
    """A number of a result, with all its bits."""
    parts = plain(x)
    return Fraction(*parts[:2]) if isinstance(parts, tuple) else Fraction(parts)


def magnitude(n: int) -> bytes:
    if n.bit_length() > 2 * LARGEST_EXPONENT:
        raise ValueError("a number has more than 200 000 digits")
    return abs(n).to_bytes(n.bit_length() // 8 + 1)


def whole(x: Any) -> int:
    """People write 1e6 for a count."""
    if isinstance(x, float) and x.is_integer():
        return int(x)
    if not hasattr(x, "__index__"):
        raise ValueError(f"a whole number is needed, but this is {x!r:.60}")
    return operator.index(x)


def listed(given: Any) -> Iterable[Any]:
    """A single value is a list of one."""
    if isinstance(given, np.ndarray):
        return given.ravel().tolist() if given.dtype == float else list(given.flat)
    return [given] if isinstance(given, str | dict) or not isinstance(given, Iterable) else given


def fraction(text: str) -> Fraction:
    """By way of Decimal, since int refuses a long text."""
    numerator, _, denominator = text.partition("/")
    return Fraction(Decimal(numerator)) / Fraction(Decimal(denominator or 1))


@functools.cache
def wide_type() -> Any:
    import mpmath

    class Wide(mpmath.mpf):  # type: ignore[misc]
        """Prints the digits of its own `bits`, where an mpf prints those of mpmath's present precision."""
        def __str__(self) -> str:
            return str(mpmath.libmp.to_str(self._mpf_, int(self.bits * math.log10(2))))

        def __repr__(self) -> str:
            return f"mpf('{self}')"

        def __format__(self, spec: str) -> str:
            return format(Decimal(str(self)), spec) if spec else str(self)

        def __reduce__(self) -> tuple[Any, ...]:
            return wide, (self._mpf_, self.bits)

    return Wide


def wide(parts: tuple[int, int, int, int], bits: int) -> Any:
    made = object.__new__(wide_type())
    made._mpf_, made.bits = parts, bits
    return made


def unpacked(packed: Floats, bits: int) -> Any:
    """The mpf that a row of doubles stands for, as binding/numbers.hpp has packed it."""
    from mpmath import libmp

    nearest, *rest = packed.tolist()
    if not any(rest):
        return wide(libmp.from_float(nearest), bits)
    mantissa = 0
    for digit in rest[1:]:
        mantissa = (mantissa << DIGIT_BITS) + int(digit)
    return wide(libmp.from_man_exp(mantissa, int(rest[0]) - DIGIT_BITS * len(rest[1:])), bits)


def exponents(packed: Floats) -> Floats:
    """The least powers of two above the sizes of these numbers. NaN stays NaN."""
    nearest = packed[..., 0]
    own = np.where(np.isfinite(nearest), np.frexp(nearest)[1], np.abs(nearest))
    return own if packed.shape[-1] == 1 else np.where(packed[..., 2] != 0, packed[..., 1], own)


def all_unpacked(packed: Floats, bits: int, error_exponents: Floats | float) -> Array:
    """Each keeps all of its bits, but prints only those that its error leaves sure."""
    values = np.empty(packed.shape[:-1], dtype=object)
    sure = np.fmax(np.fmin(exponents(packed) - error_exponents - 1, bits), 4)
    for index in np.ndindex(values.shape):
        values[index] = unpacked(packed[index], int(sure[index]))
    return values


def with_decimals(x: Any, digits: int) -> Any:
    """The same mpf, which prints no more than these."""
    return wide(x._mpf_, max(4, min(x.bits, sum(x._mpf_[2:]) - 1 + int(digits * math.log2(10)))))


@functools.cache
def wide_complex_type() -> Any:
    import mpmath

    class WideComplex(mpmath.mpc):  # type: ignore[misc]
        real = property(lambda self: self.parts[0])
        imag = property(lambda self: self.parts[1])

        def __str__(self) -> str:
            return f"({self.real} + {self.imag}j)".replace("+ -", "- ")

        def __repr__(self) -> str:
            return f"mpc('{self.real}', '{self.imag}')"

        def __reduce__(self) -> tuple[Any, ...]:
            return complex_number, self.parts

    return WideComplex


def complex_number(real: Any, imag: Any) -> Any:
    if isinstance(real, float):
        return complex(real, imag)
    made = object.__new__(wide_complex_type())
    made._mpc_, made.parts = (real._mpf_, imag._mpf_), (real, imag)
    return made
