"""SciPy's solve_ivp, with its arguments and its result."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from ._default_run import solved
from ._dense import DenseSolution
from ._ivp_problem import Problem
from ._models import as_float
from ._numbers import Array, Binary, Floats, Number
from ._options import Event
from ._request import Request, in_python
from ._results import Interrupted, Run, warn
from ._runs import integrate_to_digits

METHODS = ("RK45", "RK23", "DOP853", "Radau", "BDF", "LSODA")
# They help SciPy's methods along. Ours find their own first step and Jacobian.
HINTS = ("first_step", "min_step", "jac", "jac_sparsity", "lband", "uband")
EPSILON = 2.0 ** -52
MESSAGES = {
    0: "The solver successfully reached the end of the integration interval.", 1:
    "A termination event occurred."}


class OdeResult(dict[str, Any]):
    """SciPy's fields, and beside them `error`, `proved`, `recorded` and `reason`, as items and attributes."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    def __dir__(self) -> list[str]:
        return list(self)

    def __repr__(self) -> str:
        with np.printoptions(threshold=8, edgeitems=2, linewidth=100):
            return "\n".join(f"{name:>9}: " + str(value).replace("\n", "\n" + " " * 11)
                             for name, value in self.items())


class ComplexSolution:
    """The dense output of a complex problem, whose real and imaginary parts are components of their own."""

    def __init__(self, parts: DenseSolution) -> None:
        self._parts, self.ts, self.t_min, self.t_max = parts, parts.ts, parts.t_min, parts.t_max

    def __call__(self, t: Any) -> Array:
        return joined(self._parts(t))


def joined(parts: Array) -> Array:
    return parts[0::2] + 1j * parts[1::2]


class Solver:
    def __init__(self, problem: Problem, t_eval: Any, rtol: Any, atol: Any, options: dict[str, Any]) -> None:
        self.problem = problem
        self.rtol, self.atol = (self.tolerance(name, value)
                                for name, value in (("rtol", rtol), ("atol", atol)))
        self.rtol = np.maximum(self.rtol, 100 * EPSILON)
        aim = min(float(self.rtol.min()), 1e-3)
        # SciPy's default must not swallow a problem whose numbers are all tiny.
        size = max(abs(as_float(each)) for each in problem.start) or 1
        absolute = min(float(self.atol.min()), aim * size)
        self.options = {"from_": problem.first, "aim": aim, "absolute": absolute, **options}
        self.times = None if t_eval is None else np.asarray(t_eval, dtype=float)
        if self.times is not None:
            if self.times.ndim != 1:
                raise ValueError("`t_eval` must be 1-dimensional.")
            low, high = sorted((problem.t0, problem.tf))
            if not ((self.times >= low) & (self.times <= high)).all():
                raise ValueError("Values in `t_eval` are not within `t_span`.")
            if (problem.sign * np.diff(self.times) <= 0).any():
                raise ValueError("Values in `t_eval` are not properly sorted.")
        self.is_interrupted = False

    def tolerance(self, name: str, given: Any) -> Floats:
        values = np.asarray(given, dtype=float)
        if values.ndim > 0 and values.shape != (self.problem.size,):
            raise ValueError(f"`{name}` has wrong shape.")
        if not (values >= 0).all():
            raise ValueError(f"`{name}` must be positive.")
        return np.repeat(values, 2) if values.ndim and self.problem.is_complex else values

    def run(self, until: Number, events: list[Event], **more: Any) -> Run:
        options = {**self.options, "until": until, "events": events, **more}
        if self.times is None:
            options["every_step"] = True
        else:
            # Far from zero, the decimal that prints a float may lie further from it than the error allows.
            is_due = self.problem.sign * (self.times - float(until)) <= 0
            times: list[Any] = list(map(Binary, self.times[is_due].tolist()))
            # An end that is no float lies beside the float that stands for it.
            ends = {self.problem.t0: self.problem.first, float(until): until}
            times[:1], times[-1:] = ([ends.get(t, t) for t in part] for part in (times[:1], times[-1:]))
            options["times"] = times or [until]
        run, self.is_interrupted = solved(Request(self.problem.model, self.problem.start, options))
        return run

    def within_tolerance(self, until: Number, events: list[Event]) -> Run:
        """Our aim counts from a component's largest size so far, and SciPy's from its present size."""
        run = self.run(until, events)
        excess = self.excess(run)
        if 1 < excess < math.inf and run and run.missed_at is None:
            assert run.error is not None
            reached = float((run.error / (np.abs(run.y).max(axis=0) + self.atol + 1e-300)).max())
            aim = max(min(reached, self.options["aim"]) / excess / 4, 1e-60 if run.recorded else 1e-12)
            run = self.run(until, events, aim=aim,
                           absolute=self.options["absolute"] * aim / self.options["aim"])
        return run

    def excess(self, run: Run) -> float:
        assert run.error is not None
        return float((run.error / (self.atol + self.rtol * np.abs(run.y) + 1e-300)).max(initial=0))

    def last_event(self, events: list[Event], counts: list[float]) -> tuple[list[Any], bool]:
        """The events until one has occurred as often as it may, and whether one has."""
        steps = 256
        while True:
            run = self.run(self.problem.last, events, max_steps=steps, keep_solution=False)
            left = list(counts)
            for k, each in enumerate(run.events):
                left[each.index] -= 1
                if left[each.index] == 0:
                    return run.events[:k + 1], True
            if run.outcome != "step_limit" or self.is_interrupted:
                return run.events, False
            steps *= 4

    def solve(self) -> tuple[Run, list[tuple[int, float, Floats]], bool]:
        """The run, each event with its time and state, and whether one has ended it."""
        problem = self.problem
        at_start = problem.events_at_start() if problem.events else []
        counts = [limit - (i in at_start) for i, limit in enumerate(problem.limits)]
        events = [replace(each, stop=count == 1) for each, count in zip(problem.events, counts)]
        hits: list[Any] = []
        if 0 in counts:
            run, has_stopped = self.run(problem.first, []), True
        elif all(count in (1, math.inf) for count in counts):
            run = self.within_tolerance(problem.last, events)
            hits, has_stopped = run.events, run.outcome == "stopped"
        else:
            hits, has_stopped = self.last_event(events, counts)
            if self.is_interrupted:
                raise KeyboardInterrupt
            run = self.within_tolerance(hits[-1].time if has_stopped else problem.last, [])
        first = [(i, problem.t0, np.array(problem.start, dtype=float)) for i in at_start]
        return run, first + [(each.index, each.time, each.state) for each in hits], has_stopped


