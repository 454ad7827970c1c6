"""The programs orbit and sweep."""

import csv
import math
import subprocess
import tempfile
import unittest
from collections import Counter
from decimal import Decimal
from pathlib import Path

from built import program

PENDULUM = Path(__file__).resolve().parents[2] / "examples/models/driven_pendulum.ode"


def call(name: str, *args: object) -> tuple[subprocess.CompletedProcess[str], bytes]:
    """The run, and the beginning of its picture."""
    with tempfile.TemporaryDirectory() as folder:
        run = subprocess.run([*program(name), *map(str, args), "--out", folder], capture_output=True,
                             text=True, check=False)
        picture = Path(folder) / f"{name}.png"
        return run, picture.read_bytes()[:4] if picture.exists() else b""


class Orbits(unittest.TestCase):
    def table(self, name: str, *args: object) -> list[dict[str, str]]:
        run, picture = call(name, *args)
        self.assertEqual((run.returncode, picture), (0, b"\x89PNG"), run.stderr)
        return list(csv.DictReader(run.stdout.splitlines()))

    def periods(self, *args: object) -> list[int]:
        """How many different points a sweep has for each value."""
        rows = self.table("sweep", *args)
        parameter, _, *_, last = rows[0]
        points = {(row[parameter], round(float(row[last]), 4)) for row in rows}
        return [count for _, count in sorted(Counter(float(value) for value, _ in points).items())]

    def test_the_21_lorenz_orbits_are_proved(self) -> None:
        rows = self.table("orbit", "lorenz", "--prove", "--bits", 128)
        self.assertEqual(",".join(rows[0]), "kind,parameter,period,x,y,z,multiplier,radius,multiplier_radius,"
                         "stability,least_x,largest_x,least_y,largest_y,least_z,largest_z,"
                         "real_0,imag_0,real_1,imag_1,real_2,imag_2,branch")
        self.assertEqual({row["stability"] for row in rows}, {"unstable"})
        self.assertEqual(len(rows), 21)
        self.assertLess(max(float(row["radius"]) for row in rows), 1e-35)
        # From Viswanath (2004), The fractal property of the Lorenz attractor.
        self.assertLess(abs(Decimal(rows[0]["period"]) - Decimal("1.558652210716174727567870209212")), 1e-26)
        self.assertAlmostEqual(float(rows[0]["multiplier"]), 4.7129, delta=1e-4)

    def test_an_orbit_with_a_turn(self) -> None:
        [row] = self.table("orbit", PENDULUM, "--set", "drive=1.35", "--state", "0,0.75", "--period", "3*pi",
                           "--turns", "-1,0", "--prove")
        self.assertAlmostEqual(float(row["theta"]), -0.0481465379786838, delta=1e-14)  # from heyoka
        self.assertLess(abs(float(row["period"]) - 3 * math.pi), float(row["radius"]))

    def test_an_orbit_at_rest_is_proved(self) -> None:
        [row] = self.table("orbit", "--equations", "x'=-x*(2+cos(t))", "--state", 0, "--period", "2*pi",
                           "--prove")
        self.assertEqual(row["x"], "0")
        turn = Decimal("6.283185307179586476925")
        self.assertLess(abs(Decimal(row["period"]) - turn), Decimal(row["radius"]))

    def test_a_radius_holds_for_the_parameter_as_printed(self) -> None:
        # The orbit is a circle of radius sqrt(1000 (m - 0.3333)).
        circle = "par m=1; g=1000*(m-0.3333)-x^2-y^2; x'=g*x-y; y'=g*y+x"
        rows = self.table("orbit", "--equations", circle, "--set", "m=1/3", "--state", "0.18,0",
                          "--fixed", "y", "--period", 6, "--follow", "m=0.333334", "--prove")
        for row in rows:
            truth = (1000 * (Decimal(row["parameter"]) - Decimal("0.3333"))).sqrt()
            self.assertLessEqual(abs(Decimal(row["x"]) - truth), Decimal(row["radius"]))

    def test_doublings_agree_with_the_sweep(self) -> None:
        rows = self.table("orbit", "rossler", "--set", "c=2.5", "--follow", "c=4.15", "--doublings", 2)
        found = [float(row["parameter"]) for row in rows if row["kind"] == "period_doubling"]
        self.assertEqual((len(found), rows[-1]["parameter"]), (3, "4.15"))
        for k, c in enumerate(found):
            gap = 0.03 / 3**k
            periods = self.periods("rossler", "--vary", f"c={c - gap}:{c + gap}:2", "--transient", 20000)
            self.assertEqual(periods, [2**k, 2 * 2**k])

    def test_a_driven_model_is_sampled_once_in_each_period(self) -> None:
        # The steady state of x' = -x + cos(w t) has x = 1 / (1 + w^2) at whole periods.
        for flags in ("", "--period 2*pi/w"):
            rows = self.table("sweep", "--equations", "par w=1; x'=-x+cos(w*t)", "--vary", "W=1:3:3",
                              *flags.split())
            self.assertEqual(Counter(row["w"] for row in rows), {"1": 64, "2": 64, "3": 64})
            for row in rows:
                self.assertAlmostEqual(float(row["x"]), 1 / (1 + float(row["w"]) ** 2), delta=1e-11)

    def test_failures_name_their_cause(self) -> None:
        for args, cause in [(["orbit", "lorenz", "--state", "0,0,0", "--period", "1"], "equilibrium"),
                            (["orbit", "--equations", "x'=y; y'=-x; init x=1", "--period", "6", "--prove"],
                             "isolated"),
                            (["orbit", "lorenz", "--period", "3*pie"], "--period"),
                            (["orbit", "lorenz", "--follow", "r=3"], "no parameter"),
                            (["sweep", "lorenz", "--vary", "rho=1:2"], "FROM:TO:COUNT"),
                            (["sweep", "--equations", "par a=1; x'=a*x^2; init x=1", "--vary", "a=-1:1:2"],
                             "a = 1")]:
            with self.subTest(args):
                run, _ = call(*args)
                self.assertEqual(run.returncode, 1)
                self.assertIn(cause, run.stderr.splitlines()[-1])
