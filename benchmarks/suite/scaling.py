"""How time and memory grow with the size of a job."""

import os
from collections.abc import Callable
from decimal import Decimal

from .bench import Bench
from .report import Report, Row, ticks
from .rk4 import DT
from .workers import Rounds, Worker, wall_timer


def ensemble(count: int, steps: int) -> dict[str, object]:
    return dict(job="engine", model="triple", bits=512, members=count, offset="1e-5", dt=DT, until=DT * steps)


def members(bench: Bench, report: Report) -> None:
    """time against the number of members, and peak memory"""
    worker, steps, counts = bench.furiko(), bench.size(50, 5), [1, 10, 100, 1000, 10_000]
    worker.ask(**ensemble(1, 1))
    times = Rounds(bench.size(5, 3), {str(n): worker.timer(**ensemble(n, steps)) for n in counts})
    each = [(n, 1e6 * times.median(str(n)) / n / steps) for n in counts]
    report.table("members", f"{steps} RK4 steps at 512 bits on one core, set-up included:",
                 ["Members", "µs per member and step"], each)
    report.figure("members", "RK4 on the triple pendulum at 512 bits", "members", "µs per member and step",
                  {f"{steps} steps": [(n, cost) for n, cost in each]}, ticks(counts))
    report.target("10 000 members: time over 1 000", times.ratio("10000", "1000"), "≤", 11)

    def peak(**job: object) -> float:
        fresh = bench.furiko()
        fresh.ask(**job)
        return fresh.peak_megabytes()

    many, until = bench.size(100_000, 10_000), bench.size(20, 5)
    crowd = peak(**ensemble(many, 4), every=DT, threads=2)
    short, long = (peak(job="engine", model="lorenz", bits=256, until=t) for t in (until, 100 * until))
    report.table("memory", "The peak memory of the whole process:", ["Run", "MB"],
                 [[f"{many} members at 512 bits, RK4, 5 samples", crowd],
                  [f"Lorenz at 256 bits, Taylor, until t = {until}", short],
                  [f"The same until t = {100 * until}", long]])
    report.target("100 000 members at 512 bits: memory", crowd, "≤", 500, "MB", not bench.quick)
    report.target("Taylor, a run 100 times as long: memory", long / short, "≤", 1.1)


def threads(bench: Bench, report: Report) -> None:
    """threads against one thread, and against as many separate processes"""
    cores = len(os.sched_getaffinity(0))
    if cores < 2:
        return report.skipped("Two threads: speed over one", "there is only one core")
    counts = sorted({2**k for k in range(1, cores.bit_length())} | {cores})
    workers, steps, share = [bench.furiko() for _ in range(cores)], bench.size(1000, 250), 96

    def wall_time(group: list[Worker], count: int) -> Callable[[], float]:
        """Per share of members. Every thread gets one share."""
        return wall_timer(group, count, **ensemble(share * count, steps), every=DT * steps / 2, threads=count)

    wall_time(workers, 1)()
    timers = {"one": wall_time(workers[:1], 1)}
    for n in counts:
        timers |= {f"{n} threads": wall_time(workers[:1], n), f"{n} processes": wall_time(workers[:n], 1)}
    times = Rounds(bench.rounds, timers)
    gain = {name: times.ratio("one", name) for name in timers}
    report.table("threads", f"RK4 at 512 bits with {share} members a core: speed over one thread, by "
                 "the wall clock:", ["Cores", "Threads", "Separate processes"],
                 [[n, gain[f"{n} threads"], gain[f"{n} processes"]] for n in counts])
    report.figure("threads", "RK4 on triple pendulums at 512 bits", "cores", "speed over one thread",
                  {kind: [(1, 1.0), *((n, gain[f"{n} {kind}"]) for n in counts)]
                   for kind in ("threads", "processes")},
                  f"unset logscale y; set yrange [0:{1.1 * cores}]; " + ticks([1, *counts]))
    if gain["2 processes"] >= 1.8 or gain["2 threads"] >= 1.8:
        report.target("Two threads: speed over one", gain["2 threads"], "≥", 1.8)
    else:
        report.targets.append(["Two threads: speed over one", "≥ 1.8 ×", f"{gain['2 threads']:.2f} ×",
                               f"not judged: two processes reach only {gain['2 processes']:.2f} ×"])


def verlet(bench: Bench, report: Report) -> None:
    """Verlet on 1000 spring-jointed rods against 100"""
    worker, work, dt = bench.furiko(), bench.size(4_000_000, 1_000_000), Decimal("0.0001")
    times = Rounds(bench.rounds, {str(rods): worker.timer(work / rods, job="springs", rods=rods, dt=dt,
                                                          until=dt * work / rods) for rods in (100, 1000)})
    rows: list[Row] = [[rods, 1e6 * times.median(rods)] for rods in ("100", "1000")]
    report.table("verlet", "Verlet on the spring-jointed chain in double:", ["Rods", "µs per step"], rows)
    report.target("Verlet on 1000 rods: time over 100", times.ratio("1000", "100"), "≤", 12)
