"""Records a Python function by calling it with expressions, once for each way through its branches."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._expression import NEEDS_FLOAT, Expression, Expressions, Node, Tape, Unrecordable, place_of, present
from ._numbers import Floats
from ._stand_ins import Copier

MOST_WAYS = 32
REMEMBERS = ("the function gives different values for the same t and y. furiko calls it out of order and more "
             "than once, so it must not remember earlier calls or draw random numbers")


@dataclass(frozen=True)
class Recording:
    """Its inputs are the time, the state and the parameters."""

    nodes: list[Node]
    outputs: list[int]

    def formulas(self) -> _core.Formulas:
        return _core.Formulas(self.nodes, self.outputs)


def record(function: Callable[..., Any], size: int, parameters: int = 0) -> Recording:
    """Of function(t, y, *parameters), which returns a number or several. It may raise Unrecordable."""
    try:
        return record_as_it_is(lambda: function, size, parameters)
    except Unrecordable as fault:
        if str(fault) != NEEDS_FLOAT:
            raise
    return record_as_it_is(lambda: Copier()(function), size, parameters)


def record_as_it_is(function: Callable[[], Callable[..., Any]], size: int, parameters: int) -> Recording:
    before, tape = present.tape, Tape()
    present.tape = tape
    try:
        inputs = [Expression(("input", i)) for i in range(1 + size + parameters)]
        outputs = Ways(tape, function(), inputs, size).merged()
        recording = Recording(list(tape.places), outputs)
        recording.formulas()  # it refuses a constant that is infinite or complex
        return recording
    except Remembers:
        raise ValueError(REMEMBERS) from None
    except Exception as fault:
        raise Unrecordable(tape.failure or f"raises {fault!r:.200} when it gets expressions") from fault
    finally:
        present.tape = before


class Remembers(Exception):
    pass


class Ways:
    """The ways through a function. Each `if` on a value becomes a switch, which a run then finds exactly."""

    def __init__(self, tape: Tape, function: Callable[..., Any], inputs: list[Expression], size: int) -> None:
        self.tape, self.function, self.inputs, self.size = tape, function, inputs, size
        self.found: list[tuple[dict[int, bool], list[int]]] = []

    def take(self, decisions: dict[int, bool]) -> tuple[dict[int, bool], list[int]]:
        """Beyond these decisions every condition holds."""
        self.tape.decisions = dict(decisions)
        y = np.array(self.inputs[1:1 + self.size], dtype=object).view(Expressions)
        values = self.function(self.inputs[0], y, *self.inputs[1 + self.size:])
        if self.tape.failure:
            raise Unrecordable(self.tape.failure)
        return self.tape.decisions, [place_of(each) for each in np.asarray(values, dtype=object).flat]

    def beyond(self, decisions: dict[int, bool]) -> list[int]:
        if len(self.found) == MOST_WAYS:
            self.tape.fail("has too many branches")
        way, outputs = self.take(decisions)
        self.found.append((way, outputs))
        taken = list(way.items())
        for depth in reversed(range(len(decisions), len(taken))):
            condition = taken[depth][0]
            others = self.beyond({**dict(taken[:depth]), condition: False})
            outputs = [a if a == b else self.tape.place(("where", condition, a, b))
                       for a, b in zip(outputs, others, strict=True)]
        return outputs

    def merged(self) -> list[int]:
        outputs = self.beyond({})
        # A branch may have set something that another reads, as in a thermostat.
        for way in itertools.chain.from_iterable(itertools.permutations(self.found, 2)):
            if self.take(way[0]) != way:
                raise Remembers
        return outputs


class Called:
    """A function that is called with floats as it is. It keeps some calls, to see at the end if they repeat."""

    MOST_KEPT = 32

    def __init__(self, function: Callable[..., Any], size: int) -> None:
        self.function, self.size = function, size
        self.calls, self.spacing = 0, 1
        self.kept: list[tuple[float, Floats, Floats]] = []

    def values(self, t: float, y: Floats) -> Floats:
        given = self.function(t, y)
        values = np.array(given, order="C")
        if values.dtype == float and values.size == self.size:
            return values
        if values.dtype.kind == "c" or given is None:
            raise TypeError(f"the function must return real numbers, but it returns {given!r:.60}")
        # SciPy too takes one number for all components.
        if values.size != self.size and values.size != 1:
            raise ValueError(f"the function returns {values.size} values, but {self.size} are needed")
        return np.full(self.size, values.ravel(), dtype=float)

    def __call__(self, t: float, y: Floats) -> Floats:
        self.calls += 1
        if self.calls % self.spacing != 0:
            return self.values(t, y)
        self.kept.append((t, y, values := self.values(t, y.copy())))
        # Noise would make the steps so short that the run never ended.
        if self.calls == 1:
            self.require_no_memory()
        if len(self.kept) == self.MOST_KEPT:
            self.kept, self.spacing = self.kept[::2], 2 * self.spacing
        return values

    def require_no_memory(self) -> None:
        # A library of linear algebra may round differently from call to call.
        for t, y, values in reversed(self.kept):
            if not are_close(values, self.values(t, y.copy()), 0):
                raise ValueError(REMEMBERS)


def are_close(a: Floats, b: Any, slack: float) -> bool:
    """To within the rounding errors of a function that is not badly conditioned."""
    pairs = [(x, y) for x, y in zip(a.ravel().tolist(), np.ravel(b).tolist()) if math.isfinite(x)]
    allowed = slack + 1e-9 * max((abs(x) for x, _ in pairs), default=0)
    return all(abs(x - y) <= allowed for x, y in pairs)
