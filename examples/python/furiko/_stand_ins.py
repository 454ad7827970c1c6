"""A copy of a function in which math.sin and np.zeros take expressions too. The function itself stays as it is."""

import functools
import math
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ._expression import FUNCTIONS, Expression, traced

# Those of math that have another name in NumPy.
RENAMED = {"pow": "power", **{f"a{name}": f"arc{name}" for name in "sin cos tan tan2 sinh cosh tanh".split()}}


def taking_expressions(original: Callable[..., Any], recorded: Callable[..., Any]) -> Callable[..., Any]:
    def function(*operands: Any) -> Any:
        if not any(isinstance(each, Expression) or getattr(each, "dtype", None) == object for each in operands):
            return original(*operands)
        if len(operands) != getattr(np, RENAMED.get(original.__name__, original.__name__), np.sin).nin:
            raise TypeError(f"math.{original.__name__} with {len(operands)} arguments")
        return recorded(*operands)

    return function


def making_objects(original: Callable[..., Any]) -> Callable[..., Any]:
    """An array of floats becomes one of objects, into which an expression fits."""
    def function(*arguments: Any, **options: Any) -> Any:
        if options.get("dtype") in (float, np.float64, "float", "float64"):
            is_traced = np.asarray(arguments[0]).dtype == object
            options["dtype"] = object if is_traced else float
        made = original(*arguments, **options)
        return traced(made.astype(object) if made.dtype == float and original not in COPYING else made)

    return function


COPYING = (np.array, np.asarray)
STAND_INS: dict[int, Any] = {
    **{id(function): taking_expressions(function, FUNCTIONS[RENAMED.get(name, name)])
       for name, function in vars(math).items() if RENAMED.get(name, name) in FUNCTIONS and name != "remainder"},
    **{id(function): making_objects(function) for function in (np.zeros, np.ones, np.zeros_like, *COPYING)},
    id(np.empty): making_objects(np.zeros), id(np.empty_like): making_objects(np.zeros_like)}


class Module:
    def __init__(self, original: types.ModuleType) -> None:
        self._original = original

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._original, name)
        return STAND_INS.get(id(value), value)


STAND_INS.update({id(math): Module(math), id(np): Module(np)})


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for each in code.co_consts:
        if isinstance(each, types.CodeType):
            yield from names_in(each)


class Copier:
    """It follows the names by which a function reaches others. Whatever it misses only keeps its floats."""

    def __init__(self) -> None:
        self.copies: dict[int, Any] = dict(STAND_INS)
        # Functions of one module go on sharing their global variables.
        self.scopes: dict[int, dict[str, Any]] = {}

    def __call__(self, value: Any) -> Any:
        if id(value) in self.copies:
            return self.copies[id(value)]
        if isinstance(value, types.MethodType):
            return types.MethodType(self(value.__func__), value.__self__)
        if isinstance(value, functools.partial):
            return functools.partial(self(value.func), *value.args, **value.keywords)
        if not isinstance(value, types.FunctionType) or (value.__module__ or "").split(".")[0] in ("numpy", "scipy"):
            return value
        self.copies[id(value)] = value  # for a function that calls itself
        scope = self.scopes.setdefault(id(value.__globals__), dict(value.__globals__))
        scope.update({name: self(value.__globals__[name]) for name in names_in(value.__code__) if name in scope})
        made = types.FunctionType(value.__code__, scope, value.__name__, value.__defaults__,
                                  tuple(map(self.cell, value.__closure__ or ())))
        made.__kwdefaults__ = value.__kwdefaults__
        self.copies[id(value)] = made
        return made

    def cell(self, own: types.CellType) -> types.CellType:
        copy = self(own.cell_contents)
        return own if copy is own.cell_contents else types.CellType(copy)
