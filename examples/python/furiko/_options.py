"""The values that options take, and which call takes which. All have the names that they have in C++."""

import inspect
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, TypedDict, TypeVar, get_args

import numpy as np

from . import _core
from ._expression import Condition, where
from ._models import Parameters, Start
from ._numbers import Floats, Number
from ._results import Result, Results

Direction = Literal["up", "down", "both"]
Component = str | int
Numbers = Sequence[Number] | Floats
# A function (t, y).
OfState = Callable[[Any, Any], Any]
Documented = TypeVar("Documented", bound=Callable[..., Any])


@dataclass(frozen=True)
class Event:
    """Something that happens where when(t, y) changes its sign, or else the rate of a component.

    reset(t, y) returns the state after it. With `stop` the run ends there. With `record` the result lists it.
    """

    when: OfState | None = None
    direction: Direction = "both"
    stop: bool = False
    reset: OfState | None = None
    record: bool = True
    rate_of: Component | None = None


@dataclass(frozen=True)
class Method:
    """A method with its settings. `furiko.method` makes one."""

    name: str
    settings: dict[str, Any] = field(default_factory=dict)


def method(name: str, **settings: Number) -> Method:
    """One of `built_in_methods`, such as method("rk4", dt=0.005) or method("radau", tolerance=1e-8)."""
    return Method(name, settings)


def event_from(given: Event | OfState) -> Event:
    """A plain function may have SciPy's attributes. One that compares has its event where that turns true."""
    if not isinstance(given, Event):
        if getattr(given, "terminal", False) not in (False, True, None):
            raise ValueError("only solve_ivp takes a count as an event's terminal")
        given = Event(given, getattr(given, "direction", "both"), bool(getattr(given, "terminal", False)))
    when, sign = given.when, given.direction

    def signed(t: Any, y: Any) -> Any:
        assert when
        value = when(t, y)
        return where(value, 1, -1) if isinstance(value, Condition | bool | np.bool_) else value

    direction = sign if isinstance(sign, str) else "up" if sign > 0 else "down" if sign < 0 else "both"
    return replace(given, when=signed if callable(when) else when, direction=direction)


def built_in_methods() -> Results:
    """Each has a `name`, a `title`, and the names of the `settings` that it takes."""
    return _core.built_in_methods()


@dataclass(frozen=True)
class Line:
    """The starts that `offset_ensemble` describes."""

    start: Start
    options: dict[str, Any]


def listing_options(function: Documented) -> Documented:
    """Adds the keywords that a function's annotation stands for to what help() shows."""
    names = ", ".join(get_args(function.__annotations__["options"])[0].__annotations__)
    listed = textwrap.fill(f"Its options are {names}.", 100)
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\n{listed}"
    return function


class Call(TypedDict, total=False):
    parameters: Parameters
    bits: int
    progress: Callable[[float], object]
    cancelled: Callable[[], bool]
    max_steps: int


class From(Call, total=False):
    from_: Number
    events: Event | OfState | Sequence[Event | OfState]


class Span(From, total=False):
    until: Number


class Saved(TypedDict, total=False):
    checkpoint: str | os.PathLike[str]
    checkpoint_every: float


class Sampled(Span, Saved, total=False):
    every: Number
    times: Numbers
    threads: int


class Columns(TypedDict, total=False):
    columns: bool | Mapping[str, OfState]


class Integrate(Sampled, Columns, total=False):
    path: Literal["automatic", "plain", "engine"]
    keep_solution: bool


class Digits(Sampled, Columns, total=False):
    prove: bool
    falling_precision: bool
    interpolate: bool
    cost: Callable[[float], object]


class Solve(Digits, Integrate, total=False):
    tolerance: Number
    aim: Number
    absolute: Number
    every_step: bool
    max_step: Number
    dt: Number


class Enclose(Sampled, Columns, total=False):
    radius: Number | Numbers
    parameter_radii: Parameters
    max_pieces: int


class Tangents(Span, total=False):
    method: Method


class Lyapunov(Tangents, Saved, total=False):
    transient: Number
    every: Number
    count: int
    settle: bool


class Section(Tangents, total=False):
    transient: Number
    component: Component
    value: Number
    surface: OfState
    period: Number
    direction: Direction
    digits: int
    enclose: bool
    radius: Number | Numbers
    found: Callable[[Result], object]


class Horizon(Call, total=False):
    from_: Number
    until: Number
    every: Number
    scale: Number
    path: Literal["automatic", "plain", "engine"]


class Orbit(From, total=False):
    period: Number
    fixed: Sequence[Component]
    fixed_period: bool
    max_iterations: int
    turns: Sequence[int]
    prove: bool


class OrbitSearch(From, total=False):
    loops: int
    max_period: Number
    drive_period: Number
    steps: int
    prove: bool


class Branch(TypedDict, total=False):
    parameter: str
    until: Number
    max_points: int
    switches: int
    found: Callable[[Result], object]


class OrbitBranch(Orbit, Branch, total=False):
    doublings: int


class Equilibrium(Call, total=False):
    prove: bool


class EquilibriumBranch(Equilibrium, Branch, total=False):
    cycles: bool
    curve: str
    curve_until: Number


class Survey(Span, total=False):
    measure: Literal["lyapunov", "ftle", "period", "basin"]
    transient: Number
    component: Component
    drive_period: Number
    threads: int
    found: Callable[[Result], object]


class Sweep(Call, total=False):
    parameter: str
    values: Numbers
    from_: Number
    transient: Number
    duration: Number
    component: Component
    period: Number
    threads: int
    found: Callable[[Result], object]