def solve_ivp(fun: Callable[..., Any], t_span: Any, y0: Any, method: Any = "RK45", t_eval: Any = None,
              dense_output: bool = False, events: Any = None, vectorized: bool = False, args: Any = None, *,
              rtol: Any = 1e-3, atol: Any = 1e-6, max_step: float = math.inf, digits: int | None = None,
              **options: Any) -> OdeResult:
    """Solves dy/dt = fun(t, y) as scipy.integrate.solve_ivp does, and gives every value with its `error`.

    `rtol` and `atol` bound the error of the solution, and not only that of a step. A FurikoWarning says so if
    they are out of reach. The method's name is only a hint. With `digits` the samples have so many decimals,
    which are proved where that is possible, and `mp` holds them.
    """
    if getattr(method, "__name__", method) not in METHODS:
        raise ValueError(
            f"`method` must be one of {', '.join(METHODS)}; furiko cannot run a solver of your own")
    if unknown := set(options) - set(HINTS):
        raise TypeError(f"solve_ivp has no option {', '.join(sorted(unknown))}")
    if not max_step > 0:
        raise ValueError("`max_step` must be positive.")
    problem = Problem(fun, t_span, y0, events, vectorized, args, digits is not None)
    solver = Solver(problem, t_eval, rtol, atol,
                    {"keep_solution": dense_output, "max_step": None if math.isinf(max_step) else max_step})
    run, hits, has_stopped = solver.solve()
    if run.solution:
        run.solution._end_at(run.time, run.state)
    made = result_of(problem, run, hits if events is not None else None, has_stopped)
    if solver.times is not None:
        count = np.count_nonzero(np.isin(run.t, solver.times))
        made.update(t=made.t[:count], y=made.y[:, :count], error=made.error[:, :count])
    if solver.is_interrupted:
        raise Interrupted(made)
    if digits is not None and len(made.t):
        add_digits(made, problem, digits)
    elif made.success and (run.remark or solver.excess(run) > 1):
        excess = f"the error may be up to {solver.excess(run):.2g} times what rtol and atol allow"
        warn(in_python(run.remark) or excess)
    return made


def result_of(problem: Problem, run: Run, hits: list[tuple[int, float, Floats]] | None,
              has_stopped: bool) -> OdeResult:
    assert run.error is not None
    status = -1 if not run else int(has_stopped)
    cause = f": {run.execution.cause}" if run.execution.cause else ""
    made = OdeResult(
        message=MESSAGES.get(status, f"The run ended at t = {run.time} as {run.outcome}{cause}."),
        success=status >= 0, status=status, t=run.t, y=run.y.T, error=run.error.T, sol=run.solution,
        t_events=None, y_events=None, nfev=run.steps if run.recorded else run.evaluations, njev=0, nlu=0,
        proved=run.proved, recorded=run.recorded, reason=in_python(run.execution.reason))
    if hits is not None:
        made.t_events = [np.array([t for i, t, _ in hits if i == k]) for k in range(len(problem.events))]
        made.y_events = [np.array([y for i, _, y in hits if i == k]) for k in range(len(problem.events))]
    if problem.is_complex:
        made.update(y=joined(made.y), error=made.error[0::2] + made.error[1::2])
        made.sol = made.sol and ComplexSolution(made.sol)
        made.y_events = made.y_events and [joined(each.T).T for each in made.y_events]
    return made


def add_digits(made: OdeResult, problem: Problem, digits: int) -> None:
    """At the times of the first run, which has also found the events and the dense output."""
    ends = {problem.t0: problem.first, problem.tf: problem.last}
    run = integrate_to_digits(problem.model, problem.start, digits=digits, from_=problem.first,
                              times=[ends.get(t, t) for t in made.t.tolist()])
    assert run.error is not None
    made.update(t=run.t, y=run.y.T, mp=run.mp.T, error=run.error.T, proved=run.proved,
                reason=in_python(run.execution.reason))
    if not run:
        made.update(success=False, status=-1, message=f"The digits end at t = {run.time} as {run.outcome}.")
