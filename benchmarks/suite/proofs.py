"""What a proof costs, and how tight it is beside those of CAPD 6.1."""

from decimal import Decimal

from .bench import Bench
from .report import Report, Row
from .workers import Rounds, require_agreement

# Model, bits, end, the radius of the start, CAPD's radius, and how many times that ours may be. CAPD's is
# the best of three or more of its orders and kinds of set.
TIGHTNESS = [("lorenz", 53, 20, "0", "6.3e-5", 1), ("lorenz", 256, 100, "0", "3.2e-31", 1),
             ("lorenz", 53, 5, "1e-6", "2.43e-4", 1.5), ("lorenz", 53, 8, "1e-6", "4.8e-3", 1.5),
             ("triple", 53, 10, "0", "4.9e-9", 1), ("triple", 512, "0.25", "0", "3.2e-153", None)]
# Model, bits, end, and how many times the unproved run's time a proof may take.
COSTS = [("triple", 53, 20, 60), ("triple", 256, 20, 2.5), ("triple", 512, 10, 1.5),
         ("lorenz", 53, 20, 60), ("lorenz", 256, 100, 2.5), ("lorenz", 512, 50, 1.5)]
# Name, text and end of models with events or switches.
PIECEWISE = [
    ("bouncing ball", "y'=v; v'=-9.81; global -1 y {v=-0.9*v}; init y=1", 8),
    ("impact oscillator", "x'=v; v'=-x-0.1*v+cos(1.3*t); global 1 x-0.5 {v=-0.8*v}", 100),
    ("pendulum under a square wave", "x'=v; v'=-sin(x)-0.1*v+sign(sin(t))", 60),
    ("Chua's circuit",
     "x'=9*(y-0.286*x+0.2145*(abs(x+1)-abs(x-1))); y'=x-y+z; z'=-14.286*y; init x=0.7", 60),
    ("Izhikevich's neuron",
     "v'=0.04*v^2+5*v+150-u; u'=0.02*(0.2*v-u); global 1 v-30 {v=-65; u=u+8}; init v=-65, u=-13", 300),
    ("Lorenz, counting returns",
     "x'=10*(y-x); y'=x*(28-z)-y; z'=x*y-8/3*z; n'=0; global 1 z-27 {n=n+1}; init x=1, y=1, z=1", 20)]
# By this factor errors grow in the googol run's first member.
TRUE_GROWTH = Decimal("1e130")


def proofs(bench: Bench, report: Report) -> None:
    """enclosures: their radii beside CAPD's, and their cost over an unproved run"""
    ours = bench.furiko()
    rows: list[Row] = []
    for model, bits, until, box, theirs, goal in TIGHTNESS:
        radius = Decimal(ours.ask(job="enclose", model=model, bits=bits, until=until, radius=box)["radius"])
        rows.append([model, bits, until, box, radius, Decimal(theirs)])
        report.target(f"Enclosure of {model}, {bits} bits, ±{box}, until {until}: radius over CAPD's",
                      float(radius / Decimal(theirs)), "≤", goal)
    report.table("tightness", "The largest radius of an enclosure at its end:",
                 ["Model", "Bits", "Until t", "Radius of the start", "furiko", "CAPD"], rows)

    rows = []
    for model, bits, end, most in COSTS:
        problem = dict(model=model, bits=bits, until=end)
        times = Rounds(bench.rounds, {
            "proved": ours.timer(1, job="enclose", radius=0, **problem),
            "unproved": ours.timer(1, job="double" if bits == 53 else "engine", **problem)})
        ratio = times.ratio("proved", "unproved")
        rows.append([model, bits, end, 1e3 * times.median("unproved"), 1e3 * times.median("proved"), ratio])
        report.target(f"Enclosure of {model}, {bits} bits: time over the unproved run", ratio, "≤", most)
    report.table("proofs", "An enclosure beside Taylor's method at the same bits:",
                 ["Model", "Bits", "Until t", "Unproved, ms", "Proved, ms", "Ratio"], rows)

    rows = []
    for name, text, end in PIECEWISE:
        problem = dict(job="events", text=text, bits=512, until=end)
        require_agreement(ours.ask(**problem), ours.ask(plain=1, **problem), 140)
        times = Rounds(bench.rounds, {"proved": ours.timer(1, **problem),
                                      "unproved": ours.timer(1, plain=1, **problem)})
        ratio = times.ratio("proved", "unproved")
        rows.append([name, end, 1e3 * times.median("unproved"), 1e3 * times.median("proved"), ratio])
        report.target(f"Enclosure with events, {name}: time over the unproved run", ratio, "≤", 2)
    report.table("events", "An enclosure through events and switches, at 512 bits:",
                 ["Model", "Until t", "Unproved, ms", "Proved, ms", "Ratio"], rows)

    if not bench.quick:
        radius = Decimal(ours.ask(job="enclose", model="triple", bits=512, until=400, radius=0)["radius"])
        report.target("Enclosure of the googol run's first member: decimals lost beyond its growth",
                      float((radius / TRUE_GROWTH * 2**512).log10()), "≤", 5, "")
