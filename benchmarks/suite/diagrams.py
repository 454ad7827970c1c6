"""Orbits and the bifurcation diagram of a neuron, and a survey of finite-time exponents."""

from pathlib import Path

from .bench import NO_PEERS, Bench
from .report import Report, Row
from .taylor import LANES
from .workers import Rounds, require_agreement

MODELS = Path(__file__).parents[2] / "examples/models"


def neuron(bench: Bench, report: Report) -> None:
    """one orbit of Hodgkin and Huxley's neuron, and its whole bifurcation diagram"""
    ours, model = bench.furiko(), dict(job="neuron", file=MODELS / "hodgkin_huxley.ode")
    times = Rounds(bench.rounds, {task: ours.timer(task=task, **model) for task in ("orbit", "tangents")})
    report.target("One Hodgkin-Huxley orbit: time over one period with tangent vectors",
                  times.ratio("orbit", "tangents"), "≤", 10)
    diagram = ours.ask(task="diagram", **model)
    if len(diagram.state) != 3:
        raise RuntimeError(f"the cycles fold at {diagram['state']}, and not three times")
    report.target("The Hodgkin-Huxley diagram", diagram.cpu, "<", 30, "s")
    report.table("neuron", "Hodgkin and Huxley's neuron in double, in CPU seconds:",
                 ["One period with tangent vectors", "One orbit", "The diagram"],
                 [[times.median("tangents"), times.median("orbit"), diagram.cpu]])


def gyre(bench: Bench, report: Report) -> None:
    """a survey of the double gyre's finite-time exponents against heyoka's batch mode"""
    # As for the ensembles, the fastest of several processes counts.
    peers = [worker for worker in (bench.heyoka() for _ in range(bench.size(4, 1))) if worker]
    if not peers:
        return report.skipped("A survey against heyoka's batch mode", NO_PEERS)
    problem = dict(rows=bench.size(100, 40), until=15)
    points = 2 * problem["rows"] ** 2 / 1e6
    rows: list[Row] = []
    for kernel, lanes in LANES.items():
        if kernel not in bench.kernels:
            continue
        ours, job = bench.furiko(kernel), dict(job="gyre", file=MODELS / "double_gyre.ode")
        heyoka = min(peers, key=lambda peer: peer.ask(lanes=lanes, **problem).cpu)
        require_agreement(heyoka.ask(lanes=lanes, **problem), ours.ask(**job, **problem), 8)
        times = Rounds(bench.size(7, 3), {"heyoka": heyoka.timer(points, lanes=lanes, **problem),
                                          "furiko": ours.timer(points, **job, **problem)})
        ratio = times.ratio("furiko", "heyoka")
        rows.append([kernel, times.median("heyoka"), times.median("furiko"), ratio])
        report.target(f"A survey of the double gyre, {kernel}: time over heyoka's batch mode",
                      ratio, "≤", 1.5)
    report.table("gyre", "Finite-time exponents of the double gyre on one core, per point:",
                 ["Kernel", "heyoka, µs", "furiko, µs", "Time over heyoka's"], rows)
