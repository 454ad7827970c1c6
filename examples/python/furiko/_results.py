"""What the calls return."""

import decimal
import functools
import os
import sys
import warnings
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np

from . import _tables
from ._numbers import Array, Floats, all_unpacked, as_fraction, exponents, with_decimals

if TYPE_CHECKING:
    from ._models import Model
    from ._pictures import Player


class FurikoWarning(UserWarning):
    """A run has ended early, or its result is less sure than was asked."""


def warn(text: str) -> None:
    """It points at the caller's own line."""
    level, frame = 1, sys._getframe()
    while frame.f_back and os.path.dirname(frame.f_code.co_filename) == os.path.dirname(__file__):
        level, frame = level + 1, frame.f_back
    warnings.warn(text, FurikoWarning, stacklevel=level)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C has ended a run. `result` is what it had by then."""

    def __init__(self, result: Any) -> None:
        super().__init__(
            "the result so far is in this exception's .result; at a prompt, sys.last_value.result")
        self.result = result


class Result:
    """Has the fields of the C++ result. It is true if the run ended as asked.

    In double the numbers are floats, and with more bits they are mpmath's. A state is an array of them.
    """

    def __init__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the result has no field {name}; it has {', '.join(_tables.fields_of(self))}")

    if TYPE_CHECKING:

        def __setattr__(self, name: str, value: Any) -> None:
            ...

    def __bool__(self) -> bool:
        return vars(self).get("outcome", "finished") in ("finished", "stopped")

    def __repr__(self) -> str:
        return _tables.as_text(*self._table())

    def _repr_html_(self) -> str:
        return _tables.as_html(*self._table())

    def _table(self) -> _tables.Table:
        return _tables.of_fields(self)

    def plot(self, *components: str | int, ax: Any = None) -> Any:
        """Draws it with Matplotlib, and returns the axes.

        A run shows its components against the time. With two components, it shows one against the other.
        """
        from ._pictures import plot

        return plot(self, components, ax)


class Results(list[Result]):
    """A list whose attributes gather those of its members, as in `points.parameter`."""

    def __getattr__(self, name: str) -> Array:
        if name.startswith("_"):
            raise AttributeError(name)
        return np.array([getattr(each, name) for each in self])

    def __getitem__(self, key: Any) -> Any:
        part = super().__getitem__(key)
        return Results(part) if isinstance(key, slice) else part

    def __repr__(self) -> str:
        return _tables.as_text(*_tables.of_list(self))

    def _repr_html_(self) -> str:
        return _tables.as_html(*_tables.of_list(self))


class Run(Result):
    """A result with samples.

    t      The times of the samples.
    y      A row for each sample, and a column for each component. In an ensemble, y[sample, member] is a row.
    error  How far each entry of `mp` may be from the truth, or None if a method was named.
    mp     The same as y with all digits, as mpmath's numbers. With more bits than a double's, y is rounded.

    run["x"] is the column of a component, or one of the further columns.
    """

    t: Floats
    y: Floats
    error: Floats | None
    names: list[str]
    _values: Floats
    _errors: Floats | None

    def __init__(self, result: Result, rows: Floats, bits: int, model: "Model | None", names: list[str],
                 columns: list[str]) -> None:
        """The rows are those of binding/samples.hpp. A state may go on beyond its names."""
        super().__init__(vars(result))
        members = vars(result).get("members")
        size = len((members[0] if members else result).state)
        shape = (len(members), size) if members else (2, size + len(columns))
        rows = rows.reshape(-1, 1 + shape[0] * shape[1], rows.shape[-1])
        values = rows[:, 1:].reshape(len(rows), *shape, rows.shape[-1])
        self._bits, self._model, self._columns = bits, model, {
            name: size + i
            for i, name in enumerate(columns)}
        self._values, self._errors = (values, None) if members else (values[:, 0], values[:, 1])
        self.names, self.t = names, rows[:, 0, 0].copy()
        self.y = self._values[..., :len(names), 0].copy()
        self.proved = vars(result).get("proved", not members and "radius" in vars(result))
        for each in [self, *(members or []), *vars(result).get("events", [])
                     ] if vars(result).get("digits") else []:
            for name in {"time", "state"} & set(vars(each)):
                setattr(each, name, np.frompyfunc(with_decimals, 2, 1)(getattr(each, name), result.digits))
        if members and "digits" in vars(result):
            self.error = np.full(self.y.shape, max(10.0 ** -result.digits, np.nextafter(0, 1)))
        else:
            self.error = self.error_of(slice(len(names)))

    def _place(self, key: str | int | slice) -> int | slice:
        if isinstance(key, slice):
            return key
        if not isinstance(key, str):
            return range(len(self.names))[key]
        places = {**self._columns, **{name: i for i, name in enumerate(self.names)}}
        alike = [place for name, place in places.items() if name.lower() == key.strip().lower()]
        if key not in places and len(alike) != 1:
            raise KeyError(
                f"{key} is not one of {', '.join(places):.300}; columns=True adds a model's energy")
        return places.get(key, alike[0])

    def __getitem__(self, key: str | int) -> Floats:
        return self._values[..., self._place(key), 0].copy()

    def error_of(self, key: str | int | slice) -> Floats | None:
        """That of a component or a further column."""
        if self._errors is None or np.isnan(self._errors[..., 0]).all():
            return None
        packed = self._errors[:, self._place(key)]
        # A bound stays a bound, even below the range of a float.
        return packed[..., 0].copy() if self._bits == 53 else np.nextafter(packed[..., 0], np.inf)

    def mp_of(self, key: str | int | slice) -> Array:
        """A component or a further column, with all digits."""
        place = self._place(key)
        errors = (exponents(self._errors[:, place])
                  if self._errors is not None else -vars(self).get("digits", np.nan) * np.log2(10))
        return all_unpacked(self._values[..., place, :], self._bits, errors)

    @functools.cached_property
    def mp(self) -> Array:
        return self.mp_of(slice(len(self.names)))

    def lower(self, key: str | int) -> Fraction:
        """Of an enclosure: the lower end of a component's interval at the end of the run."""
        return as_fraction(self.state[self._place(key)]) - as_fraction(self.radius[self._place(key)])

    def upper(self, key: str | int) -> Fraction:
        """The other end of that interval."""
        return as_fraction(self.state[self._place(key)]) + as_fraction(self.radius[self._place(key)])

    def bounds(self, key: str | int, digits: int) -> str:
        """That interval as a text such as "[1.41, 1.42]", rounded outward to so many significant digits."""
        ends = [(self.lower(key), decimal.ROUND_FLOOR), (self.upper(key), decimal.ROUND_CEILING)]
        low, high = (decimal.Context(digits, way).divide(*x.as_integer_ratio()) for x, way in ends)
        return f"[{low:g}, {high:g}]"

    def player(self, title: str | None = None) -> "Player":
        """The page that plays the run. A notebook shows it, and its save(path) writes it."""
        from ._pictures import player

        return player(self, title)

    def _table(self) -> _tables.Table:
        return _tables.of_samples(self)
