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


def text(bench: Bench, report: Report) -> None:
    """a model from text: its speed beside the built-in one, and the time to read many equations"""
    ours, problem = bench.furiko(), dict(model="lorenz", bits=512, until=bench.size(20, 5))
    require_agreement(ours.ask(job="text", **problem), ours.ask(job="engine", **problem), 140)
    times = Rounds(bench.rounds, {job: ours.timer(job=job, **problem) for job in ("text", "engine")})
    report.target("Lorenz from text at 512 bits: time over the built-in model", times.ratio("text", "engine"),
                  "≤", 1.2)
    reading = Rounds(3, {str(count): ours.timer(job="text", equations=count) for count in (10_000, 100_000)})
    report.target("Reading 10 000 equations", reading.median("10000"), "<", 1, "s")
    report.target("Reading 100 000 equations: time over 10 000", reading.ratio("100000", "10000"), "≤", 15)


def sweep(bench: Bench, report: Report) -> None:
    """an ensemble whose members differ in a parameter, beside one that differs only in its starts"""
    ours = bench.furiko()
    for name, problem in (("RK4 in double", dict(job="double", dt="0.005", until=bench.size(50, 10))),
                          ("RK4 at 512 bits", dict(job="engine", bits=512, dt="0.005",
                                                   until=bench.size(1, 0.25))),
                          ("Taylor in double", dict(job="double", until=bench.size(20, 5)))):
        fields = dict(model="triple", members=256, offset="0.004", **problem)
        # The difference is small beside the noise of one round.
        times = Rounds(3 * bench.rounds, {"starts": ours.timer(**fields),
                                          "sweep": ours.timer(vary="g", **fields)})
        report.target(f"A sweep of g, {name}: time over an ensemble of starts",
                      times.ratio("sweep", "starts"), "≤", 1.1)


def orbits(bench: Bench, report: Report) -> None:
    """finding and proving the periodic orbits of Lorenz's system"""
    loops, expected = bench.size((6, 21), (3, 3))
    found = bench.furiko().ask(job="orbits", loops=loops, bits=352)
    if int(found["orbits"]) != expected or not float(found["radius"]) < 1e-100:
        raise RuntimeError(f"{found['orbits']} orbits were found, within {found['radius']}")
    report.target(f"The {expected} Lorenz orbits of up to {loops} loops, proved to 100 decimals", found.cpu,
                  "<", 120, "s", not bench.quick)
