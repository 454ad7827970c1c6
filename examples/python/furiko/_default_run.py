"""The default run, which alone can call a function that cannot be recorded."""

import contextlib
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._expression import Unrecordable
from ._functions import Function, FunctionModel
from ._models import as_float
from ._numbers import Number
from ._recording import EVENT_RULES, Called, record
from ._request import Request, in_library
from ._results import Run

# That of the library in double: 33 bits.
DEFAULT_AIM = 2.0 ** -32


def solved(request: Request) -> tuple[Run, bool]:
    """The run, and whether Ctrl-C has ended it."""
    try:
        made, options = request.recorded()
        run, is_interrupted = request.run("solve", made, options)
        if isinstance(request.given, FunctionModel) and request.bits == 53 and not is_interrupted:
            request.given._function.check(made, run)
    except Unrecordable as fault:
        return solved_by_calls(request, str(fault))
    run.recorded = True
    return run, is_interrupted


def solved_by_calls(request: Request, why: str) -> tuple[Run, bool]:
    options, given = dict(request.options), request.given
    events, columns = options.get("events", []), options.pop("columns", None)
    has_resets = any(each.reset or each.rate_of is not None for each in events)
    if request.bits != 53 or has_resets or isinstance(columns, Mapping):
        raise ValueError(f"more bits, columns and resets need functions that can be recorded, but one {why}")
    if isinstance(given, FunctionModel):
        function, start = given._function, given._values(request.start)
    elif given._built().has_events:
        raise ValueError(f"the model has events of its own, so yours must be recorded, but one {why}")
    else:
        function, start = Function(given, given.names), given._whole_start(request.start)
    called = function.called(len(start))
    options["events"] = [dict(vars(each), when=recorded_or_called(each.when, len(start))) for each in events]
    if "aim" not in options:
        options.update(aim=DEFAULT_AIM, absolute=DEFAULT_AIM * least_size(called, start, options))

    result, rows, is_interrupted = in_library(_core.solve_called, called, start, options)
    called.require_no_memory()
    run = Run(result, rows, 53, None, function.names_for(len(start)), [])
    run.recorded, run.evaluations = False, called.calls
    said = f"a function is called as it is, since it {why}"
    texts = [(run, "remark"), (run.execution, "reason"), *((each, "text") for each in run.execution.warnings)]
    for holder, name in texts:
        vars(holder)[name] = vars(holder)[name].replace("the model is wrapped in furiko::untraced", said)
    return run, is_interrupted


def least_size(called: Called, start: list[Number], options: Mapping[str, Any]) -> float:
    """A component that sets out from zero with a rate like 1 - cos(t) is all rounding error at first, and
    steps that kept its digits would get nowhere. So errors count against a billionth of the problem's size.
    """
    y = np.array([as_float(each) for each in start])
    if y.all():
        return 0
    first = as_float(options.get("from_", 0))
    span = as_float(options.get("until", options.get("times", [first])[-1])) - first
    sizes = np.abs([y, *(span * called.values(first + share * span, y.copy()) for share in (0, 0.013, 0.13))])
    return float(sizes[np.isfinite(sizes)].max()) / 1e9


def recorded_or_called(when: Callable[..., Any], size: int) -> _core.Formulas | Called:
    with contextlib.suppress(Unrecordable):
        if len((recording := record(when, size, rules=EVENT_RULES)).outputs) == 1:
            return recording.formulas()
    return Called(when, 1)
