"""What `simulate --digits` and `--enclose` print is covered by the radius beside it."""

import csv
import subprocess
import tempfile
import unittest
from decimal import Decimal, localcontext

from built import program


def table(*args: object) -> list[dict[str, str]]:
    run = subprocess.run([*program("simulate"), *map(str, args)], capture_output=True, text=True, check=True)
    return list(csv.DictReader(run.stdout.splitlines()))


class Digits(unittest.TestCase):
    def assert_holds(self, row: dict[str, str], name: str, truth: object) -> None:
        self.assertLessEqual(abs(Decimal(row[name]) - Decimal(str(truth))), Decimal(row["radius"]))

    def test_the_radius_holds_at_few_bits(self) -> None:
        for bits in (16, 22, 29):
            rows = table("--equations", "x'=0; init x=1.000001010001", "--t-end", 1, "--enclose",
                         "--bits", bits)
            self.assert_holds(rows[-1], "x", "1.000001010001")

    def test_a_column_has_the_digits(self) -> None:
        rows = table("--equations", "x'=-x; aux b=((1+x)-1)/x; init x=1", "--t-end", 100, "--digits", 10)
        self.assert_holds(rows[-1], "b", 1)
        self.assertLess(float(rows[-1]["radius"]), 1e-10)

    def test_the_preloaded_springs_start_as_their_formula_says(self) -> None:
        # A rod that hangs at rest stretches its spring by m g / k, which no binary fraction holds.
        first = table("springs", "--set", "l=1", "--set", "m=1", "--set", "k=3", "--rigid-state", "0,0",
                      "--t-end", 1, "--enclose")[0]
        self.assert_holds(first, "y1", Decimal(5) / 6)

    def test_a_neuron_is_proved_through_its_removable_points(self) -> None:
        # It passes v = -55 and v = -40 twice in each spike.
        # The value is from an unproved run at 200 bits, which cancels those roots in another way.
        last = table("--equations", "v'=10-120*m^3*h*(v-50)-36*n^4*(v+77)-0.3*(v+54.4);"
                     "m'=0.1*(v+40)/(1-exp(-(v+40)/10))*(1-m)-4*exp(-(v+65)/18)*m;"
                     "h'=0.07*exp(-(v+65)/20)*(1-h)-h/(1+exp(-(v+35)/10));"
                     "n'=0.01*(v+55)/(1-exp(-(v+55)/10))*(1-n)-0.125*exp(-(v+65)/80)*n;"
                     "init v=-65, m=0.05, h=0.6, n=0.32", "--t-end", 16, "--digits", 20)[-1]
        self.assert_holds(last, "v", "-51.80833247629956924967626998498215182064956")
        self.assertLess(float(last["radius"]), 1e-20)

    def test_a_section_prints_the_radius_of_each_crossing(self) -> None:
        def section(*args: object) -> subprocess.CompletedProcess[str]:
            with tempfile.TemporaryDirectory() as folder:
                return subprocess.run([*program("poincare"), "--equations", "x'=x; init x=1", "--t-end", "2",
                                       "--value", "2", "--out", folder, *map(str, args)],
                                      capture_output=True, text=True, check=False)

        for args, start in ((["--digits", "25"], "1"), (["--enclose", "--radius", "0.01"], "1.01")):
            [row] = csv.DictReader(section(*args).stdout.splitlines())
            with localcontext(prec=60):
                self.assert_holds(row, "t", (2 / Decimal(start)).ln())
        self.assertIn("--radius is for --enclose", section("--radius", 1).stderr)

    def test_a_long_wait_is_announced(self) -> None:
        with subprocess.Popen([*program("simulate"), "lorenz", "--t-end", "3000", "--digits", "10"],
                              text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            note = run.stderr.readline() if run.stderr else ""
            run.kill()
        self.assertIn("note: these digits will take about", note)
