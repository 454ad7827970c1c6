"""The equations and the events of a call of solve_ivp, in the library's terms."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ._expression import Expression, is_piecewise, where
from ._functions import Function, FunctionModel
from ._models import Model
from ._numbers import Floats
from ._options import Direction, Event
from ._recording import Rules

FOR_EVER = 2.0 ** 100


def crossing_at_zero(function: Any, at_start: float) -> Any:
    """For SciPy it is an event too if a function stays at zero, as `0 if y[0] < 1 else 1` does."""
    def when(t: Any, y: Any) -> Any:
        value = function(t, y)
        if isinstance(t, Expression) and not is_piecewise():
            return value
        value = np.asarray(value, dtype=object).flat[0]
        return where(value == 0, -math.copysign(1, at_start), value)

    return when if at_start else function


class Problem:
    """The equations and the events, for a real state."""

    def __init__(self, fun: Callable[..., Any], t_span: Any, y0: Any, events: Any, vectorized: bool,
                 args: Any, needs_recording: bool) -> None:
        try:
            self.args = () if args is None else (*args,)
        except TypeError as fault:
            raise TypeError(f"`args` must be a tuple, such as args=({args},)") from fault
        self.first, self.last = (float(each) if isinstance(each, np.floating) else each for each in t_span)
        self.t0, self.tf = float(self.first), float(self.last)
        self.sign = -1 if self.tf < self.t0 else 1
        if math.isinf(self.tf):
            self.last = self.sign * FOR_EVER
        start = np.asarray(y0)
        if start.ndim != 1 or not start.size:
            raise ValueError("`y0` must be 1-dimensional, and not empty.")
        self.is_complex, self.size = start.dtype.kind == "c", len(start)
        self.start = start.astype(complex).view(float).tolist() if self.is_complex else list(y0)
        self.rates = self.of_real_state(
            (lambda t, y, *more: fun(t, y[:, None], *more)) if vectorized else fun, True)
        # NumPy multiplies a full matrix a hundred times as fast as a recording is run.
        rules = Rules() if needs_recording else Rules(most_at_once=max(2000, 20 * self.size))
        self.model = fun if isinstance(fun, Model) and not self.args else FunctionModel(
            Function(self.rates, broadcasts=True, rules=rules), None)
        given = [] if events is None else [events] if callable(events) else list(events)
        self.events = [Event(self.of_real_state(each, False), self.direction_of(each)) for each in given]
        self.values_at_start = [
            self.value_of(each, self.t0, np.array(self.start, dtype=float)) for each in self.events]
        self.events = [
            replace(each, when=crossing_at_zero(each.when, value))
            for each, value in zip(self.events, self.values_at_start)]
        self.limits = [self.limit_of(each) for each in given]

    def of_real_state(self, function: Callable[..., Any], gives_rates: bool) -> Callable[[Any, Any], Any]:
        args = self.args
        if not self.is_complex:
            return (lambda t, y: function(t, y, *args)) if args else function

        def of_parts(t: float, y: Floats) -> Any:
            values = function(t, np.asarray(y, dtype=float).view(complex), *args)
            return np.full(self.size, np.ravel(values),
                           dtype=complex).view(float) if gives_rates else np.real(values)

        return of_parts

    def direction_of(self, event: Any) -> Direction:
        """SciPy's goes with the run, and ours with the time."""
        sign = self.sign * getattr(event, "direction", 0)
        return "up" if sign > 0 else "down" if sign < 0 else "both"

    @staticmethod
    def limit_of(event: Any) -> float:
        """How often it may occur before the run ends."""
        terminal = getattr(event, "terminal", None) or 0
        if terminal < 0 or int(terminal) != terminal:
            raise ValueError("The `terminal` attribute of each event must be a boolean or positive integer.")
        return int(terminal) or math.inf

    @staticmethod
    def value_of(event: Event, t: float, y: Floats) -> float:
        assert event.when
        return float(np.ravel(event.when(t, y.copy()))[0])

    def events_at_start(self) -> list[int]:
        """For SciPy a function that starts at zero has crossed, if it sets out in the event's direction."""
        y0, found = np.array(self.start, dtype=float), []
        for i, event in enumerate(self.events):
            if self.values_at_start[i] != 0:
                continue
            value = 0.0
            for step in self.sign * min(abs(self.tf - self.t0), 1) * np.logspace(-12, -2, 6):
                half = y0 + step / 2 * np.ravel(self.rates(self.t0, y0.copy()))
                moved = y0 + step * np.ravel(self.rates(self.t0 + step / 2, half))
                value = value or self.sign * self.value_of(event, self.t0 + step, moved)
            if {"up": value >= 0, "down": value <= 0, "both": True}[event.direction]:
                found.append(i)
        return found
