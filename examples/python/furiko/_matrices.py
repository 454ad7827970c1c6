"""What stands in for a matrix in a function's copy."""

import copy
import functools
from typing import Any

import numpy as np

from ._expression import Expression, Expressions, traced


class Dense(np.ndarray[Any, Any]):
    """Only NumPy's function tells the recording that it is a single call, and not the method."""

    def dot(self, other: Any, out: Any = None) -> Any:
        return np.dot(self, other, out)

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if any(issubclass(each, Expression | Expressions) for each in types):
            return NotImplemented
        return super().__array_function__(function, types, args, options)


@functools.cache
def sparse_kind(kind: Any) -> Any:
    """A kind of SciPy's sparse matrices that also multiplies a vector of expressions."""
    def product(matrix: Any, vector: Any) -> Any:
        if getattr(vector, "dtype", None) != object or vector.shape != matrix.shape[1:]:
            return kind.__matmul__(matrix, vector)
        entries, sums = matrix.tocoo(), np.zeros(matrix.shape[0], dtype=object)
        for i, j, entry in zip(entries.row, entries.col, entries.data.tolist()):
            sums[i] += entry * vector[j]
        return traced(sums)

    def times(matrix: Any, other: Any) -> Any:
        is_product = kind.__name__.endswith("_matrix") and np.ndim(other) == 1
        return product(matrix, other) if is_product else kind.__mul__(matrix, other)

    return type(kind.__name__, (kind,), {"__matmul__": product, "__mul__": times})


def as_matrix(value: Any) -> Any:
    """What stands in for it if it is a large or a sparse matrix, and otherwise itself."""
    if type(value) is np.ndarray and value.ndim == 2 and value.size > 1000:
        return value.view(Dense)
    if type(value).__module__.startswith("scipy.sparse") and hasattr(value, "tocoo"):
        value = copy.copy(value)
        value.__class__ = sparse_kind(value.__class__)
    return value
