"""radau beside SUNDIALS's CVODE on a large banded system, in double and at equal error."""

from .bench import Bench
from .report import Report, Row
from .workers import Reply, Rounds, Worker

ERROR = 1e-8


def job(points: int, tolerance: float) -> dict[str, object]:
    return dict(job="bruss", points=points, tolerance=f"{tolerance:.3e}")


def tolerance_for(worker: Worker, points: int, truth: Reply, first: float) -> float:
    """The loosest that reaches the error, as the next two do, so that no lucky tolerance counts."""
    reached: list[float] = []
    for tolerance in (first * 10 ** (-k / 8) for k in range(40)):
        is_enough = worker.ask(**job(points, tolerance)).distance(truth) <= ERROR
        reached = [*reached, tolerance] if is_enough else []
        if len(reached) == 3:
            return reached[0]
    raise RuntimeError(f"{worker.name} does not reach an error of {ERROR}")


def added_megabytes(bench: Bench, fields: dict[str, object]) -> float:
    worker = bench.furiko()
    worker.ask(**job(2, 1e-3))
    before = worker.peak_megabytes()
    worker.ask(**fields)
    return worker.peak_megabytes() - before


def bruss(bench: Bench, report: Report) -> None:
    """radau against CVODE's band solver on BRUSS, at equal error"""
    sides = {"furiko": bench.furiko(), "CVODE": bench.start(bench.programs / "cvode_worker")}
    sizes = bench.size([500, 5000], [50, 500])
    jobs, runs, truths = {}, {}, {}
    for points in sizes:
        truths[points] = sides["furiko"].ask(**job(points, 1e-11))
        for (name, worker), first in zip(sides.items(), (1e-4, 1e-9)):
            jobs[name, points] = job(points, tolerance_for(worker, points, truths[points], first))
            runs[name, points] = worker.ask(**jobs[name, points])
    times = Rounds(bench.rounds, {f"{name} {points}": sides[name].timer(**fields)
                                  for (name, points), fields in jobs.items()})
    memory = [added_megabytes(bench, jobs["furiko", points]) for points in sizes]
    rows: list[Row] = []
    for points, megabytes in zip(sizes, memory):
        row: Row = [2 * points]
        for name in sides:
            run = runs[name, points]
            row = [*row, run.distance(truths[points]), int(run["steps"]), times.median(f"{name} {points}")]
        ratio = times.ratio(f"furiko {points}", f"CVODE {points}")
        rows.append([*row, ratio, megabytes])
        report.target(f"radau, BRUSS with {2 * points} equations: time over CVODE's", ratio, "≤", 2,
                      judged=points >= 500)
    for what, growth in (("time", times.ratio(f"furiko {sizes[1]}", f"furiko {sizes[0]}")),
                         ("memory", memory[1] / memory[0])):
        report.target(f"radau, BRUSS with ten times the equations: {what}", growth, "≤", 12,
                      judged=not bench.quick)
    report.table("bruss", f"BRUSS until 10, at an error of {ERROR:g}:",
                 ["Equations", "Error", "Steps", "Seconds", "CVODE's error", "Its steps", "Its seconds",
                  "Time over CVODE's", "MB"], rows)
