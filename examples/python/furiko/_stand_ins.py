"""What stands in for math.sin, np.zeros and their like in a function's copy, and takes expressions."""

import math
import sys
import types
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ._expression import FUNCTIONS, Expression, present, traced

# Those of math that have another name in NumPy.
RENAMED = {"pow": "power", **{f"a{name}": f"arc{name}" for name in "sin cos tan tan2 sinh cosh tanh".split()}}


def taking_expressions(original: Callable[..., Any], recorded: Callable[..., Any]) -> Callable[..., Any]:
    def function(*operands: Any) -> Any:
        if not any(isinstance(x, Expression) or getattr(x, "dtype", None) == object for x in operands):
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


def determinant(a: Any) -> Any:
    if len(a) > 5:
        raise ValueError("a matrix of expressions may have five rows")
    terms = [(-1) ** j * a[0, j] * determinant(np.delete(a[1:], j, 1)) for j in range(len(a))]
    return sum(terms) if terms else 1


def inverse(a: Any) -> Any:
    """By Cramer's rule, which needs no pivot, and so no branch."""
    cofactors = [[(-1) ** (i + j) * determinant(np.delete(np.delete(a, j, 0), i, 1)) for j in range(len(a))]
                 for i in range(len(a))]
    return traced(np.array(cofactors, dtype=object)) / determinant(a)


def of_small_matrices(original: Callable[..., Any], recorded: Callable[..., Any]) -> Callable[..., Any]:
    def function(*operands: Any) -> Any:
        arrays = [np.asarray(each) for each in operands]
        if not any(isinstance(x, Expression) for each in arrays if each.dtype == object for x in each.flat):
            return original(*(each.astype(float) if each.dtype == object else each for each in arrays))
        return recorded(*arrays)

    return function


class Module:
    def __init__(self, original: types.ModuleType, stand_ins: Mapping[int, Any]) -> None:
        self._original, self._stand_ins = original, stand_ins

    def __getattr__(self, name: str) -> Any:
        value = getattr(self._original, name)
        return self._stand_ins.get(id(value), value)


def speaks(*_: Any, **__: Any) -> None:
    present.tape.fail("prints, warns or exits")


# A recording takes branches that a run may never reach.
GUARDS: dict[int, Any] = {id(each): speaks for each in (print, warnings.warn, sys.exit)}
GUARDS.update({id(each): Module(each, GUARDS) for each in (warnings, sys)})

COPYING = (np.array, np.asarray)
STAND_INS: dict[int, Any] = {
    **GUARDS,
    **{
        id(function): taking_expressions(function, FUNCTIONS[RENAMED.get(name, name)])
        for name, function in vars(math).items()
        if RENAMED.get(name, name) in FUNCTIONS and name != "remainder"},
    **{id(function): making_objects(function)
       for function in (np.zeros, np.ones, np.zeros_like, *COPYING)},
    id(np.linalg.det): of_small_matrices(np.linalg.det, determinant),
    id(np.linalg.inv): of_small_matrices(np.linalg.inv, inverse),
    id(np.linalg.solve): of_small_matrices(np.linalg.solve, lambda a, b: inverse(a) @ b),
    id(np.empty): making_objects(np.zeros),
    id(np.empty_like): making_objects(np.zeros_like)}
STAND_INS.update({id(each): Module(each, STAND_INS) for each in (math, np, np.linalg)})
