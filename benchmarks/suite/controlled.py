"""dopri5 and radau beside Boost.Odeint's dopri5 and rosenbrock4, in double and at equal error."""

import math
import statistics
from decimal import Decimal

from .bench import Bench
from .report import Report, Row
from .workers import Reply, Rounds, Worker

# Model, end, the error at which the two are compared, and how many times Odeint's time ours may be.
CASES = [("lorenz", "10", 1e-6, 1.25), ("triple", "10", 1e-8, 1.25),
         ("robertson", "1e11", 1e-10, 1), ("van_der_pol", "2000", 1e-10, 1)]
# Robertson's smallest component ends near 1e-13, so its errors count relative to each component.
RELATIVE = {"robertson"}


def job(model: str, until: str, tolerance: float, repeats: int = 1) -> dict[str, object]:
    absolute = tolerance * (1e-13 if model in RELATIVE else 1)
    return dict(job="controlled", model=model, until=until, tolerance=f"{tolerance:.3e}",
                absolute=f"{absolute:.3e}", repeats=repeats)


def error(model: str, run: Reply, truth: Reply) -> float:
    return float(max(abs(a - b) / (abs(b) if model in RELATIVE else Decimal(1))
                     for a, b in zip(run.state, truth.state, strict=True)))


def tolerance_for(worker: Worker, model: str, until: str, wanted: float, truth: Reply) -> float:
    """The loosest from which on the error stays below the wanted one, so that no lucky tolerance counts."""
    tolerances = [10 ** (-k / 8) for k in range(24, 112)]
    errors = [error(model, worker.ask(**job(model, until, each)), truth) for each in tolerances]
    for i, each in enumerate(tolerances):
        if statistics.median(errors[max(i - 2, 0):i + 3]) <= wanted and max(errors[i:i + 8]) <= 2 * wanted:
            return each
    raise RuntimeError(f"{worker.name} does not reach an error of {wanted} on {model}")


def controlled(bench: Bench, report: Report) -> None:
    """dopri5 and radau against Odeint's dopri5 and rosenbrock4, at equal error"""
    sides = {"furiko": bench.furiko(), "Odeint": bench.start(bench.programs / "odeint_adaptive_worker")}
    same_flags = bench.furiko_with_peer_flags()
    rows: list[Row] = []
    for model, until, wanted, goal in CASES:
        is_stiff = goal == 1
        truth = sides["furiko"].ask(**job(model, until, 1e-18) if is_stiff else
                                    dict(job="engine", model=model, until=until), bits=128)
        tolerances = {name: tolerance_for(worker, model, until, wanted, truth)
                      for name, worker in sides.items()}
        runs = {name: worker.ask(**job(model, until, tolerances[name])) for name, worker in sides.items()}
        repeats = math.ceil(bench.size(0.1, 0.02) / max(runs["Odeint"].cpu, 1e-5))
        timers = {name: worker.timer(repeats, **job(model, until, tolerances[name], repeats))
                  for name, worker in sides.items()}
        if not is_stiff:
            fields = job(model, until, tolerances["furiko"], repeats)
            timers["same flags"] = same_flags.timer(repeats, **fields)
        times = Rounds(bench.rounds, timers)
        ratios = [times.ratio(name, "Odeint") for name in timers if name != "Odeint"]
        method = "radau" if is_stiff else "dopri5"
        row: Row = [model, method]
        for name, run in runs.items():
            row = [*row, Decimal(error(model, run, truth)), int(run["steps"]), 1e3 * times.median(name)]
        rows.append([*row, ratios[0], "" if is_stiff else ratios[1]])
        for flags, ratio in zip(("", ", with its flags"), ratios):
            report.target(f"{method}, {model}, an error of {wanted:g}: time over Odeint's{flags}", ratio, "≤",
                          goal)
    report.table("controlled", "Step control in double. Odeint takes dopri5, or rosenbrock4 beside radau:",
                 ["Model", "Method", "Error", "Steps", "ms", "Odeint's error", "Its steps", "Its ms",
                  "Time over Odeint's", "The same with Odeint's flags"], rows)
