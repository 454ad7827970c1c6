"""The examples free_pendulum, error_table, energy, converge and balance, on small jobs."""

import csv
import math
import os
import re
import subprocess
import tempfile
import unittest
from fractions import Fraction
from pathlib import Path

EXAMPLES = Path(os.environ["FURIKO_EXAMPLES"])


class Experiments(unittest.TestCase):
    def output(self, name: str, *args: str) -> str:
        with tempfile.TemporaryDirectory() as folder:
            done = subprocess.run([EXAMPLES / name, *args], cwd=folder, capture_output=True, text=True)
            self.assertEqual(done.returncode, 0, done.stderr)
            self.assertEqual(Path(folder, "out", name, f"{name}.png").read_bytes()[1:4], b"PNG")
        return done.stdout

    def rows(self, name: str, *args: str) -> list[dict[str, str]]:
        return list(csv.DictReader(self.output(name, *args).splitlines()))

    def test_error_table_matches_exact_arithmetic(self) -> None:
        # On x' = x a step of order p multiplies x by the first p + 1 terms of exp(h).
        rows = self.rows("error_table", "--steps", "10000")
        self.assertEqual(len(rows), 8)
        for row in rows:
            steps = int(row["steps"])
            h = Fraction(10, steps)
            for method, order in (("euler", 1), ("heun", 2), ("rk4", 4)):
                left_out = float(sum(h ** k / math.factorial(k) for k in range(order + 1, 30))) / math.exp(h)
                expected = math.expm1(steps * math.log1p(-left_out))
                rounding = 1e-13 if row["bits"] == "53" else 0
                self.assertAlmostEqual(float(row[method]), expected, delta=abs(expected) * 1e-9 + rounding)

    def test_free_pendulum(self) -> None:
        # The cart's final places, from heyoka.
        places = {"cart_kick": 2.935726, "cart_strong_drive": 14.535567, "cart_weak_drive": 14.297938,
                  "cart_centred": 0.178471}
        rows = self.rows("free_pendulum", "--dt", "0.005")
        self.assertEqual([row["bits"] for row in rows], ["53", "512"] * 4)
        for row in rows:
            self.assertAlmostEqual(float(row["cart_x"]), places[row["experiment"]], delta=1e-4)

    def test_energy(self) -> None:
        errors = {row["method"]: float(row["largest_error"]) for row in self.rows("energy", "--t-end", "400")}
        self.assertGreater(errors["rk4"], 1e-5)
        self.assertLess(max(errors["verlet"], errors["gauss"]), 3e-6)

    def test_converge_needs_more_than_double(self) -> None:
        precise, double = self.rows("converge", "--members", "4")
        self.assertGreater(float(precise["log10_spread_at_start"]), 0)
        self.assertAlmostEqual(float(precise["log10_spread_at_end"]), math.log10(3e-9), delta=0.5)
        self.assertGreater(float(double["log10_spread_at_end"]), -1)

    def test_balance_is_learnt(self) -> None:
        def held(*args: str) -> int:
            return int(re.findall(r"60 s from (\d+) of 100", self.output("balance", *args))[0])

        self.assertGreaterEqual(held(), 95)
        self.assertLess(held("--generations", "1"), 95)
