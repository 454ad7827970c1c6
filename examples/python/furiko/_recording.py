"""Records a Python function by calling it with expressions, once for each way through its branches."""

import itertools
import math
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _core
from ._copies import Copier
from ._expression import Expression, Expressions, Node, Tape, Unrecordable, place_of, present
from ._numbers import Floats
from ._stand_ins import GUARDS, STAND_INS

MOST_WAYS = 32
REMEMBERS = (
    "the function gives different values for the same t and y. furiko calls it out of order and more "
    "than once, so it must not remember earlier calls or draw random numbers")


@dataclass(frozen=True)
class Recording:
    """Its inputs are the time, the state and the parameters."""

    nodes: list[Node]
    outputs: list[int]

    def formulas(self) -> _core.Formulas:
        return _core.Formulas(self.nodes, self.outputs)


@dataclass(frozen=True)
class Rules:
    """What else makes a function count as one that cannot be recorded."""

    may_write: bool = False  # into y
    # The model might read a variable that an event sets, and each is recorded on a copy of its own.
    may_set_variables: bool = True
    most_at_once: int = Tape.MOST_NODES


EVENT_RULES = Rules(may_set_variables=False)


def record(function: Callable[..., Any], size: int, parameters: int = 0, rules: Rules = Rules()) -> Recording:
    """Of function(t, y, *parameters), which returns a number or several. It may raise Unrecordable."""
    try:
        return Ways(function, size, parameters, rules, GUARDS).recording()
    except Unrecordable:
        return Ways(function, size, parameters, rules, STAND_INS).recording()


Way = tuple[dict[int, bool], list[int]]


class Ways:
    """The ways through a function. Each `if` on a value becomes a switch, which a run then finds exactly."""

    def __init__(self, function: Callable[..., Any], size: int, parameters: int, rules: Rules,
                 stand_ins: Mapping[int, Any]) -> None:
        self.function, self.stand_ins = function, stand_ins
        self.size, self.parameters, self.rules = size, parameters, rules
        self.tape = Tape(rules.most_at_once)
        # Each with the copy of the function that has taken it.
        self.found: list[tuple[Way, Callable[..., Any]]] = []

    def recording(self) -> Recording:
        before, present.tape = present.tape, self.tape
        try:
            self.inputs = [Expression(("input", i)) for i in range(1 + self.size + self.parameters)]
            outputs = self.beyond({})
            made = Recording(list(self.tape.places), outputs)
            # A branch may have set something that another reads, as in a thermostat.
            for (first, used), (second, _) in itertools.product(self.found, repeat=2):
                if any(
                        self.take(used, way[0]) != way
                        for way in ([first] if first is second else [first, second])):
                    self.tape.fail("remembers earlier calls")
            made.formulas()  # it refuses a constant that is infinite or complex
            return made
        except (Exception, SystemExit) as fault:
            raise Unrecordable(self.tape.failure
                               or f"raises {fault!r:.200} when it gets expressions") from fault
        finally:
            present.tape = before

    def take(self, function: Callable[..., Any], decisions: dict[int, bool]) -> Way:
        """Beyond these decisions every condition holds."""
        self.tape.decisions = dict(decisions)
        state = self.inputs[1:1 + self.size]
        y = np.array(state, dtype=object).view(Expressions)
        values = function(self.inputs[0], y, *self.inputs[1 + self.size:])
        if not self.rules.may_write and not all(map(operator.is_, state, y.tolist())):
            self.tape.fail("writes into y")
        if self.tape.failure:
            raise Unrecordable(self.tape.failure)
        return self.tape.decisions, [place_of(each) for each in np.asarray(values, dtype=object).flat]

    def beyond(self, decisions: dict[int, bool]) -> list[int]:
        if len(self.found) == MOST_WAYS:
            self.tape.fail("has too many branches")
        copier = Copier(self.stand_ins)
        fresh = copier(self.function)
        variables = None if self.rules.may_set_variables else copier.variables()
        way, outputs = self.take(fresh, decisions)
        if variables is not None and variables != copier.variables():
            self.tape.fail("sets a variable and belongs to an event")
        self.found.append(((way, outputs), fresh))
        taken = list(way.items())
        for depth in reversed(range(len(decisions), len(taken))):
            condition = taken[depth][0]
            others = self.beyond({**dict(taken[:depth]), condition: False})
            outputs = [
                a if a == b else self.tape.place(("where", condition, a, b))
                for a, b in zip(outputs, others, strict=True)]
        return outputs


class Called:
    """A function that is called with floats as it is. It keeps some calls, to see if they repeat."""

    MOST_KEPT = 32

    def __init__(self, function: Callable[..., Any], size: int, broadcasts: bool = False) -> None:
        self.function, self.size, self.broadcasts = function, size, broadcasts
        self.calls, self.spacing = 0, 1
        self.kept: list[tuple[float, Floats, Floats]] = []

    def values(self, t: float, y: Floats) -> Floats:
        before = y.tobytes()
        given = self.function(t, y)
        if y.tobytes() != before:
            raise ValueError(
                "the function writes into y. That cannot change the state here: work on y.copy(), or "
                "change the state by the reset of a furiko.Event")
        values = np.array(given, order="C")
        if values.dtype == float and values.shape == (self.size,):
            return values
        if values.dtype.kind == "c" or given is None:
            raise TypeError(f"the function must return real numbers, but it returns {given!r:.60}")
        if values.size != self.size and not (values.size == 1 and self.broadcasts):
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
    pairs = [(x, y) for x, y in zip(a.tolist(), np.ravel(b).tolist()) if math.isfinite(x)]
    allowed = slack + 1e-9 * max((abs(x) for x, _ in pairs), default=0)
    return all(abs(x - y) <= allowed for x, y in pairs)
