"""Copies of a function with the variables that it can reach.

Recording takes branches that a run may never reach, and passes expressions that a log would keep. On a
copy, that leaves the caller's variables as they are.
"""

import contextlib
import copy
import enum
import functools
import types
from collections import OrderedDict, defaultdict, deque
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._matrices import as_matrix

# What a function remembers is small. Anything larger is data, which the copy shares.
MOST_ITEMS = 64
MOST_NUMBERS = 10_000
MOST_DEPTH = 12
LIBRARIES = ("numpy", "scipy", "sympy", "mpmath", "pandas", "matplotlib", "fractions", "logging", "unittest")


@functools.lru_cache(maxsize=256)
def names_in(code: types.CodeType) -> frozenset[str]:
    inner: Iterator[frozenset[str]] = (names_in(each) for each in code.co_consts
                                       if isinstance(each, types.CodeType))
    return frozenset(code.co_names).union(*inner)


def is_of_a_library(value: Any) -> bool:
    return (value.__module__ or "").partition(".")[0] in LIBRARIES


def is_plain_class(kind: Any) -> bool:
    """Its objects are no more than their attributes."""
    if kind is SimpleNamespace:
        return True
    return (kind.__new__ is object.__new__ and kind is not object and not is_of_a_library(kind)
            and not hasattr(kind, "__slots__") and not hasattr(kind, "__del__") and kind.__dictoffset__ != 0)


class Copier:
    """Whatever it misses stays shared, and is only guarded by the checks that follow a recording."""

    def __init__(self, stand_ins: Mapping[int, Any]) -> None:
        self.copies: dict[int, Any] = dict(stand_ins)
        # An id is unique only while its object lives.
        self.originals: list[Any] = []
        self.depth = 0

    def __call__(self, value: Any) -> Any:
        if id(value) in self.copies:
            return self.copies[id(value)]
        if isinstance(value,
                      float | int | str | type | types.ModuleType | enum.Enum) or self.depth == MOST_DEPTH:
            return value
        self.copies[id(value)] = value  # for one that contains itself
        self.originals.append(value)
        self.depth += 1
        made = self.copies[id(value)] = self.copy_of(value)
        self.depth -= 1
        return made

    def copy_of(self, value: Any) -> Any:
        kind: Any = type(value)
        if isinstance(value, types.FunctionType):
            return value if is_of_a_library(value) else self.function(value)
        if isinstance(value, types.MethodType):
            return types.MethodType(self(value.__func__), self(value.__self__))
        if kind is functools.partial:
            return functools.partial(self(value.func), *self(value.args), **self(value.keywords))
        if isinstance(value, types.CellType):
            with contextlib.suppress(ValueError):  # its variable has no value yet
                return types.CellType(self(value.cell_contents))
        if kind in (list, tuple, set):
            return kind(map(self, value) if len(value) <= MOST_ITEMS else value)
        if kind in (dict, defaultdict, OrderedDict, deque):
            made = copy.copy(value)
            if kind is not deque and len(value) <= MOST_ITEMS:
                made.update({key: self(each) for key, each in value.items()})
            return made
        if kind is np.ndarray:
            return as_matrix(value.copy() if value.size <= MOST_NUMBERS else value)
        if is_plain_class(kind):
            made = kind.__new__(kind)
            vars(made).update(self(vars(value)))
            return made
        return as_matrix(value)

    def variables(self) -> list[int | bytes]:
        """The values that the copies hold now. The originals keep the first ones alive, and so their ids."""
        found: list[int | bytes] = []
        for each in self.copies.values():
            if isinstance(each, types.FunctionType) or is_plain_class(type(each)):
                each = vars(each)
            if isinstance(each, dict | list | set | deque):
                found += map(id, each.values() if isinstance(each, dict) else each)
            elif isinstance(each, np.ndarray) and each.size <= MOST_NUMBERS:
                found.append(each.tobytes())
            elif isinstance(each, types.CellType):
                with contextlib.suppress(ValueError):
                    found.append(id(each.cell_contents))
        return found

    def function(self, own: types.FunctionType) -> types.FunctionType:
        # Functions of one module go on sharing their global variables.
        scope = self.copies.setdefault(id(own.__globals__), dict(own.__globals__))
        made = types.FunctionType(own.__code__, scope, own.__name__, self(own.__defaults__),
                                  tuple(map(self, own.__closure__ or ())))
        self.copies[id(own)] = made
        made.__kwdefaults__ = self(own.__kwdefaults__)
        vars(made).update(self(vars(own)))
        names = [name for name in names_in(own.__code__) if name in own.__globals__]
        scope.update({name: self(own.__globals__[name]) for name in names})
        scope.setdefault("print", self(print))
        return made
