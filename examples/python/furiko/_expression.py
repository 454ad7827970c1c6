"""The numbers with which a function is recorded. They write down what Python and NumPy do with them."""

import contextlib
import numbers
import threading
from collections.abc import Callable, Iterator
from typing import Any, NoReturn

import numpy as np

Node = tuple[Any, ...]
MOST_KNOTS = 500
NEEDS_FLOAT = "turns a value into a float, or puts it into an array of floats"


class Unrecordable(TypeError):
    """Its text goes on from "the function"."""


class Tape:
    """The operations so far, each only once, and the way that the present call takes through its branches."""

    MOST_NODES = 1_000_000
    MOST_BRANCHES = 31

    def __init__(self, most_at_once: int = MOST_NODES) -> None:
        """`most_at_once` limits the operations into which one call of NumPy turns."""
        self.most_at_once, self.limit = most_at_once, self.MOST_NODES
        self.places: dict[Node, int] = {}
        self.decisions: dict[int, bool] = {}
        # It stays, even if the function catches the exception.
        self.failure = ""

    def place(self, node: Node) -> int:
        if len(self.places) > self.limit:
            self.fail("has more than a million operations" if self.limit == self.MOST_NODES
                      else "couples so many components that NumPy computes it faster")
        return self.places.setdefault(node, len(self.places))

    @contextlib.contextmanager
    def at_once(self) -> Iterator[None]:
        before, self.limit = self.limit, min(self.limit, len(self.places) + self.most_at_once)
        try:
            yield
        finally:
            self.limit = before

    def decide(self, condition: int) -> bool:
        if condition not in self.decisions and len(self.decisions) == self.MOST_BRANCHES:
            self.fail("has too many branches")
        return self.decisions.setdefault(condition, True)

    def fail(self, why: str) -> NoReturn:
        self.failure = self.failure or why
        raise Unrecordable(why)


class Present(threading.local):
    tape = Tape()


present = Present()


def place_of(x: Any) -> int:
    """Of a number. A condition counts as 1 or 0."""
    if isinstance(x, Condition):
        x = where(x, 1, 0)
    if isinstance(x, Expression):
        return x.place_here()
    if isinstance(x, np.ndarray) and x.size == 1:
        return place_of(x.flat[0])
    if not isinstance(x, numbers.Number | np.bool_):
        present.tape.fail(f"has {x!r:.40} where a number belongs")
    # The type is part of the node, since 0.1 equals Fraction(0.1) but means another number.
    return present.tape.place(("constant", x, type(x)))


def applied(name: str, *operands: Any) -> Any:
    return Expression((name, *map(place_of, operands)))


def compared(name: str, a: Any, b: Any) -> Any:
    return Condition((name, place_of(a), place_of(b)))


def condition_of(x: Any) -> int:
    return (x if isinstance(x, Condition) else compared("not_equal", x, 0)).place_here()


def joined(name: str, *conditions: Any) -> Any:
    return Condition((name, *map(condition_of, conditions)))


def where(condition: Any, then: Any, otherwise: Any) -> Any:
    if not isinstance(condition, Expression):
        return then if condition else otherwise
    return Expression(("where", condition_of(condition), place_of(then), place_of(otherwise)))


def is_piecewise() -> bool:
    """Whether the function that is being recorded has had any kind of branch so far."""
    steps = ("less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "minimum", "maximum",
             "floor")
    return any(node[0] in steps for node in present.tape.places)


def is_zero(x: Any) -> bool:
    return isinstance(x, int | float) and x == 0


def add(a: Any, b: Any) -> Any:
    if isinstance(a, Condition) and isinstance(b, Condition):
        present.tape.fail("adds two comparisons, which for NumPy means `or` and for Python a sum")
    return b if is_zero(a) and not isinstance(b, Condition) else applied("add", a, b)


def multiply(a: Any, b: Any) -> Any:
    # Most entries of a matrix are zero, and a component is never infinite.
    if any(is_zero(x) and isinstance(y, Expression) and y.is_input for x, y in ((a, b), (b, a))):
        return 0
    return applied("multiply", a, b)


def operation(name: str) -> Callable[..., Any]:
    return lambda *operands: applied(name, *operands)


def comparison(name: str) -> Callable[..., Any]:
    return lambda a, b: compared(name, a, b)


def connective(name: str) -> Callable[..., Any]:
    return lambda *conditions: joined(name, *conditions)


def clip(x: Any, low: Any, high: Any) -> Any:
    for name, bound in (("maximum", low), ("minimum", high)):
        if bound is not None and not (isinstance(bound, float) and np.isinf(bound)):
            x = applied(name, x, bound)
    return x


# binding/formulas.hpp has these.
RECORDED_AS_SUCH = """subtract divide negative power sqrt cbrt hypot exp exp2 expm1 erf log log2 log10 log1p
    sin cos tan sinh cosh tanh arcsin arccos arctan arctan2 arcsinh arccosh arctanh absolute minimum maximum
    fmin fmax copysign floor ceil trunc fmod""".split()

# By the names of NumPy's and SciPy's universal functions.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: operation(name) for name in RECORDED_AS_SUCH},
    **{name: comparison(name) for name in "less less_equal greater greater_equal equal not_equal".split()},
    **{name: connective(name) for name in ("logical_and", "logical_or", "logical_not")},
    "bitwise_and": connective("logical_and"), "bitwise_or": connective("logical_or"),
    "invert": connective("logical_not"),
    "add": add, "multiply": multiply, "clip": clip, "fabs": operation("absolute"),
    "float_power": operation("power"), "positive": lambda x: x, "conjugate": lambda x: x,
    "square": lambda x: x * x, "reciprocal": lambda x: 1 / x,
    "floor_divide": lambda a, b: applied("floor", applied("divide", a, b)),
    "remainder": lambda a, b: a - b * applied("floor", applied("divide", a, b)),
    "sign": lambda x: where(x > 0, 1, where(x < 0, -1, 0)),
    "heaviside": lambda x, at_zero: where(x > 0, 1, where(x < 0, 0, at_zero)),
    "expit": lambda x: 1 / (1 + applied("exp", -x)),
    "deg2rad": lambda x: x * applied("arctan", 1) / 45, "radians": lambda x: x * applied("arctan", 1) / 45,
    "rad2deg": lambda x: x * 45 / applied("arctan", 1), "degrees": lambda x: x * 45 / applied("arctan", 1),
}


