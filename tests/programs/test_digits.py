"""What `simulate --digits` and `--enclose` print is covered by the radius beside it."""

import csv
import subprocess
import unittest
from decimal import Decimal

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

    def test_a_long_wait_is_announced(self) -> None:
        with subprocess.Popen([*program("simulate"), "lorenz", "--t-end", "3000", "--digits", "10"],
                              text=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as run:
            note = run.stderr.readline() if run.stderr else ""
            run.kill()
        self.assertIn("note: these digits will take about", note)
