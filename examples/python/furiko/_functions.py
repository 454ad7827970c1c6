"""Models whose rates are a Python function."""

import contextlib
import functools
import inspect
import numbers
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import _core
from ._expression import Unrecordable
from ._models import Model, Parameters, Start, as_float, shortened
from ._numbers import Floats, Number, listed
from ._recording import Called, Recording, Rules, are_close, record
from ._results import Run


def from_recording(kind: str, function: Recording, forces: Recording | None, names: list[str],
                   parameters: Parameters, bits: int) -> _core.Model:
    return _core.from_formulas(kind, function.formulas(),
                               forces.formulas() if forces else None, names, parameters, bits)


def defaults_of(function: Callable[..., Any], leading: int) -> dict[str, Number]:
    """Its further arguments whose default is a number."""
    arguments = list(inspect.signature(function).parameters.values())[leading:]
    numeric = [each for each in arguments if isinstance(each.default, numbers.Number)]
    return {each.name: each.default for each in numeric if not isinstance(each.default, bool | complex)}


@dataclass(frozen=True)
class Function:
    """A function f(t, y) that waits for a start, which tells the size of its state."""

    function: Callable[..., Any]
    names: Sequence[str] | None = None
    parameters: Parameters = field(default_factory=dict)
    defaults: Parameters = field(default_factory=dict)
    # SciPy takes a single rate for that of all components.
    broadcasts: bool = False
    rules: Rules = Rules()

    def names_for(self, size: int) -> list[str]:
        return list(self.names or [f"y{i}" for i in range(size)])

    def called(self, size: int) -> Called:
        values = {
            name: as_float(value) if isinstance(value, str) else value
            for name, value in self.parameters.items()}
        return Called(
            functools.partial(self.function, **values) if values else self.function, size, self.broadcasts)

    def recorded(self, start: Sequence[Number], t: float) -> Model:
        """It raises Unrecordable unless the recording agrees with the function at the start."""
        try:
            return self.recorded_with({**self.defaults, **self.parameters}, start, t)
        except Unrecordable:
            if not self.defaults:
                raise
        # A default may be a count, or go to math.sqrt.
        return self.recorded_with(self.parameters, start, t)

    def recorded_with(self, parameters: Parameters, start: Sequence[Number], t: float) -> Model:
        size, y = len(start), np.array([as_float(each) for each in start])
        function = self.function
        recording = record(lambda t, y, *values: function(t, y, **dict(zip(parameters, values))), size,
                           len(parameters), self.rules)
        if len(recording.outputs) == 1 and self.broadcasts:
            recording.outputs.extend(recording.outputs * (size - 1))
        if len(recording.outputs) != size:
            raise ValueError(f"the function returns {len(recording.outputs)} values, but {size} are needed")
        names = self.names_for(size)
        made = Model(functools.partial(from_recording, "rates", recording, None, names, parameters), "model")
        self.compare(made, t, y)
        return made

    def compare(self, made: Model, t: float, y: Floats) -> None:
        try:
            with np.errstate(all="ignore"):
                rates = self.called(len(y)).values(t, y.copy())
        except (TypeError, ArithmeticError):
            return  # it has a Decimal, or a 0/0 that a run can pass
        if not are_close(rates, made._built().rates(y.tolist(), t), 1e-12 * max(map(abs, y.tolist()))):
            raise Unrecordable("does something else with floats than with expressions")

    def check(self, made: Model, run: Run) -> None:
        """Once more near the end of a run. If that has left a domain, the function may guard it by `try`."""
        if run.outcome == "not_finite":
            beyond = run.time + (run.time - run.t[0] if len(run.t) else 0) / 1e6
            with contextlib.suppress(ValueError):
                self.compare(made, float(beyond), run.state)
        elif run and len(run.t) > 1:
            # Off the samples, which may lie on switches.
            self.compare(made, float(0.3 * run.t[-1] + 0.7 * run.t[-2]), run.y[-1])


class FunctionModel(Model):
    """Until a call gives it a start, or for ever if its function cannot be recorded."""

    def __init__(self, function: Function, start: list[Number] | None) -> None:
        super().__init__(self._at_own_start, "function")
        self._function, self._first = function, start

    def _at_own_start(self, bits: int) -> _core.Model:
        return self._recorded(None, 0)._built(bits)

    def _values(self, start: Start) -> list[Number]:
        if isinstance(start, Mapping) and self._function.names:
            values = dict(zip(self._function.names, self._first or [0] * len(self._function.names)))
            if unknown := set(start) - set(values):
                raise ValueError(f"{unknown.pop()} is not one of {shortened(self._function.names)}")
            return list({**values, **start}.values())
        if isinstance(start, Mapping) or (start is None and self._first is None):
            raise ValueError("a function needs a start, as a list with a number for each component")
        values_in_order = list(listed(self._first if start is None else start))
        if len(values_in_order) != len(self._function.names or values_in_order) or not values_in_order:
            raise ValueError(f"the start has {len(values_in_order)} values, which does not fit the function")
        return values_in_order

    def _recorded(self, start: Start, t: float) -> Model:
        values = self._values(start)
        return self._function.recorded(values, t)._starting_at(values)

    def with_parameters(self, values: Parameters | None = None, /, **more: Number) -> Model:
        changed = {**self._function.parameters, **(values or {}), **more}
        return FunctionModel(replace(self._function, parameters=changed), self._first)

    def __repr__(self) -> str:
        return f"<model of {self._function.function!r}>"
