"""Models from texts, files, the catalogue and functions."""

import contextlib
import copy
import difflib
import functools
import inspect
import numbers
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from . import _core
from ._expression import Unrecordable
from ._numbers import Floats, Number, listed
from ._recording import Called, Recording, are_close, record
from ._results import Results, Run, warn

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
    def parameters(self) -> dict[str, Fraction]:
        return self._built().parameters()

    @property
    def start(self) -> Floats:
        return np.array([as_float(each) for each in self._whole_start(None)[:len(self.names)]])

    @property
    def drive_period(self) -> Fraction | None:
        """The period with which the equations depend on the time, if they have one."""
        return self._built().drive_period()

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
        return f"<{self._title} in {shortened(self.names)}" + (f", with {shortened(values)}>" if values else ">")

    def _assigned(self, start: Start) -> list[tuple[int, Number]]:
        """The components that are given, by their indices. The library knows the others."""
        if isinstance(start, Mapping):
            if self._built().has_start_event:
                raise ValueError("the text's global 0 t computes the start from its own values, so give a list")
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
        own = range(len(given)) if len(given) == self._built().size else self._built().start()
        return [given.get(i, each) for i, each in enumerate(own)]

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


def from_text(text: bytes, path: Path | None, _bits: int) -> _core.Model:
    # A file may name others beside it. A model that has been pickled does not need the file itself.
    return _core.read_ode(path) if path and path.is_file() and path.read_bytes() == text else _core.parse_ode(text)


def from_recording(kind: str, function: Recording, forces: Recording | None, names: list[str],
                   parameters: Parameters, bits: int) -> _core.Model:
    return _core.from_formulas(kind, function.formulas(), forces and forces.formulas(), names, parameters, bits)


def defaults_of(function: Callable[..., Any], leading: int) -> dict[str, Number]:
    """Its further arguments whose default is a number."""
    arguments = list(inspect.signature(function).parameters.values())[leading:]
    return {each.name: each.default for each in arguments  # type: ignore[misc]
            if isinstance(each.default, numbers.Number) and not isinstance(each.default, bool | complex)}


@dataclass(frozen=True)
class Function:
    """A function f(t, y) that waits for a start, which tells the size of its state."""

    function: Callable[..., Any]
    names: Sequence[str] | None = None
    parameters: Parameters = field(default_factory=dict)
    defaults: Parameters = field(default_factory=dict)

    def called(self, size: int) -> Called:
        values = {name: as_float(value) if isinstance(value, str) else value for name, value in self.parameters.items()}
        return Called(functools.partial(self.function, **values) if values else self.function, size)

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
        recording = record(lambda t, y, *values: function(t, y, **dict(zip(parameters, values))),
                           size, len(parameters))
        if len(recording.outputs) == 1:
            recording.outputs.extend(recording.outputs * (size - 1))
        if len(recording.outputs) != size:
            raise ValueError(f"the function returns {len(recording.outputs)} values, but {size} are needed")
        names = list(self.names or [f"y{i}" for i in range(size)])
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
        super().__init__(self._refuse, "function")
        self._function, self._first = function, start

    def _refuse(self, _bits: int) -> _core.Model:
        return self._recorded(None, 0)._built()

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


def model(source: str | os.PathLike[str] | Callable[..., Any] | Model, start: Start = None, *,
          parameters: Parameters | None = None, names: Sequence[str] | None = None, settings: str = "") -> Model:
    """A model from its equations as text, from an .ode file, from the catalogue, or from a function f(t, y).

    `start` and `parameters` replace the model's own. A function gets the parameters as keywords, and `names`
    are those of its components. `settings` are those of a built-in model, such as "l=1,1,0.5".
    """
    if isinstance(source, Model):
        made = source
    elif callable(source):
        made = FunctionModel(Function(source, names, defaults=defaults_of(source, 2)), None)
    elif isinstance(source, str | os.PathLike):
        made = named_or_written(source, settings)
    else:
        raise TypeError(f"a model is a text, a path, a built-in name or a function, but not {source!r:.60}")
    if (names and not isinstance(made, FunctionModel)) or (settings and not isinstance(source, str)):
        raise ValueError("only a function takes names, and only a built-in model takes settings")
    made = made.with_parameters(parameters) if parameters else made
    if not isinstance(made, FunctionModel):
        return made._starting_at(start)
    if start is None:
        return made
    try:
        return made._recorded(start, 0)
    except Unrecordable:
        return FunctionModel(made._function, made._values(start))


