"""Taylor's method at thousands of bits, and the published records."""

import math
import os
import re
import subprocess
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

from .bench import Bench
from .report import Report, Row
from .workers import Rounds, wall_timer

# The end of the run, in 64ths, and the goal for the speed over the prototype.
LORENZ = {1024: (512, None), 2048: (192, None), 4096: (64, 1.2), 8192: (24, None), 16384: (8, 2)}
# Model, the end of the run that is checked with its x there, and the end of the record. They are by
# I. Hristov, R. Hristova and others, in the repositories rgoranova/hpcvss and rgoranova/coupledlorenz.
RECORDS = [("lorenz", 3000, "1.69329021700113352408088260156046840654873405827283092137474", 11_000),
           ("coupled_lorenz", 100, "2.42038420748915160121837187483932138714967978298930520284211", 400)]


def job(bits: int, model: str = "lorenz") -> dict[str, object]:
    return dict(model=model, bits=bits, until=Fraction(LORENZ[bits][0], 64) / (1 if model == "lorenz" else 4))


def prototype(bench: Bench, bits: int, ours: Decimal) -> Callable[[], float]:
    def timer() -> float:
        done = subprocess.run([str(bench.programs / "residue_lorenz"), str(bits), str(LORENZ[bits][0])],
                              capture_output=True, text=True, check=True)
        if abs(Decimal(done.stdout) - ours) > Decimal(10) ** (12 - bits * 3 // 10):
            raise RuntimeError(f"the prototype disagrees at {bits} bits")
        return float(re.findall(r"([\d.]+) s after", done.stderr)[0])
    return timer


def growth(bench: Bench, report: Report) -> None:
    """Lorenz from 1024 to 16 384 bits on one core, beside a prototype without bounds"""
    has_prototype = "avx2" in bench.kernels
    rows: list[Row] = []
    for kernel in dict.fromkeys([bench.kernel, *["avx2"] * has_prototype]):
        ours, before = bench.furiko(kernel), 0.0
        for bits in bench.size(list(LORENZ), [1024, 2048]):
            span = LORENZ[bits][0] / 64
            first = ours.ask(job="engine", **job(bits))
            timers = {"furiko": ours.timer(1, job="engine", **job(bits))}
            if has_prototype:
                timers["prototype"] = prototype(bench, bits, first.state[0])
            times = Rounds(bench.size(3, 1), timers)
            seconds = times.median("furiko") / span
            speed = times.ratio("prototype", "furiko") if has_prototype else None
            rows.append([kernel, bits, span, seconds, math.log2(seconds / before) if before else "", speed])
            before = seconds
            if speed:
                report.target(f"Lorenz, {bits} bits, {kernel}: speed over the prototype", speed, "≥",
                              LORENZ[bits][1])
        report.target(f"Lorenz, 16384 bits, {kernel}: memory", ours.peak_megabytes(), "<", 1000, "MB",
                      not bench.quick)
    report.table("growth", "Lorenz's system on one core. The time grows like this power of the bits:",
                 ["Kernel", "Bits", "Until t", "Seconds for a unit of t", "Power since the row before",
                  "Speed over the prototype"], rows)


def one_run(bench: Bench, report: Report) -> None:
    """one run at thousands of bits: two threads over one, and a proof over the unproved run"""
    pair = [bench.furiko(), bench.furiko()]
    rows: list[Row] = []
    for model, bits in bench.size([("lorenz", 4096), ("lorenz", 8192), ("lorenz", 16384), ("triple", 4096),
                                   ("triple", 8192)], [("lorenz", 4096)]):
        problem = job(bits, model)
        times = Rounds(bench.size(5, 1), {"one": wall_timer(pair[:1], job="engine", **problem),
                                          "threads": wall_timer(pair[:1], job="engine", threads=2, **problem),
                                          "processes": wall_timer(pair, job="engine", **problem),
                                          "proved": wall_timer(pair[:1], job="enclose", radius=0, **problem)})
        threads, processes = times.ratio("one", "threads"), times.ratio("one", "processes")
        rows.append([model, bits, times.median("one"), threads, processes, times.ratio("proved", "one")])
        if bits >= 8192 and len(os.sched_getaffinity(0)) > 1 and processes >= 1.8:
            report.target(f"{model}, {bits} bits: speed of two threads over one", threads, "≥", 1.6)
        report.target(f"{model}, {bits} bits: time of a proof over the unproved run",
                      times.ratio("proved", "one"), "≤", 1.2)
    report.table("one_run", "By the wall clock:",
                 ["Model", "Bits", "One thread, s", "Speed of two threads", "Speed of two processes",
                  "Time of a proof"], rows)


def records(bench: Bench, report: Report) -> None:
    """the first part of the published records, proved to 60 decimals, and what the whole would cost"""
    ours = bench.furiko()
    rows: list[Row] = []
    for model, until, published, whole in RECORDS:
        lines = (Path(__file__).parents[2] / f"examples/models/{model}.ode").read_text("utf-8").splitlines()
        text = "; ".join(line for line in lines if not line.startswith("#"))
        run = ours.ask(job="events", text=text, bits=264, until=until, digits=60, threads=2)
        if "radius" not in run or abs(run.state[0] - Decimal(published)) > Decimal("1e-59"):
            raise RuntimeError(f"{model} is not proved, or differs from the published value")
        # The bits fall in proportion to the time that is left. Simpson's rule sums the costs.
        last = 250
        highest = last + (int(run["bits"]) - last) * whole / until
        stretch = Fraction(1, 1 if model == "lorenz" else 10)
        costs = [ours.ask(job="events", text=text, bits=round(last + (highest - last) * i / 4),
                          until=stretch, threads=2).wall / stretch for i in range(5)]
        hours = whole * sum(w * cost for w, cost in zip([1, 4, 2, 4, 1], costs)) / 12 / 3600
        rows.append([model, until, int(run["bits"]), run.wall, Decimal(run["radius"]),
                     whole, round(highest), hours])
    report.table("records", "To 60 proved decimals on two threads. The last two columns are extrapolated:",
                 ["Model", "Until t", "Highest bits", "Wall time, s", "Radius", "The record's t", "Its bits",
                  "Its hours"], rows)
