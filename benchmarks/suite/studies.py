"""Models from Lagrangians, and Lyapunov exponents."""

from .bench import Bench
from .report import Report, Row
from .rk4 import DT, scattered
from .workers import Rounds, require_agreement

FORMS = ["by coefficients", "by centres of mass"]


def lagrangian(bench: Bench, report: Report) -> None:
    """the triple pendulum from two Lagrangians against the built-in one"""
    worker = bench.furiko()
    jobs: dict[str, dict[str, object]] = {
        "RK4 ensemble, 512 bits": dict(job="engine", bits=512, starts=scattered(bench.size(96, 16)), dt=DT,
                                       until=2),
        "Taylor, 512 bits": dict(job="engine", bits=512, until=2),
        "RK4 ensemble, double": dict(job="double", starts=scattered(256), dt=DT, until=bench.size(40, 10)),
        "RK4, double": dict(job="double", dt=DT, until=bench.size(2000, 200))}
    rows: list[Row] = []
    for name, job in jobs.items():
        job["model"] = "triple"
        precise = "bits" in job
        short, decimals = job | {"until": 2}, 140 if precise else 9
        for index in range(len(FORMS)):
            require_agreement(worker.ask(**short), worker.ask(**short, lagrangian=index), decimals)
        times = Rounds(bench.size(5, 1), {"built-in": worker.timer(**job)}
                       | {form: worker.timer(**job, lagrangian=i) for i, form in enumerate(FORMS)})
        ratios = [times.ratio(form, "built-in") for form in FORMS]
        rows.append([name, *ratios])
        if precise:
            report.target(f"Lagrangian, {name}: time over the built-in model", max(ratios), "≤", 2)
    report.table("lagrangian", "The triple pendulum from its Lagrangian: time over the built-in model's:",
                 ["Run", *(f"L {form}" for form in FORMS)], rows)

    times = Rounds(3, {form: worker.timer(job="derive", rods=10, lagrangian=i)
                       for i, form in enumerate(FORMS)})
    report.target("Deriving a chain of 10 rods", max(map(times.median, FORMS)), "<", 1, "s")


def lyapunov(bench: Bench, report: Report) -> None:
    """Lorenz's Lyapunov spectrum in double"""
    until = bench.size(5000, 1000)
    run = bench.furiko().ask(job="spectrum", until=until)
    exponents = [float(x) for x in run.state]
    published = [0.9056, 0, -14.5723]
    report.table("lyapunov", "Lorenz's Lyapunov spectrum in double:",
                 ["Until t", "CPU time, s", "Exponents", "Largest gap to the published ones"],
                 [[until, run.cpu, ", ".join(f"{x:.4f}" for x in exponents),
                   max(abs(a - b) for a, b in zip(exponents, published))]])
    report.target("Lorenz's Lyapunov spectrum", run.cpu, "<", 10, "s", not bench.quick)
