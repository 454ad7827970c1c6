"""A model as a value."""

import copy
import types
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from . import _core
from ._numbers import Floats, Number, listed

Start = Sequence[Number] | Mapping[str, Number] | Floats | Number | None
Parameters = Mapping[str, Number]
FORMULA_BITS = 1024


class Model:
    """A system of equations with its parameters, and perhaps a start. `furiko.model` makes one."""

    def __init__(self, make: Callable[[int], _core.Model], title: str) -> None:
        # It makes the library's model, with formulas evaluated to some bits, and it can be pickled.
        self._make = make
        self._title = title
        self._start: list[tuple[int, Number]] = []
        self._changes: dict[str, Number] = {}
        self._made: dict[int, _core.Model] = {}

    def _built(self, formula_bits: int = FORMULA_BITS) -> _core.Model:
        if formula_bits not in self._made:
            made = self._make(formula_bits)
            for name, value in self._changes.items():
                made = made.with_parameter(name, value, formula_bits)
            self._made[formula_bits] = made
        return self._made[formula_bits]

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_made": {}}

    @property
    def names(self) -> list[str]:
        """Those of the components."""
        return self._built().names

    @property
    def parameters(self) -> Mapping[str, Fraction]:
        return types.MappingProxyType(self._built().parameters())

    @property
    def start(self) -> Floats:
        values = np.array([as_float(each) for each in self._whole_start(None)[:len(self.names)]])
        values.flags.writeable = False
        return values

    @property
    def drive_period(self) -> float | None:
        """The period with which the equations depend on the time, if they have one."""
        period = self._built().drive_period()
        return None if period is None else float(period)

    def with_parameters(self, values: Parameters | None = None, /, **more: Number) -> "Model":
        """The same model with other values for some parameters."""
        changed = copy.copy(self)
        changed._changes = {**self._changes, **(values or {}), **more}
        changed._built()
        return changed

    def __call__(self, t: float, y: Sequence[float] | Floats) -> Floats:
        """The rates in double, so that SciPy can take the model too."""
        constants = self._built().start()[len(y):] if len(y) == len(self.names) < self._built().size else []
        return np.array(self._built().rates([*map(float, y), *map(float, constants)], float(t))[:len(y)])

    def __repr__(self) -> str:
        values = [f"{name} = {float(value):g}" for name, value in self.parameters.items()]
        return f"<{self._title} in {shortened(self.names)}" + (f", with {shortened(values)}>"
                                                               if values else ">")

    def _assigned(self, start: Start) -> list[tuple[int, Number]]:
        """The components that are given, by their indices. The library knows the others."""
        if isinstance(start, Mapping):
            if self._built().has_start_event:
                raise ValueError(
                    "the text's global 0 t computes the start from its own values, so give a list")
            named = {self._built().component(str(name)): value for name, value in start.items()}
            if len(named) < len(start):
                raise ValueError("the start names a component twice")
            return sorted({**dict(self._start), **named}.items())
        if start is None:
            return self._start
        values = list(listed(start))
        if len(values) not in (len(self.names), self._built().size):
            raise ValueError(f"the start has {len(values)} values, but the model has {shortened(self.names)}")
        return list(enumerate(values))

    def _whole_start(self, start: Start) -> list[Number]:
        given = dict(self._assigned(start))
        own: Sequence[Number] = range(
            len(given)) if len(given) == self._built().size else self._built().start()
        return [given.get(i, each) for i, each in enumerate(own)]

    def _require_fixed_start(self, parameters: Iterable[str]) -> None:
        """For a call that moves these parameters, and not a start that the text computes from them."""
        own = [i for i in range(self._built().size) if i not in dict(self._start)]
        for name in parameters if own else []:
            value = self._built().parameters()[self._built().parameter_name(name)]
            moved = self.with_parameters({name: value * Fraction(1021, 1020) + Fraction(1, 999983)})
            if any(self._built().start()[i] != moved._built().start()[i] for i in own if i < len(self.names)):
                raise ValueError(
                    f"the model computes its start from {name}, which this call would not follow; "
                    "give the start as numbers if it is to stay where it is")

    def _starting_at(self, start: Start) -> "Model":
        if start is None:
            return self
        moved = copy.copy(self)
        moved._made, moved._start = self._made, self._assigned(start)
        return moved


def as_float(x: Number) -> float:
    return float(_core.evaluate(x) if isinstance(x, str) else x)


def shortened(words: Sequence[str]) -> str:
    return ", ".join([*words[:8], "…"] if len(words) > 8 else words)