def named_or_written(source: str | os.PathLike[str], settings: str) -> Model:
    text = os.fspath(source)
    catalogue = {each.name: each.title for each in built_in_models()}
    if isinstance(source, str) and (name := text.strip().lower().replace("-", "_")) in catalogue:
        made = Model(functools.partial(from_catalogue, name, settings), name)
    elif settings:
        raise ValueError("only a built-in model takes settings; give others their parameters")
    elif isinstance(source, str) and "=" in text and not os.path.isfile(text):
        made = Model(functools.partial(from_text, text.encode(), None), "model")
    elif isinstance(source, str) and not os.path.exists(text) and not Path(text).suffix:
        close = difflib.get_close_matches(text.lower(), catalogue, 1)
        raise ValueError(f"{text!r:.60} is neither equations, a file nor a built-in model; "
                         + (f"did you mean {close[0]}?" if close else "those are " + ", ".join(catalogue)))
    else:
        path = Path(text).expanduser().resolve()
        made = Model(functools.partial(from_text, path.read_bytes(), path), path.stem)
    made._built()
    for note in [] if made._title in catalogue else made._built().notes():
        warn(note)
    return made


def from_catalogue(name: str, settings: str, bits: int) -> _core.Model:
    return _core.built_in(name, settings, bits)


def from_mechanics(kind: str, function: Callable[..., Any], coordinates: int | Sequence[str], start: Start,
                   parameters: Parameters | None, forces: Callable[..., Any] | None) -> Model:
    names = [f"q{i}" for i in range(coordinates)] if isinstance(coordinates, int) else list(listed(coordinates))
    values, n = {**defaults_of(function, 3), **(parameters or {})}, len(names)

    def recorded(given: Callable[..., Any]) -> Recording:
        try:
            return record(lambda t, y, *more: given(y[:n], y[n:], t, **dict(zip(values, more))), 2 * n, len(values))
        except Unrecordable as fault:
            raise ValueError(f"a {kind.title()} and its forces must be recorded, but the function {fault}") from fault

    names += [f"{name}_dot" if kind == "lagrangian" else f"p_{name}" for name in names]
    make = functools.partial(from_recording, kind, recorded(function), forces and recorded(forces), names, values)
    made = Model(make, kind.title())
    return made._starting_at([0] * 2 * n)._starting_at(start)


def from_lagrangian(lagrangian: Callable[..., Any], coordinates: int | Sequence[str], start: Start = None, *,
                    parameters: Parameters | None = None, forces: Callable[..., Any] | None = None) -> Model:
    """The model of L(q, q_dot, t, **parameters). Its state is q, and then q_dot.

    `coordinates` is their number or their names. `forces` takes the same arguments, and returns one for each.
    """
    return from_mechanics("lagrangian", lagrangian, coordinates, start, parameters, forces)


def from_hamiltonian(hamiltonian: Callable[..., Any], coordinates: int | Sequence[str], start: Start = None, *,
                     parameters: Parameters | None = None, forces: Callable[..., Any] | None = None) -> Model:
    """The model of H(q, p, t, **parameters). Its state is q, and then p. The rest is as for a Lagrangian."""
    return from_mechanics("hamiltonian", hamiltonian, coordinates, start, parameters, forces)


def built_in_models() -> Results:
    """The catalogue. Each has a `name`, and a `title`, its `settings` and its `state` for people to read."""
    return _core.built_in_models()
