"""The Taylor method beside heyoka."""

from decimal import Decimal

from .bench import NO_PEERS, Bench
from .report import Curves, Report, Row, ticks
from .workers import Reply, Rounds, Worker, require_agreement

# How many steps heyoka takes in a round. At 2048 bits one on the triple pendulum takes it seconds,
# and at 4096 bits many minutes.
STEPS = {"triple": {53: 50_000, 128: 400, 256: 120, 512: 60, 2048: 4},
         "lorenz": {53: 300_000, 128: 2000, 256: 800, 512: 200, 2048: 16, 4096: 4}}
# After many more, chaos would leave no digits to compare.
STEPS_FOR_ERRORS = 100
LANES = {"avx512": 8, "avx2": 4, "neon": 2}


def our_job(model: str, bits: int, theirs: Reply) -> dict[str, object]:
    """A run to the time at which heyoka's steps ended."""
    return dict(job="double" if bits == 53 else "engine", model=model, bits=bits, until=theirs["until"])


def errors(ours: Worker, model: str, bits: int, theirs: Reply) -> tuple[Decimal, Decimal]:
    truth = ours.ask(**our_job(model, bits + 128, theirs))
    require_agreement(theirs, truth, bits * 3 // 10 - 8)
    return theirs.distance(truth), ours.ask(**our_job(model, bits, theirs)).distance(truth)


def goal(model: str, bits: int, kernel: str) -> float | None:
    return {"avx2": 30, "avx512": 42}.get(kernel) if (model, bits) == ("triple", 512) else 5


def taylor(bench: Bench, report: Report) -> None:
    """Taylor against heyoka, from double to 4096 bits, with both errors"""
    heyoka = bench.heyoka()
    if not heyoka:
        return report.skipped("Taylor against heyoka", NO_PEERS)
    ours = {kernel: bench.furiko(kernel) for kernel in bench.kernels
            if kernel != "scalar" or kernel == bench.kernel}
    rows: list[Row] = []
    curves: Curves = {}
    error_ratios = []
    for model, sizes in STEPS.items():
        for bits, usual in sizes.items():
            slow = bits == 4096 or (model, bits) == ("triple", 2048)
            if slow and bench.quick:
                report.skipped(f"Taylor, {model}, {bits} bits", "too slow for a quick run")
                continue
            steps = bench.size(usual, usual // 4)
            theirs = heyoka.ask(model=model, bits=bits, steps=steps)
            short = theirs if steps <= STEPS_FOR_ERRORS else heyoka.ask(model=model, bits=bits,
                                                                        steps=STEPS_FOR_ERRORS)
            their_error, our_error = errors(ours[bench.kernel], model, bits, short)
            error_ratios.append(float(our_error / their_error))

            span = float(theirs["until"])
            timers = {kernel: worker.timer(span, **our_job(model, bits, theirs))
                      for kernel, worker in ours.items() if bits > 53 or kernel == bench.kernel}
            for worker in ours.values():  # the tables for sin and cos are built once for a precision
                worker.ask(**our_job(model, bits, Reply(until="0.001")))
            their_timer = heyoka.timer(span, model=model, bits=bits, steps=steps)
            times = Rounds(1 if slow else bench.size(5, 1),
                           {**timers, "heyoka": (lambda: theirs.cpu / span) if slow else their_timer})
            for kernel in timers:
                speed = times.ratio("heyoka", kernel)
                rows.append([model, bits, kernel if bits > 53 else "plain", span,
                             1e3 * times.median("heyoka"), 1e3 * times.median(kernel), speed,
                             their_error, our_error])
                curves.setdefault(f"{model}, {kernel}", []).append((bits, speed))
                if bits == 53:
                    report.target(f"Taylor, {model}, double: time over heyoka's", 1 / speed, "≤", 2)
                else:
                    report.target(f"Taylor, {model}, {bits} bits, {kernel}: speed over heyoka", speed, "≥",
                                  goal(model, bits, kernel))
    report.target("Taylor: largest error over heyoka's", max(error_ratios), "≤", 10)
    report.table("taylor", f"One trajectory on one core, beside heyoka.py {theirs['version']}. Times are per "
                 f"unit of t; errors are after at most {STEPS_FOR_ERRORS} of heyoka's steps:",
                 ["Model", "Bits", "Kernel", "Until t", "heyoka, ms", "furiko, ms", "Speed over heyoka",
                  "heyoka's error", "furiko's error"], rows)
    report.figure("taylor", "Taylor's method: furiko's speed over heyoka's", "bits",
                  "speed ratio (below 1, heyoka is faster)", curves,
                  ticks(list(STEPS["triple"])) + "set arrow from graph 0, first 1 to graph 1, first 1 nohead")


def batch(bench: Bench, report: Report) -> None:
    """Taylor ensembles and sweeps in double against heyoka's batch mode, at the same SIMD width"""
    # Its batch mode takes up to 1.7 times as long in some processes as in others, so the fastest counts.
    peers = [worker for worker in (bench.heyoka() for _ in range(bench.size(6, 1))) if worker]
    if not peers:
        return report.skipped("Taylor against heyoka's batch mode", NO_PEERS)
    members, until = 256, 20
    problem = dict(model="triple", members=members, offset="0.004", until=until)
    rows: list[Row] = []
    for kernel, lanes in LANES.items():
        if kernel not in bench.kernels:
            continue
        ours = bench.furiko(kernel)
        heyoka = min(peers, key=lambda peer: min(peer.ask(lanes=lanes, **problem).cpu for _ in range(3)))
        require_agreement(heyoka.ask(lanes=lanes, **problem), ours.ask(job="double", **problem), 9)
        units = members * until / 1e6
        times = Rounds(bench.size(15, 3), {"heyoka": heyoka.timer(units, lanes=lanes, **problem),
                                           "ensemble": ours.timer(units, job="double", **problem),
                                           "sweep": ours.timer(units, job="double", vary="g", **problem)})
        ratios = {name: times.ratio(name, "heyoka") for name in ("ensemble", "sweep")}
        rows.append([kernel, times.median("heyoka"), times.median("ensemble"), *ratios.values()])
        for name, ratio in ratios.items():
            report.target(f"Taylor, double, {name}, {kernel}: time over heyoka's batch mode", ratio, "≤", 1.5)
    report.table("batch", f"{members} triple pendulums in double on one core, per member and unit of t:",
                 ["Kernel", "heyoka, µs", "furiko, µs", "Time over heyoka's", "The same for a sweep of g"],
                 rows)
