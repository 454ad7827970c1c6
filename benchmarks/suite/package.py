"""The Python package against SciPy, against the library in C++, and against heyoka.py's first result."""

import itertools
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

from .bench import NO_PEERS, Bench
from .default_run import DRIVEN, LORENZ
from .report import Report, Row
from .workers import Rounds, Worker, require_agreement

# Each has a gravity of its own, so that no cache has its compiled code.
FIRST_RESULTS = {
    "furiko": """import furiko, numpy as np
assert furiko.solve_ivp(lambda t, y: [y[1], -{g} * np.sin(y[0])], (0, 100), [2, 0], rtol=1e-10).success""",
    "heyoka": """import heyoka as hy
x, v = hy.make_vars("x", "v")
hy.taylor_adaptive([(x, v), (v, -{g} * hy.sin(x))], [2.0, 0.0]).propagate_until(100.0)"""}


def against_scipy(bench: Bench, report: Report, worker: Worker) -> None:
    rows: list[Row] = []
    runs = [("pendulum", 100), ("pendulum", 1000), ("Lorenz", 10), ("Lorenz", 100)]
    samplings: list[dict[str, int]] = [{}, {"samples": 101}]
    for (model, until), samples in itertools.product(runs, samplings):
        problem = dict(model=model, until=until, **samples)
        ours, theirs = (worker.ask(solver=solver, **problem) for solver in ("furiko", "scipy"))
        # By t = 100 chaos has left SciPy no digit.
        if (model, until) != runs[-1]:
            require_agreement(ours, theirs, 3)
        times = Rounds(bench.rounds,
                       {each: worker.timer(solver=each, **problem)
                        for each in ("furiko", "scipy")})
        speed, shown = times.ratio("scipy", "furiko"), "101" if samples else "every step"
        rows.append([model, until, shown, 1e3 * times.median("scipy"), 1e3 * times.median("furiko"), speed,
                     ours.distance(theirs)])
        report.target(f"solve_ivp, {model} until {until}, samples {shown}: speed over DOP853", speed, "≥", 30)
    report.table(
        "solve_ivp", "solve_ivp with both tolerances at 1e-10:",
        ["Model", "Until t", "Samples", "SciPy, ms", "furiko, ms", "Speed over SciPy", "SciPy's error"], rows)


def against_library(bench: Bench, report: Report, worker: Worker) -> None:
    library = bench.furiko()
    for name, text, until, bits in [("pendulum", DRIVEN, 100, 53), ("pendulum", DRIVEN, 200, 256),
                                    ("Lorenz", LORENZ, 100, 53)]:
        problem = dict(text=text, until=until, bits=bits)
        require_agreement(worker.ask(**problem), library.ask(job="solve", **problem), 9)
        times = Rounds(bench.rounds,
                       {"Python": worker.timer(**problem), "C++": library.timer(job="solve", **problem)})
        report.target(
            f"solve from Python, {name}, {bits} bits, {1e3 * times.median('C++'):.0f} ms: time over C++",
            times.ratio("Python", "C++"), "≤", 1.1)


def first_result(python: Path, script: str) -> Callable[[], float]:
    def timer() -> float:
        began = time.perf_counter()
        subprocess.run([python, "-c", script.format(g=1 + time.time_ns() % 10**9 / 10**10)], check=True)
        return time.perf_counter() - began
    return timer


def python(bench: Bench, report: Report) -> None:
    """the Python package against SciPy, C++ and heyoka.py"""
    interpreter = bench.programs.parent / "python/bin/python"
    worker = bench.start(interpreter, Path(__file__).parents[1] / "peers/python_runs.py")
    against_scipy(bench, report, worker)
    against_library(bench, report, worker)
    if not bench.heyoka():
        return report.skipped("A first result beside heyoka.py's", NO_PEERS)
    times = Rounds(
        bench.rounds, {
            "furiko": first_result(interpreter, FIRST_RESULTS["furiko"]), "heyoka": first_result(
                bench.peers / "bin/python", FIRST_RESULTS["heyoka"])})
    report.target("A first result in a new process: time over heyoka.py's", times.ratio("furiko", "heyoka"),
                  "<", 1)
    report.note(
        f"A first result takes {times.median('furiko'):.2f} s, heyoka.py's {times.median('heyoka'):.2f} s."
    )
