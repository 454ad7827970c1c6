"""RK4 on the triple pendulum beside Boost.Odeint."""

import random
from collections.abc import Callable
from decimal import Decimal

from .bench import Bench
from .report import Report
from .workers import Rounds, Worker, require_agreement

DT = Decimal("0.005")


def scattered(count: int) -> str:
    """Unrelated starts, so that no two lanes hold like values."""
    seeded = random.Random(1)
    return ";".join(",".join(f"{seeded.uniform(-limit, limit):.12f}" for limit in (3, 3, 3, 1, 1, 1))
                    for _ in range(count))


def per_step(worker: Worker, job: str, members: int, steps: int) -> Callable[[], float]:
    return worker.timer(members * steps / 1e6, job=job, model="triple", bits=512, starts=scattered(members),
                        dt=DT, until=DT * steps)


def check_same_problem(a: Worker, job_a: str, b: Worker, job_b: str, decimals: int) -> None:
    problem = dict(model="triple", bits=512, starts=scattered(1), dt=DT, until=DT * 20)
    require_agreement(a.ask(job=job_a, **problem), b.ask(job=job_b, **problem), decimals)


def lanes(bench: Bench, report: Report) -> None:
    """RK4 at 512 bits on every kernel, against Odeint on every Boost backend"""
    odeint, ours = bench.odeint(), {kernel: bench.furiko(kernel) for kernel in bench.kernels}
    steps, baseline = bench.size(800, 200), "Odeint, mpfr_tuned"
    timers = {}
    for job, members in ("cpp_bin_float", 1), ("gmp", 1), ("mpfr", 2), ("mpfr_tuned", 10):
        check_same_problem(odeint, job, ours[bench.kernel], "engine", 145)
        timers[f"Odeint, {job}"] = per_step(odeint, job, members, steps)
    for kernel, worker in ours.items():
        check_same_problem(odeint, "mpfr_tuned", worker, "engine", 145)
        timers[f"furiko, {kernel}"] = per_step(worker, "engine", 4 if kernel == "scalar" else 100, steps)
    timers[f"furiko, {bench.kernel}, a single member"] = per_step(ours[bench.kernel], "engine", 1, steps)
    times = Rounds(bench.rounds, timers)

    report.table("lanes", "RK4 on scattered triple pendulums at 512 bits, one core:",
                 ["Run", "µs per member and step", "Speed over mpfr_tuned"],
                 [[name, times.median(name), times.ratio(baseline, name)] for name in timers])
    for kernel in ours:
        report.target(f"RK4 at 512 bits, {kernel}: speed over mpfr_tuned",
                      times.ratio(baseline, f"furiko, {kernel}"), "≥", {"avx2": 12, "avx512": 22}.get(kernel))


def double(bench: Bench, report: Report) -> None:
    """RK4 in double against Odeint, for a single run and an ensemble"""
    odeint, ours = bench.odeint(), {kernel: bench.furiko(kernel) for kernel in bench.kernels}
    steps, members = bench.size(20_000, 5_000), 256
    single = dict(job="double", model="triple", dt=DT, until=DT * 25 * steps)
    same_flags = "furiko, one run, with Odeint's flags"
    timers = {"Odeint, one run": odeint.timer(25 * steps / 1e6, starts="1.6,1.6,1.6,0,0,0", **single),
              "furiko, one run": ours[bench.kernel].timer(25 * steps / 1e6, **single),
              same_flags: bench.furiko_with_peer_flags().timer(25 * steps / 1e6, **single),
              "Odeint, a loop": per_step(odeint, "double", members, steps // 10)}
    for kernel, worker in ours.items():
        check_same_problem(odeint, "double", worker, "double", 12)
        timers[f"furiko, ensemble, {kernel}"] = per_step(worker, "double", members,
                                                         steps // (20 if kernel == "scalar" else 2))
    times = Rounds(bench.rounds, timers)

    speed = {name: times.ratio("Odeint, one run" if "one run" in name else "Odeint, a loop", name)
             for name in timers}
    report.table("double", f"RK4 on the triple pendulum in double, one core; ensembles of {members}:",
                 ["Run", "ns per member and step", "Speed over Odeint"],
                 [[name, 1e3 * times.median(name), speed[name]] for name in timers])
    report.target("RK4 in double, one run with the same flags: speed over Odeint", speed[same_flags], "≥", 1)
    for kernel in ours:
        report.target(f"RK4 in double, ensemble, {kernel}: speed over Odeint",
                      speed[f"furiko, ensemble, {kernel}"], "≥", None if kernel == "scalar" else 3)