def objects(x: Any) -> Any:
    """As an array on which NumPy works as it does on any objects."""
    return np.asarray(x, dtype=object) if isinstance(x, Expression | Expressions) else x


def traced(x: Any) -> Any:
    return x.view(Expressions) if isinstance(x, np.ndarray) and x.dtype == object else x


def universal(_: Any, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
    function = FUNCTIONS.get(ufunc.__name__)
    if function is None and ufunc is not np.matmul:
        present.tape.fail(f"calls {ufunc.__name__}")
    if function and method == "__call__" and not options and all(isinstance(x, SCALARS) for x in inputs):
        return function(*inputs)
    if "out" in options:
        if any(each.dtype != object for each in options["out"]):
            present.tape.fail(NEEDS_FLOAT)
        options["out"] = tuple(map(objects, options["out"]))
    options.pop("dtype", None)
    if function:
        ufunc = np.frompyfunc(function, ufunc.nin, 1, identity=ufunc.identity)
    with present.tape.at_once():
        return traced(getattr(ufunc, method)(*map(objects, inputs), **options))


def interpolated(x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None) -> Any:
    """np.interp. Each knot is a switch, and every step looks at all of them."""
    xp, fp = np.asarray(xp, dtype=float).tolist(), np.asarray(objects(fp)).tolist()
    if period is not None or len(xp) > MOST_KNOTS:
        present.tape.fail(f"calls interp with a period, or with more than {MOST_KNOTS} knots")

    def at(point: Any) -> Any:
        value = fp[0] if left is None else left
        for x0, x1, f0, f1 in zip(xp, xp[1:], fp, fp[1:]):
            if x0 < x1:
                slope = applied("subtract", f1, f0) / applied("subtract", x1, x0)
                value = where(point >= x0, f0 + slope * (point - x0), value)
        return where(point > xp[-1], fp[-1] if right is None else right, value)

    return traced(np.frompyfunc(at, 1, 1)(objects(x)))


def array_function(_: Any, function: Any, types: Any, args: Any, options: Any) -> Any:
    if function is np.where and len(args) == 3:
        return traced(np.frompyfunc(where, 3, 1)(*map(objects, args)))
    if function is np.interp:
        return interpolated(*args, **options)
    args = tuple(traced(objects(each)) for each in args)
    # NumPy's own code, which comes back to the universal functions.
    with present.tape.at_once():
        return traced(np.ndarray.__array_function__(np.empty(0), function, (np.ndarray,), args, options))


class Expressions(np.ndarray[Any, Any]):
    """An array of expressions."""

    __array_ufunc__ = universal
    __array_function__ = array_function  # type: ignore[assignment]


class Expression:
    """A number that computes nothing, but adds to the tape what is done with it."""

    __slots__ = ("tape", "place", "is_input")
    __array_ufunc__ = universal
    __array_function__ = array_function
    shape, ndim, size, imag = (), 0, 1, 0

    def __init__(self, node: Node) -> None:
        self.tape = present.tape
        self.place = self.tape.place(node)
        self.is_input = node[0] == "input"

    def place_here(self) -> int:
        if self.tape is not present.tape:
            present.tape.fail("has kept a value from an earlier call")
        return self.place

    @property
    def real(self) -> "Expression":
        return self

    def __bool__(self) -> bool:
        return present.tape.decide(condition_of(self))

    def __float__(self) -> float:
        present.tape.fail(NEEDS_FLOAT)

    def __index__(self) -> int:
        present.tape.fail("turns a value into a whole number")

    def __repr__(self) -> str:
        return "<a number that is being recorded>"


class Condition(Expression):
    __slots__ = ()


SCALARS = (Expression, float, int, np.generic, numbers.Number)
numbers.Number.register(Expression)


def add_operator(method: str, name: str, is_reflected: bool = False) -> None:
    function = FUNCTIONS[name]

    def operate(self: Expression, *other: Any) -> Any:
        operands = (*other, self) if is_reflected else (self, *other)
        if other and not isinstance(other[0], SCALARS):
            return getattr(np, name)(*operands) if isinstance(other[0], np.ndarray) else NotImplemented
        return function(*operands)

    setattr(Expression, method, operate)


def add_operators() -> None:
    with_reflection = dict(add="add", sub="subtract", mul="multiply", truediv="divide", pow="power",
                           floordiv="floor_divide", mod="remainder", and_="logical_and", or_="logical_or")
    others = dict(lt="less", le="less_equal", gt="greater", ge="greater_equal", eq="equal", ne="not_equal",
                  neg="negative", pos="positive", abs="absolute", invert="logical_not", floor="floor",
                  ceil="ceil", trunc="trunc")
    for method, name in {**with_reflection, **others}.items():
        add_operator(f"__{method.rstrip('_')}__", name)
        if method in with_reflection:
            add_operator(f"__r{method.rstrip('_')}__", name, is_reflected=True)
    # For an array of objects that the function has made itself, NumPy looks for methods.
    for name in FUNCTIONS:
        if hasattr(np, name):
            add_operator(name, name)
    Expression.__hash__ = None  # type: ignore[assignment]


add_operators()
