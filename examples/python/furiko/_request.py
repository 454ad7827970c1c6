"""The way of every call into the library and back."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from . import _core
from ._expression import Unrecordable
from ._functions import FunctionModel
from ._models import FORMULA_BITS, Model, Start, as_float
from ._numbers import listed, whole
from ._options import Method, event_from
from ._recording import EVENT_RULES, Rules, record
from ._results import Interrupted, Result, Run, warn
from ._sources import model

MOST_BITS = 65536
Source = Any
Answer = TypeVar("Answer", bound=Result)

# The library's messages name things as C++ does.
IN_PYTHON = {"integrate_to_digits": "digits=", " (an _exact literal is not rounded)": "", " .": " "}
EXACT_NUMBERS = (
    "write a number that has been computed, such as 8/3 or np.pi, as a Fraction, or give it as a "
    'parameter or a start in a text such as "pi/2"')


def in_python(text: str) -> str:
    for spelling, own in IN_PYTHON.items():
        text = text.replace(spelling, own)
    before, advice, _ = text.partition("write a decimal as an _exact")
    return before + EXACT_NUMBERS if advice else text


def in_library(function: Callable[..., "_core.Answer"], *arguments: Any) -> "_core.Answer":
    try:
        return function(*arguments)
    except ValueError as fault:
        # One from a function of the caller's has that function's frame.
        if fault.__traceback__ and not fault.__traceback__.tb_next:
            fault.args = (in_python(str(fault)),)
        raise


class Request:
    """A model with its start and its options, as the library wants them."""

    def __init__(self, source: Source, start: Start, options: Mapping[str, Any]) -> None:
        self.options = {name: value for name, value in options.items() if value is not None}
        digits, bits = whole(self.options.get("digits", 0)), whole(self.options.pop("bits", 53))
        # A run to digits chooses the bits to compute with. These need only hold the answer.
        self.bits = min(max(bits, digits * 10 // 3 + 64), MOST_BITS) if digits > 0 else bits
        self.formula_bits = min(max(4 * bits, 16 * digits, FORMULA_BITS), MOST_BITS)
        self.given = model(source, parameters=self.options.pop("parameters", None))
        self.start = start
        self.columns: list[str] = []
        if "events" in self.options:
            self.options["events"] = [event_from(each) for each in listed(self.options["events"])]
        if isinstance(self.options.get("method"), str):
            self.options["method"] = Method(self.options["method"])
        if not isinstance(self.options.get("method", Method("")), Method):
            raise TypeError(
                f"a method is a name or from furiko.method, but this is {self.options['method']!r:.60}")
        if "times" in self.options:
            self.options["times"] = list(listed(self.options["times"]))
            if not self.options["times"]:
                raise ValueError("the list of times is empty")
        if "checkpoint" in self.options:
            self.options["checkpoint"] = self.options["checkpoint"], self.options.pop("checkpoint_every", 60)

    def recorded(self) -> tuple[Model, dict[str, Any]]:
        """The model and the options, with every function in them recorded. It may raise Unrecordable."""
        made, options = self.given, dict(self.options)
        if isinstance(made, FunctionModel):
            made = made._recorded(self.start, as_float(options.get("from_", 0)))
        else:
            made = made._starting_at(self.start)
        size = made._built().size

        def formulas(function: Callable[..., Any] | None, count: int,
                     rules: Rules = Rules()) -> _core.Formulas | None:
            if function is None:
                return None
            if not callable(function):
                raise TypeError(f"a function (t, y) is needed, but this is {function!r:.60}")
            recording = record(function, size, rules=rules)
            if len(recording.outputs) != count:
                raise ValueError(
                    f"{function!r} returns {len(recording.outputs)} values, but should return {count}")
            return recording.formulas()

        if "events" in options:
            options["events"] = [
                dict(vars(each), when=formulas(each.when, 1, EVENT_RULES),
                     reset=formulas(each.reset, size, Rules(may_write=True)))
                for each in options["events"]]
        options["surface"] = formulas(options.get("surface"), 1)
        if isinstance(columns := options.pop("columns", False), Mapping):
            self.columns = list(columns)
            if clash := set(columns) & set(made.names):
                raise ValueError(f"the column {clash.pop()} has the name of a component")
            options["columns"] = formulas(lambda t, y: [each(t, y) for each in columns.values()],
                                          len(columns))
        elif columns and made._built().column_names:
            self.columns, options["columns"] = made._built().column_names, True
        return made, options

    def required(self, name: str) -> tuple[Model, dict[str, Any]]:
        try:
            return self.recorded()
        except Unrecordable as fault:
            raise ValueError(f"{name} needs functions that can be recorded, but one {fault}") from fault

    def send(self, name: str, made: Model, options: dict[str, Any], starts: object = None) -> "_core.Answer":
        return in_library(_core.call, name, made._built(self.formula_bits),
                          made._start if starts is None else starts, options, self.bits, self.formula_bits)

    def run(self, name: str, made: Model, options: dict[str, Any], starts: object = None) -> tuple[Run, bool]:
        result, rows, is_interrupted = self.send(name, made, options, starts)
        return Run(result, rows, self.bits, made, made.names, self.columns), is_interrupted


def delivered(result: Answer, is_interrupted: bool) -> Answer:
    """Nothing that went wrong passes in silence."""
    for each in vars(result).get("members") or [result]:
        if vars(each).get("solution"):
            each.solution._end_at(each.time, each.state)
    if is_interrupted:
        raise Interrupted(result)
    how = result.execution
    if not result and result.outcome != "cancelled":
        failed = next((each for each in vars(result).get("members", []) if not each), result)
        when = f" at t = {float(failed.time):.12g}" if "time" in vars(failed) else ""
        cause = vars(result).get("reason") or how.cause
        warn(in_python(f"the outcome is {result.outcome}{when}" + (f": {cause}" if cause else "")))
    # The result itself tells of a function that is called, and its errors cover a number that is rounded.
    has_errors = any(vars(result).get(name) is not None for name in ("error", "radius"))
    for each in how.warnings:
        if each.kind != "unrecorded" and not (each.kind == "rounded_number" and has_errors):
            warn(in_python(each.text))
    return result


def study(name: str, source: Source, start: Start, options: Mapping[str, Any], **own: Any) -> Result:
    """A call without samples. `own` are options that need no preparing."""
    request = Request(source, start, options)
    made, prepared = request.required(name)
    made._require_fixed_start(listed(own.get("parameters", ())))
    result, _, is_interrupted = request.send(name, made, {**prepared, **own})
    result._angles = made._built().angles() if name == "poincare_section" else []
    result._names, result._call, result._parameter = made.names, name, options.get("parameter")
    return delivered(result, is_interrupted)
