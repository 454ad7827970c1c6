"""What `solve` costs beside a plain Taylor run that is right, and on Lorenz's system where none is."""

from decimal import Decimal

from .bench import Bench
from .report import Report, Row
from .workers import Rounds, require_agreement

OSCILLATOR = "x'=v; v'=-1.1*x; init x=1"
DRIVEN = "x'=v; v'=-sin(x)-v/2+0.9*cos(2*t/3); init x=0.2"
LORENZ = "x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8*z/3; init x=1, y=1, z=1"
# Name, equations, end and bits.
RIGHT_WHEN_PLAIN = [
    ("pendulum", "x'=v; v'=-sin(x); init x=2", 100, 53), ("oscillator", OSCILLATOR, 100_000, 53),
    ("Van der Pol", "x'=v; v'=(1-x^2)*v-x; init x=2", 10_000, 53), ("driven pendulum", DRIVEN, 200_000, 53),
    ("driven pendulum", DRIVEN, 2000, 256), ("oscillator", OSCILLATOR, 50_000, 256)]


def default_run(bench: Bench, report: Report) -> None:
    """solve against a plain Taylor run"""
    ours = bench.furiko()
    rows: list[Row] = []
    for name, text, end, bits in RIGHT_WHEN_PLAIN:
        problem = dict(job="solve", text=text, until=bench.size(end, end // 10), bits=bits)
        solved = ours.ask(**problem)
        require_agreement(solved, ours.ask(plain=1, **problem), 9 if bits == 53 else 70)
        timers = {"solve": ours.timer(**problem), "plain": ours.timer(plain=1, **problem)}
        times = Rounds(bench.size(5, 1), timers)
        plain = times.median("plain")
        share = times.ratio("solve", "plain") * plain / (3 * plain + 1 / 3)
        rows.append([name, problem["until"], bits, plain, times.median("solve"),
                     Decimal(solved["largest error"]), solved["reason"].split(";")[0], share])
        report.target(f"solve, {name}, {bits} bits: time over three plain runs and 1/3 s", share, "≤", 1)
    report.table("solve", "The default run where a plain Taylor run is right:",
                 ["Model", "Until t", "Bits", "Plain, s", "solve, s", "Its error", "Which is",
                  "Share of the allowed time"], rows)

    problem = dict(job="solve", text=LORENZ, until=100, bits=53)
    solved = ours.ask(**problem)
    require_agreement(solved, ours.ask(job="solve", text=LORENZ, until=100, bits=320, plain=1), 9)
    report.target("solve, Lorenz until 100 in double, true to ten digits",
                  Rounds(bench.size(5, 1), {"solve": ours.timer(**problem)}).median("solve"), "≤", 1, "s")
    report.note(f"Lorenz until 100: an error of {solved['largest error']}, {solved['reason']}.")
